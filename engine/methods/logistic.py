"""Logistic regression, by maximum likelihood or with Firth's correction.

Both have their own solver: no Python library drops dependent columns and stops under separation as R does, and no
well-kept one has Firth's penalty.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from breakeven.engine.methods.contract import Floats, Method, Prediction, Problem, Settings, Shape
from breakeven.engine.methods.scales import sigmoid

if TYPE_CHECKING:
    from breakeven.engine.kernels.irls import Estimate


def _fit_with(problem: Problem, solve: Callable[[Floats, Floats, Floats], "Estimate"]) -> Prediction:
    from breakeven.engine.kernels.distinct import distinct_rows
    from breakeven.engine.kernels.products import formula_terms, linear_predictor, products

    terms = formula_terms(problem.x.shape[1], problem.formula_order)
    rows = distinct_rows(problem.x)
    estimate = solve(products(rows.x, terms), rows.tally(problem.y), rows.tally(~problem.y))
    return Prediction(sigmoid(linear_predictor(problem.x_new, terms, estimate.coefficients)), notes=estimate.notes)


def fit(problem: Problem, _: Settings) -> Prediction:
    """Fit the formula by maximum likelihood."""
    from breakeven.engine.kernels.irls import fit_logistic

    return _fit_with(problem, fit_logistic)


def fit_firth(problem: Problem, _: Settings) -> Prediction:
    """Fit the formula with Firth's penalty, which keeps estimates finite under separation."""
    from breakeven.engine.kernels.irls import fit_firth

    return _fit_with(problem, fit_firth)


def seconds(shape: Shape, _: Settings) -> float:
    """Guess how long one tuned fit takes."""
    rank = min(shape.n, shape.columns)
    spare = shape.n / rank - 1
    steps = 2 + 12 * spare if spare < 1 else 20 if spare < 5 else 8
    return 2e-4 + steps * shape.n * rank * (2e-9 + 2.5e-11 * rank)


LOGISTIC = Method(
    name="logistic",
    title="logistic regression",
    letter="L",
    description="Logistic regression by maximum likelihood.",
    family="regression",
    revision=1,
    fit=fit,
    seconds=seconds,
    uses_formula=True,
    plain=True,
)
FIRTH = Method(
    name="firth",
    title="Firth's regression",
    letter="I",
    description="Logistic regression with Firth's correction.",
    family="regression",
    revision=2,
    fit=fit_firth,
    seconds=lambda *given: 4 * seconds(*given),
    uses_formula=True,
)
