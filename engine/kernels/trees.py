"""The rules of a random forest, shared by its two growers.

A tree is never stored. It is grown together with the rows to be predicted (the queries), and a node that
no query reaches is not grown. That is exact because every random choice in a node comes from the node's
own key, a hash of its path from the root: a node is the same whichever other nodes are grown. Both growers
use the same keys, so on binary covariates they give the very same votes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels.jit import inline
from breakeven.engine.kernels.simd import Lanes, convert, load, reinterpret, store, where

Ints = NDArray[np.int64]

LOW_HALF = 2**32 - 1
NO_SPLIT = np.float32(-1)
REVIEW_EVERY = 8  # trees between looks at which votes are settled
_LANE_NUMBERS = np.arange(8)


class Forest(NamedTuple):
    """This describes forests that differ only in mtry and node size. They share their bootstrap samples."""

    key: int
    trees: int
    mtry: Ints
    node_sizes: Ints  # rising; a node with no more rows than this is a leaf
    by_class: bool  # a leaf casts one vote for its majority, and not its share of cases
    tied_leaf_positive: float
    majority_only: bool  # stop counting a query's votes once the trees still to come cannot change its class


@inline
def _high_half(word: Lanes) -> Lanes:
    return (word >> 32) & LOW_HALF


@inline
def child_key(key: Lanes, branch: Lanes) -> Lanes:
    """Derive a fresh random word, by the SplitMix64 output function (Steele, Lea and Flood, 2014)."""
    word = key + (branch + 1) * -0x61C8864680B583EB
    word = (word ^ ((word >> 30) & (2**34 - 1))) * -0x40A7B892E31B1A47
    word = (word ^ ((word >> 27) & (2**37 - 1))) * -0x6B2FB644ECCEEE15
    return word ^ ((word >> 31) & (2**33 - 1))


@inline
def draw_bootstrap(forest: Forest, tree: int, n: int, drawn: Ints) -> None:
    """Fill the start of `drawn`, which has room to a multiple of 16, with n row numbers."""
    key = child_key(forest.key, -2 - tree)
    for start in range(0, n, 16):
        words = child_key(key, load(_LANE_NUMBERS, 0, 8) + start)
        store(drawn, start, (_high_half(words) * n) >> 32)
        store(drawn, start + 8, ((words & LOW_HALF) * n) >> 32)


@inline
def root_key(forest: Forest, tree: int, mtry: int) -> int:
    """Derive the random word from which one tree's nodes, at one mtry, derive theirs."""
    return child_key(child_key(forest.key, tree), mtry)


@inline
def draw_covariate(state: int, turn: int, covariates: int, places: Ints) -> tuple[int, int]:
    """Draw a node's next covariate, without replacement, and give it with the next state of its generator.

    The draw is a place among the covariates not yet taken. Stepping back over the earlier draws turns it
    into a place among all of them (a Lehmer code).
    """
    state = state * 6364136223846793005 + 1442695040888963407
    place = places[turn] = (_high_half(state) * (covariates - turn)) >> 32
    for earlier in range(turn - 1, -1, -1):
        place += place >= places[earlier]
    return place, state


@inline
def gini_gain(part: Lanes, part_cases: Lanes, rows: int, cases: int) -> Lanes:
    """Give a multiple of the fall in Gini impurity when `part` of a node's rows go one way."""
    size, whole = convert(part, np.float32), np.float32(rows)
    surplus = convert(part_cases, np.float32) * whole - np.float32(cases) * size
    balance = size * (whole - size)
    return where(balance > 0, surplus * surplus / balance, NO_SPLIT)


@inline
def gain_order(gain: Lanes) -> Lanes:
    """Give integers in the order of the gains, negative for NO_SPLIT."""
    return convert(reinterpret(gain, np.int32), np.int64)


@inline
def votes_positive(forest: Forest, rows: int, cases: int, key: int) -> bool:
    """Say whether a leaf's majority is cases. The node's key tosses the coin for a tie."""
    coin = (key & LOW_HALF) < np.int64(forest.tied_leaf_positive * 2**32)
    return 2 * cases + coin > rows


@inline
def is_unsettled(forest: Forest, votes: Lanes, grown: int) -> Lanes:
    """Say for each query whether neither class has the votes of more than half of the whole forest yet."""
    return max(votes, grown - votes) * 2 <= forest.trees


@inline
def is_time_to_review(forest: Forest, grown: int) -> bool:
    """Say whether to look for settled queries now. None can be settled until over half the trees are grown."""
    past_half = grown - forest.trees // 2 - 1
    return forest.majority_only and past_half >= 0 and past_half % REVIEW_EVERY == 0
