"""Cross-validation folds and the choice among candidates. Methods in one cell get the same folds."""

from collections.abc import Callable, Iterator

import numpy as np

from engine.methods.contract import Floats, Ints, Outcomes, Problem


def assign_folds(problem: Problem, folds: int, *, stratified: bool) -> Ints:
    """Each row's fold. Rows are shuffled and dealt out in turn, class by class if stratified."""
    order = problem.stream("folds").permutation(len(problem.y))
    if stratified:
        order = order[np.argsort(problem.y[order], kind="stable")]
    fold = np.empty(len(order), np.int64)
    fold[order] = np.arange(len(order)) % folds
    return fold


def held_out_parts(fold: Ints) -> Iterator[Outcomes]:
    return (fold == number for number in range(fold.max() + 1))


def label(risks: Floats, threshold: float, tie_positive: float, random: np.random.Generator) -> Outcomes:
    labels, tied = risks > threshold, risks == threshold
    labels[tied] = random.random(np.count_nonzero(tied)) < tie_positive
    return labels


def mean_fold_error(problem: Problem, fold: Ints, predict: Callable[[Outcomes], Floats], tie_positive: float) -> Floats:
    """Per candidate. `predict` takes the held-out rows and gives their risks as candidates × rows."""
    random = problem.stream("tuning ties")
    errors = [
        (label(predict(held_out), 0.5, tie_positive, random) != problem.y[held_out]).mean(axis=1)
        for held_out in held_out_parts(fold)
    ]
    return np.mean(errors, axis=0)


def first_best(losses: Floats) -> int:
    """The first candidate with the least loss. Rounding in a mean does not break a tie."""
    return int(np.argmax(losses <= losses.min() + 1e-12))
