"""Nearest-neighbour votes for every k from one pass over the distances.

Points lie in blocks of LANES, as blocks × covariates × LANES, filled up with points at infinity. While the
distances to a query are computed, running minima are kept for interleaved groups of points. The k-th smallest
of those minima is at least the k-th smallest distance, so only the few points within it need sorting.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernels.jit import inline, kernel
from engine.kernels.simd import aligned_zeros, load, padded, popcount, repeat, smallest, store, to_bits, where

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

LANES = 32
TIED = 1 + 1e-4  # a squared distance within this factor of the k-th one votes too
_FARTHEST = np.finfo(float).max


class _Work(NamedTuple):
    blocks: Floats
    distances: Floats
    minima: Floats
    near_distances: Floats
    near_points: Ints


def count_votes(points: Floats, counts: Floats, cases: Floats, queries: Floats, ks: Ints) -> tuple[Floats, Floats]:
    """The cases and the rows that vote, each as queries × ks. A point stands for `counts` equal rows.

    `ks` must rise. A k above the number of rows lets them all vote.
    """
    size, covariates = padded(len(points), LANES), points.shape[1]
    filled = np.full((size, covariates), np.inf)
    filled[: len(points)] = points
    blocks = aligned_zeros((size // LANES, covariates, LANES), float)
    blocks[:] = filled.reshape(size // LANES, LANES, covariates).transpose(0, 2, 1)
    work = _Work(
        blocks,
        distances=aligned_zeros(size, float),
        minima=aligned_zeros(padded(2 * int(ks[-1]), LANES), float),
        near_distances=np.empty(size),
        near_points=np.empty(size, np.int64),
    )
    positive, voters = np.empty((2, len(queries), len(ks)))
    _vote(work, counts, cases, np.ascontiguousarray(queries), ks, positive, voters)
    return positive, voters


@kernel
def _vote(
    work: _Work, counts: Floats, cases: Floats, queries: Floats, ks: Ints, positive: Floats, voters: Floats
) -> None:
    for query in range(len(queries)):
        _measure(work, queries[query])
        near = _sort_within(work, min(_kth_minimum(work.minima, ks[-1]) * TIED, _FARTHEST))
        kth = voting = 0
        rows_to_kth, rows, rows_positive = counts[work.near_points[0]], 0.0, 0.0
        for column, k in enumerate(ks):
            while rows_to_kth < k and kth + 1 < near:
                kth += 1
                rows_to_kth += counts[work.near_points[kth]]
            while voting < near and work.near_distances[voting] <= work.near_distances[kth] * TIED:
                rows += counts[work.near_points[voting]]
                rows_positive += cases[work.near_points[voting]]
                voting += 1
            positive[query, column], voters[query, column] = rows_positive, rows


@inline
def _measure(work: _Work, query: Floats) -> None:
    for group in range(0, len(work.minima), LANES):
        least = repeat(np.inf, LANES)
        for block in range(group // LANES, len(work.blocks), len(work.minima) // LANES):
            distances = repeat(0.0, LANES)
            for j in range(len(query)):
                gap = load(work.blocks, (block, j, 0), LANES) - query[j]
                distances += gap * gap
            store(work.distances, block * LANES, distances)
            least = min(least, distances)
        store(work.minima, group, least)


@inline
def _kth_minimum(minima: Floats, k: int) -> float:
    kth = repeat(np.inf, LANES)
    for group in range(0, len(minima), LANES):
        values, no_larger = load(minima, group, LANES), repeat(0, LANES)
        for other in minima:
            no_larger = where(values >= other, no_larger + 1, no_larger)
        kth = min(kth, where(no_larger >= k, values, np.inf))
    return smallest(kth)


@inline
def _sort_within(work: _Work, reach: float) -> int:
    """List the points within reach, nearest first, and count them."""
    near = 0
    for start in range(0, len(work.distances), LANES):
        within = to_bits(load(work.distances, start, LANES) <= reach)
        while within:
            point = start + popcount(~within & (within - 1))
            within &= within - 1
            distance, place = work.distances[point], near
            while place and work.near_distances[place - 1] > distance:
                work.near_distances[place] = work.near_distances[place - 1]
                work.near_points[place] = work.near_points[place - 1]
                place -= 1
            work.near_distances[place], work.near_points[place] = distance, point
            near += 1
    return near
