"""All scenarios that a user can browse: the built-in ones, and their own that a store has seen."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from breakeven.engine.study import stored
from breakeven.engine.words import at_threshold
from breakeven.scenarios.catalog import built_in_catalogs, names_for, resolve
from breakeven.scenarios.errors import ScenarioError, did_you_mean
from breakeven.scenarios.spec import Scenario
from breakeven.store import queries
from breakeven.store.rows import Label, Progress


class Entry(NamedTuple):
    """A scenario, with how much of it is stored and its pattern."""

    scenario: Scenario
    progress: Progress
    label: Label


def known_scenarios(db: DuckDBPyConnection | None) -> dict[str, Scenario]:
    """Give every scenario by name. Where the store has one, its results belong to its definition there."""
    found = {each.name: each for catalog in built_in_catalogs().values() for each in catalog.scenarios}
    definitions = queries.definitions(db) if db else {}
    return found | {name: stored.scenario_of(row) for name, row in definitions.items()}


def pick(targets: Iterable[str], known: dict[str, Scenario]) -> list[Scenario]:
    """Find the scenarios that names of scenarios, names of catalogs and paths of files stand for."""
    picked = []
    for target in targets:
        found = [each for each in known.values() if target in names_for(each) or _is_file_of(each, target)] or [
            each for each in known.values() if target.casefold() in map(str.casefold, names_for(each))
        ]
        if not found and not target.casefold().endswith(".toml"):
            hint = did_you_mean(target, [*known, *(each.catalog for each in known.values())])
            raise ScenarioError(f"No scenario or catalog is named {target}.{hint} `engine list` names them all.")
        picked += found or resolve([target])
    return picked


def narrow(db: DuckDBPyConnection, targets: Sequence[str], methods: Sequence[str]) -> None:
    """Make the connection show only these methods, if any are given. No targets means every study."""
    if methods:
        known = known_scenarios(db)
        stored.narrow(db, [each.name for each in pick(targets, known)] if targets else list(known), methods)


def _is_file_of(scenario: Scenario, target: str) -> bool:
    file = scenario.data.data_file
    return file is not None and file.path == os.path.realpath(target)


def entries(db: DuckDBPyConnection | None, measure: str | None = None, own: Sequence[Scenario] = ()) -> list[Entry]:
    """List every scenario with its progress, and its pattern for the given measure or else its headline one.

    Those in `own` come from the user's files. They are listed first, and as not run if an edit has changed them.
    """
    from_files = {scenario.name: scenario for scenario in own}
    scenarios = from_files | known_scenarios(db) | from_files
    edited = from_files.keys() - stored.as_stored(db, own).keys()
    if db is None:
        return [unrun(scenario, measure) for scenario in scenarios.values()]
    current = scenarios.keys() - edited
    progress = {name: row for name, own in queries.progress(db, current).items() for row in own}
    needed = {measure or scenarios[name].headline for name in progress}
    found = [own for each in needed for own in queries.labels(db, progress, each).values()]
    labels = {(row.scenario, row.measure): row for own in found for row in own}
    return [
        Entry(scenario, progress[name], labels[name, measure or scenario.headline])
        if name in progress
        else unrun(scenario, measure)
        for name, scenario in scenarios.items()
    ]


def unrun(scenario: Scenario, measure: str | None) -> Entry:
    """Make the entry of a scenario that has no results."""
    measure = measure or scenario.headline
    label = Label(scenario.name, scenario.catalog, measure, None, scenario.published.get(measure), False)
    return Entry(scenario, Progress(scenario.name, scenario.design.fits, 0, 0), label)


def describe_measures(listed: Sequence[Entry]) -> str:
    """Name the measures of these entries' patterns, each with its thresholds if it depends on one."""
    thresholds: dict[str, list[float]] = {}
    for entry in listed:
        thresholds.setdefault(entry.label.measure, []).append(entry.scenario.scoring.threshold)
    return ", ".join(measure + at_threshold(measure, values) for measure, values in thresholds.items())
