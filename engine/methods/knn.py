"""k nearest neighbours on standardised columns, where every point tied with the k-th votes too.

It has its own kernel because scikit-learn keeps exactly k points, which on binary covariates is another method.
"""

import numpy as np

from engine.methods.contract import Count, Floats, Ints, Method, Outcomes, Prediction, Problem, Shape, Tuned
from engine.methods.tuning import assign_folds, first_best, mean_fold_error


class KnnSettings(Tuned):
    largest_k: Count = 15


def vote_shares(x: Floats, y: Outcomes, x_new: Floats, ks: Ints) -> Floats:
    """The share of positive votes, as ks × new rows. A column that is constant in `x` is ignored."""
    from engine.kernels.distinct import distinct_rows
    from engine.kernels.neighbours import count_votes

    points, queries = distinct_rows(x), distinct_rows(x_new)
    counts = points.tally(np.ones(len(y), bool))
    shifted = points.x - x[0]  # exact zeros in a constant column
    spread = np.sqrt(counts @ (shifted - counts @ shifted / len(y)) ** 2)
    scale = 1 / np.where(spread > 0, spread, np.inf)
    positive, voters = count_votes(shifted * scale, counts, points.tally(y), (queries.x - x[0]) * scale, ks)
    return (positive / voters)[queries.index].T


def fit(problem: Problem, settings: KnnSettings) -> Prediction:
    x, y = problem.x, problem.y
    ks = np.arange(1, min(settings.largest_k, x.shape[1]) + 1)
    errors = mean_fold_error(
        problem,
        assign_folds(problem, settings.folds, stratified=True),
        lambda held_out: vote_shares(x[~held_out], y[~held_out], x[held_out], ks),
        settings.tie_positive,
    )
    k = int(ks[::-1][first_best(errors[::-1])])
    return Prediction(vote_shares(x, y, problem.x_new, np.array([k]))[0], {"k": k})


def seconds(shape: Shape, _: KnnSettings) -> float:
    return 1e-3 + (shape.n + shape.test_rows) * (6e-7 + 4e-11 * shape.n * shape.covariates)


METHOD = Method("knn", "ml", 1, KnnSettings, fit, seconds)
