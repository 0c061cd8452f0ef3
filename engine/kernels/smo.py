"""The dual of the C-SVM, by sequential minimal optimisation with second-order pair selection (Fan, Chen and Lin, 2005).

With weights w = yα it minimises w'Kw / 2 − y'w, where the weights sum to 0 and each lies between 0 and y × its cost.
A held-out row has cost 0. It never moves, and its slope y − Kw yields its margin, so one kernel matrix serves all
folds. Long solves work mostly on a packed copy of the few rows that can still move.

To find a maximum and its place in one pass, a row's number is written into the 16 lowest bits of its value.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels.jit import inline, kernel
from breakeven.engine.kernels.simd import (
    Lanes,
    aligned_zeros,
    largest,
    load,
    padded,
    reinterpret,
    repeat,
    smallest,
    store,
    where,
)

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

LANES = 16
PLACE_BITS = 2**16 - 1
FAR = 1e300
FLATTEST = 1e-12
ROWS_AT_ONCE = 64
WEIGHT, SLOPE, LOW, HIGH, DIAGONAL = range(5)
_LANE_NUMBERS = np.arange(LANES)


class _Dual(NamedTuple):
    matrix: Floats  # rows of `width`, one after another
    state: Floats  # (WEIGHT, SLOPE, LOW, HIGH, DIAGONAL) × rows
    width: int


@dataclass(frozen=True)
class Solution:
    """A row's margin is its line of the kernel matrix times `weights`, plus `offset`."""

    weights: Floats
    offset: float
    margins: Floats  # of every row, held out or not
    converged: bool


