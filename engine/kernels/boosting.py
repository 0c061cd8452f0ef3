"""Gradient boosting for many depths and shrinkages at once.

Every model is one lane of a vector. They share each round's subsample, so they all walk the same rows in the same
sorted order, and one pass over a covariate tries its cuts for all of them. A row holds its odds, not its logit, so
a round needs an exponential per leaf and none per row.

A tree grows best split first. When split s divides a leaf, the low side keeps the leaf's number and the high side
becomes leaf s.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernels.jit import inline, kernel
from engine.kernels.simd import Lanes, aligned_zeros, load, repeat, store, to_bits, where
from engine.kernels.trees import LOW_HALF, child_key

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

LANES = 16
BETTER = 1 + 1e-10  # of gains equal but for rounding, the first one found stays
LARGEST_ODDS = 1e100
DEPTH, SHRINKAGE, LEAF_SIZE = range(3)
GAIN, COVARIATE, CUT = range(3)


class _Work(NamedTuple):
    x: Floats  # rows × covariates: the sample, then the rows to predict
    y: Floats
    order: Ints  # covariates × sample rows
    models: Floats  # (DEPTH, SHRINKAGE, LEAF_SIZE) × lanes
    odds: Floats  # rows × lanes, as are the next two
    leaves: Floats
    values: Floats  # of the covariate being split
    bag: Ints  # the subsample's rows; arrays below are indexed by place in it
    places: Ints  # each sample row's place, or -1
    sorted_places: Ints
    sorted_values: Floats
    residuals: Floats
    members: Floats  # place × (in the leaf being searched, residual less the leaf's mean) × lanes
    splits: Floats  # leaves × (GAIN, COVARIATE, CUT) × lanes
    factors: Floats  # leaves × lanes
    chosen: Ints


def boost(x: Floats, y: NDArray[np.bool_], new: Floats, models: Floats, counts: Ints, share: float, key: int) -> Floats:
    """Risks as models × tree counts × new rows. `models` is lines of depth, shrinkage and leaf size, sorted."""
    (n, covariates), rows, bag = x.shape, len(x) + len(new), max(int(share * len(x)), 1)
    leaves = int(models[:, DEPTH].max()) + 1
    work = _Work(
        np.vstack([x, new]),
        y.astype(float),
        np.argsort(x.T, axis=1, kind="stable"),
        aligned_zeros((3, LANES), float),
        aligned_zeros((rows, LANES), float),
        aligned_zeros((rows, LANES), float),
        aligned_zeros((rows, LANES), float),
        np.zeros(bag, np.int64),
        np.zeros(n, np.int64),
        np.zeros((covariates, bag + 1), np.int64),
        np.zeros((covariates, bag + 1)),
        aligned_zeros((bag, LANES), float),
        aligned_zeros((bag, 2, LANES), float),
        aligned_zeros((leaves, 3, LANES), float),
        aligned_zeros((leaves, LANES), float),
        np.zeros(LANES, np.int64),
    )
    risks, odds = np.empty((len(models), len(counts), len(new))), np.empty((len(counts), len(new), LANES))
    for stop in range(len(models), 0, -LANES):  # the deepest go together, so that the rest need fewer passes
        group = slice(max(stop - LANES, 0), stop)
        size = stop - group.start
        work.models[:], work.odds[:] = 0, y.mean() / (1 - y.mean())
        work.models[:, :size] = models[group].T
        _boost(work, counts, int(models[stop - 1, DEPTH]), key, odds)
        risks[group] = (odds[..., :size] / (1 + odds[..., :size])).transpose(2, 0, 1)
    return risks


@kernel
def _boost(work: _Work, counts: Ints, depth: int, key: int, out: Floats) -> None:
    grown, n = 0, len(work.y)
    for checkpoint, count in enumerate(counts):
        for tree in range(grown, count):
            _draw_bag(work, child_key(key, tree))
            _grow(work, depth)
            _step(work, depth)
        grown = count
        for row in range(n, len(work.x)):
            store(out, (checkpoint, row - n, 0), load(work.odds, (row, 0), LANES))


@inline
def _draw_bag(work: _Work, key: int) -> None:
    n, taken = len(work.y), 0
    for row in range(n):
        takes = ((child_key(key, row) & LOW_HALF) * (n - row)) >> 32 < len(work.bag) - taken
        work.places[row] = where(takes, taken, -1)
        work.sorted_places[0, np.uint64(taken)] = row
        taken += takes
    for place in range(taken):
        row = work.bag[place] = work.sorted_places[0, place]
        odds = load(work.odds, (row, 0), LANES)
        store(work.residuals, (place, 0), (work.y[row] - (1 - work.y[row]) * odds) / (1 + odds))
    for j in range(len(work.order)):
        listed = np.uint64(0)
        for signed in work.order[j]:
            row = np.uint64(signed)
            work.sorted_places[j, listed], work.sorted_values[j, listed] = work.places[row], work.x[row, j]
            listed += np.uint64(work.places[row] >= 0)


@inline
def _grow(work: _Work, depth: int) -> None:
    for row in range(len(work.x)):
        store(work.leaves, (row, 0), repeat(0.0, LANES))
    leaf = repeat(0.0, LANES)
    for split in range(1, depth + 1):
        for side in range(min(split, 2)):  # the root, or both sides of the last split
            _search(work, leaf if side == 0 else repeat(split - 1.0, LANES), split)
        gain = covariate = cut = repeat(0.0, LANES)
        leaf = repeat(-1.0, LANES)
        for other in range(split):
            better = load(work.splits, (other, GAIN, 0), LANES) > gain * BETTER
            gain = where(better, load(work.splits, (other, GAIN, 0), LANES), gain)
            covariate = where(better, load(work.splits, (other, COVARIATE, 0), LANES), covariate)
            cut = where(better, load(work.splits, (other, CUT, 0), LANES), cut)
            leaf = where(better, other, leaf)
        leaf = where(load(work.models, (DEPTH, 0), LANES) >= split, leaf, -1)
        _divide(work, leaf, covariate, cut, split)


@inline
def _search(work: _Work, leaf: Lanes, leaves: int) -> None:
    """Find the best cut of one leaf in each lane."""
    size = sums = repeat(0.0, LANES)
    for place, row in enumerate(work.bag):
        inside = where(load(work.leaves, (row, 0), LANES) == leaf, 1.0, 0.0)
        store(work.members, (place, 0, 0), inside)
        size += inside
        sums += inside * load(work.residuals, (place, 0), LANES)
    mean = sums / max(size, 1)
    for place in range(len(work.bag)):
        centred = load(work.residuals, (place, 0), LANES) - mean
        store(work.members, (place, 1, 0), load(work.members, (place, 0, 0), LANES) * centred)

    # A gain is size × surplus² / balance. Comparing cross products spares a division at every cut.
    leaf_size = load(work.models, (LEAF_SIZE, 0), LANES)
    least_balance = where(size >= 2 * leaf_size, max(leaf_size * (size - leaf_size), 1), np.inf)
    best_square = best_covariate = best_cut = repeat(0.0, LANES)
    best_balance = repeat(1.0, LANES)
    for j in range(len(work.order)):
        low = surplus = repeat(0.0, LANES)
        last = work.sorted_values[j, len(work.bag) - 1]
        for i in range(len(work.bag)):
            if work.sorted_values[j, i] == last:
                break
            low += load(work.members, (work.sorted_places[j, i], 0, 0), LANES)
            surplus += load(work.members, (work.sorted_places[j, i], 1, 0), LANES)
            if work.sorted_values[j, i] < work.sorted_values[j, i + 1]:
                square, balance = surplus * surplus, low * (size - low)
                better = (square * best_balance > best_square * (balance * BETTER)) & (balance >= least_balance)
                best_square, best_balance = where(better, square, best_square), where(better, balance, best_balance)
                best_covariate = where(better, j, best_covariate)
                best_cut = where(better, work.sorted_values[j, i], best_cut)
    for number in range(leaves):
        for field, found in enumerate((size * best_square / best_balance, best_covariate, best_cut)):
            store(
                work.splits,
                (number, field, 0),
                where(leaf == number, found, load(work.splits, (number, field, 0), LANES)),
            )


@inline
def _divide(work: _Work, leaf: Lanes, covariate: Lanes, cut: Lanes, split: int) -> None:
    """Move the rows above the midpoint between the cut and the next value in the subsample to a new leaf."""
    count = 0
    for j in range(len(work.order)):
        if to_bits((covariate == j) & (leaf >= 0)):
            work.chosen[count] = j
            count += 1
    for row in range(len(work.x)):
        values = repeat(0.0, LANES)
        for j in work.chosen[:count]:
            values = where(covariate == j, work.x[row, np.uint64(j)], values)
        store(work.values, (row, 0), values)
    above = repeat(np.inf, LANES)
    for row in work.bag:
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
def _step(work: _Work, depth: int) -> None:
    """A shrunken Newton step in each leaf."""
    for leaf in range(depth + 1):
        slope = curvature = repeat(0.0, LANES)
        for place, row in enumerate(work.bag):
            residual = where(load(work.leaves, (row, 0), LANES) == leaf, load(work.residuals, (place, 0), LANES), 0)
            miss = max(residual, 0 - residual)
            slope += residual
            curvature += miss * (1 - miss)
        step = where(curvature > 0, load(work.models, (SHRINKAGE, 0), LANES) * slope / curvature, 0)
        store(work.factors, (leaf, 0), min(max(step, -200), 200))
        for lane in range(LANES):
            work.factors[leaf, lane] = np.exp(work.factors[leaf, lane])
    for row in range(len(work.x)):
        leaves, factor = load(work.leaves, (row, 0), LANES), load(work.factors, (0, 0), LANES)
        for leaf in range(1, depth + 1):
            factor = where(leaves == leaf, load(work.factors, (leaf, 0), LANES), factor)
        store(work.odds, (row, 0), min(max(load(work.odds, (row, 0), LANES) * factor, 1 / LARGEST_ODDS), LARGEST_ODDS))
