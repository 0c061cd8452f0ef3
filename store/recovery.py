"""Queries on the interactions that methods found, with typed rows."""

from typing import NamedTuple, TypedDict

from duckdb import DuckDBPyConnection

from breakeven.store.old_queries import _select

RULES = ("fair", "strict")


class Rate(NamedTuple):
    method: str
    family: str
    n: int
    term_number: int
    term: str
    rule: str
    rate: float
    se: float | None
    stray: float
    fits: int
    failed: int


class Cut(TypedDict):
    covariate: str
    high: bool
    median: float
    lower: float
    upper: float


class Found(NamedTuple):
    method: str
    n: int
    term: str
    covariates: int
    found_in: int
    fits: int
    share: float
    cuts: list[Cut]


class Fit(NamedTuple):
    method: str
    n: int
    seed: int


class Model(NamedTuple):
    method: str
    n: int
    seed: int
    model: str


def rates(db: DuckDBPyConnection, scenario: str) -> list[Rate]:
    """Empty unless the scenario has true terms."""
    return _select(db, Rate, "recovery", "method, n, term_number, rule", {"scenario": scenario})


def found(db: DuckDBPyConnection, scenario: str, n: int | None = None) -> list[Found]:
    """For each method and size, the most frequent first."""
    order = "method, n, found_in DESC, covariates, term"
    return _select(db, Found, "found_interactions", order, {"scenario": scenario, "n": n})


def fits_with_models(db: DuckDBPyConnection, scenario: str) -> list[Fit]:
    return _select(db, Fit, "found_fits", "method, n, seed", {"scenario": scenario, "(model IS NOT NULL)": True})


def model(
    db: DuckDBPyConnection, scenario: str, method: str, n: int | None = None, seed: int | None = None
) -> Model | None:
    """The tree or rule of a seed's first replication; by default at the largest size and the first seed."""
    wanted = {"scenario": scenario, "method": method, "n": n, "seed": seed, "(model IS NOT NULL)": True}
    return next(iter(_select(db, Model, "found_fits", "n DESC, seed LIMIT 1", wanted)), None)
