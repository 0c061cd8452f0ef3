"""`engine show`."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection
from rich.console import Console
from rich.text import Text

from breakeven.engine import words
from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.cli.browse import optional
from breakeven.engine.publishing import summary
from breakeven.engine.study import library
from breakeven.engine.study.request import check_measure, check_number
from breakeven.engine.study.stored import as_stored
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.spec import Scenario
from breakeven.store import narrowing, queries
from breakeven.store.layout import Store
from breakeven.store.measures import MEASURES
from breakeven.store.rows import Target

MOST_CHARTS = 4  # more scenarios than this are shown as tables


@dataclass(frozen=True)
class Showing:
    """The options that decide what `engine show` prints, and in which form."""

    measure: str | None = None
    targets: Sequence[str] = ()
    log_sizes: bool = True
    table: bool = False
    as_json: bool = False
    methods: Sequence[str] = ()
    margin: float | None = None


def show(store: Store, names: Sequence[str], how: Showing, after_run: int | None = None) -> None:
    """Print the results. With `after_run` they are that run's, even if a later one has redefined the scenarios."""
    measure = how.measure and check_measure(how.measure.casefold())
    check_number("margin", how.margin)
    console = Console(highlight=False)
    with optional(store) as db:
        targets = [_target(text) for text in how.targets]
        if db and after_run:
            narrowing.keep_up_to(db, names, after_run)
        if db:
            library.narrow(db, names, how.methods)
        picked = library.pick(names, library.known_scenarios(db))
        stored = as_stored(db, picked)
        studies = {name: StudyResults(db, scenario, measure, targets, how.margin) for name, scenario in stored.items()}
        if how.as_json:
            if not studies:
                raise ScenarioError(f"Nothing is stored for {words.listed(names)}. `engine run` makes the fits.")
            found = [summary.as_json(study) for study in studies.values()]
            print(json.dumps(found[0] if len(picked) == 1 else found, indent=1))
            return
        parts: list[Text] = []
        if len(picked) > MOST_CHARTS:
            if db:
                width = console.width if console.is_terminal else None
                parts += _tables(db, list(stored.values()), measure, how.margin, width)
            count = f"{len(stored):,} of {len(picked):,} scenarios have results."
            parts.append(Text(f"\n{count} `engine show NAME` draws one."))
        else:
            for scenario in picked:
                if parts:
                    parts.append(Text())
                study = studies.get(scenario.name)
                parts += _results(study, console.width, how) if study else _not_stored(db, scenario, how)
    for part in parts:
        console.print(part, crop=False, soft_wrap=part.no_wrap or not console.is_terminal)


def _results(study: StudyResults, width: int, how: Showing) -> Iterator[Text]:
    yield from summary.study_texts(study, width, log_sizes=how.log_sizes, table=how.table)
    if (file := study.scenario.data.data_file) and (change := file.what_changed()):
        yield Text(f"{change} These results are for the file as it was.", "bold")


def _not_stored(db: DuckDBPyConnection | None, scenario: Scenario, how: Showing) -> list[Text]:
    advice = f"Nothing is stored for it as it stands. `engine run` makes its {scenario.design.fits:,} fits."
    if db and scenario.name in queries.definitions(db) and not how.methods:
        advice += f" `engine show {shlex.quote(scenario.name)}` shows the version that is stored."
    return [summary.title(scenario), Text(f"Design: {words.describe_design(scenario.design)}."), Text(advice)]


def _target(text: str) -> Target:
    found = re.fullmatch(r"\s*(\w+)\s*([<>]?=)\s*(ceiling\s*[-+±]\s*)?(-?\d*\.?\d+)\s*", text, re.IGNORECASE)
    if not found:
        raise ScenarioError(f"--target cannot take {text!r}. Write it as auc=0.8, or as auc=ceiling-0.02.")
    target = Target(check_measure(found[1].casefold()), float(found[4]), bool(found[3]))
    if found[2] != "=":
        better = MEASURES[target.measure].better
        ideal = MEASURES[target.measure].ideal
        is_floor = better == "higher" or (ideal is not None and target.value < ideal)
        if ideal is not None and target.of_ceiling:
            is_floor = "-" in found[3]
        if is_floor != (found[2] == ">="):
            raise ScenarioError(
                f"--target cannot take {text!r}, which asks for a worse {target.measure}, not a better one. "
                f"Write it as {text.replace(found[2], '=')}."
            )
    return target


def _tables(
    db: DuckDBPyConnection, scenarios: Sequence[Scenario], measure: str | None, margin: float | None, width: int | None
) -> Iterator[Text]:
    for catalog, shown in {each.catalog: measure or each.headline for each in scenarios}.items():
        own = [each for each in scenarios if each.catalog == catalog]
        yield from summary.catalog_texts(Studies(db, own, shown, margin=margin), width)
