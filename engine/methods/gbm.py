"""Friedman's stochastic gradient boosting, as R's gbm has it: a tree's depth counts its splits.

It has its own kernel because that fits all depths and shrinkages at once, many times faster than any library.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from breakeven.engine.methods import search
from breakeven.engine.methods.contract import (
    Candidate,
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
    fixed,
)
from breakeven.engine.methods.tuning import tune

BY_SIZE = "1 to 10, by n"
PARAMETERS = {
    "trees": Parameter(Count, (1, 3, 10, 20, 35, 60, 100, 150, 220, 330, 500, 700, 1000)),
    "depth": Parameter(Annotated[Count, Field(le=49)], (1, 2, 4, 6)),
    "shrinkage": Parameter(Share, (0.005, 0.01, 0.03, 0.1)),
    "leaf_size": Parameter(
        Count, BY_SIZE, {BY_SIZE: lambda given: (min(len(given.y) // 20 + 1, 10),)}, single_value_rules=(BY_SIZE,)
    ),
    "subsample": fixed(Share, 0.5),
}


def fit(problem: Problem, settings: Settings) -> Prediction:
    """Tune by cross-validation, with all candidates boosted together, then refit the best."""
    from breakeven.engine.kernels.boosting import boost
    from breakeven.engine.kernels.distinct import distinct_rows

    x = problem.x
    y = problem.y
    random = problem.stream("gbm")

    def risks(x: Floats, y: Outcomes, new: Floats, chosen: Sequence[Candidate]) -> Floats:
        counts, count_place = np.unique([each["trees"] for each in chosen], return_inverse=True)
        rows = [(each["depth"], each["shrinkage"], each["leaf_size"]) for each in chosen]
        models, model_place = np.unique(np.array(rows, float), axis=0, return_inverse=True)
        queries = distinct_rows(new)
        key = int(random.integers(2**63))
        found = boost(x, y, queries.x, models, counts, settings.value("subsample"), key)
        return found[model_place, count_place][:, queries.index]

    candidates = search.candidates(problem, settings, PARAMETERS)
    tuning = tune(problem, settings, candidates, lambda out: risks(x[~out], y[~out], x[out], candidates))
    return Prediction(risks(x, y, problem.x_new, [tuning.best])[0], tuning.best, tuning=tuning)


def seconds(shape: Shape, settings: Settings) -> float:
    """Guess how long one tuned fit takes."""
    return (settings.folds + 1) * (2e-3 + shape.n * (3e-5 + 3e-6 * shape.covariates + 6e-6 * shape.continuous))


METHOD = Method(
    name="gbm",
    title="gradient boosting",
    letter="G",
    description="Friedman's stochastic gradient boosting, as R's gbm has it.",
    family="ml",
    revision=1,
    fit=fit,
    seconds=seconds,
    parameters=PARAMETERS,
)
