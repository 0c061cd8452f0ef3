"""Tuning for the methods whose result is one readable model. By default they have one candidate and need no folds."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np

from breakeven.engine.methods import search
from breakeven.engine.methods.contract import Candidate, Floats, Outcomes, Parameter, Problem, Settings, Tuning
from breakeven.engine.methods.tuning import tune

Learnt = TypeVar("Learnt")


def tuned_model(
    problem: Problem,
    settings: Settings,
    parameters: Mapping[str, Parameter],
    learn: Callable[[Floats, Outcomes, Candidate], Learnt],
    risks: Callable[[Learnt, Floats], Floats],
) -> tuple[Tuning, Learnt]:
    """Choose a candidate, and learn its model from the whole sample."""
    x = problem.x
    y = problem.y
    candidates = search.candidates(problem, settings, parameters)

    def held_out_risks(out: Outcomes) -> Floats:
        return np.array([risks(learn(x[~out], y[~out], each), x[out]) for each in candidates])

    tuning = tune(problem, settings, candidates, held_out_risks)
    return tuning, learn(x, y, tuning.best)


def models_learned(settings: Settings) -> int:
    """Count the models that tuning and the final fit learn between them."""
    candidates = search.count(settings)
    return 1 if candidates == 1 else 1 + candidates * settings.folds
