"""Joint dichotomization: a covariate is cut where, with some partner, it best separates the classes.

Two cuts divide a pair of covariates into four corners, and a corner is scored by the chi-square of being in it against
the outcome. One table of cumulative counts gives every corner of every pair of cuts. A count is one word, with rows in
its low half and cases in its high half, so that both are added and subtracted at once.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels.jit import inline, kernel
from breakeven.engine.kernels.simd import Lanes, aligned_zeros, convert, load, padded, repeat, store, to_bits
from breakeven.engine.kernels.trees import LOW_HALF

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
PERCENTILES = np.arange(5, 96)
BINS = padded(len(PERCENTILES) + 1, 8)


class Binned(NamedTuple):
    """Each covariate is reduced to the bins between its candidate cuts."""

    bins: NDArray[np.uint8]  # covariate × row: how many of its cuts lie below the value
    cuts: Ints  # how many each covariate has
    low: Ints  # covariate × cut: the count at or below it


class Search(NamedTuple):
    """The search keeps each covariate's best cut so far, as it goes through the pairs."""

    total: int  # the count of the whole sample
    any_corner: bool  # or only high with high, and only where that raises risk
    scores: Floats  # each covariate's best so far
    places: Ints  # of the cuts that scored them


def joint_cuts(columns: Floats, y: NDArray[np.bool_], *, any_corner: bool) -> Floats:
    """Find, for each row of `columns`, the observed value above which it counts as high. None may be constant."""
    covariates, n = columns.shape
    # A lone covariate gets a partner that is always high.
    size = max(covariates, 2)
    binned = Binned(
        bins=np.ones((size, n), np.uint8), cuts=np.ones(size, np.int64), low=np.zeros((size, BINS), np.int64)
    )
    counts = 1 + (y.astype(np.int64) << 32)
    cuts = np.empty((covariates, BINS))
    _bin(columns, columns.argsort(), counts, PERCENTILES * n // 100, cuts, binned)
    search = Search(
        total=int(counts.sum()),
        any_corner=any_corner,
        scores=np.where(binned.cuts > 1, 0, np.inf),
        places=np.zeros(size, np.int64),
    )
    _search_pairs(binned, counts, search, aligned_zeros((BINS + 1, BINS), np.int64))
    return cuts[np.arange(covariates), search.places[:covariates]]


@kernel
def _bin(columns: Floats, orders: Ints, counts: Ints, positions: Ints, cuts: Floats, binned: Binned) -> None:
    """Cut just below the value at each of the sorted positions or, if that is the least value, just above it."""
    n = len(counts)
    for covariate in range(len(columns)):
        values, order = columns[covariate], orders[covariate]
        made = passed = low = 0
        for place in range(n):
            row = order[place]
            if place and values[row] > values[order[place - 1]]:
                while passed < len(positions) and positions[passed] < place:
                    passed += 1
                is_above_least = passed > 0 and made == 0
                if is_above_least or (passed < len(positions) and values[order[positions[passed]]] == values[row]):
                    cuts[covariate, made], binned.low[covariate, made] = values[order[place - 1]], low
                    made += 1
            binned.bins[covariate, row] = made
            low += counts[row]
        binned.cuts[covariate] = made


@inline
def _tabulate(binned: Binned, counts: Ints, a: int, b: int, table: Ints) -> None:
    """Make table[i, j] the count at or below both cut i of covariate a and cut j of covariate b."""
    for i in range(binned.cuts[a] + 1):
        for j in range(0, binned.cuts[b] + 1, 8):
            store(table, (i, j), repeat(np.int64(0), 8))
    first, second = binned.bins[a], binned.bins[b]
    for row in range(len(counts)):
        table[first[row], second[row]] += counts[row]
    for i in range(binned.cuts[a]):
        running = 0
        for j in range(binned.cuts[b]):
            running += table[i, j]
            table[i, j] = running
    for i in range(1, binned.cuts[a]):
        for j in range(0, binned.cuts[b], 8):
            store(table, (i, j), load(table, (i, j), 8) + load(table, (i - 1, j), 8))


@inline
def _chi_square(corner: Lanes, search: Search) -> tuple[Lanes, Lanes]:
    """A multiple of it, as numerator and denominator."""
    rows, cases = convert(corner & LOW_HALF, np.float64), convert(corner >> 32, np.float64)
    all_rows, all_cases = float(search.total & LOW_HALF), float(search.total >> 32)
    surplus = cases * all_rows - rows * all_cases
    surplus = surplus if search.any_corner else max(surplus, 0.0)
    return surplus * surplus, rows * (all_rows - rows)


@inline
def _corners(both_low: Lanes, a_low: int, b_low: Lanes, total: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """High with high comes first."""
    return both_low - b_low + (total - a_low), b_low - both_low, a_low - both_low, both_low


@inline
def _may_beat(corner: Lanes, score: float, search: Search) -> int:
    """A test that needs no division, and errs on the side of yes."""
    numerator, denominator = _chi_square(corner, search)
    return to_bits(numerator > denominator * (score * (1 - 1e-12)))


@inline
def _record(corner: int, covariate: int, place: int, search: Search) -> None:
    numerator, denominator = _chi_square(corner, search)
    if numerator > 0 and numerator / denominator > search.scores[covariate]:
        search.scores[covariate], search.places[covariate] = numerator / denominator, place


@inline
def _search_pair(binned: Binned, a: int, b: int, search: Search, table: Ints) -> None:
    for i in range(binned.cuts[a]):
        a_low, to_beat = binned.low[a, i], min(search.scores[a], search.scores[b])
        for start in range(0, binned.cuts[b], 8):
            eight = _corners(load(table, (i, start), 8), a_low, load(binned.low, (b, start), 8), search.total)
            hopeful = _may_beat(eight[0], to_beat, search)
            if search.any_corner:
                hopeful |= _may_beat(eight[1], to_beat, search) | _may_beat(eight[2], to_beat, search)
                hopeful |= _may_beat(eight[3], to_beat, search)
            if hopeful:
                for j in range(start, min(start + 8, binned.cuts[b])):
                    corners = _corners(table[i, j], a_low, binned.low[b, j], search.total)
                    for turn in range(4 if search.any_corner else 1):
                        _record(corners[turn], a, i, search)
                        _record(corners[turn], b, j, search)


@kernel
def _search_pairs(binned: Binned, counts: Ints, search: Search, table: Ints) -> None:
    """Only a better score replaces a cut, so ties go to the first partner and then to the smallest cuts."""
    for a in range(len(binned.cuts)):
        for b in range(a + 1, len(binned.cuts)):
            if binned.cuts[a] > 1 or binned.cuts[b] > 1:
                _tabulate(binned, counts, a, b, table)
                _search_pair(binned, a, b, search, table)
