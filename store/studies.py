"""What a store knows about its studies: how each is defined now, and what was asked for under its name."""

from collections.abc import Collection
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from breakeven.store.queries import select
from breakeven.store.schema import expand, literal


class Asked(NamedTuple):
    """A row of `definitions` that still counts, reduced to what tells it from a new one."""

    scenario: str
    request: str
    revision: int
    fingerprint: int
    asked: list[dict[str, Any]]


class StudyDesign(NamedTuple):
    """The smallest design that holds all that a study asked for."""

    scenario: str
    methods: list[str]
    sizes: list[int]
    seeds: list[int]
    replications: int


def requests(db: DuckDBPyConnection, scenarios: Collection[str]) -> list[Asked]:
    """List what has been asked for under these names and not withdrawn."""
    names = ", ".join(map(literal, scenarios))
    source = expand("(SELECT * FROM {standing_definitions}") + f" WHERE scenario IN ({names}))"
    return select(db, Asked, source, "revision")


def designs(db: DuckDBPyConnection) -> dict[str, StudyDesign]:
    """Give each study's design, by its name."""
    return {row.scenario: row for row in select(db, StudyDesign, "study_designs", "scenario")}


def last_revision(db: DuckDBPyConnection) -> int:
    """Give the number of the latest run that has left a definition, or 0."""
    [(revision,)] = db.execute("SELECT coalesce(max(revision), 0) FROM definitions").fetchall()
    return revision
