"""All scenarios that a user can browse: the built-in ones, and their own that a store has seen."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from scenarios.catalog import built_in_catalogs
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
    stored = queries.definitions(db) if db else {}
    return found | {name: Scenario.model_validate_json(row.spec) for name, row in stored.items()}


def entries(db: DuckDBPyConnection | None, measure: str) -> list[Entry]:
    progress = queries.progress(db) if db else {}
    labels = {label.scenario: label for label in queries.labels(db, measure=measure)} if db else {}
    return [
        Entry(
            scenario,
            progress.get(name) or Progress(name, scenario.design.fits, 0, 0),
            labels.get(name) or Label(name, scenario.catalog, measure, None, scenario.published.get(measure), False),
        )
        for name, scenario in known_scenarios(db).items()
    ]
