"""Nearest-neighbour votes for every k, and for every training part of one sample.

Distances are first bounded from below in single precision, as |x|² + |q|² − 2 x·q less its largest rounding error,
for four queries at once. Running minima are kept for interleaved groups of points. The k-th smallest of those minima
bounds the k-th distance, so only the few points within it need their exact distance, and sorting.

Points lie in blocks of LANES, as blocks × covariates × LANES. A training part weights the covariates by its own
variances, and puts the points that it lacks at infinity.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels.jit import inline, kernel
from breakeven.engine.kernels.simd import (
    Lanes,
    aligned_zeros,
    load,
    padded,
    popcount,
    repeat,
    smallest,
    store,
    to_bits,
    total,
    where,
)

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]

LANES, DOUBLES, TOGETHER = 32, 8, 4
TIED = 1 + 1e-4  # a squared distance within this factor of the k-th one votes too


class _Work(NamedTuple):
    points: Floats  # points × covariates, filled up to whole vectors
    centre: Floats
    blocks: Singles  # centred, and in units of `units`
    units: Floats
    weights: Floats  # 1 / variance in the training part
    lengths: Singles  # each point's weighted |x|²
    pulls: Singles  # TOGETHER × covariates: −2 × weight × q
    bounds: Singles  # TOGETHER × points, each less its query's |q|²
    minima: Singles
    near_distances: Floats
    near_points: Ints


class Neighbours:
    """The points are prepared once, and then serve any counts and queries with k up to `largest_k`."""

    def __init__(self, points: Floats, largest_k: int) -> None:
        count, covariates = points.shape
        size = padded(count, LANES)
        filled = _filled(points)
        centre = filled.mean(axis=0)
        centred = np.zeros((size, covariates))
        np.subtract(points, centre[:covariates], out=centred[:count])
        units = np.maximum(np.maximum(centred.max(axis=0), -centred.min(axis=0)), 1e-150)
        centred /= units
        blocks = aligned_zeros((size // LANES, covariates, LANES), np.float32)
        blocks[:] = centred.reshape(-1, LANES, covariates).transpose(0, 2, 1)
        self._work = _Work(
            filled,
            centre,
            blocks,
            units,
            weights=aligned_zeros(len(centre), float),
            lengths=aligned_zeros(size, np.float32),
            pulls=aligned_zeros((TOGETHER, covariates), np.float32),
            bounds=aligned_zeros((TOGETHER, size), np.float32),
            minima=aligned_zeros((TOGETHER, padded(2 * largest_k, LANES)), np.float32),
            near_distances=np.empty(size),
            near_points=np.empty(size + 1, np.int64),
        )

    def vote_shares(self, counts: Floats, cases: Floats, queries: Floats, ks: Ints) -> Floats:
        """Give the share of cases among the voters, as queries × ks.

        A point stands for `counts` rows, which may be none. `ks` must rise. A k above the number of rows lets them all
        vote. A constant covariate is ignored.
        """
        shares = np.empty((len(queries), len(ks)))
        _vote(self._work, counts, cases, _filled(queries), ks, shares)
        return shares


def _filled(rows: Floats) -> Floats:
    filled = aligned_zeros((len(rows), padded(rows.shape[1], DOUBLES)), float)
    filled[:, : rows.shape[1]] = rows
    return filled


@kernel
def _vote(work: _Work, counts: Floats, cases: Floats, queries: Floats, ks: Ints, shares: Floats) -> None:
    rounding = (len(work.units) + 8) * 2.0**-23
    _weigh(work, counts, rounding)
    for first in range(0, len(queries), TOGETHER):
        last = min(first + TOGETHER, len(queries))
        for query in range(first, last):
            _set_pulls(work, queries[query], work.pulls[query - first])
        _bound(work)
        for query in range(first, last):
            length = _distance(work, queries[query], work.centre)
            # A bound falls short by at most 2 × rounding × (|x|² + |q|²), and |x|² ≤ 2 |q|² + 2 × the distance.
            kth = (_kth_minimum(work.minima[query - first], ks[-1]) + (1 + 6 * rounding) * length) / (1 - 4 * rounding)
            reach = min(kth * TIED - (1 - 2 * rounding) * length, 1e38)
            near = _sort_within(work, work.bounds[query - first], reach, queries[query])
            _count(work, counts, cases, near, ks, shares[query])


@inline
def _weigh(work: _Work, counts: Floats, rounding: float) -> None:
    anchor, rows = 0, 0.0
    for point, count in enumerate(counts):
        anchor, rows = point if count else anchor, rows + count
    for j in range(0, len(work.weights), DOUBLES):
        origin = load(work.points, (anchor, j), DOUBLES)  # which leaves exact zeros in a constant covariate
        sums = squares = repeat(0.0, DOUBLES)
        for point, count in enumerate(counts):
            sums += count * (load(work.points, (point, j), DOUBLES) - origin)
        for point, count in enumerate(counts):
            centred = load(work.points, (point, j), DOUBLES) - origin - sums / rows
            squares += count * centred * centred
        store(work.weights, j, where(squares > 0, rows / squares, 0))
    for block in range(len(work.blocks)):
        lengths = repeat(np.float32(0), LANES)
        for j, unit in enumerate(work.units):
            values = load(work.blocks, (block, j, 0), LANES)
            lengths += values * values * (work.weights[j] * unit * unit * (1 - rounding))
        store(work.lengths, block * LANES, lengths)
    for point in range(len(work.lengths)):
        if point >= len(counts) or not counts[point]:
            work.lengths[point] = np.inf


@inline
def _set_pulls(work: _Work, query: Floats, pulls: Singles) -> None:
    for j, unit in enumerate(work.units):
        pulls[j] = min(max(-2 * work.weights[j] * unit * (query[j] - work.centre[j]), -1e30), 1e30)


@inline
def _bound(work: _Work) -> None:
    groups = work.minima.shape[1]
    for group in range(0, groups, LANES):
        for turn in range(TOGETHER):
            store(work.minima, (turn, group), repeat(np.float32(np.inf), LANES))
        for block in range(group // LANES, len(work.blocks), groups // LANES):
            a = b = c = d = load(work.lengths, block * LANES, LANES)
            for j in range(len(work.units)):
                values = load(work.blocks, (block, j, 0), LANES)
                a, b = a + values * work.pulls[0, j], b + values * work.pulls[1, j]
                c, d = c + values * work.pulls[2, j], d + values * work.pulls[3, j]
            _keep(work, 0, block, group, a)
            _keep(work, 1, block, group, b)
            _keep(work, 2, block, group, c)
            _keep(work, 3, block, group, d)


@inline
def _keep(work: _Work, turn: int, block: int, group: int, bounds: Lanes) -> None:
    store(work.bounds, (turn, block * LANES), bounds)
    store(work.minima, (turn, group), min(load(work.minima, (turn, group), LANES), bounds))


@inline
def _kth_minimum(minima: Singles, k: int) -> float:
    kth = repeat(np.float32(np.inf), LANES)
    for group in range(0, len(minima), LANES):
        values, no_larger = load(minima, group, LANES), repeat(np.int32(0), LANES)
        for other in minima:
            no_larger = where(values >= other, no_larger + 1, no_larger)
        kth = min(kth, where(no_larger >= k, values, np.inf))
    return np.float64(smallest(kth))


@inline
def _distance(work: _Work, one: Floats, other: Floats) -> float:
    sums = repeat(0.0, DOUBLES)
    for j in range(0, len(work.weights), DOUBLES):
        gap = load(one, j, DOUBLES) - load(other, j, DOUBLES)
        sums += gap * gap * load(work.weights, j, DOUBLES)
    return total(sums)


@inline
def _sort_within(work: _Work, bounds: Singles, reach: float, query: Floats) -> int:
    """List the points whose bound is within reach, nearest first, and count them."""
    near = 0
    for start in range(0, len(bounds), LANES):
        within = to_bits(load(bounds, start, LANES) <= reach)
        while True:  # the first step is taken even for no point, since that spares a hard branch
            work.near_points[np.uint64(near)] = start + popcount(~within & (within - 1))
            near += within != 0
            within &= within - 1
            if not within:
                break
    for i in range(near):
        work.near_distances[i] = _distance(work, query, work.points[np.uint64(work.near_points[i])])
    for i in range(1, near):
        distance, point, place = work.near_distances[i], work.near_points[i], np.uint64(i)
        while place and work.near_distances[place - np.uint64(1)] > distance:
            work.near_distances[place] = work.near_distances[place - np.uint64(1)]
            work.near_points[place] = work.near_points[place - np.uint64(1)]
            place -= np.uint64(1)
        work.near_distances[place], work.near_points[place] = distance, point
    return near


@inline
def _count(work: _Work, counts: Floats, cases: Floats, near: int, ks: Ints, shares: Floats) -> None:
    kth = voting = 0
    rows_to_kth, rows, positive = counts[work.near_points[0]] if near else 0.0, 0.0, 0.0
    for column, k in enumerate(ks):
        while rows_to_kth < k and kth + 1 < near:
            kth += 1
            rows_to_kth += counts[work.near_points[kth]]
        while voting < near and work.near_distances[voting] <= work.near_distances[kth] * TIED:
            rows += counts[work.near_points[voting]]
            positive += cases[work.near_points[voting]]
            voting += 1
        shares[column] = positive / rows
