"""The shapes of a logic tree, and the moves of logic regression that each allows.

Nodes are numbered as in a heap: the root is 1, the children of k are 2k and 2k + 1, and the sibling of k is k ^ 1. With
three levels of operators, only nodes 1 to 7 can be operators. Bit k of a shape is set if node k is one.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_LEAVES = 8
LONE_LEAF, EMPTY = 0, 1  # the two shapes without operators
PLANT, REPLACE, SWAP, SPLIT, DELETE, GROW, PRUNE = range(7)
WEIGHTS = {PLANT: 1, REPLACE: 10, SWAP: 1, SPLIT: 3, DELETE: 3, GROW: 3, PRUNE: 3}  # LogicReg's


class Moves(NamedTuple):
    """Each array is indexed by shape. A move has as many tickets as its weight, so drawing a ticket draws a move."""

    ticket_counts: NDArray[np.int64]
    tickets: NDArray[np.int64]
    site_counts: NDArray[np.int64]  # shape × move
    sites: NDArray[np.int64]


def shapes_below(node: int) -> list[int]:
    """List every shape that the subtree at this node can have."""
    if node >= 8:
        return [LONE_LEAF]
    return [LONE_LEAF, *(1 << node | a | b for a in shapes_below(2 * node) for b in shapes_below(2 * node + 1))]


def sites_of(shape: int, most_leaves: int) -> dict[int, list[int]]:
    """Give, for each move, the nodes where it can be made. A twig is an operator on two leaves."""
    if shape == EMPTY:
        return {PLANT: [1]}
    operators = [node for node in range(1, 8) if shape >> node & 1]
    leaves = [node for node in range(1, 16) if node not in operators and (node == 1 or node // 2 in operators)]
    twigs = [node for node in operators if 2 * node in leaves and 2 * node + 1 in leaves]
    has_room = len(leaves) < most_leaves
    return {
        REPLACE: leaves,
        SWAP: operators,
        SPLIT: [leaf for leaf in leaves if has_room and leaf < 8],
        DELETE: [leaf for leaf in leaves if leaf == 1 or leaf ^ 1 in leaves],
        GROW: [twig for twig in twigs if has_room and twig < 4],
        PRUNE: [twig for twig in twigs if twig ^ 1 in leaves],
    }


@cache
def moves_within(most_leaves: int) -> Moves:
    """Tabulate for every shape the moves that leave a tree with at most this many leaves."""
    shapes = 256  # a shape is eight bits
    moves = Moves(
        ticket_counts=np.zeros(shapes, np.int64),
        tickets=np.zeros((shapes, sum(WEIGHTS.values())), np.int64),
        site_counts=np.zeros((shapes, len(WEIGHTS)), np.int64),
        sites=np.zeros((shapes, len(WEIGHTS), MOST_LEAVES), np.int64),
    )
    for shape in (EMPTY, *shapes_below(1)):
        possible = {move: sites for move, sites in sites_of(shape, most_leaves).items() if sites}
        tickets = [move for move in possible for _ in range(WEIGHTS[move])]
        moves.ticket_counts[shape] = len(tickets)
        moves.tickets[shape, : len(tickets)] = tickets
        for move, sites in possible.items():
            moves.site_counts[shape, move] = len(sites)
            moves.sites[shape, move, : len(sites)] = sites
    return moves
