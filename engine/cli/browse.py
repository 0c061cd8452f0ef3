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
from breakeven.store import narrowing, reading
from breakeven.store.layout import Store

_THESIS_COLUMNS = ["scenario", "effects", "cont.", "variance", "order", "stored", "pattern", "thesis"]


@contextmanager
def optional(store: Store) -> Iterator[DuckDBPyConnection | None]:
    """Connect to the store, or yield None if it has no results."""
    if not reading.has_results(store):
        yield None
        return
    with reading.connect(store) as db:
        yield db


def list_scenarios(
    store: Store, targets: Sequence[str], measure: str | None = None, after_run: int | None = None
) -> None:
    """Print a table for each catalog: what is stored of its scenarios, and their patterns."""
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
        rows = [_cells(entries[each.name]) for each in own]
        as_thesis = all("effects" in row for row in rows)
        columns = _THESIS_COLUMNS if as_thesis else ["scenario", "stored", "pattern", "about"]
        table = [[row[column] for column in columns] for row in rows]
        for line in table_lines(columns, table, right=[3, 5] if as_thesis else [1]):
            print(line if len(line) <= width else line[: width - 1] + "…")
        print()
    measures = library.describe_measures([entries[each.name] for each in scenarios])
    which = measures if measure else f"the headline measure ({measures})"
    print(f"Patterns are for {which}; ? marks a provisional one.")


def _cells(entry: library.Entry) -> dict[str, object]:
    """Give a scenario's cells by heading. Only a scenario from the thesis's generator has those for its settings."""
    scenario, progress, label = entry
    cells: dict[str, object] = {
        "scenario": scenario.name,
        "stored": f"{100 * progress.stored // progress.planned or '<1'}%" if progress.stored else "",
        "pattern": words.pattern_text(label),
        "thesis": label.published_pattern or "",
        "about": scenario.about or scenario.data.describe(),
    }
    if scenario.data.model_dump().get("stream") == "r":
        facts = scenario.data.facts()
        cells["effects"] = " ".join(map(str, facts["effects"]))
        cells["cont."] = facts["continuous"]
        cells["variance"] = f"{facts['outcome_variance']:.2f}"
        cells["order"] = scenario.formula_order
    return cells
