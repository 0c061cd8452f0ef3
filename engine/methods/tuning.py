"""Cross-validation. Methods in one cell get the same folds."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from breakeven.engine.methods.contract import Candidate, Floats, Ints, Outcomes, Problem, Settings, Tuning
from breakeven.scenarios.outcomes.contract import Decision, Mask

Predict = Callable[[Mask], Floats]  # the held-out rows → a value for each, as candidates × rows


def assign_folds(problem: Problem, folds: int, *, stratified: bool) -> Ints:
    """Give each row a fold. Rows, or their groups, are shuffled and dealt out in turn, stratum by stratum if asked."""
    unit = np.arange(len(problem.y)) if problem.groups is None else np.unique(problem.groups, return_inverse=True)[1]
    order = problem.stream("folds").permutation(unit.max() + 1)
    if stratified:
        mean_stratum = np.bincount(unit, problem.outcome.strata(problem.y)) / np.bincount(unit)
        order = order[np.argsort(mean_stratum[order], kind="stable")]
    fold = np.empty(len(order), np.int64)
    fold[order] = np.arange(len(order)) % folds
    return fold[unit]


def folds_of(problem: Problem, settings: Settings) -> Ints:
    """Give each row a fold, as the settings ask."""
    return assign_folds(problem, settings.folds, stratified=settings.stratified)


def held_out_parts(fold: Ints) -> Iterator[Mask]:
    """Yield the rows of each fold in turn."""
    return (fold == number for number in range(fold.max() + 1))


def can_validate(problem: Problem) -> bool:
    """Say whether cross-validation could tell candidates apart on this sample."""
    return problem.outcome.can_validate(problem.y, problem.groups)


def held_out_values(problem: Problem, fold: Ints, count: int, predict: Predict) -> Floats:
    """Predict each fold from the others, as candidates × rows. Where nothing can be learnt, the null model does."""
    values = np.empty((count, len(fold)))
    for held_out in held_out_parts(fold):
        y = problem.y[~held_out]
        if problem.outcome.is_learnable(y):
            values[:, held_out] = predict(held_out)
        else:
            values[:, held_out] = problem.outcome.null_prediction(y)
    return values


def mean_loss(problem: Problem, settings: Settings, predictions: Floats, fold: Ints | None) -> Floats:
    """Give each candidate the mean of the folds' mean losses or, without folds, the mean over all rows."""
    decision = Decision(problem.scoring.threshold, settings.tie_positive, lambda: problem.stream("tuning ties"))
    losses = problem.outcome.losses(settings.tune_on, predictions, problem.y, decision, problem.scoring.risk_clip)
    if fold is None:
        return losses.mean(axis=1)
    sizes = np.bincount(fold)
    return losses @ (1 / (sizes[fold] * len(sizes)))


def tune(problem: Problem, settings: Settings, candidates: Sequence[Candidate], predict: Predict) -> Tuning:
    """Compare the candidates by cross-validation, if there is a choice and the sample allows it."""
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
    predictions: Callable[[Floats, Outcomes, Floats, Candidate], Floats],
) -> tuple[Tuning, Floats]:
    """Tune and refit a method whose candidates share no work.

    `predictions` takes x, y, new rows and a candidate.
    """
    x = problem.x
    y = problem.y
    tuning = tune(
        problem,
        settings,
        candidates,
        lambda out: np.array([predictions(x[~out], y[~out], x[out], each) for each in candidates]),
    )
    return tuning, predictions(x, y, problem.x_new, tuning.best)
