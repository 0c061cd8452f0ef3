"""Random forests of full depth on binary covariates, with every set of rows held as a bit set.

Layout. `columns` has one line of words per covariate, then one for the outcome and one that marks the bits
in use. The first `sample_words` words of a line have a bit per row of the bootstrap sample (a row drawn
twice has two), and the rest have a bit per query. Where a part is w words wide, item i is bit i // w of word
i % w. A node is one more line in that layout, so a split is an AND and a count is a popcount.

Nodes are grown level by level and without branches, so the CPU can work on several at once. A node costs
the full width of the sample however few rows it holds, which is why large samples go to `forest_ranks`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels import trees
from breakeven.engine.kernels.jit import inline, kernel
from breakeven.engine.kernels.simd import aligned_zeros, load, padded, popcount, repeat, store, to_bits, total, where
from breakeven.engine.kernels.trees import LOW_HALF, Forest, Ints

WORDS = 8  # per vector
_SWAP_MASKS = np.array([(2**64 - 1) // (2 ** (32 >> stage) + 1) for stage in range(6)])


class _Work(NamedTuple):
    covariates: int
    sample_words: int
    columns: Ints
    nodes: Ints  # the first half holds one level of the tree and the second half the next, in turn
    tallies: Ints  # per node: rows in the low half of the word, cases in the high half
    keys: Ints
    positive: Ints  # the queries on which the tree votes positive, in a node's layout
    places: Ints


def pack_rows(high: NDArray[np.bool_], y: NDArray[np.bool_]) -> Ints:
    """Pack each row's covariates, outcome and in-use mark as bits, in blocks of 64. The result is blocks × rows."""
    rows, covariates = high.shape
    bits = np.zeros((rows, padded(covariates + 2, 64)), bool)
    bits[:, :covariates] = high
    bits[:, covariates] = y
    bits[:, covariates + 1] = True
    return np.ascontiguousarray(np.packbits(bits, axis=1, bitorder="little").view("<i8").T)


