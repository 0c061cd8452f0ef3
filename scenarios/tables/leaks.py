"""Columns that give the outcome away.

Only a perfect match is left out, and only if luck cannot explain it, allowing for the number of columns
that had a try. A strong predictor is kept, with a remark if it is suspiciously strong.
"""

from math import lgamma, log
from typing import Literal

import numpy as np

from breakeven.scenarios.tables.model import Column, Floats, Mask

LUCK_OF_LEVELS = 1e-3
LUCK_OF_NUMBERS = 1e-10  # far lower, because an honest measurement often separates a few dozen rows
LUCK_OF_BLANKS = 1e-6
SUSPICIOUS_AUC = 0.975

Verdict = Literal["leak", "suspicious"] | None


def filled_for_one_outcome(present: Mask, y: Mask, tries: int) -> bool:
    """Say whether a column is filled for most rows of one outcome and none of the other, as a cause of death is."""
    filled = int(present.sum())
    events = int((present & y).sum())
    if not filled or 0 < events < filled:
        return False
    alike = int((y == bool(events)).sum())
    luck = log_luck(filled, 0, alike, len(y) - alike)
    limit = LUCK_OF_LEVELS if filled == alike else LUCK_OF_BLANKS
    return filled * 2 > alike and luck + log(tries) < log(limit)


def separation(column: Column, x: Floats, y: Mask, tries: int) -> Verdict:
    """Call a column a leak if it separates the outcomes perfectly, and suspicious if it nearly does.

    Neither verdict is given where luck could explain it, among the `tries` columns that were looked at.
    """
    present = ~np.isnan(x)
    x, y = x[present], y[present]
    events = int(y.sum())
    if not 0 < events < len(y):
        return None
    if column.kind == "categorical":
        codes = x.astype(np.intp)
        x = (np.bincount(codes, weights=y) / np.maximum(1, np.bincount(codes)))[codes]
    auc = auc_of(x, y)
    if max(auc, 1 - auc) < SUSPICIOUS_AUC:
        return None
    # Of all the ways to place the events, at most this many would be separated perfectly.
    ways = len(column.levels) * log(2) if column.kind == "categorical" else log(2)
    luck = ways + log(tries) - log_choose(len(y), events)
    if auc in (0, 1) and luck < log(LUCK_OF_NUMBERS if column.kind == "numeric" else LUCK_OF_LEVELS):
        return "leak"
    return "suspicious" if luck < log(0.05) else None


def auc_of(x: Floats, y: Mask) -> float:
    """Give the chance that a case has a higher value than a control. A tie counts for half."""
    cases, controls = np.sort(x[y]), np.sort(x[~y])
    below = np.searchsorted(controls, cases, "left").sum() + np.searchsorted(controls, cases, "right").sum()
    return float(below / (2 * len(cases) * len(controls)))


def log_luck(hits: int, wrong: int, alike: int, others: int) -> float:
    """Give the log of the chance that rows picked blindly are `hits` of the `alike` and `wrong` of the `others`."""
    return log_choose(alike, hits) + log_choose(others, wrong) - log_choose(alike + others, hits + wrong)


def log_choose(n: int, k: int) -> float:
    """Give the natural logarithm of the number of ways to choose k of n."""
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
