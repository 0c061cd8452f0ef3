"""Maximum likelihood and Wald's intervals and tests."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from breakeven.engine.analysis.inference.design import Design, Floats
from breakeven.engine.analysis.inference.likelihood import peak
from breakeven.engine.kernels.irls import Estimate, fit_logistic

Z = float(ndtri(0.975))
SHORT = 0.01  # glm has stopped short if an estimate is off by this share of its SE


@dataclass(frozen=True)
class Maximum:
    """The likelihood peaks here. `coefficients` and `se` are in the units of the user's columns."""

    at: Floats  # on the design's scale
    coefficients: Floats
    se: Floats
    as_glm: bool  # whether R's default stopping rule gets there; one wild value can prevent it


def glm(design: Design) -> Estimate:
    """Fit the design as R's `glm` does, with its default stopping rule."""
    # With the controls' signs reversed, every row is a case.
    return fit_logistic(np.ascontiguousarray(design.rows.T), design.counts, np.zeros_like(design.counts))


def maximise(design: Design) -> Maximum:
    """Continue `glm`'s steps until they vanish.

    R takes standard errors from the weights that its last step began with, so at its default tolerance they are right
    to four or five digits. These come from the information at the maximum, which is their limit.
    """
    start = glm(design).coefficients
    at, spread = peak(design, start)
    se = np.linalg.norm(design.to_units @ spread, axis=1)
    shortfall = np.abs(design.to_units @ (start - at))
    return Maximum(at, coefficients=design.to_units @ at, se=se, as_glm=bool(np.all(shortfall < SHORT * se)))


def wald_summary(coefficient: float, se: float) -> dict[str, float]:
    """Give the odds ratio, its 95% Wald interval and the two-sided p-value, named as the fields of `Term`."""
    odds_ratio, lower, upper = np.exp([coefficient, coefficient - Z * se, coefficient + Z * se])
    return {
        "coefficient": coefficient,
        "se": se,
        "p_value": 2 * ndtr(-abs(coefficient) / se),
        "odds_ratio": odds_ratio,
        "odds_ratio_se": odds_ratio * se,
        "wald_lower": lower,
        "wald_upper": upper,
        "wald_length": upper - lower,
    }
