"""The baseline: every row gets the sample's prevalence, and so the majority class."""

import numpy as np

from breakeven.engine.methods.contract import Method, Prediction, Problem, Settings


def fit(problem: Problem, _: Settings) -> Prediction:
    return Prediction(np.full(len(problem.x_new), problem.y.mean()))


METHOD = Method("null", "baseline", 1, fit, lambda *_: 5e-5)
