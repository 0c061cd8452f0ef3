"""Lasso, ridge and elastic net, and the tuning of λ that they share with spline_logistic.

They have their own kernel because no Python library has glmnet's path rules, and it is many times faster.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from breakeven.engine.methods import search
from breakeven.engine.methods.contract import (
    Candidate,
    CannotFit,
    Chance,
    Floats,
    Method,
    Outcomes,
    Parameter,
    Positive,
    Prediction,
    Problem,
    Settings,
    Shape,
    Tuning,
    fixed,
)
from breakeven.engine.methods.scales import sigmoid
from breakeven.engine.methods.tuning import can_validate, folds_of, held_out_values, mean_loss

if TYPE_CHECKING:
    from breakeven.engine.kernels.distinct import DistinctRows
    from breakeven.engine.kernels.penalised import Path

REVISION = 2
GLMNET_PATH = "glmnet's path"
LONG_PATH = "long path"
CARET_GRID = "caret's grid"
LONG_SPAN = 1e-7  # ridge starts a thousand times higher than lasso, and needs to end as low


@dataclass(frozen=True)
class PenalisedModel:
    """Everything about a candidate but its λ."""

    params: Candidate
    alpha: float
    columns: Floats  # terms × distinct rows, the intercept first
    logits: Callable[[Floats], Floats]  # of the new rows, from coefficients
    penalties: Floats | None  # None: each fit has its own path


def penalty_parameters(default: str) -> dict[str, Parameter]:
    """Give the parameters that all penalised methods have, with this rule as the default for λ."""
    return {
        "lambda": Parameter(
            Positive, default, dict.fromkeys((GLMNET_PATH, LONG_PATH, CARET_GRID)), larger_is_simpler=True
        ),
        "tolerance": fixed(Annotated[float, Field(ge=1e-12, le=1e-4)], 1e-7),
        "fewest_per_class": fixed(Annotated[int, Field(strict=True, ge=0)], 0),
    }


def grouped_by_rest(candidates: Sequence[Candidate]) -> list[tuple[Candidate, Floats | None]]:
    """List each combination of the other parameters, with its falling λs; None where a rule chooses them."""
    groups: dict[tuple[tuple[str, float], ...], list[float | str]] = {}
    for candidate in candidates:
        rest = tuple(item for item in candidate.items() if item[0] != "lambda")
        groups.setdefault(rest, []).append(candidate["lambda"])
    return [
        (dict(rest), None if isinstance(values[0], str) else np.unique(np.array(values, float))[::-1].copy())
        for rest, values in groups.items()
    ]


class Paths:
    """Paths on parts of one sample."""

    def __init__(self, problem: Problem, settings: Settings, rows: "DistinctRows") -> None:
        self.converged = True
        self._y = problem.y
        self._settings = settings
        self._rows = rows

    def on(self, part: Outcomes, model: PenalisedModel, length: int = 100) -> "Path":
        """Fit the model's path of penalties to the training rows that `part` marks."""
        from breakeven.engine.kernels.penalised import fit_path

        cases = self._rows.tally(part & self._y)
        controls = self._rows.tally(part & ~self._y)
        span = LONG_SPAN if self._settings.space["lambda"] == LONG_PATH else None
        tolerance = self._settings.value("tolerance")
        path = fit_path(model.columns, cases, controls, model.alpha, model.penalties, length, span, tolerance)
        self.converged &= path.converged
        return path

    def held_out_logits(self, held_out: Outcomes, model: PenalisedModel, penalties: Floats) -> Floats:
        """Predict held-out rows from the others' path, linearly in λ and constant past its ends, like `cv.glmnet`."""
        path = self.on(~held_out, model)
        used = path.coefficients.any(axis=0)
        logits = path.coefficients[:, used] @ model.columns[:, self._rows.index[held_out]][used]
        place = np.interp(-penalties, -path.penalties, np.arange(len(logits)))
        before = np.floor(place).astype(int)
        after = np.ceil(place).astype(int)
        return logits[before] + (place - before)[:, None] * (logits[after] - logits[before])


