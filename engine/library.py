"""All scenarios that a user can browse: the built-in ones, and their own that a store has seen."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from engine import stored
from scenarios.catalog import built_in_catalogs, names_for, resolve
from scenarios.errors import ScenarioError, did_you_mean
from scenarios.population import file_of
from scenarios.spec import Scenario
from store import queries
from store.queries import Label, Progress


@dataclass(frozen=True)
class Entry:
    scenario: Scenario
    progress: Progress
    label: Label


def known_scenarios(db: DuckDBPyConnection | None) -> dict[str, Scenario]:
    """By name. Where the store has a scenario, its definition there is the one that its results belong to."""
    found = {each.name: each for catalog in built_in_catalogs().values() for each in catalog.scenarios}
    definitions = queries.definitions(db) if db else {}
    return found | {name: stored.scenario_of(row) for name, row in definitions.items()}


def pick(targets: Iterable[str], known: dict[str, Scenario]) -> list[Scenario]:
    """The scenarios that names of scenarios, names of catalogs and paths of files stand for."""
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
    file = file_of(scenario.data)
    return file is not None and file.path == os.path.realpath(target)


def entries(db: DuckDBPyConnection | None, measure: str | None = None) -> list[Entry]:
    """With the pattern for the given measure, or else for each scenario's headline measure."""
    scenarios, progress = known_scenarios(db), queries.progress(db) if db else {}
    measures = {name: measure or scenario.headline for name, scenario in scenarios.items()}
    needed = {measures[name] for name in progress}
    labels = {(row.scenario, row.measure): row for each in needed if db for row in queries.labels(db, measure=each)}
    return [
        Entry(
            scenario,
            progress.get(name) or Progress(name, scenario.design.fits, 0, 0),
            labels.get((name, measures[name]))
            or Label(name, scenario.catalog, measures[name], None, scenario.published.get(measures[name]), False),
        )
        for name, scenario in scenarios.items()
    ]
