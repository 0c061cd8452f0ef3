"""Logistic regression with the pairwise interactions that a tree ensemble finds (Levy and O'Malley, 2020).

Pairs are ranked by their mean absolute SHAP interaction value in boosted trees. How many to add is tuned, and every
fold ranks them anew, so no held-out row helps to choose its own model.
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
    fixed,
)
from breakeven.engine.methods.scales import sigmoid
from breakeven.engine.methods.tuning import tune
from breakeven.engine.methods.xgboost import XGBOOST

MOST_COVARIATES = 30  # SHAP interaction values cost their square, so wider data keep those with the most gain
ROWS_EXPLAINED = 100
PARAMETERS = {
    "interactions": Parameter(Annotated[int, Field(strict=True, ge=0, le=400)], (0, 1, 2, 3, 5, 8, 12, 20)),
    "rounds": fixed(Count, 100),
    "max_depth": fixed(Annotated[Count, Field(ge=2, le=10)], 3),
}


def ranked_pairs(x: Floats, y: Outcomes, settings: Settings, random: np.random.Generator) -> list[tuple[int, int]]:
    """List the pairs of columns that interact in boosted trees, strongest first."""
    import xgboost

    options = {"objective": "binary:logistic", "eta": 0.1, "subsample": 0.8, "nthread": 1}
    options |= {"max_depth": settings.value("max_depth"), "seed": int(random.integers(2**31))}

    def ensemble(columns: Floats) -> xgboost.Booster:
        return xgboost.train(options, xgboost.DMatrix(columns, y, nthread=1), settings.value("rounds"))

    kept = np.arange(x.shape[1])
    if len(kept) > MOST_COVARIATES:
        gains = ensemble(x).get_score(importance_type="total_gain")
        kept = np.sort(np.argsort([-np.sum(gains.get(f"f{j}", 0)) for j in kept], kind="stable")[:MOST_COVARIATES])
    explained = xgboost.DMatrix(x[random.permutation(len(x))[:ROWS_EXPLAINED]][:, kept], nthread=1)
    strength = np.abs(ensemble(x[:, kept]).predict(explained, pred_interactions=True)).mean(axis=0)
    first, second = np.triu_indices(len(kept), 1)
    order = np.argsort(-strength[first, second], kind="stable")
    return [(int(kept[first[i]]), int(kept[second[i]])) for i in order if strength[first[i], second[i]] > 1e-6]


def fit(problem: Problem, settings: Settings) -> Prediction:
    """Tune how many interactions to add, and fit logistic regression with that many."""
    from breakeven.engine.kernels.irls import fit_logistic
    from breakeven.engine.kernels.products import formula_terms, linear_predictor, products

    random = problem.stream("hybrid")
    covariates = problem.x.shape[1]
    main_effects = np.pad(formula_terms(covariates, 1), ((0, 0), (0, 1)), constant_values=-1)

    def predictions(rows: Outcomes, new: Floats, chosen: Sequence[Candidate]) -> list[Prediction]:
        x = problem.x[rows]
        y = problem.y[rows]
        counts = [candidate["interactions"] for candidate in chosen]
        pairs = ranked_pairs(x, y, settings, random)[: max(counts)] if max(counts) else []
        terms = np.vstack([main_effects, *pairs])
        columns = products(x, terms)
        found = []
        for count in counts:
            used = len(main_effects) + count
            estimate = fit_logistic(columns[:used], y.astype(float), (~y).astype(float))
            params = {"interactions": count, "pairs": [[problem.name(a), problem.name(b)] for a, b in pairs[:count]]}
            found.append(
                Prediction(sigmoid(linear_predictor(new, terms[:used], estimate.coefficients)), params, estimate.notes)
            )
        return found

    candidates = search.candidates(problem, settings, PARAMETERS)
    tuning = tune(
        problem,
        settings,
        candidates,
        lambda out: np.array([each.risks for each in predictions(~out, problem.x[out], candidates)]),
    )
    [final] = predictions(np.ones(len(problem.y), bool), problem.x_new, [tuning.best])
    return Prediction(final.risks, final.params, final.notes, tuning)


def seconds(shape: Shape, settings: Settings) -> float:
    """Guess how long one tuned fit takes."""
    return (settings.folds + 1) * (
        0.01 + 2e-3 * min(shape.covariates, MOST_COVARIATES) + 1.5e-6 * shape.n * shape.covariates
    )


METHOD = Method(
    name="hybrid",
    title="the hybrid model",
    letter="H",
    description="Logistic regression with the pairwise interactions that boosted trees find.",
    family="ml",
    revision=1,
    fit=fit,
    seconds=seconds,
    parameters=PARAMETERS,
    library=XGBOOST,
)
