"""Random forests on covariates of any kind, with each value replaced by its level: its rank among the
distinct values of its column.

A node is a stretch of a list of rows and a stretch of a list of queries. A row drawn several times is listed
once, with a weight: its count in the low half of a word and, for a case, in the high half too, so that one
addition tallies both. Nothing is sorted in a node. A small node compares all its rows with each other in
vectors, and a large one finds each row's place from a bit set of the levels that occur.

The search for a cut returns one integer: the gain's order in the high half and the cut's level in the low
half. A coin per node flips the level's bits, so equal gains go to the lowest and the highest cut equally often.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels import trees
from breakeven.engine.kernels.jit import inline, kernel
from breakeven.engine.kernels.simd import Lanes, aligned_zeros, convert, largest, load, popcount, repeat, store, where
from breakeven.engine.kernels.trees import LOW_HALF, Forest, Ints

Floats = NDArray[np.float64]
Levels = NDArray[np.int32]
Lists = NDArray[np.uint32]

LANES = 16
PAIR_LANES = 32
SMALL_NODE = 64
ANY_LEVEL = 2**31 - 1


@dataclass(frozen=True)
class Ranked:
    """Each value is replaced by its level, which is its place among the covariate's distinct `values`."""

    levels: Levels  # covariates × rows
    values: Floats  # covariates × levels
    level_counts: Ints


class _Work(NamedTuple):
    levels: Levels
    values: Floats
    level_counts: Ints
    queries: Floats  # covariates × queries
    out_of_bag: bool
    weights: Ints
    row_lists: Lists  # line 0 holds the root; children go to line 1 or 2, whichever their parent is not on
    query_lists: Lists
    stack: Ints  # per waiting node: line, rows from, to, queries from, to, tally, key, node sizes yet to vote
    places: Ints
    seen: Ints  # bit set of levels
    seen_before: Ints
    sums: Ints
    cuts: Levels
    parts: Levels
    part_cases: Levels


def rank(x: Floats) -> Ranked:
    """Rank rows × covariates once, for all the forests that are grown on subsets of these rows."""
    levels = np.empty(x.shape[::-1], np.int32)
    values = np.zeros(x.shape[::-1])
    counts = np.empty(x.shape[1], np.int64)
    for j, column in enumerate(x.T):
        distinct, levels[j] = np.unique(column, return_inverse=True)
        values[j, : len(distinct)] = distinct
        counts[j] = len(distinct)
    return Ranked(levels, values, counts)


def mean_votes(forest: Forest, ranked: Ranked, y: NDArray[np.bool_], rows: Ints, queries: Floats | None) -> Floats:
    """Give the mean votes as mtry × node sizes × queries, from forests grown on some of the ranked rows.

    Without queries, each of those rows is predicted by the trees that did not draw it.
    """
    levels = ranked.levels.take(rows, axis=1)
    by_covariate = np.take_along_axis(ranked.values, levels, 1) if queries is None else np.ascontiguousarray(queries.T)
    n = len(rows)
    count = by_covariate.shape[1]
    room = max(2 * n, SMALL_NODE) + 2 * LANES
    words = len(y) // 64 + 1
    work = _Work(
        levels,
        ranked.values,
        ranked.level_counts,
        by_covariate,
        out_of_bag=queries is None,
        weights=np.zeros(n, np.int64),
        row_lists=np.zeros((3, n + 1), np.uint32),
        query_lists=np.zeros((3, count), np.uint32),
        stack=np.zeros((min(n, count) + 2, 8), np.int64),
        places=np.zeros(len(ranked.levels), np.int64),
        seen=np.zeros(words, np.int64),
        seen_before=np.zeros(words, np.int64),
        sums=np.zeros(room, np.int64),
        cuts=aligned_zeros(room, np.int32),
        parts=aligned_zeros(room, np.int32),
        part_cases=aligned_zeros(room, np.int32),
    )
    votes = np.zeros((len(forest.mtry), len(forest.node_sizes), count))
    voters = np.zeros(count)
    _grow_forests(forest, work, 1 + (y[rows].astype(np.int64) << 32), np.empty(room, np.int64), votes, voters)
    return np.where(voters > 0, votes / np.maximum(voters, 1), y[rows].mean())


