"""Find the values of a numeric column that stand apart from the rest, as codes for "missing" or "not asked" do.

Both functions take the column's distinct values in rising order, or how many rows have each.
"""

import numpy as np

from breakeven.scenarios.tables.model import Codes, Floats, Mask

MOST_AT_ONE_END = 6
LEAST_GAP_IF_REPEATED = 0.5  # as a multiple of the range of the other values
LEAST_GAP_IF_SINGLE = 2.0  # likewise
LEAST_GAP_IN_STEPS = 3  # so that a count which skips a number is left alone
ROWS_PER_REPEATED_VALUE = 1.5

MOST_PILES_TOGETHER = 3
FEWEST_VALUES_AROUND_A_PILE = 12
FEWEST_ROWS_IN_A_PILE = 10
PILE_HEIGHT = 4  # times the rows of the values that it is compared with
NEIGHBOURS = 5


def isolated(values: Floats, counts: Codes) -> Mask:
    """Mark the few values at either end that a wide gap separates from the rest."""
    start = 0
    stop = len(values)
    while True:
        if high := _isolated_at_top(values[start:stop], counts[start:stop]):
            stop -= high
        elif low := _isolated_at_top(-values[start:stop][::-1], counts[start:stop][::-1]):
            start += low
        else:
            place = np.arange(len(values))
            return (place < start) | (place >= stop)


def _isolated_at_top(values: Floats, counts: Codes) -> int:
    """Count the highest values that lie beyond the first wide gap from the top."""
    for outer in range(1, min(MOST_AT_ONE_END, len(values) - 2) + 1):
        inner = len(values) - outer
        gap = values[inner] - values[inner - 1]
        span = values[inner - 1] - values[0]
        if gap <= LEAST_GAP_IF_REPEATED * span:
            continue
        outer_rows = counts[inner:].sum()
        is_repeated = outer_rows >= ROWS_PER_REPEATED_VALUE * outer
        is_far = is_repeated or gap > LEAST_GAP_IF_SINGLE * span
        skips_steps = gap >= LEAST_GAP_IN_STEPS * np.median(np.diff(values[:inner]))
        is_lesser_part = 2 * outer <= inner or outer_rows < counts[:inner].sum()
        if is_far and skips_steps and is_lesser_part:
            return outer
    return 0


def piled(counts: Codes) -> Mask:
    """Mark values with far more rows than any other or, at either end, than their neighbours."""
    is_pile = np.zeros(len(counts), bool)
    if len(counts) < FEWEST_VALUES_AROUND_A_PILE or counts.max() < FEWEST_ROWS_IN_A_PILE:
        return is_pile
    rising = np.arange(len(counts))
    commonest_first = np.argsort(-counts, kind="stable")
    for order in (rising, rising[::-1], commonest_first):
        for piles in range(1, MOST_PILES_TOGETHER + 1):
            usual = counts[order[piles : piles + NEIGHBOURS]].max()
            if counts[order[:piles]].min() >= max(PILE_HEIGHT * usual, FEWEST_ROWS_IN_A_PILE):
                is_pile[order[:piles]] = True
    return is_pile
