"""Gradient boosting for many depths and shrinkages at once.

Every model is one lane of a vector. They share each round's subsample, so they all walk the same rows in the same
sorted order, and one pass over a covariate tries its cuts for all of them. A row holds its odds, not its logit, so
a round needs an exponential per leaf and none per row. Equal rows are one row with a weight. A covariate's commonest
value is not walked: its sums are the leaf's less those of the other values, which makes rare categories cheap.

A tree grows best split first. When split s divides a leaf, the low side keeps the leaf's number and the high side
becomes leaf s.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels.distinct import distinct_rows
from breakeven.engine.kernels.jit import inline, kernel
from breakeven.engine.kernels.simd import Lanes, aligned_zeros, load, repeat, store, to_bits, where
from breakeven.engine.kernels.trees import LOW_HALF, child_key

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
_Cut = tuple[Lanes, Lanes, Lanes, Lanes]  # squared surplus, balance, covariate, value

LANES = 16
BETTER = 1 + 1e-10  # of gains equal but for rounding, the first one found stays
LARGEST_ODDS = 1e100
DEPTH, SHRINKAGE, LEAF_SIZE = range(3)
GAIN, COVARIATE, CUT = range(3)


class _Runs(NamedTuple):
    """Rows in rising order of a covariate. Run 2j is below the skipped value of covariate j, and 2j + 1 above it."""

    starts: Ints
    rows: Ints
    values: Floats


class _Work(NamedTuple):
    x: Floats  # rows × covariates: the sample's distinct rows, then the rows to predict
    tallied: Ints  # for each row of the sample, 2 × its distinct row + its outcome
    drawn: int  # how many of them a subsample takes
    skipped: Floats  # each covariate's value that is not walked
    whole: _Runs  # of distinct rows
    runs: _Runs  # of places in the subsample
    models: Floats  # (DEPTH, SHRINKAGE, LEAF_SIZE) × lanes
    odds: Floats  # rows × lanes, as are the next two
    leaves: Floats
    values: Floats  # of the covariate being split
    tallies: Ints  # the subsample's controls and cases in each distinct row
    places: Ints  # each distinct row's place in the subsample, or -1
    bag: Ints  # the row at each place; the next three are by place too
    weights: Floats
    slopes: Floats  # places × (sum of residuals, curvature) × lanes
    members: Floats  # places × (weight in the leaf being searched, residuals less the leaf's mean) × lanes
    splits: Floats  # leaves × (GAIN, COVARIATE, CUT) × lanes
    factors: Floats  # leaves × lanes
    chosen: Ints


def boost(x: Floats, y: NDArray[np.bool_], new: Floats, models: Floats, counts: Ints, share: float, key: int) -> Floats:
    """Give risks as models × tree counts × new rows. `models` is lines of depth, shrinkage and leaf size, sorted."""
    sample = distinct_rows(x)
    leaves = int(models[:, DEPTH].max()) + 1
    distinct = len(sample.x)
    rows = len(sample.x) + len(new)
    skipped, whole = _runs_of(sample.x)
    work = _Work(
        np.vstack([sample.x, new]),
        2 * sample.index + y,
        max(int(share * len(x)), 1),
        skipped,
        whole,
        _Runs(*(np.zeros(len(each) + 1, each.dtype) for each in whole)),
        aligned_zeros((3, LANES), float),
        aligned_zeros((rows, LANES), float),
        aligned_zeros((rows, LANES), float),
        aligned_zeros((rows, LANES), float),
        np.zeros(2 * distinct, np.int64),
        np.zeros(distinct, np.int64),
        np.zeros(distinct, np.int64),
        np.zeros(distinct),
        aligned_zeros((distinct, 2, LANES), float),
        aligned_zeros((distinct, 2, LANES), float),
        aligned_zeros((leaves, 3, LANES), float),
        aligned_zeros((leaves, LANES), float),
        np.zeros(LANES, np.int64),
    )
    risks = np.empty((len(models), len(counts), len(new)))
    odds = np.empty((len(counts), len(new), LANES))
    for stop in range(len(models), 0, -LANES):  # the deepest go together, so that the rest need fewer passes
        group = slice(max(stop - LANES, 0), stop)
        size = stop - group.start
        work.models[:] = 0
        work.odds[:] = y.mean() / (1 - y.mean())
        work.models[:, :size] = models[group].T
        _boost(work, counts, int(models[stop - 1, DEPTH]), key, odds)
        risks[group] = (odds[..., :size] / (1 + odds[..., :size])).transpose(2, 0, 1)
    return risks


def _runs_of(x: Floats) -> tuple[Floats, _Runs]:
    """Rows above the skipped value are walked twice, unless they have the top one. The shortest walk is chosen."""
    order = np.argsort(x.T, axis=1, kind="stable")
    values = np.take_along_axis(x.T, order, axis=1)
    skipped = np.empty(x.shape[1])
    for j, column in enumerate(values):
        levels, counts = np.unique(column, return_counts=True)
        repeated = np.maximum(len(x) - counts.cumsum() - counts[-1], 0)
        skipped[j] = levels[np.argmax(counts - repeated)]
    below = values < skipped[:, None]
    above = values > skipped[:, None]
    lengths = np.column_stack([below.sum(axis=1), above.sum(axis=1)])
    return skipped, _Runs(np.append(0, lengths.cumsum()), order[below | above], values[below | above])


@kernel
def _boost(work: _Work, counts: Ints, depth: int, key: int, out: Floats) -> None:
    grown, n = 0, len(work.places)
    for checkpoint, count in enumerate(counts):
        for tree in range(grown, count):
            bag = work.bag[: _draw_bag(work, child_key(key, tree))]
            _list_runs(work)
            _grow(work, bag, depth)
            _step(work, bag, depth)
        grown = count
        for row in range(n, len(work.x)):
            store(out, (checkpoint, row - n, 0), load(work.odds, (row, 0), LANES))


@inline
def _draw_bag(work: _Work, key: int) -> int:
    """Returns how many distinct rows it has."""
    n, left = len(work.tallied), work.drawn
    work.tallies[:] = 0
    for row, tally in enumerate(work.tallied):
        takes = ((child_key(key, row) & LOW_HALF) * (n - row)) >> 32 < left
        work.tallies[np.uint64(tally)] += takes
        left -= takes
    size = 0
    for row in range(len(work.places)):
        is_drawn = work.tallies[2 * row] + work.tallies[2 * row + 1] > 0
        work.places[row], work.bag[np.uint64(size)] = where(is_drawn, size, -1), row
        size += is_drawn
    for place, row in enumerate(work.bag[:size]):
        controls, cases, odds = work.tallies[2 * row], work.tallies[2 * row + 1], load(work.odds, (row, 0), LANES)
        spared = 1 / (1 + odds)
        work.weights[place] = controls + cases
        store(work.slopes, (place, 0, 0), (cases - controls * odds) * spared)
        store(work.slopes, (place, 1, 0), work.weights[place] * odds * spared * spared)
    return size


@inline
def _list_runs(work: _Work) -> None:
    whole, runs, listed = work.whole, work.runs, np.uint64(0)
    for run in range(1, len(whole.starts)):
        for i in range(np.uint64(whole.starts[run - 1]), np.uint64(whole.starts[run])):
            place = work.places[np.uint64(whole.rows[i])]
            runs.rows[listed], runs.values[listed] = place, whole.values[i]
            listed += np.uint64(place >= 0)
        runs.starts[run] = listed


@inline
def _grow(work: _Work, bag: Ints, depth: int) -> None:
    for row in range(len(work.x)):
        store(work.leaves, (row, 0), repeat(0.0, LANES))
    leaf = repeat(0.0, LANES)
    for split in range(1, depth + 1):
        for side in range(min(split, 2)):  # the root, or both sides of the last split
            _search(work, bag, leaf if side == 0 else repeat(split - 1.0, LANES), split)
        gain = covariate = cut = repeat(0.0, LANES)
        leaf = repeat(-1.0, LANES)
        for other in range(split):
            better = load(work.splits, (other, GAIN, 0), LANES) > gain * BETTER
            gain = where(better, load(work.splits, (other, GAIN, 0), LANES), gain)
            covariate = where(better, load(work.splits, (other, COVARIATE, 0), LANES), covariate)
            cut = where(better, load(work.splits, (other, CUT, 0), LANES), cut)
            leaf = where(better, other, leaf)
        leaf = where(load(work.models, (DEPTH, 0), LANES) >= split, leaf, -1)
        _divide(work, bag, leaf, covariate, cut, split)


@inline
def _search(work: _Work, bag: Ints, leaf: Lanes, leaves: int) -> None:
    """Find the best cut of one leaf in each lane."""
    size, runs = _gather_members(work, bag, leaf), work.runs
    leaf_size = load(work.models, (LEAF_SIZE, 0), LANES)
    least_balance = where(size >= 2 * leaf_size, max(leaf_size * (size - leaf_size), 1), np.inf)
    zero = repeat(0.0, LANES)
    best = (zero, zero + 1, zero, zero)
    for j, skipped in enumerate(work.skipped):
        start, middle, stop = runs.starts[2 * j], runs.starts[2 * j + 1], runs.starts[2 * j + 2]
        best, low, surplus = _walk(work, start, middle, j, size, least_balance, best, zero, zero)
        if middle < stop:
            high = shortfall = zero
            for place in runs.rows[middle:stop]:
                high += load(work.members, (place, 0, 0), LANES)
                shortfall -= load(work.members, (place, 1, 0), LANES)
            low, surplus = size - high, where(size - high > low, shortfall, surplus)
            best = _try_cut(best, low, surplus, size, least_balance, j, skipped)
            if runs.values[middle] < runs.values[stop - 1]:
                best, _, _ = _walk(work, middle, stop, j, size, least_balance, best, low, surplus)
    square, balance, covariate, cut = best
    for number in range(leaves):
        for field, found in enumerate((size * square / balance, covariate, cut)):
            before = load(work.splits, (number, field, 0), LANES)
            store(work.splits, (number, field, 0), where(leaf == number, found, before))


@inline
def _gather_members(work: _Work, bag: Ints, leaf: Lanes) -> Lanes:
    """Returns the leaf's size."""
    size = sums = repeat(0.0, LANES)
    for place, row in enumerate(bag):
        inside = load(work.leaves, (row, 0), LANES) == leaf
        weight = where(inside, work.weights[place], 0.0)
        store(work.members, (place, 0, 0), weight)
        size += weight
        sums += where(inside, load(work.slopes, (place, 0, 0), LANES), 0)
    mean = sums / max(size, 1)
    for place in range(len(bag)):
        weight = load(work.members, (place, 0, 0), LANES)
        store(
            work.members, (place, 1, 0), where(weight > 0, load(work.slopes, (place, 0, 0), LANES) - weight * mean, 0)
        )
    return size


