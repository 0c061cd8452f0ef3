"""`engine list`."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

from breakeven.engine import words
from breakeven.engine.render.text import table_lines
from breakeven.engine.study import library
from breakeven.engine.study.request import check_measure
from breakeven.scenarios.catalog import built_in_catalogs
from breakeven.scenarios.sources.drawn import Simulation
from breakeven.scenarios.spec import Scenario
from breakeven.store import narrowing, reading
from breakeven.store.layout import Store

_THESIS_COLUMNS = ["scenario", "effects", "cont.", "variance", "order", "stored", "pattern", "thesis"]


@contextmanager
def optional(store: Store) -> Iterator[DuckDBPyConnection | None]:
    if not reading.has_results(store):
        yield None
        return
    with reading.connect(store) as db:
        yield db


def list_scenarios(
    store: Store, targets: Sequence[str], measure: str | None = None, after_run: int | None = None
) -> None:
    measure = measure and check_measure(measure.casefold())
    with optional(store) as db:
        if db and after_run:
            narrowing.keep_up_to(db, targets, after_run)
        known = library.known_scenarios(db)
        scenarios = library.pick(targets, known) if targets else list(known.values())
        from_files = [each for each in scenarios if each is not known.get(each.name)]
        entries = {entry.scenario.name: entry for entry in library.entries(db, measure, from_files)}
    width = shutil.get_terminal_size((10_000, 24)).columns
    for catalog in dict.fromkeys(scenario.catalog for scenario in scenarios):
        built_in = built_in_catalogs().get(catalog)
        print(f"{catalog}: {built_in.description}" if built_in else catalog)
        own = [each for each in scenarios if each.catalog == catalog]
        as_thesis = all(isinstance(each.data, Simulation) and each.data.stream == "r" for each in own)
        rows = [
            [
                each.name,
                *(_thesis_settings(each) if as_thesis else ()),
                *_state(entries[each.name], as_thesis),
                *(() if as_thesis else [each.about or each.data.describe()]),
            ]
            for each in own
        ]
        columns = _THESIS_COLUMNS if as_thesis else ["scenario", "stored", "pattern", "about"]
        for line in table_lines(columns, rows, right=[3, 5] if as_thesis else [1]):
            print(line if len(line) <= width else line[: width - 1] + "…")
        print()
    measures = library.describe_measures([entries[each.name] for each in scenarios])
    which = measures if measure else f"the headline measure ({measures})"
    print(f"Patterns are for {which}; ? marks a provisional one.")


def _thesis_settings(scenario: Scenario) -> list[object]:
    data = scenario.data
    assert isinstance(data, Simulation)
    return [" ".join(map(str, data.effects)), data.continuous, f"{data.variance:.2f}", scenario.formula_order]


def _state(entry: library.Entry, with_published: bool) -> list[str]:
    """Give the cells for how much is stored, the pattern and, if asked for, the published pattern."""
    progress, label = entry.progress, entry.label
    stored = f"{100 * progress.stored // progress.planned or '<1'}%" if progress.stored else ""
    pattern = words.pattern_text(label)
    return [stored, pattern, label.published_pattern or ""] if with_published else [stored, pattern]
