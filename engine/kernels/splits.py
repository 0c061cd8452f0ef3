"""The work at one node of a single tree, for ctree and cart. No Python library has ctree's or rpart's rules.

A node is a stretch of an array of row numbers. Splitting it puts the rows of its left child first.
"""

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels.jit import inline, kernel

Floats = NDArray[np.float64]
Rows = NDArray[np.int32]
Flags = NDArray[np.bool_]


@kernel
def best_cut(values: Floats, y: Flags, order: Rows, cases: int, smallest: int) -> tuple[float, int, int]:
    """Find the first largest gain, and the rows and cases that go left for it. The gain is 0 if there is none.

    `order` has the node's rows by rising value. The gain is a multiple both of the fall in Gini impurity and of
    Pearson's chi-square.
    """
    rows, left_cases, best = len(order), 0, (0.0, 0, 0)
    for left in range(1, rows - smallest + 1):
        last, following = np.uint32(order[left - 1]), np.uint32(order[left])
        left_cases += y[last]
        if left >= smallest and values[last] < values[following]:
            surplus = float(rows * left_cases - left * cases)
            gain = surplus * surplus / (left * (rows - left))
            if gain > best[0]:
                best = (gain, left, left_cases)
    return best


@inline
def _partition(orders: Rows, start: int, rows: int, column: int, left: int, goes_left: Flags, spare: Rows) -> None:
    """Bring the first `left` rows in one column's order to the front in every column, keeping both parts sorted."""
    for place in range(rows):
        goes_left[orders[column, start + place]] = place < left
    for other in range(len(orders)):
        order, kept = orders[other, start : start + rows], 0
        for place in range(rows):
            row = np.uint32(order[place])
            # Writing to both sides is quicker than a branch that cannot be predicted.
            order[np.uint32(kept)] = spare[np.uint32(place - kept)] = row
            kept += goes_left[row]
        for place in range(rows - left):
            order[np.uint32(left + place)] = spare[place]


@kernel
def split_on_best(
    columns: Floats, y: Flags, orders: Rows, start: int, rows: int, cases: int, smallest: int, flags: Flags, spare: Rows
) -> tuple[int, float, float, int, int]:
    """Split on the first column with the largest gain. `orders` has a row for each column.

    Returns the column, its values on either side of the cut, and the rows and cases that go left: 0 if nothing gains.
    """
    most, best, left, left_cases = 0.0, 0, 0, 0
    for column in range(len(columns)):
        found = best_cut(columns[column], y, orders[column, start : start + rows], cases, smallest)
        if found[0] > most:
            best, (most, left, left_cases) = column, found
    if not left:
        return 0, 0.0, 0.0, 0, 0
    _partition(orders, start, rows, best, left, flags, spare)
    below, above = orders[best, start + left - 1], orders[best, start + left]
    return best, columns[best, below], columns[best, above], left, left_cases


@kernel
def associations(x: Floats, y: Flags, order: Rows, cases: int, sums: Floats, statistics: Floats) -> None:
    """Give each column (n - 1) r², r being its correlation with y in the node, or 0 if it is constant there.

    Values are taken from those of the node's first row, so a constant column sums to exactly 0 and a large offset
    costs no digits. `sums` has three rows to work in.
    """
    rows, origin = len(order), x[order[0]]
    of_controls, of_cases, squares = sums[0], sums[1], sums[2]
    for column in range(len(origin)):
        of_controls[column] = of_cases[column] = squares[column] = 0
    for place in range(rows):
        values, of_class = x[order[place]], sums[np.int64(y[order[place]])]
        for column in range(len(origin)):
            value = values[column] - origin[column]
            of_class[column] += value
            squares[column] += value * value
    for column in range(len(origin)):
        total = of_controls[column] + of_cases[column]
        surplus, spread = rows * of_cases[column] - cases * total, rows * squares[column] - total * total
        statistics[column] = surplus / spread * surplus * (rows - 1) / (cases * (rows - cases)) if spread > 0 else 0
