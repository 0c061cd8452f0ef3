"""The loops behind the measures of predicted risks."""

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels.jit import kernel

Floats = NDArray[np.float64]

MOST_STEPS = 200


@kernel
def merge_ties(of_cases: Floats, of_controls: Floats, table: Floats) -> int:
    """Merge two sorted lists of risks into three lines: the distinct risks, their cases and their controls."""
    i = k = count = 0
    while i < len(of_cases) or k < len(of_controls):
        is_case = k == len(of_controls) or (i < len(of_cases) and of_cases[i] <= of_controls[k])
        risk = of_cases[i] if is_case else of_controls[k]
        count += count == 0 or table[0, count - 1] != risk
        table[0, count - 1] = risk
        table[2 - is_case, count - 1] += 1
        i += is_case
        k += not is_case
    return count


@kernel
def fit_line(x: Floats, cases: Floats, controls: Floats, slope_is_free: bool, slope: float) -> tuple[float, float]:
    """Fit a and b of logit P = a + b x by maximum likelihood, which must exist. `slope` is b's start, or its value.

    Newton's steps are halved while the likelihood falls along them, which needs its gradient and no logarithms.
    """
    intercept = step_a = step_b = 0.0
    decrement = np.inf
    for _ in range(MOST_STEPS):
        pull_a = pull_b = aa = ab = bb = 0.0
        for i in range(len(x)):
            risk = 1 / (1 + np.exp(-intercept - slope * x[i]))
            residual, weight = cases[i] * (1 - risk) - controls[i] * risk, (cases[i] + controls[i]) * risk * (1 - risk)
            pull_a, pull_b = pull_a + residual, pull_b + residual * x[i]
            aa, ab, bb = aa + weight, ab + weight * x[i], bb + weight * x[i] * x[i]
        if pull_a * step_a + pull_b * step_b < -0.5 * decrement:
            step_a, step_b, decrement = step_a / 2, step_b / 2, decrement / 2
            intercept, slope = intercept - step_a, slope - step_b
            continue
        spread = bb - ab * ab / aa
        step_b = (pull_b - pull_a * ab / aa) / spread if slope_is_free and spread > 0 else 0.0
        step_a = (pull_a - ab * step_b) / aa
        shorten = min(1.0, 3 / abs(step_a)) if not slope_is_free else 1.0
        step_a *= shorten
        decrement = pull_a * step_a + pull_b * step_b
        intercept, slope = intercept + step_a, slope + step_b
        if decrement < 1e-9 * aa:
            break
    return intercept, slope
