"""Test on the training rows whether indicators would be worth the coefficients that they cost."""

import numpy as np

from breakeven.scenarios.tables.model import Codes, Floats, Mask

MOST_CODES = 48
FEWEST_ROWS_PER_CODE = 3
RECURRING_SHARE = 0.8  # of the rows; a measurement has more values that are seen only once or twice
SIGNIFICANCE = 0.01
FEWEST_CODES_FOR_A_CURVE = 9  # with this many values, a spline fits a smooth bend at less cost than indicators do
NEWTON_STEPS = 8


def may_be_codes(counts: Codes) -> bool:
    """Say whether a column has few enough values, and most of its rows have one of at least three that recur."""
    recurring = counts[counts >= FEWEST_ROWS_PER_CODE]
    return len(counts) <= MOST_CODES and len(recurring) >= 3 and recurring.sum() >= RECURRING_SHARE * counts.sum()


def codes_needing_indicators(x: Floats, y: Mask, groups: Codes | None) -> Floats:
    """Give the values to fit one by one. There are none unless the outcome departs from a trend in the column.

    The lowest and the highest get no indicator: the intercept and the column's own slope fit those two.
    """
    values, counts = np.unique(x, return_counts=True)
    if not may_be_codes(counts):
        return np.empty(0)
    values = values[counts >= FEWEST_ROWS_PER_CODE]
    used = np.isin(x, values)
    degree = 3 if len(values) >= FEWEST_CODES_FOR_A_CURVE else 1
    p_value = lack_of_fit_p_value(x[used], y[used], None if groups is None else groups[used], degree)
    return values[1:-1] if p_value < SIGNIFICANCE else np.empty(0)


def is_informative(indicator: Mask, y: Mask, groups: Codes | None) -> bool:
    """Say whether the marked rows have another risk than the rest."""
    return lack_of_fit_p_value(indicator.astype(float), y, groups, degree=0) < SIGNIFICANCE


def continues_the_trend(x: Floats, y: Mask, ordinary: Floats, outer: Floats) -> bool:
    """Say whether a column goes better with the outcome if its outer values stay than if they become the median."""
    if not len(outer):
        return False
    is_ordinary = np.isin(x, ordinary)
    median = np.median(x[is_ordinary])
    replaced = np.where(is_ordinary, x, median)
    kept = np.where(np.isin(x, outer), x, replaced)
    return abs(_covariance_per_deviation(kept, y)) > abs(_covariance_per_deviation(replaced, y))


def _covariance_per_deviation(x: Floats, y: Mask) -> float:
    """Give the correlation but for a factor that depends on the outcomes alone."""
    return float((x - x.mean()) @ y / x.std())


def lack_of_fit_p_value(x: Floats, y: Mask, groups: Codes | None, degree: int) -> float:
    """Test a logit that is a polynomial in x against one risk for each value of x."""
    from scipy.special import chdtrc

    values, code, rows = np.unique(x, return_inverse=True, return_counts=True)
    cases = np.bincount(code, y).astype(float)
    statistic = _lack_of_fit(rows, cases, _trend(values, rows, cases, degree))
    if groups is not None:
        statistic /= _design_effect(y - (cases / rows)[code], groups * len(values) + code)
    return float(chdtrc(len(values) - degree - 1, statistic))


def _trend(values: Floats, rows: Codes, cases: Floats, degree: int) -> Floats:
    """Give each value's risk under a logistic regression on a polynomial, by Newton's method."""
    design = np.vander(2 * (values - values[0]) / np.ptp(values) - 1, degree + 1)
    risks = (cases + 0.5) / (rows + 1)
    logits = np.log(risks / (1 - risks))
    for _ in range(NEWTON_STEPS):
        root_weights = np.sqrt(rows * risks * (1 - risks))
        working = root_weights * logits + (cases - rows * risks) / root_weights
        coefficients = np.linalg.lstsq(design * root_weights[:, None], working)[0]
        logits = np.clip(design @ coefficients, -20, 20)
        risks = 1 / (1 + np.exp(-logits))
    return risks


def _lack_of_fit(rows: Codes, cases: Floats, risks: Floats) -> float:
    """Give the smaller of Pearson's statistic and the deviance, since either can be too large on small counts."""
    from scipy.special import rel_entr

    observed = np.concatenate([cases, rows - cases])
    expected = np.concatenate([rows * risks, rows * (1 - risks)])
    pearson = ((observed - expected) ** 2 / expected).sum()
    deviance = 2 * rel_entr(observed, expected).sum()
    return float(min(pearson, deviance))


def _design_effect(residuals: Floats, clusters: Codes) -> float:
    """Give the factor by which alike rows, such as copies of one patient, inflate a statistic. It is at least 1."""
    if not residuals.any():
        return 1.0
    sums = np.bincount(np.unique(clusters, return_inverse=True)[1], residuals)
    return max(float(sums @ sums / (residuals @ residuals)), 1.0)
