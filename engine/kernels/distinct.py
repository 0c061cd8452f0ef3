"""Equal rows, found by hashing. Binary covariates repeat a lot, and a repeated row need only count once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels.jit import kernel

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class DistinctRows:
    """Each different row is kept once, so that `x[index]` gives back the original rows."""

    x: Floats  # in order of first appearance
    index: Indices  # for each original row, its place in x

    def tally(self, chosen: NDArray[np.bool_]) -> Floats:
        """Count how many of the chosen original rows each distinct row stands for."""
        return np.bincount(self.index, chosen, len(self.x))


def distinct_rows(x: Floats) -> DistinctRows:
    """Merge the rows that are equal bit for bit, except that -0.0 counts as 0.0."""
    bits = (x + 0.0).view(np.int64)  # the sum is a copy in which -0.0 has become 0.0
    slots = np.full(4 << len(x).bit_length(), -1)
    first = np.empty(len(x), np.int64)
    index = np.empty(len(x), np.int64)
    count = _group(np.ascontiguousarray(bits), slots, first, index)
    return DistinctRows(x[first[:count]], index)


@kernel
def _group(bits: Indices, slots: Indices, first: Indices, index: Indices) -> int:
    rows, width = bits.shape
    count = 0
    for row in range(rows):
        code = 0
        for j in range(width):
            code = (code ^ (code >> 29) ^ bits[row, j] ^ (bits[row, j] >> 32)) * 0x2545F4914F6CDD1D
        slot = code >> 32
        while True:
            slot = (slot + 1) & (len(slots) - 1)
            group = slots[slot]
            if group < 0:
                slots[slot] = group = count
                first[count] = row
                count += 1
                break
            differing = 0
            for j in range(width):
                differing |= bits[row, j] ^ bits[first[group], j]
            if not differing:
                break
        index[row] = group
    return count