@inline
def _walk(
    work: _Work,
    start: int,
    stop: int,
    j: int,
    size: Lanes,
    least_balance: Lanes,
    best: _Cut,
    low: Lanes,
    surplus: Lanes,
) -> tuple[_Cut, Lanes, Lanes]:
    """Add a run's rows to the low side, and try a cut after each value."""
    places, values = work.runs.rows[start:stop], work.runs.values[start : stop + 1]
    for i, place in enumerate(places):
        low += load(work.members, (place, 0, 0), LANES)
        surplus += load(work.members, (place, 1, 0), LANES)
        if values[i] < values[i + 1] or i + 1 == len(places):
            best = _try_cut(best, low, surplus, size, least_balance, j, values[i])
    return best, low, surplus


@inline
def _try_cut(best: _Cut, low: Lanes, surplus: Lanes, size: Lanes, least_balance: Lanes, j: int, value: float) -> _Cut:
    """A gain is size × surplus² / balance. Comparing cross products spares a division at every cut."""
    best_square, best_balance, covariate, cut = best
    square, balance = surplus * surplus, low * (size - low)
    better = (square * best_balance > best_square * (balance * BETTER)) & (balance >= least_balance)
    return (
        where(better, square, best_square),
        where(better, balance, best_balance),
        where(better, j, covariate),
        where(better, value, cut),
    )


