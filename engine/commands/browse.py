"""`engine list` and `engine show`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from duckdb import DuckDBPyConnection
from rich.console import Console

from engine import library
from engine.display import results, words
from engine.display.tables import table_lines
from engine.request import check_measure
from scenarios.catalog import built_in_catalogs
from scenarios.spec import Scenario
from store import queries, reading
from store.layout import Store


@contextmanager
def _optional(store: Store) -> Iterator[DuckDBPyConnection | None]:
    if not reading.has_results(store):
        yield None
        return
    with reading.connect(store) as db:
        yield db


def list_scenarios(store: Store, targets: Sequence[str], measure: str | None = None) -> None:
    measure = measure and check_measure(measure.casefold())
    with _optional(store) as db:
        entries = {entry.scenario.name: entry for entry in library.entries(db, measure)}
    known = {name: entry.scenario for name, entry in entries.items()}
    scenarios = library.pick(targets, known) if targets else list(known.values())
    for catalog in dict.fromkeys(scenario.catalog for scenario in scenarios):
        built_in = built_in_catalogs().get(catalog)
        print(f"{catalog}: {built_in.description}" if built_in else catalog)
        rows = [
            _row(each, entries.get(each.name) if known.get(each.name) == each else None)
            for each in scenarios
            if each.catalog == catalog
        ]
        columns = ["scenario", "effects", "cont.", "variance", "order", "stored", "pattern", "thesis"]
        print("\n".join(table_lines(columns, rows, right=[3, 5])), end="\n\n")
    print(f"Patterns are for {measure or 'the headline measure'}; ? marks a provisional one.")


def _row(scenario: Scenario, entry: library.Entry | None) -> list[object]:
    data = scenario.data
    share = 100 * entry.progress.stored // entry.progress.planned if entry else 0
    return [
        scenario.name,
        " ".join(map(str, data.effects)),
        data.continuous,
        f"{data.outcome_variance:.2f}",
        scenario.formula_order,
        f"{share or '<1'}%" if entry and entry.progress.stored else "",
        entry.label.pattern + "?" * (not entry.label.complete) if entry and entry.label.pattern else "",
        (entry and entry.label.published_pattern) or "",
    ]


def show(
    store: Store,
    targets: Sequence[str],
    measure: str | None = None,
    *,
    log_sizes: bool = True,
    table: bool = False,
) -> None:
    measure, console = measure and check_measure(measure.casefold()), Console(highlight=False)
    with _optional(store) as db:
        known, stored = library.known_scenarios(db), queries.definitions(db) if db else {}
        for position, scenario in enumerate(library.pick(targets, known)):
            if position:
                console.print()
            if db and scenario.name in stored and known[scenario.name] == scenario:
                for part in results.report(
                    db, scenario, measure or scenario.headline, console.width, log_sizes=log_sizes, table=table
                ):
                    console.print(part, crop=False, soft_wrap=part.no_wrap or not console.is_terminal)
            else:
                console.print(results.heading(scenario))
                console.print(
                    f"Design: {words.describe_design(scenario.design)}.\n"
                    f"Nothing is stored for it as it stands. `engine run` makes its {scenario.design.fits:,} fits.",
                    markup=False,
                )
