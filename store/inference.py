"""Stored odds ratios, as typed rows."""

from typing import NamedTuple

from duckdb import DuckDBPyConnection

from breakeven.store.old_queries import _select


class InferenceRow(NamedTuple):
    """A row of the view `inference`, which describes the fields."""

    name: str
    place: int
    term: str
    status: str
    coefficient: float | None
    se: float | None
    p_value: float | None
    odds_ratio: float | None
    odds_ratio_se: float | None
    wald_lower: float | None
    wald_upper: float | None
    wald_length: float | None
    coefficient_mean: float | None
    coefficient_sd: float | None
    coefficient_mean_mcse: float | None
    coefficient_hpd_lower: float | None
    coefficient_hpd_upper: float | None
    posterior_mean: float | None
    posterior_sd: float | None
    posterior_median: float | None
    hpd_lower: float | None
    hpd_upper: float | None
    hpd_length: float | None
    posterior_mean_mcse: float | None
    posterior_sd_mcse: float | None
    hpd_lower_mcse: float | None
    hpd_upper_mcse: float | None
    rhat: float | None
    ess_bulk: float | None
    ess_tail: float | None
    n: int
    events: int
    separated_rows: int
    log_likelihood: float | None
    frequentist_mse: float | None
    bayesian_mse: float | None
    chains: int
    draws: int
    acceptance: float | None
    converged: bool | None
    notes: str | None
    data_key: int
    run: str


def inference(db: DuckDBPyConnection, name: str) -> list[InferenceRow]:
    """The latest result under a name, the intercept first. Empty if there is none."""
    return _select(db, InferenceRow, "inference", "place", {"name": name})


def inference_names(db: DuckDBPyConnection) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT name FROM inferences ORDER BY name").fetchall()]
