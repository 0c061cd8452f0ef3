"""The XGBoost library, with its logistic objective."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from breakeven.engine.methods import search
from breakeven.engine.methods.contract import (
    Candidate,
    Count,
    Floats,
    Library,
    Method,
    NotNegative,
    Outcomes,
    Parameter,
    Prediction,
    Problem,
    Settings,
    Shape,
    Share,
    Tuning,
    fixed,
)
from breakeven.engine.methods.tuning import can_validate, folds_of, held_out_parts, mean_loss, tune

XGBOOST = Library(
    title="XGBoost",
    statement="import xgboost; xgboost.Booster",
    remedy="On macOS, run `brew install libomp`. Elsewhere, `pip install --force-reinstall --no-deps xgboost`.",
)
REVIEW_EVERY = 5  # rounds between looks at the held-out loss
PARAMETERS = {
    "rounds": Parameter(Count, (2000,)),
    "max_depth": Parameter(Annotated[Count, Field(le=30)], (1, 2, 4, 6)),
    "eta": Parameter(Share, (0.1,)),
    "gamma": Parameter(NotNegative, (0.0,)),
    "colsample_bytree": Parameter(Share, (0.8,)),
    "min_child_weight": Parameter(NotNegative, (0.5,)),
    "subsample": Parameter(Share, (0.7,)),
    "reg_lambda": Parameter(NotNegative, (1.0,)),
    "tree_method": fixed(Literal["exact", "hist"], "hist"),
    "base_score": fixed(Annotated[Share, Field(lt=1)] | Literal["prevalence"], "prevalence"),
    "max_bin": fixed(Annotated[Count, Field(ge=2)], 64),
    "patience": fixed(Annotated[int, Field(strict=True, ge=0)], 25),  # rounds without gain; 0: never stop early
}


class _Part:
    """Training rows and rows to predict, in the library's own format."""

    def __init__(self, x: Floats, y: Outcomes, new: Floats, settings: Settings, seed: int) -> None:
        import xgboost

        self.sample = xgboost.DMatrix(x, y, nthread=1)
        self.new = xgboost.DMatrix(new, nthread=1)
        base = settings.value("base_score")
        self._common = {name: settings.value(name) for name in ("tree_method", "max_bin")} | {
            "objective": "binary:logistic",
            "base_score": y.mean() if base == "prevalence" else base,
            "nthread": 1,
            "seed": seed,
        }

    def booster(self, candidate: Candidate) -> Any:
        import xgboost

        own = {name: value for name, value in candidate.items() if name != "rounds"}
        return xgboost.Booster(self._common | own, [self.sample, self.new])

    def advance(self, booster: Any, rounds: range) -> Floats:
        for number in rounds:
            booster.update(self.sample, number)
        return booster.predict(self.new, validate_features=False).astype(float)

    def risks(self, candidate: Candidate) -> Floats:
        return self.advance(self.booster(candidate), range(candidate["rounds"]))


def fit(problem: Problem, settings: Settings) -> Prediction:
    """Tune by cross-validation, stopping early unless patience is 0, and refit the best candidate."""
    x = problem.x
    y = problem.y
    random = problem.stream("xgboost")
    candidates = search.candidates(problem, settings, PARAMETERS)

    def part(rows: Outcomes, new: Floats) -> _Part:
        return _Part(x[rows], y[rows], new, settings, int(random.integers(2**31)))

    def predict(held_out: Outcomes) -> Floats:
        return np.array(list(map(part(~held_out, x[held_out]).risks, candidates)))

    if not settings.value("patience"):
        tuning = tune(problem, settings, candidates, predict)
    elif can_validate(problem):
        parts = [out for out in held_out_parts(folds_of(problem, settings)) if problem.outcome.is_learnable(y[~out])]
        tuning = _stop_early(problem, settings, candidates, [(out, part(~out, x[out])) for out in parts])
    else:
        tuning = Tuning([candidates[0] | {"rounds": 1}])
    return Prediction(part(np.ones(len(y), bool), problem.x_new).risks(tuning.best), tuning.best, tuning=tuning)


def _stop_early(
    problem: Problem, settings: Settings, candidates: Sequence[Candidate], parts: Sequence[tuple[Outcomes, _Part]]
) -> Tuning:
    """All folds advance together, and a candidate keeps the number of rounds at which their loss was least."""
    found = []
    fold = folds_of(problem, settings)
    risks = np.full((1, len(fold)), 0.5)
    for candidate in candidates:
        boosters = [part.booster(candidate) for _, part in parts]
        done = 0
        best = (np.inf, 0)
        while done < min(candidate["rounds"], best[1] + settings.value("patience")):
            rounds = range(done, min(done + (REVIEW_EVERY if done >= REVIEW_EVERY else 1), candidate["rounds"]))
            for booster, (held_out, part) in zip(boosters, parts, strict=True):
                risks[0, held_out] = part.advance(booster, rounds)
            done = rounds.stop
            best = min(best, (mean_loss(problem, settings, risks, fold)[0], done))
        found.append(best)
    stopped = [candidate | {"rounds": rounds} for candidate, (_, rounds) in zip(candidates, found, strict=True)]
    return Tuning(stopped, np.array([loss for loss, _ in found]))


def seconds(shape: Shape, settings: Settings) -> float:
    """Guess how long one tuned fit takes."""
    rounds = (
        30 + 4 * min(shape.n, 2000) ** 0.5
        if settings.value("patience")
        else search.typical(settings.space["rounds"], 0)
    )
    per_value = 1.5e-9 if settings.value("tree_method") == "hist" else 6e-9
    per_round = 2e-5 + 6e-7 * shape.covariates + shape.n * (3e-8 + per_value * shape.covariates)
    return (search.count(settings) * settings.folds + 1) * (2e-3 + rounds * per_round)


METHOD = Method(
    name="xgboost",
    title="XGBoost",
    letter="X",
    description="Boosted trees from the XGBoost library, with its logistic objective.",
    family="ml",
    revision=1,
    fit=fit,
    seconds=seconds,
    parameters=PARAMETERS,
    library=XGBOOST,
    stops_early=lambda space: space["patience"][0] > 0,
)
