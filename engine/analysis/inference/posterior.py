"""Summaries of one coefficient's draws, and of its odds ratio's."""

import numpy as np

from breakeven.engine.analysis.inference import diagnostics
from breakeven.engine.analysis.inference.design import Floats

MASS = 0.95
GROUPS = 8  # of chains, for the error of an interval's ends
HEAVIEST_TAIL = 0.7  # the Pareto shape beyond which an average of draws is unreliable (Vehtari and others, 2024)
LARGEST_ERROR = 0.1  # a mean or SD with a larger relative Monte Carlo error is withheld


def hpd(draws: Floats) -> Floats:
    """Find the shortest interval that holds 95% of the draws, as R's coda does."""
    ordered = np.sort(draws, axis=None)
    gap = round(MASS * len(ordered))
    first = np.argmin(ordered[gap:] - ordered[:-gap])
    return ordered[[first, first + gap]]


def coefficient_summary(draws: Floats) -> dict[str, float]:
    """Summarise a coefficient's draws and their convergence, named as the fields of `Term`."""
    lower, upper = hpd(draws)
    return {
        "coefficient_mean": draws.mean(),
        "coefficient_sd": draws.std(ddof=1),
        "coefficient_mean_mcse": diagnostics.mcse_mean(draws),
        "coefficient_hpd_lower": lower,
        "coefficient_hpd_upper": upper,
        "rhat": diagnostics.rhat(draws),
        "ess_bulk": diagnostics.ess_bulk(draws),
        "ess_tail": diagnostics.ess_tail(draws),
    }


def odds_ratio_summary(draws: Floats) -> dict[str, float]:
    """Summarise exp(draws), leaving out the mean or the SD where it would be Monte Carlo noise."""
    ratios = np.exp(draws)
    lower, upper = hpd(ratios)
    # The ends of a shortest interval settle with the cube root of the number of draws.
    errors = np.std([hpd(group) for group in np.split(ratios, GROUPS)], axis=0, ddof=1) / np.cbrt(GROUPS)
    summary = {
        "posterior_median": np.exp(np.median(draws)),
        "hpd_lower": lower,
        "hpd_upper": upper,
        "hpd_length": upper - lower,
        "hpd_lower_mcse": errors[0],
        "hpd_upper_mcse": errors[1],
    }
    shape = _tail_shape(draws)
    for power, field, value, error in (
        (1, "posterior_mean", ratios.mean(), diagnostics.mcse_mean(ratios)),
        (2, "posterior_sd", ratios.std(ddof=1), diagnostics.mcse_sd(ratios)),
    ):
        if not (power * shape < HEAVIEST_TAIL and error < LARGEST_ERROR * value):
            break
        summary |= {field: value, f"{field}_mcse": error}
    return summary


def _tail_shape(draws: Floats) -> float:
    """Hill's estimate of the Pareto shape of exp(draws).

    A log-concave posterior has log-concave margins, so the tail beyond the draws is no heavier than this.
    """
    top = np.sort(draws, axis=None)[-int(1.5 * np.sqrt(draws.size)) :]
    return float(np.mean(top[1:] - top[0]))
