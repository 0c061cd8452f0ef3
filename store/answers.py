"""The answers as typed rows. Every statistic comes from a view; docs/answers.md gives the methods."""

from collections.abc import Mapping
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from breakeven.store.old_queries import _select
from breakeven.store.schema import expand, literal

FEWEST_SEEDS = int(expand("{fewest_seeds}"))
CALIBRATED_WITHIN = float(expand("{calibrated_within}"))
THRESHOLD_MEASURES = ("accuracy", "sensitivity", "specificity", "net_benefit")


class Difference(NamedTuple):
    """Positive favours machine learning."""

    n: int
    best_regression: str
    best_ml: str
    regression: float
    ml: float
    difference: float
    lower: float | None
    upper: float | None
    band_lower: float | None
    band_upper: float | None
    leader: str | None
    seeds: int


class BreakEven(NamedTuple):
    verdict: str
    n: float | None
    lower: float | None
    upper: float | None
    leader: str | None
    smallest_n: int
    largest_n: int
    best_regression: str
    best_ml: str
    gap: float
    gap_lower: float | None
    gap_upper: float | None
    seeds: int


class Firmness(NamedTuple):
    pattern: str
    firmness: float | None
    runner_up: str | None
    runner_up_share: float | None
    seeds: int


class Target(NamedTuple):
    measure: str
    value: float
    of_ceiling: bool = False  # the value is a distance from the ceiling


class SizeNeeded(NamedTuple):
    measure: str
    target: float
    of_ceiling: bool
    assurance: str
    method: str
    family: str
    verdict: str
    n: float | None
    lower: float | None
    upper: float | None
    smallest_n: int
    largest_n: int


class Driver(NamedTuple):
    scenario: str
    verdict: str
    break_even: float | None
    lower: float | None
    upper: float | None
    leader: str | None
    largest_n: int
    gap: float
    gap_lower: float | None
    gap_upper: float | None
    covariates: int | None
    continuous: int | None
    interactions: int | None
    interaction_depth: int | None
    outcome_variance: float | None
    formula_order: int | None
    true_auc: float | None
    correlation: float | None
    noise: int | None
    prevalence: float | None
    unexpressed: float | None


class Level(NamedTuple):
    setting: str
    level: str
    number: float | None
    scenarios: int
    ml_leads: int
    regression_leads: int
    median_gap: float
    overtakes: int
    median_break_even: float | None


class Factor(NamedTuple):
    scenario: str
    factor: str
    value: str


class Basis(NamedTuple):
    """What a scenario's seeds stand for, and the threshold at which its fits were scored."""

    source: str
    data_rows: int | None
    overlap: float | None
    threshold: float


class Direction(NamedTuple):
    measure: str
    better: str
    ideal: float | None


SETTINGS = Driver._fields[Driver._fields.index("covariates") :]


def _of(scenario: str, measure: str) -> Mapping[str, str]:
    return {"scenario": scenario, "measure": measure}


def differences(db: DuckDBPyConnection, scenario: str, measure: str) -> list[Difference]:
    return _select(db, Difference, "differences", "n", _of(scenario, measure))


def break_even(db: DuckDBPyConnection, scenario: str, measure: str) -> BreakEven | None:
    return next(iter(_select(db, BreakEven, "break_even", "n", _of(scenario, measure))), None)


def firmness(db: DuckDBPyConnection, scenario: str, measure: str) -> Firmness | None:
    return next(iter(_select(db, Firmness, "pattern_firmness", "pattern", _of(scenario, measure))), None)


def sizes_needed(db: DuckDBPyConnection, scenario: str, target: Target | None = None) -> list[SizeNeeded]:
    """For the given target, or else for the default ones."""
    source = "sizes_needed"
    if target:
        source += f"_{'within' if target.of_ceiling else 'for'}({literal(target.measure)}, {literal(target.value)})"
    order = "of_ceiling, measure, family DESC, method, assurance DESC"
    return _select(db, SizeNeeded, source, order, {"scenario": scenario})


def drivers(db: DuckDBPyConnection, catalog: str, measure: str) -> list[Driver]:
    return _select(db, Driver, "drivers", "length(scenario), scenario", {"catalog": catalog, "measure": measure})


def levels(db: DuckDBPyConnection, catalog: str, measure: str) -> list[Level]:
    return _select(db, Level, "driver_levels", "setting, number, level", {"catalog": catalog, "measure": measure})


def factors(db: DuckDBPyConnection, catalog: str) -> list[Factor]:
    return _select(db, Factor, "factors", "scenario, factor", {"catalog": catalog})


def basis(db: DuckDBPyConnection, scenario: str) -> Basis | None:
    source = "current_definitions JOIN split_overlap USING (scenario)"
    return next(iter(_select(db, Basis, source, "source", {"scenario": scenario})), None)


def thresholds(db: DuckDBPyConnection, catalog: str) -> list[float]:
    """The different thresholds of a catalog's stored scenarios."""
    query = f"SELECT DISTINCT threshold FROM current_definitions WHERE catalog = {literal(catalog)}"
    return [threshold for (threshold,) in db.execute(query).fetchall()]


def directions(db: DuckDBPyConnection) -> dict[str, Direction]:
    return {row.measure: row for row in _select(db, Direction, "measures", "position")}
