"""k nearest neighbours on standardised columns, where every point tied with the k-th votes too.

It has its own kernel because scikit-learn keeps exactly k points, which on binary covariates is another method.
"""

from collections.abc import Callable

import numpy as np

from breakeven.engine.methods import search
from breakeven.engine.methods.contract import (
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
from breakeven.engine.methods.tuning import tune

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


def voter(x: Floats, y: Outcomes, largest_k: int) -> Callable[[Outcomes, Floats, Ints], Floats]:
    """Give the function from training rows, new rows and ks to the shares of positive votes, as ks × new rows."""
    from breakeven.engine.kernels.distinct import distinct_rows
    from breakeven.engine.kernels.neighbours import Neighbours

    points = distinct_rows(x)
    neighbours = Neighbours(points.x, min(largest_k, len(y)))

    def shares(rows: Outcomes, new: Floats, ks: Ints) -> Floats:
        queries = distinct_rows(new)
        order = np.argsort(ks)
        found = neighbours.vote_shares(points.tally(rows), points.tally(rows & y), queries.x, ks[order])
        return found.T[np.argsort(order)][:, queries.index]

    return shares


def fit(problem: Problem, settings: Settings) -> Prediction:
    """Tune k by cross-validation, and let each new row's neighbours vote."""
    candidates = search.candidates(problem, settings, PARAMETERS)
    ks = np.array([candidate["k"] for candidate in candidates])
    shares = voter(problem.x, problem.y, int(ks.max()))
    tuning = tune(problem, settings, candidates, lambda out: shares(~out, problem.x[out], ks))
    risks = shares(np.ones(len(problem.y), bool), problem.x_new, ks[[tuning.place]])[0]
    return Prediction(risks, tuning.best, tuning=tuning)


def seconds(shape: Shape, settings: Settings) -> float:
    """Guess how long one tuned fit takes."""
    sorting = 3e-9 * shape.n if settings.space["k"] == GROWING else 0
    return 6e-4 + (shape.n + shape.test_rows) * (3e-7 + sorting + shape.n * (1e-10 + 1e-11 * shape.covariates))


METHOD = Method(
    name="knn",
    title="k-nearest neighbours",
    letter="K",
    description="The share of cases among the nearest rows, with all that tie with the k-th.",
    family="ml",
    revision=1,
    fit=fit,
    seconds=seconds,
    parameters=PARAMETERS,
    standardises=True,
)
