"""Breiman's random forest with the rules of R's randomForest, tuned over mtry.

It has its own kernels because scikit-learn keeps drawing covariates until one varies, where randomForest
makes a leaf, and because growing only the branches that are needed is many times faster than ranger.
"""

from collections.abc import Callable
from math import isqrt
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from engine.methods.contract import (
    Chance,
    Count,
    Floats,
    Ints,
    Method,
    Outcomes,
    Prediction,
    Problem,
    Shape,
    Tuned,
)
from engine.methods.tuning import assign_folds, first_best, mean_fold_error

if TYPE_CHECKING:
    from engine.kernels.trees import Forest

Grower = Callable[["Forest", Ints, Floats], Ints]  # forests, training rows, new rows → votes

LARGEST_BIT_SET = 12_000  # rows; past this the grower on ranks is faster on binary covariates too


class ForestSettings(Tuned):
    trees: Annotated[Count, Field(le=100_000)] = 500
    tied_leaf_positive: Chance = 0.5


def grower(x: Floats, y: Outcomes) -> Grower:
    """Encode the sample once, for whichever kernel suits it."""
    from engine.kernels import forest_bits, forest_ranks

    low, high = x.min(axis=0), x.max(axis=0)
    if len(x) > LARGEST_BIT_SET or not ((x == low) | (x == high)).all():
        ranked = forest_ranks.rank(x)
        return lambda forest, rows, new: forest_ranks.count_votes(forest, ranked, y, rows, new)

    def pack(values: Floats, outcomes: Outcomes) -> Ints:
        return forest_bits.pack_rows(values > (low + high) / 2, outcomes)

    sample = pack(x, y)
    return lambda forest, rows, new: forest_bits.count_votes(
        forest, sample.take(rows, axis=1), pack(new, np.zeros(len(new), bool)), x.shape[1]
    )


def fit(problem: Problem, settings: ForestSettings) -> Prediction:
    from engine.kernels.distinct import distinct_rows
    from engine.kernels.trees import Forest

    grow, random = grower(problem.x, problem.y), problem.stream("random_forest")

    def vote_shares(rows: Ints, new: Floats, mtry: Ints, majority_only: bool) -> Floats:
        key = int(random.integers(2**63))
        forest = Forest(key, settings.trees, mtry, float(settings.tied_leaf_positive), majority_only)
        queries = distinct_rows(new)
        return grow(forest, rows, queries.x)[:, queries.index] / settings.trees

    mtry = np.arange(1, isqrt(problem.x.shape[1]) + 1)
    if len(mtry) > 1:
        errors = mean_fold_error(
            problem,
            assign_folds(problem, settings.folds, stratified=True),
            lambda held_out: vote_shares(np.flatnonzero(~held_out), problem.x[held_out], mtry, True),
            settings.tie_positive,
        )
        mtry = mtry[[first_best(errors)]]
    risks = vote_shares(np.arange(len(problem.y)), problem.x_new, mtry, False)[0]
    return Prediction(risks, {"mtry": int(mtry[0])})


def seconds(shape: Shape, settings: ForestSettings) -> float:
    candidates = isqrt(shape.covariates)
    per_row = 1.1e-9 * candidates**1.1 if not shape.continuous else 1e-8 * candidates
    return settings.trees * (settings.folds * candidates + 3) * (2e-7 + per_row * shape.n)


METHOD = Method("random_forest", "ml", 1, ForestSettings, fit, seconds)
