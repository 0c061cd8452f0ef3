"""A classification tree (Breiman, Friedman, Olshen and Stone, 1984) with the defaults of R's rpart.

It is grown by the Gini index and pruned at a fixed cost for each leaf.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from breakeven.engine.methods import single_tree
from breakeven.engine.methods.contract import (
    Candidate,
    Chance,
    Count,
    Floats,
    Method,
    Outcomes,
    Parameter,
    Prediction,
    Problem,
    Settings,
    Shape,
)
from breakeven.engine.methods.one_model import models_learned
from breakeven.engine.methods.single_tree import Node, Split

Loss = Callable[[Node], float]  # of a node, if it is a leaf
LOSSES: dict[str, Loss] = {
    "errors": lambda node: min(node.cases, node.rows - node.cases),
    "brier": lambda node: node.cases * (node.rows - node.cases) / node.rows,
}
PARAMETERS = {
    "cp": Parameter(Chance, (0.01,), larger_is_simpler=True),
    "depth": Parameter(Count, (30,)),
    "split_size": Parameter(Count, (20,), larger_is_simpler=True),
    "leaf_size": Parameter(Count, (7,), larger_is_simpler=True),
    "prune_on": Parameter(Literal["errors", "brier"], ("errors",)),
}
ROUNDING = 1e-9  # a subtree that saves no more than this saves nothing


def grow(x: Floats, y: Outcomes, chosen: Candidate) -> Node:
    """Grow the tree for one candidate, and prune it."""
    from breakeven.engine.kernels.splits import split_on_best

    columns = np.array(x.T, float, order="C")
    y = y.copy()
    loss = LOSSES[chosen["prune_on"]]
    orders = columns.argsort().astype(np.int32)
    goes_left = np.empty(len(y), bool)
    spare = np.empty(len(y), np.int32)
    leaf_cost = chosen["cp"] * loss(Node(0, len(y), int(np.count_nonzero(y))))

    def split_of(node: Node) -> Split | None:
        # A node that loses less than a leaf costs would be pruned whatever grew from it.
        if node.rows < chosen["split_size"] or len(node.path) >= chosen["depth"] or loss(node) <= leaf_cost:
            return None
        column, below, above, left, cases = split_on_best(
            columns, y, orders, node.start, node.rows, node.cases, chosen["leaf_size"], goes_left, spare
        )
        midpoint = (below + above) / 2
        return Split(column, midpoint if midpoint < above else below, left, cases) if left else None

    return prune(single_tree.grow(y, split_of), loss, leaf_cost)


def prune(root: Node, loss: Loss, leaf_cost: float) -> Node:
    """Cut the tree back to its smallest subtree with the least loss plus cost of leaves."""
    cost: dict[Node, float] = {}
    for node in reversed(list(root.walk())):
        cost[node] = loss(node) + leaf_cost
        if node.children and (if_split := sum(map(cost.pop, node.children))) < cost[node] - ROUNDING:
            cost[node] = if_split
        else:
            node.split = None
            node.children = ()
    return root


def fit(problem: Problem, settings: Settings) -> Prediction:
    """Grow and prune a tree, and predict from its leaves."""
    return single_tree.fit(problem, settings, PARAMETERS, grow)


def seconds(shape: Shape, settings: Settings) -> float:
    """Guess how long one tuned fit takes."""
    return models_learned(settings) * (5e-4 + 4e-8 * shape.n * shape.covariates)


METHOD = Method(
    name="cart",
    title="CART",
    letter="T",
    description="A classification tree, grown by the Gini index and pruned as R's rpart does.",
    family="ml",
    revision=1,
    fit=fit,
    seconds=seconds,
    parameters=PARAMETERS,
    finds_interactions=True,
    trials=[{"params": {"split_size": 2}}],
)