class Machine:
    """A machine holds the kernel matrix and the working room for one sample, whose classes are `signs` of ±1."""

    def __init__(self, signs: Floats, iterations: int, tolerance: float) -> None:
        width = padded(len(signs), LANES)
        half = padded(width // 2, LANES)
        self.kernel: object = None  # for the caller to note what `matrix` holds
        self.matrix = aligned_zeros((width, width), float)
        self._signs = signs
        self._limits = (iterations, float(tolerance))
        self._whole = _Dual(self.matrix.ravel(), aligned_zeros((5, width), float), width)
        self._packed = _Dual(aligned_zeros(half * half, float), aligned_zeros((5, half), float), half)
        self._movable = np.empty(width, np.int64)

    def solve(self, costs: Floats) -> Solution:
        """Solve the dual from zero weights, with a cost for each row. A cost of 0 holds that row out."""
        weights, slopes, low, high, diagonal = self._whole.state[:, : len(costs)]
        weights[:] = 0
        slopes[:] = self._signs
        diagonal[:] = self.matrix.diagonal()[: len(costs)]
        low[:] = np.minimum(self._signs * costs, 0)
        high[:] = np.maximum(self._signs * costs, 0)
        converged = _solve(self._whole, self._packed, self._movable, *self._limits)
        can_rise, can_fall = weights < high, weights > low
        free = slopes[can_rise & can_fall]
        offset = free.mean() if len(free) else (slopes[can_rise].max() + slopes[can_fall].min()) / 2
        return Solution(weights.copy(), offset, self._signs - slopes + offset, converged)

    def set_kernel(self, rows_of: Callable[[slice], Floats]) -> None:
        """Fill the kernel matrix a few rows at a time, which keeps the temporary arrays in the cache."""
        n = len(self._signs)
        for start in range(0, n, ROWS_AT_ONCE):
            some = slice(start, min(start + ROWS_AT_ONCE, n))
            self.matrix[some, :n] = rows_of(some)


@kernel
def _solve(whole: _Dual, room: _Dual, movable: Ints, most: int, tolerance: float) -> bool:
    used, allowed = 0, whole.width
    while used < most:
        steps, top, bottom = _optimise(whole, min(allowed, most - used), tolerance)
        used += steps
        if top - bottom < tolerance:
            return True
        count = 0
        for i in range(whole.width):
            weight, slope = whole.state[WEIGHT, i], whole.state[SLOPE, i]
            movable[count] = i
            count += (weight < whole.state[HIGH, i] and slope >= bottom) or (
                weight > whole.state[LOW, i] and slope <= top
            )
        allowed = whole.width
        if count <= room.width and used < most:
            packed = _pack(whole, room, movable[:count])
            used += _optimise(packed, min(max(10 * count, 1000), most - used), tolerance)[0]
            _unpack(whole, packed, movable[:count])
            allowed = 10
    return False


@inline
def _pack(whole: _Dual, room: _Dual, rows: Ints) -> _Dual:
    width = (len(rows) + LANES - 1) // LANES * LANES
    for field in range(5):
        for i in range(width):
            room.state[field, i] = whole.state[field, rows[i]] if i < len(rows) else 0
    for i, row in enumerate(rows):
        source, target = whole.matrix[row * whole.width :], room.matrix[i * width :]
        for k, column in enumerate(rows):
            target[k] = source[np.uint64(column)]
    return _Dual(room.matrix, room.state, width)


@inline
def _unpack(whole: _Dual, packed: _Dual, rows: Ints) -> None:
    for i, row in enumerate(rows):
        change = packed.state[WEIGHT, i] - whole.state[WEIGHT, row]
        if change:
            whole.state[WEIGHT, row] = packed.state[WEIGHT, i]
            for k in range(0, whole.width, LANES):
                moved = change * load(whole.matrix, row * whole.width + k, LANES)
                store(whole.state, (SLOPE, k), load(whole.state, (SLOPE, k), LANES) - moved)


@inline
def _numbered(values: Lanes, start: int) -> Lanes:
    return reinterpret(
        (reinterpret(values, np.int64) & ~PLACE_BITS) | (load(_LANE_NUMBERS, 0, LANES) + start), np.float64
    )


@inline
def _optimise(dual: _Dual, most: int, tolerance: float) -> tuple[int, float, float]:
    """Returns the steps taken, the top slope among weights that can rise, and the bottom one of those that can fall."""
    state, width = dual.state, dual.width
    i = j = steps = 0
    step = 0.0
    while True:
        tops, bottoms = repeat(-FAR, LANES), repeat(FAR, LANES)
        for k in range(0, width, LANES):
            moved = load(dual.matrix, i * width + k, LANES) - load(dual.matrix, j * width + k, LANES)
            slopes, weights = load(state, (SLOPE, k), LANES) - step * moved, load(state, (WEIGHT, k), LANES)
            store(state, (SLOPE, k), slopes)
            tops = max(tops, _numbered(where(weights < load(state, (HIGH, k), LANES), slopes, -FAR), k))
            bottoms = min(bottoms, where(weights > load(state, (LOW, k), LANES), slopes, FAR))
        i = reinterpret(largest(tops), np.int64) & PLACE_BITS
        top, bottom = state[SLOPE, i], smallest(bottoms)
        if steps == most or not top - bottom >= tolerance or state[WEIGHT, i] >= state[HIGH, i]:
            return steps, top, bottom

        gains = repeat(0.0, LANES)
        for k in range(0, width, LANES):
            gap = top - load(state, (SLOPE, k), LANES)
            curvature = (
                state[DIAGONAL, i] + load(state, (DIAGONAL, k), LANES) - 2 * load(dual.matrix, i * width + k, LANES)
            )
            can_fall = load(state, (WEIGHT, k), LANES) > load(state, (LOW, k), LANES)
            gains = max(gains, _numbered(where(can_fall & (gap > 0), gap * gap / max(curvature, FLATTEST), -1), k))
        j = reinterpret(largest(gains), np.int64) & PLACE_BITS

        curvature = max(state[DIAGONAL, i] + state[DIAGONAL, j] - 2 * dual.matrix[i * width + j], FLATTEST)
        rise, fall = state[HIGH, i] - state[WEIGHT, i], state[WEIGHT, j] - state[LOW, j]
        step = min((top - state[SLOPE, j]) / curvature, rise, fall)
        state[WEIGHT, i] = state[HIGH, i] if step == rise else state[WEIGHT, i] + step
        state[WEIGHT, j] = state[LOW, j] if step == fall else state[WEIGHT, j] - step
        steps += 1
