"""Logic regression (Ruczinski, Kooperberg and LeBlanc, 2003): one tree of ANDs and ORs, by simulated annealing.

Literal 2j is predictor j and literal 2j + 1 its negation; one more, which is never true, stands for the empty tree.
A literal's rows are packed 64 to a word, the cases first, each class padded with zeros to a multiple of 512 rows.

A tree is an array: the literals of nodes 8 to 15 (see logic_moves.py), its shape, and a bit for each operator that is
OR. A leaf higher up fills every place below it with its literal. As x AND x and x OR x are both x, any tree is then
evaluated as the full one, without a branch.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels.jit import inline, kernel
from breakeven.engine.kernels.logic_moves import (
    DELETE,
    EMPTY,
    GROW,
    LONE_LEAF,
    PLANT,
    PRUNE,
    REPLACE,
    SPLIT,
    SWAP,
    Moves,
    moves_within,
)
from breakeven.engine.kernels.simd import Lanes, aligned_zeros, load, padded, popcount, repeat, total
from breakeven.engine.kernels.trees import LOW_HALF, child_key

Ints = NDArray[np.int64]
SHAPE, ORS, TREE_SIZE = 8, 9, 10
_WIDTH = np.array([0, 8, 4, 4, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1])  # the places below each node
_FIRST = np.arange(16) * _WIDTH - 8


class Costs(NamedTuple):
    """A tree's cost adds up these prices for its two kinds of error and for its leaves."""

    missed_case: float
    false_alarm: float
    leaf: float


class Schedule(NamedTuple):
    """The temperature falls from `hottest` to `coldest` over so many steps."""

    steps: int
    hottest: float
    coldest: float


class Packed(NamedTuple):
    """These are the sample's literals as bits, laid out as this module's docstring says."""

    literals: Ints  # literal × word
    case_words: int
    cases: int


class LogicTree(NamedTuple):
    """A tree is written in full: nodes 8 to 15 have a predictor and a sign, and each node before them is OR or AND."""

    leaves: list[tuple[int, bool]]
    is_or: list[bool]


