"""What ctree and cart share: growing one tree, and reading risks, terms and words from it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from breakeven.engine.methods.conditions import Covariate, risk_words
from breakeven.engine.methods.contract import (
    Candidate,
    Condition,
    Floats,
    Outcomes,
    Parameter,
    Prediction,
    Problem,
    Settings,
)
from breakeven.engine.methods.one_model import tuned_model


class Split(NamedTuple):
    """How a node's rows are divided."""

    column: int
    cut: float  # rows at or below it go left
    left_rows: int
    left_cases: int
    p_value: float | None = None


class Step(NamedTuple):
    """One turn on the way from the root to a node."""

    column: int
    high: bool
    cut: float


@dataclass(eq=False, slots=True)
class Node:
    """A node, with the training rows that reach it."""

    start: int  # of its stretch in the grower's array of row numbers
    rows: int
    cases: int
    path: tuple[Step, ...] = ()
    split: Split | None = None
    children: tuple["Node", ...] = ()  # low, then high; none for a leaf

    def walk(self) -> Iterator["Node"]:
        """Visit the nodes in preorder. A node may be given children before the walk goes on."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += node.children[::-1]


Grower = Callable[[Floats, Outcomes, Candidate], Node]


def grow(y: Outcomes, split_of: Callable[[Node], Split | None]) -> Node:
    """`split_of` is asked about nodes with both classes. If it splits one, it puts the left child's rows first."""
    root = Node(0, len(y), int(np.count_nonzero(y)))
    for node in root.walk():
        if 0 < node.cases < node.rows and (split := split_of(node)):
            column, cut, rows, cases, _ = node.split = split
            node.children = (
                Node(node.start, rows, cases, (*node.path, Step(column, False, cut))),
                Node(node.start + rows, node.rows - rows, node.cases - cases, (*node.path, Step(column, True, cut))),
            )
    return root


def fit(problem: Problem, settings: Settings, parameters: Mapping[str, Parameter], grower: Grower) -> Prediction:
    """Tune and grow a tree, and give its risks, its terms and its text."""
    tuning, root = tuned_model(problem, settings, parameters, grower, risks)
    used = {node.split.column for node in root.walk() if node.split}
    covariates = {column: Covariate.of(problem, column) for column in used}
    return Prediction(
        risks(root, problem.x_new),
        tuning.best,
        tuning=tuning,
        terms=terms(root, covariates),
        model="\n".join(_line(problem, node, covariates) for node in root.walk()),
    )


def risks(root: Node, new: Floats) -> Floats:
    """Give the share of cases in each row's leaf."""
    found = np.empty(len(new))
    reaching = {root: np.arange(len(new))}
    for node in root.walk():
        rows = reaching.pop(node)
        if node.split:
            high = new[:, node.split.column][rows] > node.split.cut
            reaching.update(zip(node.children, (rows.compress(~high), rows.compress(high)), strict=True))
        else:
            found[rows] = node.cases / node.rows
    return found


def terms(root: Node, covariates: Mapping[int, Covariate]) -> list[list[Condition]]:
    """Give the path to each leaf whose risk exceeds the sample's. A repeated condition keeps its tightest cut."""
    leaves = [node for node in root.walk() if not node.split and node.cases * root.rows > root.cases * node.rows]
    paths = [{(column, high): cut for column, high, cut in leaf.path} for leaf in leaves]
    return [[covariates[column].condition(high, cut) for (column, high), cut in sorted(path.items())] for path in paths]


def _line(problem: Problem, node: Node, covariates: Mapping[int, Covariate]) -> str:
    reached = covariates[node.path[-1].column].words(*node.path[-1][1:]) if node.path else "all rows"
    test = f", split with p = {node.split.p_value:.2g}" if node.split and node.split.p_value is not None else ""
    return f"{'  ' * len(node.path)}{reached}: {risk_words(problem, node.cases, node.rows)}{test}"