def count_votes(forest: Forest, sample: Ints, queries: Ints, covariates: int) -> Ints:
    """Count the positive votes as mtry × queries, for rows packed by `pack_rows`."""
    n, count = sample.shape[1], queries.shape[1]
    sample_words = padded(n, 64 * WORDS) // 64
    query_words = padded(count, 64 * WORDS) // 64
    width = sample_words + query_words
    room = 2 * (min(n // 2, count) + 1)
    work = _Work(
        covariates,
        sample_words,
        columns=aligned_zeros((64 * len(sample), width), np.int64),
        nodes=aligned_zeros((room, width), np.int64),
        tallies=np.empty(room, np.int64),
        keys=np.empty(room, np.int64),
        positive=aligned_zeros(width, np.int64),
        places=np.empty(covariates, np.int64),
    )
    votes = aligned_zeros((len(forest.mtry), padded(count, query_words)), np.int64)
    unsettled = aligned_zeros((len(forest.mtry), width), np.int64)
    drawn = np.arange(padded(max(n, count), 16))
    _grow_forests(forest, sample, queries, work, drawn, unsettled, votes)
    return votes[:, :count]


@kernel
def _grow_forests(
    forest: Forest, sample: Ints, queries: Ints, work: _Work, drawn: Ints, unsettled: Ints, votes: Ints
) -> None:
    sample_words, width = work.sample_words, work.columns.shape[1]
    _lay_out(queries, drawn, work.columns, sample_words, width)
    for candidate in range(len(forest.mtry)):
        for word in range(width):
            unsettled[candidate, word] = -1
    for tree in range(forest.trees):
        trees.draw_bootstrap(forest, tree, sample.shape[1], drawn)
        _lay_out(sample, drawn, work.columns, np.int64(0), sample_words)
        for candidate, mtry in enumerate(forest.mtry):
            _grow_tree(forest, work, unsettled[candidate], mtry, trees.root_key(forest, tree, mtry))
            _add_votes(forest, work, tree + 1, votes[candidate], unsettled[candidate])


@inline
def _lay_out(rows: Ints, chosen: Ints, columns: Ints, first: int, stop: int) -> None:
    """Write the chosen packed rows into words `first` to `stop` of the columns."""
    words = stop - first
    for block in range(len(rows)):
        for bit in range(64):
            line, start = 64 * block + bit, bit * words
            for word in range(first, stop, WORDS):
                store(columns, (line, word), repeat(0, WORDS))
            for i in range(min(words, rows.shape[1] - start)):
                columns[line, np.uint64(first + i)] = rows[block, np.uint64(chosen[np.uint64(start + i)])]
        for word in range(first, stop, WORDS):
            _transpose(columns, 64 * block, word)


@inline
def _transpose(columns: Ints, top: int, word: int) -> None:
    """Transpose 64 × 64 squares of bits by swapping ever smaller off-diagonal blocks."""
    for stage in range(6):
        size, mask = 32 >> stage, _SWAP_MASKS[stage]
        for pair in range(32):
            line = top + pair + (pair & -size)
            upper, lower = load(columns, (line, word), WORDS), load(columns, (line + size, word), WORDS)
            change = ((upper >> size) ^ lower) & mask
            store(columns, (line, word), upper ^ (change << size))
            store(columns, (line + size, word), lower ^ change)


@inline
def _tally(work: _Work, node: int, line: int) -> int:
    """The rows and cases of a node that have a column's bit set."""
    rows = cases = repeat(0, WORDS)
    for word in range(0, work.sample_words, WORDS):
        inside = load(work.nodes, (node, word), WORDS) & load(work.columns, (line, word), WORDS)
        rows += popcount(inside)
        cases += popcount(inside & load(work.columns, (work.covariates, word), WORDS))
    return total(rows + (cases << 32))


@inline
def _grow_tree(forest: Forest, work: _Work, unsettled: Ints, mtry: int, key: int) -> None:
    in_use, half = work.covariates + 1, len(work.nodes) // 2
    for word in range(0, len(unsettled), WORDS):
        store(work.nodes, (0, word), load(work.columns, (in_use, word), WORDS) & load(unsettled, word, WORDS))
        store(work.positive, word, repeat(0, WORDS))
    first = np.int64(0)
    work.tallies[0], work.keys[0] = _tally(work, first, in_use), key
    stop = first + 1
    while stop > first:
        free = half - first
        for node in range(first, stop):
            whole = work.tallies[np.uint64(node)]
            line, high = _best_split(work, node, mtry)
            free = _branch(forest, work, node, line, np.int64(1), high, free)
            free = _branch(forest, work, node, line, np.int64(0), whole - high, free)
        first, stop = half - first, free


@inline
def _best_split(work: _Work, node: int, mtry: int) -> tuple[int, int]:
    """The best drawn covariate and the tally on its high side; the in-use line if none of them varies."""
    whole, state = work.tallies[np.uint64(node)], work.keys[np.uint64(node)]
    best_gain, best_line, best_high = -1, work.covariates + 1, whole
    for turn in range(mtry):
        line, state = trees.draw_covariate(state, turn, work.covariates, work.places)
        high = _tally(work, node, line)
        gain = trees.gain_order(trees.gini_gain(high & LOW_HALF, high >> 32, whole & LOW_HALF, whole >> 32))
        better = gain > best_gain
        best_gain = where(better, gain, best_gain)
        best_line = where(better, line, best_line)
        best_high = where(better, high, best_high)
    return best_line, best_high


@inline
def _branch(forest: Forest, work: _Work, node: int, line: int, side: int, tally: int, free: int) -> int:
    """Write one child into the free slot. A leaf votes; another child is kept if a query reaches it."""
    rows, cases = tally & LOW_HALF, tally >> 32
    key = trees.child_key(work.keys[np.uint64(node)], side)
    is_leaf = (line > work.covariates) | (cases == 0) | (cases == rows)
    vote = -np.int64(is_leaf & trees.votes_positive(forest, rows, cases, key))
    flip, reached = side - 1, repeat(0, WORDS)
    for word in range(0, len(work.positive), WORDS):
        child = load(work.nodes, (node, word), WORDS) & (load(work.columns, (line, word), WORDS) ^ flip)
        store(work.nodes, (free, word), child)
        if word >= work.sample_words:
            reached |= child
            store(work.positive, word, load(work.positive, word, WORDS) | (child & vote))
    work.tallies[np.uint64(free)], work.keys[np.uint64(free)] = tally, key
    return free + ((to_bits(reached == 0) != 2**WORDS - 1) & ~is_leaf)


@inline
def _add_votes(forest: Forest, work: _Work, grown: int, votes: Ints, unsettled: Ints) -> None:
    query_words = len(work.positive) - work.sample_words
    review = trees.is_time_to_review(forest, grown)
    for word in range(0, query_words, WORDS):
        positive, still = load(work.positive, work.sample_words + word, WORDS), repeat(0, WORDS)
        for bit, start in enumerate(range(word, len(votes), query_words)):
            counted = load(votes, start, WORDS) + ((positive >> bit) & 1)
            store(votes, start, counted)
            if review:
                still |= where(trees.is_unsettled(forest, counted, grown), 1 << bit, 0)
        if review:
            store(unsettled, work.sample_words + word, still)
