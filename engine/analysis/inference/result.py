"""What `infer` returns. `store/views/inference.sql` describes each field."""

from dataclasses import dataclass
from typing import Literal

INTERCEPT = "(Intercept)"
Status = Literal["estimated", "separated", "aliased", "constant"]


@dataclass(frozen=True)
class Term:
    """This is all that is known of one coefficient.

    None stands for a number that does not exist or cannot be trusted. The notes say which.
    """

    term: str
    status: Status
    coefficient: float | None = None
    se: float | None = None
    p_value: float | None = None
    odds_ratio: float | None = None
    odds_ratio_se: float | None = None
    wald_lower: float | None = None
    wald_upper: float | None = None
    wald_length: float | None = None
    coefficient_mean: float | None = None
    coefficient_sd: float | None = None
    coefficient_mean_mcse: float | None = None
    coefficient_hpd_lower: float | None = None
    coefficient_hpd_upper: float | None = None
    posterior_mean: float | None = None
    posterior_sd: float | None = None
    posterior_median: float | None = None
    hpd_lower: float | None = None
    hpd_upper: float | None = None
    hpd_length: float | None = None
    posterior_mean_mcse: float | None = None
    posterior_sd_mcse: float | None = None
    hpd_lower_mcse: float | None = None
    hpd_upper_mcse: float | None = None
    rhat: float | None = None
    ess_bulk: float | None = None
    ess_tail: float | None = None


@dataclass(frozen=True)
class Inference:
    """This is the result for a whole model. The fields about the fits stay empty if no term could be estimated."""

    terms: tuple[Term, ...]  # the intercept, then the columns in their order
    n: int
    events: int
    separated_rows: int
    notes: tuple[str, ...]
    log_likelihood: float | None = None
    frequentist_mse: float | None = None
    bayesian_mse: float | None = None
    chains: int = 0
    draws: int = 0
    acceptance: float | None = None
    converged: bool | None = None
