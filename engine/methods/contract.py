"""What every method is given and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from scenarios.identity import stream
from scenarios.spec import Spec

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Outcomes = NDArray[np.bool_]
Family = Literal["regression", "ml", "baseline"]
Chance = Annotated[float, Field(strict=True, ge=0, le=1)]
Count = Annotated[int, Field(strict=True, ge=1)]


class CannotFit(Exception):
    """The method has no answer for this sample. The message is stored as the cause."""


@dataclass(frozen=True)
class Problem:
    """A training sample and the rows to predict. A method never sees their outcomes."""

    x: Floats
    y: Outcomes
    x_new: Floats
    formula_order: int
    key: int  # the cell's identity

    def stream(self, *purpose: object) -> np.random.Generator:
        return stream(self.key, *purpose)


@dataclass(frozen=True)
class Prediction:
    risks: Floats
    params: dict[str, Any] = field(default_factory=dict)  # the hyperparameters that tuning chose
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Shape:
    """What the time of a fit depends on."""

    n: int
    covariates: int
    continuous: int
    columns: int  # of the regression formula
    test_rows: int


class Settings(Spec):
    tie_positive: Chance = 0.5  # that a risk exactly at the threshold is labelled positive


class Tuned(Settings):
    folds: Annotated[Count, Field(ge=2, le=100)] = 10


@dataclass(frozen=True)
class Method:
    name: str
    family: Family
    revision: int  # raise it when the same problem and settings would give other risks
    settings: type[Settings]
    fit: Callable[[Problem, Any], Prediction]
    seconds: Callable[[Shape, Any], float]  # a rough guess, which a run corrects as it measures
    uses_formula: bool = False
