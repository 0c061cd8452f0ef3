"""k nearest neighbours on standardised columns, where every point tied with the k-th votes too.

It has its own kernel because scikit-learn keeps exactly k points, which on binary covariates is another method.
"""

import numpy as np

from engine.methods import search
from engine.methods.contract import (
    Count,
    Floats,
    Ints,
    Method,
    Outcomes,
    Parameter,
    Prediction,
    Problem,
    Settings,
    Shape,
)
from engine.methods.scales import standardiser
from engine.methods.tuning import tune

GROWING = "up to 5 sqrt(n)"


def _growing(problem: Problem) -> tuple[int, ...]:
    n = len(problem.y)
    return tuple(np.unique(np.geomspace(1, max(min(5 * n**0.5, 0.7 * n), 1), 16).round().astype(int)).tolist())


PARAMETERS = {
    "k": Parameter(
        Count,
        GROWING,
        {GROWING: _growing, "1 to min(15, covariates)": lambda given: tuple(range(1, min(15, given.x.shape[1]) + 1))},
        larger_is_simpler=True,
    )
}


def vote_shares(x: Floats, y: Outcomes, x_new: Floats, ks: Ints) -> Floats:
    """The share of positive votes, as ks × new rows. A column that is constant in `x` is ignored."""
    from engine.kernels.distinct import distinct_rows
    from engine.kernels.neighbours import count_votes

    points, queries, scaled = distinct_rows(x), distinct_rows(x_new), standardiser(x)
    rising, place = np.unique(np.minimum(ks, len(y)), return_inverse=True)
    counts = points.tally(np.ones(len(y), bool))
    positive, voters = count_votes(scaled(points.x), counts, points.tally(y), scaled(queries.x), rising)
    return (positive / voters)[queries.index].T[place]


def fit(problem: Problem, settings: Settings) -> Prediction:
    x, y = problem.x, problem.y
    candidates = search.candidates(problem, settings, PARAMETERS)
    ks = np.array([candidate["k"] for candidate in candidates])
    tuning = tune(problem, settings, candidates, lambda out: vote_shares(x[~out], y[~out], x[out], ks))
    return Prediction(vote_shares(x, y, problem.x_new, ks[[tuning.place]])[0], tuning.best, tuning=tuning)


def seconds(shape: Shape, settings: Settings) -> float:
    sorting = 3e-9 * shape.n if settings.space["k"] == GROWING else 0
    return 6e-4 + (shape.n + shape.test_rows) * (3e-7 + sorting + 6e-11 * shape.n * shape.covariates)


METHOD = Method("knn", "ml", 1, fit, seconds, PARAMETERS)
