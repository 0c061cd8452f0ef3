"""Cross-validation. Methods in one cell get the same folds."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from breakeven.engine.methods.contract import Candidate, Floats, Ints, Outcomes, Problem, Settings, Tuning

Predict = Callable[[Outcomes], Floats]  # the held-out rows → a value for each, as candidates × rows


def assign_folds(problem: Problem, folds: int, *, stratified: bool) -> Ints:
    """Each row's fold. Rows, or their groups, are shuffled and dealt out in turn; if stratified, class by class."""
    unit = np.arange(len(problem.y)) if problem.groups is None else np.unique(problem.groups, return_inverse=True)[1]
    order = problem.stream("folds").permutation(unit.max() + 1)
    if stratified:
        prevalence = np.bincount(unit, problem.y) / np.bincount(unit)
        order = order[np.argsort(prevalence[order], kind="stable")]
    fold = np.empty(len(order), np.int64)
    fold[order] = np.arange(len(order)) % folds
    return fold[unit]


def folds_of(problem: Problem, settings: Settings) -> Ints:
    return assign_folds(problem, settings.folds, stratified=settings.stratified)


def held_out_parts(fold: Ints) -> Iterator[Outcomes]:
    return (fold == number for number in range(fold.max() + 1))


def has_both_classes(y: Outcomes) -> bool:
    return 0 < int(np.count_nonzero(y)) < len(y)


def can_validate(problem: Problem) -> bool:
    """With a class in only one row or group, no fold can both learn it and be tested on it."""
    if problem.groups is None:
        return 2 <= int(np.count_nonzero(problem.y)) <= len(problem.y) - 2
    return all(np.ptp(problem.groups[rows]) > 0 for rows in (problem.y, ~problem.y))


def held_out_values(problem: Problem, fold: Ints, count: int, predict: Predict) -> Floats:
    """Candidates × rows. A training part with one class predicts that class."""
    values = np.empty((count, len(fold)))
    for held_out in held_out_parts(fold):
        y = problem.y[~held_out]
        values[:, held_out] = predict(held_out) if has_both_classes(y) else y[0]
    return values


def label(risks: Floats, threshold: float, tie_positive: float, random: np.random.Generator) -> Outcomes:
    labels, tied = risks > threshold, risks == threshold
    labels[tied] = random.random(np.count_nonzero(tied)) < tie_positive
    return labels


def mean_loss(problem: Problem, settings: Settings, risks: Floats, fold: Ints | None) -> Floats:
    """For each candidate: the mean of the folds' mean losses or, without folds, the mean over all rows."""
    if settings.tune_on == "accuracy":
        ties = problem.stream("tuning ties")
        losses = label(risks, problem.scoring.threshold, settings.tie_positive, ties) != problem.y
    elif settings.tune_on == "brier":
        losses = (risks - problem.y) ** 2
    else:
        clip = problem.scoring.risk_clip
        losses = -np.log(np.clip(np.abs(risks - ~problem.y), clip, 1 - clip))
    if fold is None:
        return losses.mean(axis=1)
    sizes = np.bincount(fold)
    return losses @ (1 / (sizes[fold] * len(sizes)))


def tune(problem: Problem, settings: Settings, candidates: Sequence[Candidate], predict: Predict) -> Tuning:
    """`predict` gives risks."""
    if len(candidates) == 1 or not can_validate(problem):
        return Tuning(candidates)
    fold = folds_of(problem, settings)
    return Tuning(
        candidates, mean_loss(problem, settings, held_out_values(problem, fold, len(candidates), predict), fold)
    )


def tune_each(
    problem: Problem,
    settings: Settings,
    candidates: Sequence[Candidate],
    risks: Callable[[Floats, Outcomes, Floats, Candidate], Floats],
) -> tuple[Tuning, Floats]:
    """Tune and refit a method whose candidates share no work. `risks` takes x, y, new rows and a candidate."""
    x, y = problem.x, problem.y
    tuning = tune(
        problem,
        settings,
        candidates,
        lambda out: np.array([risks(x[~out], y[~out], x[out], each) for each in candidates]),
    )
    return tuning, risks(x, y, problem.x_new, tuning.best)
