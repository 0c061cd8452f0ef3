"""The baseline: every row gets the sample's prevalence, and so the majority class."""

import numpy as np

from breakeven.engine.methods.contract import Method, Prediction, Problem, Settings


def fit(problem: Problem, _: Settings) -> Prediction:
    """Predict the same for every row."""
    return Prediction(np.full(len(problem.x_new), problem.outcome.null_prediction(problem.y)))


METHOD = Method(
    name="null",
    title="the null model",
    letter="0",
    description="Every row gets the training sample's prevalence.",
    family="baseline",
    revision=1,
    fit=fit,
    seconds=lambda *_: 5e-5,
)
