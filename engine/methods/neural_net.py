"""A feed-forward network with logistic hidden units on standardised columns: scikit-learn's, fitted by L-BFGS."""

import warnings
from typing import Annotated

from pydantic import BeforeValidator, Field

from breakeven.engine.methods import search
from breakeven.engine.methods.contract import (
    Candidate,
    Count,
    Floats,
    Method,
    NotNegative,
    Outcomes,
    Parameter,
    Prediction,
    Problem,
    Settings,
    Shape,
    fixed,
)
from breakeven.engine.methods.scales import standardiser
from breakeven.engine.methods.tuning import tune_each

Layers = Annotated[
    tuple[Annotated[Count, Field(le=2000)], ...],
    Field(min_length=1, max_length=10),
    BeforeValidator(lambda given: [given] if isinstance(given, int) else given),
]
PARAMETERS = {
    "layers": Parameter(Layers, ((3,), (10,))),
    "decay": Parameter(NotNegative, (0.03, 0.2, 1.0), larger_is_simpler=True),
    "iterations": fixed(Count, 200),
}


def fit(problem: Problem, settings: Settings) -> Prediction:
    """Tune the layers and the weight decay, and refit the best network."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    seed = int(problem.stream("neural_net").integers(2**31))
    iterations = settings.value("iterations")
    used = []

    def risks(x: Floats, y: Outcomes, new: Floats, candidate: Candidate) -> Floats:
        scaled = standardiser(x)
        network = MLPClassifier(
            candidate["layers"],
            "logistic",
            solver="lbfgs",
            alpha=candidate["decay"],
            max_iter=iterations,
            random_state=seed,
        )
        used.append(network.fit(scaled(x), y).n_iter_)
        return network.predict_proba(scaled(new))[:, 1]

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # only the last fit's is worth a note
        tuning, found = tune_each(problem, settings, search.candidates(problem, settings, PARAMETERS), risks)
    notes = ("not converged",) if used[-1] >= iterations else ()
    return Prediction(found, params=tuning.best, notes=notes, tuning=tuning)


def seconds(shape: Shape, settings: Settings) -> float:
    """Guess how long one tuned fit takes."""
    units = search.typical(settings.space["layers"], 0)
    fits = search.count(settings) * settings.folds + 1
    return fits * 0.6 * settings.value("iterations") * (1.2e-4 + shape.n * units * (8e-9 + 1e-10 * shape.covariates))


METHOD = Method(
    name="neural_net",
    title="the neural network",
    letter="N",
    description="A feed-forward network with logistic hidden units, fitted by L-BFGS.",
    family="ml",
    revision=1,
    fit=fit,
    seconds=seconds,
    parameters=PARAMETERS,
    standardises=True,
)