def anneal(
    predictors: NDArray[np.bool_], y: NDArray[np.bool_], costs: Costs, schedule: Schedule, most_leaves: int, key: int
) -> LogicTree | None:
    """Return the best tree visited, or None if that is the empty one. `predictors` has a row for each."""
    trees = np.zeros((3, TREE_SIZE), np.int64)
    current, trial, best = trees
    trees[:, :SHAPE] = 2 * len(predictors)
    trees[:, SHAPE] = EMPTY
    _anneal(_pack(predictors, y), costs, schedule, moves_within(most_leaves), key, current, trial, best)
    *literals, shape, ors = best.tolist()
    leaves = [(literal // 2, literal % 2 == 0) for literal in literals]
    if shape == EMPTY:
        return None
    return LogicTree(leaves, is_or=[bool(ors >> node & 1) for node in range(8)])


def _pack(predictors: NDArray[np.bool_], y: NDArray[np.bool_]) -> Packed:
    cases = int(np.count_nonzero(y))
    case_words = padded(cases, 512) // 64
    control_words = padded(len(y) - cases, 512) // 64
    literals = aligned_zeros((2 * len(predictors) + 1, case_words + control_words), np.int64)
    for start, of_class in ((0, predictors.compress(y, axis=1)), (8 * case_words, predictors.compress(~y, axis=1))):
        for sign, truth in enumerate((of_class, ~of_class)):
            packed = np.packbits(truth, axis=1)
            literals.view(np.uint8)[sign:-1:2, start : start + packed.shape[1]] = packed
    return Packed(literals, case_words, cases)


@inline
def _join(tree: Ints, node: int, left: Lanes, right: Lanes) -> Lanes:
    return (left & right) | ((left | right) & -(tree[ORS] >> node & 1))


@inline
def _twig(tree: Ints, node: int, literals: Ints, word: int) -> Lanes:
    left, right = tree[2 * node - 8], tree[2 * node - 7]
    return _join(tree, node, load(literals, (left, word), 8), load(literals, (right, word), 8))


@inline
def _count_true(tree: Ints, literals: Ints, start: int, stop: int) -> int:
    count = repeat(np.int64(0), 8)
    for word in range(start, stop, 8):
        left = _join(tree, 2, _twig(tree, 4, literals, word), _twig(tree, 5, literals, word))
        right = _join(tree, 3, _twig(tree, 6, literals, word), _twig(tree, 7, literals, word))
        count += popcount(_join(tree, 1, left, right))
    return total(count)


@inline
def _score(tree: Ints, data: Packed, costs: Costs) -> float:
    missed = data.cases - _count_true(tree, data.literals, 0, data.case_words)
    false_alarms = _count_true(tree, data.literals, data.case_words, data.literals.shape[1])
    leaves = 0 if tree[SHAPE] == EMPTY else popcount(tree[SHAPE]) + 1
    return missed * costs.missed_case + false_alarms * costs.false_alarm + leaves * costs.leaf


@inline
def _is_operator(tree: Ints, node: int) -> int:
    return tree[SHAPE] >> node & 1


@inline
def _literal(tree: Ints, leaf: int) -> int:
    return tree[_FIRST[leaf]]


@inline
def _put_leaf(tree: Ints, node: int, literal: int) -> None:
    for place in range(8):
        tree[place] = literal if 0 <= place - _FIRST[node] < _WIDTH[node] else tree[place]
    tree[SHAPE] &= ~(1 << node)


@inline
def _put_operator(tree: Ints, node: int, is_or: int) -> None:
    tree[SHAPE] |= 1 << node
    tree[ORS] = tree[ORS] & ~(1 << node) | is_or << node


@inline
def _move_twig(tree: Ints, source: int, target: int) -> None:
    """Up or down by one level."""
    left, right, is_or = _literal(tree, 2 * source), _literal(tree, 2 * source + 1), tree[ORS] >> source & 1
    _put_leaf(tree, 2 * target, left)
    _put_leaf(tree, 2 * target + 1, right)
    _put_operator(tree, target, is_or)


@inline
def _below(bits: int, count: int) -> int:
    """A uniform whole number below `count`, from the low half of a random word."""
    return ((bits & LOW_HALF) * count) >> 32


@inline
def _new_literal(tree: Ints, move: int, node: int, bits: int, never: int) -> int:
    """A uniform literal of any predictor but those of the leaves that it will join; `never` if there is none."""
    one = other = never
    if move == GROW:
        one, other = _literal(tree, 2 * node), _literal(tree, 2 * node + 1)
    elif move == SPLIT:
        one = _literal(tree, node)
    elif node > 1 and not _is_operator(tree, node ^ 1):
        one = _literal(tree, node ^ 1)
    first, second = min(one, other) & ~1, max(one, other) & ~1
    second = never if second == first else second
    literal = _below(bits, never - 2 * (first < never) - 2 * (second < never))
    literal += 2 * (literal >= first)
    return min(literal + 2 * (literal >= second), never)


@inline
def _make_move(tree: Ints, moves: Moves, bits: int, more_bits: int, never: int) -> bool:
    """False if the move needs a predictor and none is left."""
    shape = tree[SHAPE]
    move = moves.tickets[shape, _below(bits, moves.ticket_counts[shape])]
    node = moves.sites[shape, move, _below(bits >> 32, moves.site_counts[shape, move])]
    if move == SWAP:
        tree[ORS] ^= 1 << node
    elif move == PRUNE:
        _move_twig(tree, node, node >> 1)
    elif move == DELETE and node == 1:
        _put_leaf(tree, node, never)
        tree[SHAPE] = EMPTY
    elif move == DELETE:
        _put_leaf(tree, node >> 1, _literal(tree, node ^ 1))
    else:
        literal = _new_literal(tree, move, node, more_bits, never)
        if move == PLANT:
            tree[SHAPE] = LONE_LEAF
        elif move == GROW:
            _move_twig(tree, node, 2 * node)
        if move not in (PLANT, REPLACE):
            _put_operator(tree, node, more_bits >> 32 & 1)
            node = 2 * node + 1
        _put_leaf(tree, node, literal)
        return literal != never
    return True


@inline
def _copy(source: Ints, target: Ints) -> None:
    for place in range(TREE_SIZE):
        target[place] = source[place]


@kernel
def _anneal(
    data: Packed, costs: Costs, schedule: Schedule, moves: Moves, key: int, current: Ints, trial: Ints, best: Ints
) -> None:
    score = best_score = data.cases * costs.missed_case
    temperature, never = schedule.hottest, len(data.literals) - 1
    cooling = math.exp(math.log(schedule.coldest / schedule.hottest) / max(schedule.steps - 1, 1))
    for step in range(schedule.steps):
        _copy(current, trial)
        if _make_move(trial, moves, child_key(key, 3 * step), child_key(key, 3 * step + 1), never):
            trial_score = _score(trial, data, costs)
            chance = ((child_key(key, 3 * step + 2) & LOW_HALF) + 1) / 2**32
            if trial_score <= score - temperature * math.log(chance):
                _copy(trial, current)
                score = trial_score
                if score < best_score:
                    _copy(trial, best)
                    best_score = score
        temperature *= cooling
