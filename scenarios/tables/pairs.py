"""Two numbers that define the outcome, as a rise in creatinine defines kidney injury, or weight and height obesity.

A difference or a sum is a straight line between the outcomes, and a ratio or a product is one between the logarithms.
Correlations show which pairs gain most from each other, and a line is fitted for those few alone.
"""

from collections.abc import Iterator, Mapping
from math import log

import numpy as np

from breakeven.scenarios.tables.leaks import LUCK_OF_NUMBERS, log_luck
from breakeven.scenarios.tables.model import Floats, Mask

ROWS_PER_OUTCOME = 1000
BLOCK = 400  # columns that are compared with each other, which keeps the work linear in a very wide file
PAIRS_TRIED = 6
MOST_ERRORS = 0.05  # the shares of both outcomes on the wrong side of the line, added up
GAIN = 5  # either column alone makes at least so many times the errors
FEWEST_ERRORS_ALONE = 0.1


def defining_pair(columns: Mapping[str, Floats], y: Mask) -> list[str]:
    """Name two columns that separate the outcomes together and not alone, or none."""
    random = np.random.default_rng(0)
    rows = np.concatenate([random.permutation(np.flatnonzero(side))[:ROWS_PER_OUTCOME] for side in (y, ~y)])
    y = y[rows]
    names = list(columns)
    for start in range(0, len(names) - 1, BLOCK // 2):
        block = names[start : start + BLOCK]
        plain = np.stack([columns[name][rows] for name in block], axis=1)
        for x in (plain, np.log(np.where(plain > 0, plain, np.nan))):
            for pair in _promising(x, y):
                if _separates(x[:, pair], y, tries=len(names) ** 2):
                    return [block[place] for place in pair]
    return []


def _standardised(x: Floats) -> Floats:
    """Give each column a mean of 0 and a length of 1, with blanks at the mean."""
    known = ~np.isnan(x)
    x = np.where(known, x, 0)
    x = x / np.maximum(np.abs(x).max(axis=0), 1e-300)  # so that no square overflows
    centred = np.where(known, x - x.sum(axis=0) / np.maximum(1, known.sum(axis=0)), 0)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)


def _promising(x: Floats, y: Mask) -> Iterator[list[int]]:
    """Give the pairs that explain most of what the better of the two leaves unexplained, by least squares."""
    unit = _standardised(np.column_stack([x, y]))
    correlations = unit.T @ unit
    first, second = np.triu_indices(x.shape[1], 1)
    one = correlations[first, -1]
    other = correlations[second, -1]
    between = correlations[first, second]
    together = (one**2 + other**2 - 2 * one * other * between) / np.maximum(1 - between**2, 1e-9)
    alone = np.maximum(one**2, other**2)
    gain = (together - alone) / np.maximum(1 - alone, 1e-9)
    for place in np.argsort(-gain)[:PAIRS_TRIED]:
        yield [int(first[place]), int(second[place])]


def _separates(pair: Floats, y: Mask, tries: int) -> bool:
    complete = ~np.isnan(pair[:, 0] + pair[:, 1])
    if min(complete[y].mean(), complete[~y].mean()) < 0.3:
        return False
    pair, y = pair[complete], y[complete]
    scores = (pair[:, 0] - pair[:, 1], pair[:, 0] + pair[:, 1], _logistic_score(pair, y))
    errors, luck = min(_best_cut(score, y) for score in scores)
    if errors > MOST_ERRORS or luck + log(tries) + 2 * log(len(y)) > log(LUCK_OF_NUMBERS):
        return False
    return min(_best_cut(column, y)[0] for column in pair.T) >= max(GAIN * errors, FEWEST_ERRORS_ALONE)


def _logistic_score(pair: Floats, y: Mask) -> Floats:
    """Take Newton's steps, with a slight ridge since the likelihood has no maximum where a line separates."""
    design = np.column_stack([np.ones(len(y)), _standardised(pair) * np.sqrt(len(y))])
    coefficients = np.zeros(3)
    for _ in range(12):
        risk = (1 + np.tanh(design @ coefficients / 2)) / 2
        curvature = (design.T * (risk * (1 - risk))) @ design + 1e-4 * np.eye(3)
        coefficients += np.linalg.solve(curvature, design.T @ (y - risk) - 1e-4 * coefficients)
    return design @ coefficients


def _best_cut(score: Floats, y: Mask) -> tuple[float, float]:
    """Give the errors of the best cut in either direction, and the log of the chance of it by luck."""
    _, places = np.unique(score, return_inverse=True)
    events = np.bincount(places, weights=y).cumsum()
    others = np.bincount(places, weights=~y).cumsum()
    apart = np.abs(events / events[-1] - others / others[-1])
    cut = np.argmax(apart)
    return 1 - float(apart[cut]), log_luck(int(events[cut]), int(others[cut]), int(events[-1]), int(others[-1]))