def fit_best(
    problem: Problem, settings: Settings, rows: "DistinctRows", models: Sequence[PenalisedModel]
) -> Prediction:
    """Fit each model's path, choose a model and a λ by cross-validation, and predict."""
    paths = Paths(problem, settings, rows)
    everything = np.ones(len(problem.y), bool)
    fold = folds_of(problem, settings)
    check_classes(problem.y, fold, settings.value("fewest_per_class"))
    if settings.space["lambda"] == CARET_GRID:
        middle = PenalisedModel({}, 0.5, models[0].columns, models[0].logits, None)
        grid = paths.on(everything, middle, length=22).penalties
        grid = grid[1:-1] if len(grid) > 2 else np.ones(1)
        models = [PenalisedModel(each.params, each.alpha, each.columns, each.logits, grid) for each in models]

    full = [paths.on(everything, model) for model in models]
    places = [(i, step) for i, path in enumerate(full) for step in range(len(path.penalties))]
    order = np.argsort(-np.concatenate([path.penalties for path in full]), kind="stable")
    lambdas = [path.penalties.tolist() for path in full]
    tuning = Tuning([{"lambda": lambdas[i][step]} | models[i].params for i, step in (places[k] for k in order)])
    if len(places) > 1 and can_validate(problem):

        def predict(held_out: Outcomes) -> Floats:
            pairs = zip(models, full, strict=True)
            return sigmoid(np.vstack([paths.held_out_logits(held_out, model, path.penalties) for model, path in pairs]))

        risks = held_out_values(problem, fold, len(places), predict)
        # The thesis labelled a test risk of one half positive, but glmnet's own tuning labels it negative.
        as_glmnet = settings.model_copy(update={"tie_positive": 0.0}) if settings.tie_positive == 1 else settings
        losses = mean_loss(problem, as_glmnet, risks, fold if settings.stratified else None)
        tuning = Tuning(tuning.candidates, losses[order])

    i, step = places[order[tuning.place]]
    coefficients = full[i].coefficients[step]
    params = tuning.best | {"nonzero": int(np.count_nonzero(coefficients[1:]))}
    notes = () if paths.converged else ("not converged",)
    return Prediction(sigmoid(models[i].logits(coefficients)), params=params, notes=notes, tuning=tuning)


def check_classes(y: Outcomes, fold: np.ndarray, fewest: int) -> None:
    """Refuse a sample in which some training part has too few rows of a class."""
    for rows in (y, ~y):
        if np.count_nonzero(rows) - np.bincount(fold, rows).max() < fewest:
            raise CannotFit(f"a training part has fewer than {fewest} rows of one class")


def _method(*, name: str, title: str, letter: str, penalty: str, alpha: Parameter, path: str) -> Method:
    parameters = penalty_parameters(path) | {"alpha": alpha}

    def fit(problem: Problem, settings: Settings) -> Prediction:
        from breakeven.engine.kernels.distinct import distinct_rows
        from breakeven.engine.kernels.products import formula_terms, linear_predictor, products

        rows = distinct_rows(problem.x)
        terms = formula_terms(problem.x.shape[1], problem.formula_order)
        columns = products(rows.x, terms)

        def logits(coefficients: Floats) -> Floats:
            return linear_predictor(problem.x_new, terms, coefficients)

        models = [
            PenalisedModel(rest, rest["alpha"] if rest else settings.value("alpha"), columns, logits, penalties)
            for rest, penalties in grouped_by_rest(search.candidates(problem, settings, parameters))
        ]
        return fit_best(problem, settings, rows, models)

    return Method(
        name=name,
        title=title,
        letter=letter,
        description=f"Logistic regression with {penalty}, along a path of penalties as in R's glmnet.",
        family="regression",
        revision=REVISION,
        fit=fit,
        seconds=seconds,
        parameters=parameters,
        uses_formula=True,
        penalised=True,
    )


def seconds(shape: Shape, settings: Settings) -> float:
    """Guess how long one tuned fit takes."""
    per_value = 1.5e-8 if shape.columns > 500 else 2.5e-8
    paths = search.count(settings) * (settings.folds + 1) * (0.5 if settings.space["lambda"] == CARET_GRID else 1)
    return paths * (1e-4 + 6e-7 * shape.columns + per_value * shape.n * shape.columns)


LASSO = _method(
    name="lasso",
    title="the lasso",
    letter="A",
    penalty="an L1 penalty",
    alpha=fixed(Annotated[Chance, Field(ge=1)], 1.0),
    path=GLMNET_PATH,
)
RIDGE = _method(
    name="ridge",
    title="ridge regression",
    letter="R",
    penalty="an L2 penalty",
    alpha=fixed(Annotated[Chance, Field(le=0)], 0.0),
    path=LONG_PATH,
)
ELASTIC_NET = _method(
    name="elastic_net",
    title="the elastic net",
    letter="E",
    penalty="a mix of L1 and L2 penalties",
    alpha=Parameter(Chance, (0.1, 0.25, 0.5, 0.75, 1.0)),
    path=GLMNET_PATH,
)
