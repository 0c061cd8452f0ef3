"""Logistic regression with restricted cubic splines for the continuous covariates, and a ridge penalty."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field

from breakeven.engine.methods import penalised, search
from breakeven.engine.methods.contract import Floats, Method, Parameter, Prediction, Problem, Settings, Shape

PARAMETERS = penalised.penalty_parameters(penalised.LONG_PATH) | {
    "knots": Parameter(Annotated[int, Field(strict=True, ge=2, le=7)], (2, 3, 5))  # two knots make a straight line
}
OUTER_QUANTILE = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}  # Harrell, Regression Modeling Strategies, 2.4.6


def bends(column: Floats, knots: int) -> Callable[[Floats], Floats] | None:
    """Give the function for a spline's columns beyond the line, as terms × rows, or None with too few values.

    They are made orthogonal to the line and to each other, so that the penalty treats every shape alike.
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
    return lambda values: rotation @ basis(values)


def fit(problem: Problem, settings: Settings) -> Prediction:
    """Tune the number of knots together with the penalty, and predict from the best model."""
    from breakeven.engine.kernels.distinct import distinct_rows
    from breakeven.engine.kernels.products import formula_terms, linear_predictor, products

    rows = distinct_rows(problem.x)
    terms = formula_terms(problem.x.shape[1], problem.formula_order)
    straight = products(rows.x, terms)

    def model(knots: int, penalties: Floats | None) -> penalised.PenalisedModel:
        splines = {j: spline for j, column in enumerate(problem.x.T) if (spline := bends(column, knots))}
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
    widened = Shape(shape.n, shape.covariates, shape.continuous, shape.columns + 2 * shape.continuous, shape.test_rows)
    return penalised.seconds(widened, settings) * (1 if shape.continuous else 0.35) + 4e-4 * shape.continuous


METHOD = Method(
    name="spline_logistic",
    title="spline regression",
    letter="S",
    description="Logistic regression with restricted cubic splines and a ridge penalty.",
    family="regression",
    revision=penalised.REVISION,
    fit=fit,
    seconds=seconds,
    parameters=PARAMETERS,
    uses_formula=True,
)
