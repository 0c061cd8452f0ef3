"""The logistic likelihood of signed rows, and its peak with or without a normal prior."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import expit

from breakeven.engine.analysis.inference.design import Design, Floats
from breakeven.scenarios.errors import ScenarioError

MOST_STEPS = 200
SETTLED = 1e-9  # the relative change in every margin at which Newton's method stops


def log_likelihood(margins: Floats, counts: Floats) -> Floats:
    """Sum log(expit(margin)) over the last axis, weighted by the rows' counts, without overflow."""
    return (np.minimum(margins, 0) - np.log1p(np.exp(-np.abs(margins)))) @ counts


def _spread_at(design: Design, weights: Floats, prior: Floats) -> Floats:
    """S such that S Sᵀ is the inverse of the information. QR keeps the digits that forming XᵀWX would lose."""
    weighted = design.rows * np.sqrt(design.counts * weights)[:, None]
    triangle = np.linalg.qr(np.vstack([weighted, prior]), mode="r")
    return solve_triangular(triangle, np.eye(len(triangle)))


def peak(design: Design, start: Floats, prior: Floats | None = None) -> tuple[Floats, Floats]:
    """Find the maximum of log likelihood − |prior @ b|² / 2, and the spread there.

    The method is Newton's, with step halving.
    """
    penalty = np.zeros((0, len(start))) if prior is None else prior

    def height(at: Floats) -> float:
        return float(log_likelihood(design.rows @ at, design.counts) - np.sum((penalty @ at) ** 2) / 2)

    at = max(start, np.zeros_like(start), key=height)
    for _ in range(MOST_STEPS):
        margins = design.rows @ at
        spread = _spread_at(design, expit(margins) * expit(-margins), penalty)
        slope = (design.counts * expit(-margins)) @ design.rows - penalty.T @ (penalty @ at)
        step = spread @ (spread.T @ slope)
        rounding = 1e-12 * (np.abs(design.rows) @ np.abs(at))
        if (np.abs(design.rows @ step) <= SETTLED * (1 + np.abs(margins)) + 100 * rounding).all():
            return at + step, spread
        floor = height(at) * (1 + 1e-10)
        while height(at + step) < floor:
            step = step / 2
        at = at + step
    raise ScenarioError(
        "The likelihood has no peak that can be found accurately. "
        "Leave out columns that nearly repeat others, and check for wild values."
    )
