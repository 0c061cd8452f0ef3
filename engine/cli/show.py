"""`engine show`."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection
from rich.console import Console
from rich.text import Text

from breakeven.engine import words
from breakeven.engine.cli.browse import optional
from breakeven.engine.display import answers, recovery, results
from breakeven.engine.display.catalogs import catalog_table, levels_table
from breakeven.engine.study import library
from breakeven.engine.study.request import check_measure
from breakeven.engine.study.stored import as_stored
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.population import file_of
from breakeven.scenarios.spec import Scenario
from breakeven.store import narrowing
from breakeven.store import old_queries as queries
from breakeven.store.answers import Target, directions
from breakeven.store.layout import Store

MOST_CHARTS = 4  # more scenarios than this are shown as tables
_ANSWER_COLUMNS = 6  # at the end of a catalog's table


@dataclass(frozen=True)
class Showing:
    measure: str | None = None
    targets: Sequence[str] = ()
    log_sizes: bool = True
    table: bool = False
    as_json: bool = False
    methods: Sequence[str] = ()


def show(store: Store, names: Sequence[str], how: Showing, after_run: int | None = None) -> None:
    """Print the results. With `after_run` they are that run's, even if a later one has redefined the scenarios."""
    measure = how.measure and check_measure(how.measure.casefold())
    console = Console(highlight=False)
    with optional(store) as db:
        targets = [_target(db, text) for text in how.targets]
        if db and after_run:
            narrowing.keep_up_to(db, names, after_run)
        if db:
            library.narrow(db, names, how.methods)
        picked = library.pick(names, library.known_scenarios(db))
        stored = as_stored(db, picked)
        have = list(stored.values())
        if how.as_json:
            if not (db and have):
                raise ScenarioError(f"Nothing is stored for {words.listed(names)}. `engine run` makes the fits.")
            found = [_as_json(db, each, measure or each.headline, targets) for each in have]
            print(json.dumps(found[0] if len(picked) == 1 else found, indent=1))
            return
        parts: list[Text] = []
        if len(picked) > MOST_CHARTS:
            parts += _tables(db, have, measure, console.width if console.is_terminal else None) if db else ()
            parts.append(
                Text(f"\n{len(have):,} of {len(picked):,} scenarios have results. `engine show NAME` draws one.")
            )
        for position, scenario in enumerate(picked if len(picked) <= MOST_CHARTS else ()):
            parts += [Text()] * bool(position)
            if db and scenario.name in stored:
                scenario = stored[scenario.name]
                shown = measure or scenario.headline
                parts += results.report(
                    db, scenario, shown, console.width, targets, log_sizes=how.log_sizes, table=how.table
                )
                if (file := file_of(scenario.data)) and (change := file.what_changed()):
                    parts.append(Text(f"{change} These results are for the file as it was.", "bold"))
            else:
                design = f"Design: {words.describe_design(scenario.design)}."
                advice = f"Nothing is stored for it as it stands. `engine run` makes its {scenario.design.fits:,} fits."
                if db and scenario.name in queries.definitions(db) and not how.methods:
                    advice += f" `engine show {shlex.quote(scenario.name)}` shows the version that is stored."
                parts += [results.heading(scenario), Text(design), Text(advice)]
    for part in parts:
        console.print(part, crop=False, soft_wrap=part.no_wrap or not console.is_terminal)


def _target(db: DuckDBPyConnection | None, text: str) -> Target:
    found = re.fullmatch(r"\s*(\w+)\s*([<>]?=)\s*(ceiling\s*[-+±]\s*)?(-?\d*\.?\d+)\s*", text, re.IGNORECASE)
    if not found:
        raise ScenarioError(f"--target cannot take {text!r}. Write it as auc=0.8, or as auc=ceiling-0.02.")
    target = Target(check_measure(found[1].casefold()), float(found[4]), bool(found[3]))
    if db and found[2] != "=":
        direction = directions(db)[target.measure]
        better, ideal = direction.better, direction.ideal
        is_floor = better == "higher" or (ideal is not None and target.value < ideal)
        if ideal is not None and target.of_ceiling:
            is_floor = "-" in found[3]
        if is_floor != (found[2] == ">="):
            raise ScenarioError(
                f"--target cannot take {text!r}, which asks for a worse {target.measure}, not a better one. "
                f"Write it as {text.replace(found[2], '=')}."
            )
    return target


def _as_json(db: DuckDBPyConnection, scenario: Scenario, measure: str, targets: Sequence[Target]) -> dict[str, Any]:
    ceiling = queries.ceiling(db, scenario.name, measure)
    return {
        **answers.as_json(answers.answer_of(db, scenario.name, measure, targets)),
        "curves": [point._asdict() for point in queries.curves(db, scenario.name, measure)],
        "ceiling": ceiling and ceiling.mean,
        "failures": [failure._asdict() for failure in queries.failures(db, scenario.name)],
        **recovery.summary(db, scenario),
    }


def _tables(
    db: DuckDBPyConnection, scenarios: Sequence[Scenario], measure: str | None, width: int | None
) -> Iterator[Text]:
    for catalog, shown in {each.catalog: measure or each.headline for each in scenarios}.items():
        names = {each.name for each in scenarios}
        table = catalog_table(db, catalog, shown)
        table = table._replace(rows=[row for row in table.rows if row[0] in names])
        if width and max(map(len, table.lines())) > width:  # the settings are in the next table too
            kept = [0, *range(len(table.columns) - _ANSWER_COLUMNS, len(table.columns))]
            table = table._replace(
                columns=[table.columns[j] for j in kept], rows=[[row[j] for j in kept] for row in table.rows]
            )
        for each in (table, levels_table(db, catalog, shown)):
            yield from results.table_parts(each) if each.rows else ()
