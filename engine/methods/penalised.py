"""Lasso, tuned as `cv.glmnet` tunes it: each fold fits its own path and is read off at the full sample's λ.

It has its own kernel because no Python library has glmnet's path rules, and it is several times faster.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.methods.contract import (
    CannotFit,
    Floats,
    Ints,
    Method,
    Outcomes,
    Prediction,
    Problem,
    Shape,
    Tuned,
)
from engine.methods.tuning import assign_folds, first_best, held_out_parts

if TYPE_CHECKING:
    from engine.kernels.penalised import Path


@dataclass(frozen=True)
class Validated:
    path: "Path"
    held_out_logits: Floats  # penalties × rows
    converged: bool


def cross_validate(problem: Problem, fold: Ints, alpha: float, **solver: Any) -> Validated:
    from engine.kernels.distinct import distinct_rows
    from engine.kernels.penalised import fit_path
    from engine.kernels.products import formula_terms, products

    rows = distinct_rows(problem.x)
    columns = products(rows.x, formula_terms(problem.x.shape[1], problem.formula_order))

    def path_on(part: Outcomes) -> "Path":
        cases, controls = rows.tally(part & problem.y), rows.tally(part & ~problem.y)
        if min(cases.sum(), controls.sum()) < 2:
            raise CannotFit("a training part has fewer than two rows of one class")
        return fit_path(columns, cases, controls, alpha, **solver)

    full = path_on(np.ones(len(fold), bool))
    logits, converged = np.empty((len(full.penalties), len(fold))), full.converged
    for held_out in held_out_parts(fold):
        path = path_on(~held_out)
        used = path.coefficients.any(axis=0)
        on_own_grid = path.coefficients[:, used] @ columns[:, rows.index[held_out]][used]
        logits[:, held_out] = _interpolate(on_own_grid, path.penalties, full.penalties)
        converged &= path.converged
    return Validated(full, logits, converged)


def _interpolate(values: Floats, penalties: Floats, wanted: Floats) -> Floats:
    """Linear in λ, and constant past either end of the path."""
    place = np.interp(-wanted, -penalties, np.arange(len(penalties)))
    before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
    return values[before] + (place - before)[:, None] * (values[after] - values[before])


def fit(problem: Problem, settings: Tuned) -> Prediction:
    from scipy.special import expit

    from engine.kernels.products import formula_terms, linear_predictor

    validated = cross_validate(problem, assign_folds(problem, settings.folds, stratified=False), alpha=1)
    best = first_best(((validated.held_out_logits > 0) != problem.y).mean(axis=1))
    coefficients = validated.path.coefficients[best]
    terms = formula_terms(problem.x.shape[1], problem.formula_order)
    return Prediction(
        expit(linear_predictor(problem.x_new, terms, coefficients)),
        {"lambda": float(validated.path.penalties[best]), "nonzero": int(np.count_nonzero(coefficients[1:]))},
        () if validated.converged else ("not converged",),
    )


def seconds(shape: Shape, settings: Tuned) -> float:
    cells = shape.n * shape.columns
    return (settings.folds + 1) * (3e-4 + cells * (2e-8 if shape.n > 10 * shape.columns else 6e-8))


LASSO = Method("lasso", "regression", 1, Tuned, fit, seconds, uses_formula=True)