@kernel
def _grow_forests(forest: Forest, work: _Work, unit_weights: Ints, drawn: Ints, votes: Floats, voters: Floats) -> None:
    for tree in range(forest.trees):
        trees.draw_bootstrap(forest, tree, len(unit_weights), drawn)
        rows, tally = _list_rows(work, unit_weights, drawn)
        for query in range(len(voters)):
            voters[query] += not (work.out_of_bag and work.weights[query])
        for candidate, mtry in enumerate(forest.mtry):
            queries = _list_queries(forest, work, votes[candidate, 0], tree)
            key, top = trees.root_key(forest, tree, mtry), np.int64(0)
            _write_node(work, top, (0, 0, rows, 0, queries, tally, key, len(forest.node_sizes)))
            top += queries > 0
            while top:
                top = _grow_node(forest, work, top - 1, mtry, votes[candidate])


@inline
def _list_rows(work: _Work, unit_weights: Ints, drawn: Ints) -> tuple[int, int]:
    n = len(unit_weights)
    for row in range(n):
        work.weights[row] = 0
    for i in range(n):
        work.weights[np.uint64(drawn[i])] += unit_weights[np.uint64(drawn[i])]
    listed = tally = 0
    for row in range(n):
        work.row_lists[0, np.uint64(listed)] = row
        listed += work.weights[row] > 0
        tally += work.weights[row]
    return listed, tally


@inline
def _list_queries(forest: Forest, work: _Work, votes: Floats, grown: int) -> int:
    listed = 0
    for query in range(len(votes)):
        work.query_lists[0, np.uint64(listed)] = query
        if work.out_of_bag:
            listed += work.weights[query] == 0
        else:
            listed += trees.is_unsettled(forest, votes[query], grown) | (not forest.majority_only)
    return listed


@inline
def _write_node(work: _Work, slot: int, node: tuple[int, ...]) -> None:
    for field in range(8):
        work.stack[np.uint64(slot), field] = node[field]


@inline
def _grow_node(forest: Forest, work: _Work, top: int, mtry: int, votes: Floats) -> int:
    """Split the node on top of the stack, or let it vote. Returns the stack's new height.

    One tree serves all node sizes: for each, the first node on a path that is small enough votes.
    """
    line, first, stop, first_query, stop_query, tally, key, sizes = work.stack[top]
    rows, queries = work.row_lists[line, first:stop], work.query_lists[line, first_query:stop_query]
    count, cases = tally & LOW_HALF, tally >> 32
    may_split = 0 < cases < count and count > forest.node_sizes[0]
    covariate, cut = _best_split(work, rows, count, cases, key, mtry) if may_split else (-1, 0)
    while sizes and (covariate < 0 or count <= forest.node_sizes[np.uint64(sizes - 1)]):
        sizes -= 1
        vote = trees.votes_positive(forest, count, cases, trees.child_key(key, 1)) if forest.by_class else cases / count
        for query in queries:
            votes[np.uint64(sizes), query] += vote
    if covariate < 0:
        return top

    line = 1 + (line & 1)
    low_rows, low_tally, midpoint = _part_rows(work, rows, covariate, cut, work.row_lists[line, first:stop])
    parted = work.query_lists[line, first_query:stop_query]
    middle_query = first_query + _part_queries(work.queries[covariate], queries, midpoint, parted)
    middle, low_key, high_key = first + low_rows, trees.child_key(key, 0), trees.child_key(key, 1)
    _write_node(work, top, (line, first, middle, first_query, middle_query, low_tally, low_key, sizes))
    top += middle_query > first_query
    _write_node(work, top, (line, middle, stop, middle_query, stop_query, tally - low_tally, high_key, sizes))
    return top + (stop_query > middle_query)


@inline
def _best_split(work: _Work, rows: Lists, count: int, cases: int, key: int, mtry: int) -> tuple[int, int]:
    """The best drawn covariate and the last level on its low side; covariate -1 if none of them varies."""
    flip = -(key & 1) & ANY_LEVEL
    is_small = len(rows) <= SMALL_NODE
    if is_small:
        for i, row in enumerate(rows):
            work.parts[i] = work.weights[row] | (work.weights[row] >> 16)  # both halves fit in 16 bits here
    best, best_covariate, state = -1, -1, key
    for turn in range(mtry):
        covariate, state = trees.draw_covariate(state, turn, len(work.levels), work.places)
        levels = work.levels[np.uint64(covariate)]
        if work.level_counts[np.uint64(covariate)] <= 2:
            found = _only_cut(work, levels, rows, count, cases, flip)
        elif is_small:
            found = _best_cut_by_pairs(work, levels, rows, count, cases, flip)
        else:
            places = work.level_counts[np.uint64(covariate)]
            places = (
                _sum_by_level(work, levels, rows, places)
                if places <= 2 * len(rows)
                else _sum_by_place(work, levels, rows)
            )
            found = _best_cut_of_sums(work, places, count, cases, flip)
        better = (found >> 32) > (best >> 32)
        best, best_covariate = where(better, found, best), where(better, covariate, best_covariate)
    return best_covariate, (best & ANY_LEVEL) ^ flip