@inline
def _divide(work: _Work, bag: Ints, leaf: Lanes, covariate: Lanes, cut: Lanes, split: int) -> None:
    """Move the rows above the midpoint between the cut and the next value in the subsample to a new leaf."""
    count = 0
    for j in range(len(work.skipped)):
        if to_bits((covariate == j) & (leaf >= 0)):
            work.chosen[count] = j
            count += 1
    for row in range(len(work.x)):
        values = repeat(0.0, LANES)
        for j in work.chosen[:count]:
            values = where(covariate == j, work.x[row, np.uint64(j)], values)
        store(work.values, (row, 0), values)
    above = repeat(np.inf, LANES)
    for row in bag:
        values = load(work.values, (row, 0), LANES)
        above = min(above, where((load(work.leaves, (row, 0), LANES) == leaf) & (values > cut), values, np.inf))
    midpoint = (cut + above) / 2
    for row in range(len(work.x)):
        leaves = load(work.leaves, (row, 0), LANES)
        store(
            work.leaves,
            (row, 0),
            where((leaves == leaf) & (load(work.values, (row, 0), LANES) >= midpoint), split, leaves),
        )
    store(work.splits, (split, GAIN, 0), repeat(0.0, LANES))


@inline
def _step(work: _Work, bag: Ints, depth: int) -> None:
    """A shrunken Newton step in each leaf."""
    for leaf in range(depth + 1):
        slope = curvature = repeat(0.0, LANES)
        for place, row in enumerate(bag):
            inside = load(work.leaves, (row, 0), LANES) == leaf
            slope += where(inside, load(work.slopes, (place, 0, 0), LANES), 0)
            curvature += where(inside, load(work.slopes, (place, 1, 0), LANES), 0)
        step = where(curvature > 0, load(work.models, (SHRINKAGE, 0), LANES) * slope / curvature, 0)
        store(work.factors, (leaf, 0), min(max(step, -200), 200))
        for lane in range(LANES):
            work.factors[leaf, lane] = np.exp(work.factors[leaf, lane])
    for row in range(len(work.x)):
        leaves, factor = load(work.leaves, (row, 0), LANES), load(work.factors, (0, 0), LANES)
        for leaf in range(1, depth + 1):
            factor = where(leaves == leaf, load(work.factors, (leaf, 0), LANES), factor)
        store(work.odds, (row, 0), min(max(load(work.odds, (row, 0), LANES) * factor, 1 / LARGEST_ODDS), LARGEST_ODDS))
