"""Logistic regression with restricted cubic splines for the continuous covariates, and ridge penalties."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from breakeven.engine.methods import marginal, penalised, search
from breakeven.engine.methods.contract import (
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
from breakeven.engine.methods.scales import sigmoid
from breakeven.engine.methods.tuning import folds_of, tune
from breakeven.scenarios.outcomes.contract import Mask

MARGINAL = "marginal likelihood"
_SHARED = penalised.penalty_parameters(MARGINAL)
PARAMETERS = _SHARED | {
    "lambda": replace(
        _SHARED["lambda"], rules={MARGINAL: None, **_SHARED["lambda"].rules}, single_value_rules=(MARGINAL,)
    ),
    "knots": Parameter(Annotated[int, Field(strict=True, ge=2, le=7)], (5,)),  # two knots make a straight line
}
SMOOTHEST_BEND = 0.5  # its expected size, beside that of a line
NEXT_BEND = 0.5  # the expected size of each wigglier bend, beside the one before
OUTER_QUANTILE = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}  # Harrell, Regression Modeling Strategies, 2.4.6


def bends(column: Floats, knots: int) -> Callable[[Floats], Floats] | None:
    """Give the function for a spline's columns beyond the line, as terms × rows, or None with too few values.

    They are orthogonal to the line and to each other, of one size, and in order from the smoothest to the wiggliest.
    """
    if knots < 3 or len(np.unique(column)) <= knots:
        return None
    at = np.unique(np.quantile(column, np.linspace(OUTER_QUANTILE[knots], 1 - OUTER_QUANTILE[knots], knots)))
    if len(at) < 3:
        return None
    places = (at - at[0]) / (at[-1] - at[0])

    def basis(values: Floats) -> Floats:
        scaled = (values - at[0]) / (at[-1] - at[0])
        past = np.maximum(scaled - places[:, None], 0)
        cubes = past * past * past
        natural = (cubes[:-1] - cubes[-1]) / (1 - places[:-1, None])
        return np.vstack([np.ones(len(values)), scaled, natural[:-1] - natural[-1]])

    triangle = np.asarray(np.linalg.qr(basis(column).T, mode="r"))
    if np.abs(triangle.diagonal()).min() < 1e-8:
        return None
    rotation = np.linalg.inv(triangle).T[2:]
    curvature = np.diff(rotation @ basis(np.linspace(at[0], at[-1], 101)), 2)
    _, by_roughness = np.linalg.eigh(curvature @ curvature.T)
    rotation = np.sqrt(len(column)) * by_roughness.T @ rotation
    return lambda values: rotation @ basis(values)


def _splines(x: Floats, knots: int) -> dict[int, Callable[[Floats], Floats]]:
    """Give the bends of each covariate that can have any, by its position."""
    return {j: spline for j, column in enumerate(x.T) if (spline := bends(column, knots))}


def fit(problem: Problem, settings: Settings) -> Prediction:
    """Fit with penalties from the marginal likelihood, or with one penalty that is given or cross-validated."""
    if settings.space["lambda"] != MARGINAL:
        return _fit_with_one_penalty(problem, settings)
    penalised.check_classes(problem.y, folds_of(problem, settings), settings.value("fewest_per_class"))
    candidates = search.candidates(problem, settings, PARAMETERS)
    tolerance = settings.value("tolerance")

    def held_out_risks(held_out: Outcomes) -> Floats:
        part = replace(problem, x=problem.x[~held_out], y=problem.y[~held_out], x_new=problem.x[held_out])
        return np.array([_fit_by_groups(part, each["knots"], tolerance).risks for each in candidates])

    tuning = tune(problem, settings, candidates, held_out_risks)
    return replace(_fit_by_groups(problem, tuning.best["knots"], tolerance), tuning=tuning)


def _fit_by_groups(problem: Problem, knots: int, tolerance: float) -> Prediction:
    """Give a penalty each to the bends, the two-valued covariates, the other covariates and each order of product."""
    from breakeven.engine.kernels.distinct import distinct_rows
    from breakeven.engine.kernels.products import formula_terms, linear_predictor, products

    rows = distinct_rows(problem.x)
    terms = formula_terms(problem.x.shape[1], problem.formula_order)[1:]
    straight = products(rows.x, terms)
    centres, factors, is_two_valued = _scaling(straight, np.bincount(rows.index))
    degrees = np.count_nonzero(terms >= 0, axis=1)
    kinds = np.where(is_two_valued & (degrees == 1), 0, degrees)
    members = [kinds == kind for kind in np.unique(kinds)]
    scaled = (straight - centres[:, None]) * factors[:, None]

    splines = _splines(problem.x, knots)
    curved = [spline(rows.x[:, j]) for j, spline in splines.items()]
    sizes = [SMOOTHEST_BEND * NEXT_BEND ** np.arange(len(own)) for own in curved]
    all_bends = [size[:, None] * own for size, own in zip(sizes, curved, strict=True)]
    groups = [np.vstack([np.empty((0, len(rows.x))), *all_bends]), *(scaled[own] for own in members)]
    fitted = marginal.fit_groups(groups, rows.tally(problem.y), rows.tally(~problem.y), tolerance)

    of_bends, *of_terms = fitted.coefficients
    slopes = np.zeros(len(terms))
    for own, coefficients in zip(members, of_terms, strict=True):
        slopes[own] = coefficients * factors[own]
    logits = fitted.intercept - slopes @ centres + linear_predictor(problem.x_new, terms, slopes)
    start = 0
    for size, (j, spline) in zip(sizes, splines.items(), strict=True):
        logits += (size * of_bends[start : start + len(size)]) @ spline(problem.x_new[:, j])
        start += len(size)
    params = {"lambda": MARGINAL, "knots": knots, "effective_parameters": round(fitted.effective_parameters, 2)}
    return Prediction(sigmoid(logits), params=params, notes=() if fitted.converged else ("not converged",))


def _scaling(columns: Floats, counts: Ints) -> tuple[Floats, Floats, Mask]:
    """Give each column's mean, the factor that puts it on the penalty's scale, and whether it has just two values.

    The unit is the standard deviation. That alone would let the coefficient of a rare category grow large, so with two
    values it is the geometric mean of the standard deviation and the step between them. A constant has the factor 0.
    """
    lowest = columns.min(axis=1, keepdims=True)
    highest = columns.max(axis=1, keepdims=True)
    is_two_valued = ((columns == lowest) | (columns == highest)).all(axis=1)
    centres = np.average(columns, axis=1, weights=counts)
    spreads = np.sqrt(np.average((columns - centres[:, None]) ** 2, axis=1, weights=counts))
    units = np.where(is_two_valued, np.sqrt((highest - lowest)[:, 0] * spreads), spreads)
    return centres, np.divide(1, units, out=np.zeros(len(units)), where=units > 0), is_two_valued


def _fit_with_one_penalty(problem: Problem, settings: Settings) -> Prediction:
    """Tune the number of knots together with the penalty, and predict from the best model."""
    from breakeven.engine.kernels.distinct import distinct_rows
    from breakeven.engine.kernels.products import formula_terms, linear_predictor, products

    rows = distinct_rows(problem.x)
    terms = formula_terms(problem.x.shape[1], problem.formula_order)
    straight = products(rows.x, terms)

    def model(knots: int, penalties: Floats | None) -> penalised.PenalisedModel:
        splines = _splines(problem.x, knots)
        curved = [spline(rows.x[:, j]) for j, spline in splines.items()]

        def logits(coefficients: Floats) -> Floats:
            own, *others = np.split(coefficients, np.cumsum([len(terms), *map(len, curved)])[:-1])
            return linear_predictor(problem.x_new, terms, own) + sum(
                part @ spline(problem.x_new[:, j]) for part, (j, spline) in zip(others, splines.items(), strict=True)
            )

        return penalised.PenalisedModel({"knots": knots}, 0.0, np.vstack([straight, *curved]), logits, penalties)

    groups = penalised.grouped_by_rest(search.candidates(problem, settings, PARAMETERS))
    models = [model(rest["knots"], penalties) for rest, penalties in groups]
    # With no continuous covariate every number of knots gives the same straight model.
    needed = [
        each for i, each in enumerate(models) if not i or len(each.columns) > len(terms) or each.penalties is not None
    ]
    return penalised.fit_best(problem, settings, rows, needed)


def seconds(shape: Shape, settings: Settings) -> float:
    """Guess how long one tuned fit takes."""
    if settings.space["lambda"] == MARGINAL:
        width = min(shape.columns, shape.n) + min(3 * shape.continuous, shape.n)
        fits = 1 if search.count(settings) == 1 else 1 + search.count(settings) * settings.folds
        step = 2e-4 + shape.n * (1e-7 + width * (4e-9 + 3e-11 * width)) + 1e-10 * width**3
        return fits * (12 * step + 7e-4 * shape.continuous)
    widened = Shape(shape.n, shape.covariates, shape.continuous, shape.columns + 2 * shape.continuous, shape.test_rows)
    return penalised.seconds(widened, settings) * (1 if shape.continuous else 0.35) + 4e-4 * shape.continuous


METHOD = Method(
    name="spline_logistic",
    title="spline regression",
    letter="S",
    description="Logistic regression with restricted cubic splines and ridge penalties.",
    family="regression",
    revision=penalised.REVISION + 1,
    fit=fit,
    seconds=seconds,
    parameters=PARAMETERS,
    uses_formula=True,
)