@inline
def _rate(cuts: Lanes, parts: Lanes, part_cases: Lanes, count: int, cases: int, flip: int) -> Lanes:
    gains = trees.gain_order(trees.gini_gain(parts, part_cases, count, cases))
    return (gains << 32) | convert(cuts ^ flip, np.int64)


@inline
def _only_cut(work: _Work, levels: Levels, rows: Lists, count: int, cases: int, flip: int) -> int:
    high = 0
    for row in rows:
        high += work.weights[row] * levels[row]
    return _rate(np.int64(0), high & LOW_HALF, high >> 32, count, cases, flip)


@inline
def _best_cut_by_pairs(work: _Work, levels: Levels, rows: Lists, count: int, cases: int, flip: int) -> int:
    """Try every row's level as the cut. Lanes past the last row hold old levels, which are cuts too."""
    for i, row in enumerate(rows):
        work.cuts[i] = levels[row]
    best = repeat(-1, PAIR_LANES)
    for start in range(0, len(rows), PAIR_LANES):
        cuts, low = load(work.cuts, start, PAIR_LANES), repeat(np.int32(0), PAIR_LANES)
        for i in range(len(rows)):
            low = where(cuts >= work.cuts[i], low + work.parts[i], low)
        best = max(best, _rate(cuts, low & 0xFFFF, low >> 16, count, cases, flip))
    return largest(best)


@inline
def _sum_by_level(work: _Work, levels: Levels, rows: Lists, level_count: int) -> int:
    """For a node with rows at a good share of the levels. A level with none repeats the cut before it."""
    for row in rows:
        work.sums[np.uint32(levels[row])] += work.weights[row]
    for level in range(level_count):
        work.cuts[level] = level
    return level_count


@inline
def _sum_by_place(work: _Work, levels: Levels, rows: Lists) -> int:
    """A level's place in sorted order is the number of smaller levels that occur in the node."""
    for word in range(len(work.seen)):
        work.seen[word] = 0
    for row in rows:
        level = np.uint32(levels[row])
        work.seen[level >> 6] |= 1 << (level & 63)
    distinct = 0
    for word in range(len(work.seen)):
        work.seen_before[word] = distinct
        distinct += popcount(work.seen[word])
    for row in rows:
        level = np.uint32(levels[row])
        smaller = work.seen[level >> 6] & ((1 << (level & 63)) - 1)
        place = np.uint64(work.seen_before[level >> 6] + popcount(smaller))
        work.sums[place] += work.weights[row]
        work.cuts[place] = level
    return distinct


@inline
def _best_cut_of_sums(work: _Work, distinct: int, count: int, cases: int, flip: int) -> int:
    low = 0
    for place in range(distinct):
        low += work.sums[place]
        work.sums[place], work.parts[place], work.part_cases[place] = 0, low & LOW_HALF, low >> 32
    store(work.parts, distinct, repeat(np.int32(0), LANES))
    best = repeat(-1, LANES)
    for start in range(0, distinct, LANES):
        parts, part_cases = load(work.parts, start, LANES), load(work.part_cases, start, LANES)
        best = max(best, _rate(load(work.cuts, start, LANES), parts, part_cases, count, cases, flip))
    return largest(best)


@inline
def _part_rows(work: _Work, rows: Lists, covariate: int, cut: int, parted: Lists) -> tuple[int, int, float]:
    """Low rows to the front of `parted`, high rows to the back. Gives the low side's size and tally, and
    the midpoint between the two sides."""
    levels, values = work.levels[np.uint64(covariate)], work.values[np.uint64(covariate)]
    low_rows = low_tally = last_low = 0
    first_high = ANY_LEVEL
    for i, row in enumerate(rows):
        level = np.int64(levels[row])
        is_low = level <= cut
        parted[np.uint64(low_rows)] = parted[np.uint64(len(rows) - 1 - i + low_rows)] = row
        low_rows += is_low
        low_tally += where(is_low, work.weights[row], 0)
        last_low = max(last_low, where(is_low, level, 0))
        first_high = min(first_high, where(is_low, ANY_LEVEL, level))
    return low_rows, low_tally, (values[last_low] + values[first_high]) / 2


@inline
def _part_queries(values: Floats, queries: Lists, midpoint: float, parted: Lists) -> int:
    low = 0
    for i, query in enumerate(queries):
        parted[np.uint64(low)] = parted[np.uint64(len(queries) - 1 - i + low)] = query
        low += values[query] <= midpoint
    return low
