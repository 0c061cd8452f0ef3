"""Confidence limits for the best machine-learning method less the best regression, at one size and at all sizes.

Picking the best of each family biases the difference and changes its spread, by an amount that depends on how alike
the methods are. So the errors of all the estimates are simulated together, with the correlations that the results
show, and the picking is repeated on each draw.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtrit

Floats = NDArray[np.float64]

TAIL = 0.025
FEWEST_DRAWS = 1000
# Correlations between sizes are trusted in part. With this many degrees of freedom they count for nothing.
DOUBT_IN_CORRELATIONS = 4


@dataclass(frozen=True)
class Estimates:
    """Every method's estimated merit at every size, and how those estimates err together."""

    merits: Floats  # sizes × methods, sizes rising; higher is better, and −inf marks a method that takes no part
    is_ml: NDArray[np.bool_]  # for each method; the others are regressions
    errors: Floats  # causes × sizes × methods: what one standard deviation of each independent cause adds
    degrees_of_freedom: Floats  # of each size's spread
    skewness: Floats  # of each size's estimated difference


@dataclass(frozen=True)
class Limits:
    """The 95% limits of each size's difference: for that size alone, and as a band that holds at all sizes."""

    lower: Floats
    upper: Floats
    band_lower: Floats
    band_upper: Floats


def limits_of(estimates: Estimates) -> Limits:
    """Work out the limits. With one method in each family, those for one size are the paired t interval."""
    draws = _draw_errors(estimates.errors)
    ml, regression = (_Family(estimates, draws, members) for members in (estimates.is_ml, ~estimates.is_ml))
    difference = ml.best - regression.best
    # Ties in a family lift its best estimate. Each limit assumes them only in the family where they endanger it.
    too_high = ml.error_if_tied - regression.error_as_seen
    too_low = regression.error_if_tied - ml.error_as_seen

    def reach(error: Floats, tail: Floats | float, skewness: Floats) -> Floats:
        quantile = _t_quantile(tail, estimates.degrees_of_freedom, skewness)
        return np.maximum(error.mean(axis=0) + quantile * error.std(axis=0), 0)

    band_tails = _band_tails(too_high, too_low, float(estimates.degrees_of_freedom.min()))
    return Limits(
        lower=difference - reach(too_high, TAIL, -estimates.skewness),
        upper=difference + reach(too_low, TAIL, estimates.skewness),
        band_lower=difference - reach(too_high, band_tails, -estimates.skewness),
        band_upper=difference + reach(too_low, band_tails, estimates.skewness),
    )


class _Family:
    """One family's best merit at each size, and the simulated errors of that best, as draws × sizes."""

    def __init__(self, estimates: Estimates, draws: Floats, members: NDArray[np.bool_]) -> None:
        merits = estimates.merits[:, members]
        errors = estimates.errors[:, :, members]
        draws = draws[:, :, members]
        self.best = merits.max(axis=1)
        behind = merits - self.best[:, None]
        errors_of_best = errors[:, np.arange(len(merits)), merits.argmax(axis=1)]
        error_of_gap = np.linalg.norm(errors - errors_of_best[:, :, None], axis=0)
        self.error_as_seen = (behind + draws).max(axis=2)
        self.error_if_tied = (np.minimum(behind + error_of_gap, 0) + draws).max(axis=2)


def _draw_errors(errors: Floats) -> Floats:
    """Simulate the errors of all estimates, as draws × sizes × methods. The draws are the same every time."""
    causes = errors.reshape(len(errors), -1)
    if len(causes) > causes.shape[1]:
        causes = np.asarray(np.linalg.qr(causes, mode="r"))  # fewer causes, with the same covariances
    return (_standard_normals(len(causes)) @ causes).reshape(-1, *errors.shape[1:])


@lru_cache(maxsize=8)
def _standard_normals(columns: int) -> Floats:
    """Draw normal columns whose means, variances and correlations are exactly those of independent ones."""
    half = np.random.Generator(np.random.PCG64(columns)).normal(size=(max(FEWEST_DRAWS // 2, 2 * columns), columns))
    half = np.linalg.solve(np.linalg.cholesky(half.T @ half / len(half)), half.T).T
    return np.vstack([half, -half])


def _band_tails(too_high: Floats, too_low: Floats, degrees_of_freedom: float) -> Floats:
    """Give the tail that each size's limits may leave, so that all sizes hold together in 95% of studies.

    The sizes share the 5% as 1 : 1/2 : 1/3 … from the largest down, because the largest decide who leads in the end.
    Sizes that err together can each leave more than their share.
    """
    shares = 1 / np.arange(too_high.shape[1], 0, -1)
    shares /= shares.sum()
    farthest = np.maximum(_standardised(too_high), _standardised(too_low))
    simulated = np.quantile((ndtr(-farthest) / shares).min(axis=1), 2 * TAIL)
    trust = max(1 - DOUBT_IN_CORRELATIONS / degrees_of_freedom, 0)
    return np.minimum(shares * (TAIL + trust * max(simulated - TAIL, 0)), TAIL) if len(shares) > 1 else shares * TAIL


def _standardised(error: Floats) -> Floats:
    spread = error.std(axis=0)
    return (error - error.mean(axis=0)) / np.where(spread > 0, spread, 1)


def _t_quantile(tail: Floats | float, degrees_of_freedom: Floats, skewness: Floats) -> Floats:
    """Give Student's quantile, moved outwards by the Cornish-Fisher term if the estimate has its long tail that way."""
    t = -stdtrit(degrees_of_freedom, tail)
    return t + np.maximum(skewness, 0) * (2 * t**2 + 1) / 6
