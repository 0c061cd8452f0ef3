"""Logistic regression by maximum likelihood.

It has its own solver because no Python library drops dependent columns and stops under separation as R does.
"""

from engine.methods.contract import Method, Prediction, Problem, Settings, Shape


def fit(problem: Problem, _: Settings) -> Prediction:
    from scipy.special import expit

    from engine.kernels.distinct import distinct_rows
    from engine.kernels.irls import fit_logistic
    from engine.kernels.products import formula_terms, linear_predictor, products

    terms = formula_terms(problem.x.shape[1], problem.formula_order)
    rows = distinct_rows(problem.x)
    estimate = fit_logistic(products(rows.x, terms), rows.tally(problem.y), rows.tally(~problem.y))
    notes = {
        "separation": estimate.separated,
        "not converged": not estimate.converged,
        "dependent columns dropped": len(estimate.kept) < len(terms),
    }
    risks = expit(linear_predictor(problem.x_new, terms, estimate.coefficients))
    return Prediction(risks, notes=tuple(note for note, applies in notes.items() if applies))


def seconds(shape: Shape, _: Settings) -> float:
    rank = min(shape.n, shape.columns)
    steps = 5 if rank == shape.n else 20 if shape.n < 6 * rank else 8
    return 4e-4 + steps * shape.n * rank * (3e-9 + 2.5e-11 * rank)


METHOD = Method("logistic", "regression", 1, Settings, fit, seconds, uses_formula=True)
