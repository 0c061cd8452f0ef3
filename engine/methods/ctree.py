"""The conditional inference tree of Hothorn, Hornik and Zeileis (2006), as R's party grows it.

A node is split only if a test links some covariate to the outcome there, so the tree needs no pruning.
"""

import math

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
    Share,
)
from breakeven.engine.methods.one_model import models_learned
from breakeven.engine.methods.single_tree import Node, Split

PARAMETERS = {
    "alpha": Parameter(Share, (0.05,)),
    "depth": Parameter(Count, (1000,)),
    "split_size": Parameter(Count, (20,), larger_is_simpler=True),
    "leaf_size": Parameter(Count, (7,), larger_is_simpler=True),
    "leaf_share": Parameter(Chance, (0.01,), larger_is_simpler=True),
}
COVARIATES_TRIED = 2  # party turns to the second best if the best has no cut, and never to the third
TIED = 1 - 1e-11  # statistics this close differ by rounding alone
TRIAL = {"stratified": False, "search": {"alpha": [1.0], "split_size": [2, 3]}}  # makes a tiny sample seek a cut


def adjusted_p(statistic: float, tests: int) -> float:
    """Give the tail of chi-square on one degree of freedom, with Šidák's adjustment (party's Bonferroni)."""
    p = math.erfc(math.sqrt(statistic / 2))
    return -math.expm1(tests * math.log1p(-p)) if p < 1 else 1.0


def grow(x: Floats, y: Outcomes, chosen: Candidate) -> Node:
    """Grow the tree for one candidate, until no test is significant."""
    from breakeven.engine.kernels.splits import associations, best_cut

    x = np.require(x, float, ["C", "W"])
    y = y.copy()
    n, covariates = x.shape
    order = np.arange(n, dtype=np.int32)
    sums = np.empty((3, covariates))
    statistics = np.empty(covariates)
    values = np.empty(n)

    def split_of(node: Node) -> Split | None:
        if node.rows < chosen["split_size"] or len(node.path) >= chosen["depth"]:
            return None
        rows = order[node.start : node.start + node.rows]
        smallest = max(chosen["leaf_size"], math.ceil(chosen["leaf_share"] * node.rows + 1))
        associations(x, y, rows, node.cases, sums, statistics)
        for _ in range(COVARIATES_TRIED):
            column = int((statistics >= statistics[statistics.argmax()] * TIED).argmax())
            if (p := adjusted_p(statistics[column], covariates)) >= chosen["alpha"]:
                break
            values[rows] = in_node = x[:, column].take(rows)
            rows[:] = rows.take(in_node.argsort())
            _, left, left_cases = best_cut(values, y, rows, node.cases, smallest)
            if left:
                return Split(column, float(values[rows[left - 1]]), left, left_cases, p)
            statistics[column] = 0
        return None

    return single_tree.grow(y, split_of)


def fit(problem: Problem, settings: Settings) -> Prediction:
    """Grow a tree, and predict from its leaves."""
    return single_tree.fit(problem, settings, PARAMETERS, grow)


def seconds(shape: Shape, settings: Settings) -> float:
    """Guess how long one tuned fit takes."""
    return models_learned(settings) * (2e-4 + shape.n * (2e-7 + 3e-9 * shape.covariates))


METHOD = Method(
    name="ctree",
    title="the conditional inference tree",
    letter="U",
    description="A tree that splits only where a test links a covariate to the outcome, as in R's party.",
    family="ml",
    revision=1,
    fit=fit,
    seconds=seconds,
    parameters=PARAMETERS,
    finds_interactions=True,
    trials=[TRIAL],
)
