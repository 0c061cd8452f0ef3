"""Breiman's random forest, with the rules of R's randomForest.

It has its own kernels because scikit-learn keeps drawing covariates until one varies, where randomForest
makes a leaf, and because growing only the branches that are needed is many times faster than ranger.
"""

from collections.abc import Callable, Mapping, Sequence
from math import isqrt, log2
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import StrictBool

from breakeven.engine.methods import search
from breakeven.engine.methods.contract import (
    Candidate,
    Chance,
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
    Tuning,
    fixed,
)
from breakeven.engine.methods.scales import is_binary
from breakeven.engine.methods.tuning import can_validate, mean_loss, tune

if TYPE_CHECKING:
    from breakeven.engine.kernels.trees import Forest

# Forests, training rows, and new rows or None for out-of-bag → mean votes as mtry × node sizes × rows.
Grower = Callable[["Forest", Ints, Floats | None], Floats]

LARGEST_BIT_SET = 12_000  # rows; past this the grower on ranks is faster on binary covariates too
AROUND_ROOT = "around sqrt(covariates)"
DOUBLING = "doubling up to n / 4"


def _around_root(covariates: int) -> tuple[int, ...]:
    root = isqrt(covariates)
    return tuple(sorted({(root + 1) // 2, root, min(2 * root, covariates), max(covariates // 3, root)}))


def _doubling(problem: Problem) -> tuple[int, ...]:
    return (1, *(size for size in (5 << k for k in range(20)) if size <= max(len(problem.y) / 4, 5)))


PARAMETERS = {
    "node_size": Parameter(Count, DOUBLING, {DOUBLING: _doubling}, larger_is_simpler=True),
    "mtry": Parameter(
        Count,
        AROUND_ROOT,
        {
            AROUND_ROOT: lambda problem: _around_root(problem.x.shape[1]),
            "1 to sqrt(covariates)": lambda problem: tuple(range(1, isqrt(problem.x.shape[1]) + 1)),
        },
    ),
    "trees": fixed(Count, 500),
    "vote": fixed(Literal["share", "class"], "share"),
    "tied_leaf_positive": fixed(Chance, 0.5),
    "out_of_bag": Parameter(StrictBool, (True,), tunable=False, is_reported=False),
}


def grower(x: Floats, y: Outcomes, *, plain: bool) -> Grower:
    """Encode the sample once. Plain forests (full depth, one vote a tree, no out-of-bag) can use bit sets."""
    from breakeven.engine.kernels import forest_bits, forest_ranks

    if not plain or len(x) > LARGEST_BIT_SET or not is_binary(x).all():
        ranked = forest_ranks.rank(x)
        return lambda forest, rows, new: forest_ranks.mean_votes(forest, ranked, y, rows, new)

    def pack(values: Floats, outcomes: Outcomes) -> Ints:
        return forest_bits.pack_rows(values > middle, outcomes)

    def grow(forest: "Forest", rows: Ints, new: Floats | None) -> Floats:
        assert new is not None
        queries = pack(new, np.zeros(len(new), bool))
        return forest_bits.count_votes(forest, sample.take(rows, axis=1), queries, x.shape[1])[:, None] / forest.trees

    middle = (x.min(axis=0) + x.max(axis=0)) / 2
    sample = pack(x, y)
    return grow


def tunes_out_of_bag(space: Mapping[str, Any], *, is_grouped: bool) -> bool:
    """Say whether it tunes out of bag. Grouped rows do not, as a patient's other rows would be in the bag."""
    return space["out_of_bag"][0] and not is_grouped


def fit(problem: Problem, settings: Settings) -> Prediction:
    """Tune on out-of-bag risks or by cross-validation, and grow the best forest."""
    from breakeven.engine.kernels.distinct import distinct_rows
    from breakeven.engine.kernels.trees import Forest

    x = problem.x
    everything = np.arange(len(problem.y))
    candidates = [
        each | {"mtry": min(each["mtry"], x.shape[1])} for each in search.candidates(problem, settings, PARAMETERS)
    ]
    out_of_bag = len(candidates) > 1 and tunes_out_of_bag(settings.space, is_grouped=problem.groups is not None)
    by_class = settings.value("vote") == "class"
    plain = by_class and not out_of_bag and all(each["node_size"] == 1 for each in candidates)
    grow = grower(x, problem.y, plain=plain)
    random = problem.stream("random_forest")

    def risks(rows: Ints, new: Floats | None, chosen: Sequence[Candidate], majority_only: bool = False) -> Floats:
        mtry, mtry_place = np.unique([each["mtry"] for each in chosen], return_inverse=True)
        sizes, size_place = np.unique([each["node_size"] for each in chosen], return_inverse=True)
        trees = settings.value("trees")
        tied = float(settings.value("tied_leaf_positive"))
        forest = Forest(int(random.integers(2**63)), trees, mtry, sizes, by_class, tied, majority_only)
        if new is None:
            return grow(forest, rows, None)[mtry_place, size_place]
        queries = distinct_rows(new)
        return grow(forest, rows, queries.x)[mtry_place, size_place][:, queries.index]

    if out_of_bag and can_validate(problem):
        tuning = Tuning(candidates, mean_loss(problem, settings, risks(everything, None, candidates), None))
    else:
        majority_only = plain and settings.tune_on == "accuracy" and problem.scoring.threshold == 0.5
        tuning = tune(
            problem, settings, candidates, lambda out: risks(everything[~out], x[out], candidates, majority_only)
        )
    return Prediction(risks(everything, problem.x_new, [tuning.best])[0], tuning.best, tuning=tuning)


def seconds(shape: Shape, settings: Settings) -> float:
    """Guess how long one tuned fit takes."""
    root = isqrt(shape.covariates)
    trees = settings.value("trees")
    if settings.value("out_of_bag"):
        drawn = sum(_around_root(shape.covariates)) + root
        return trees * log2(shape.n + 2) * (shape.n * (1.8e-9 * drawn + 1e-8) + 1.2e-9 * shape.test_rows)
    per_row = (3e-9 + 7e-9 * shape.continuous / shape.covariates) * root if shape.continuous else 0.8e-9 * root**1.1
    forests_in_tuning = settings.folds * root if root > 1 else 0
    return trees * (forests_in_tuning + 3) * (2e-7 + per_row * shape.n)


_PLAIN = {"params": {"vote": "class", "node_size": 1, "out_of_bag": False}}
METHOD = Method(
    name="random_forest",
    title="random forest",
    letter="F",
    description="Breiman's random forest, with the rules of R's randomForest.",
    family="ml",
    revision=1,
    fit=fit,
    seconds=seconds,
    parameters=PARAMETERS,
    trials=[_PLAIN],
    tunes_out_of_bag=tunes_out_of_bag,
)
