"""What every source gives the engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from breakeven.scenarios.errors import ScenarioError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Outcomes = NDArray[np.bool_]
T = TypeVar("T")

MOST_REDRAWS = 20_000


@dataclass(frozen=True)
class Rows:
    x: Floats  # rows × covariates
    y: Outcomes


@dataclass(frozen=True)
class Sample(Rows):
    test: Rows
    redraws: int  # draws thrown away because one class was absent
    names: tuple[str, ...] = ()  # of the columns; x1, x2, ... if empty
    groups: Ints | None = None
    centred: bool = False  # whether its covariates have mean 0 by construction


@dataclass(frozen=True)
class Truth:
    """What is known about a simulated test set."""

    y: Outcomes
    risks: Floats
    unexpressed: Sequence[float] = ()  # by formula order from 1: the share of the logit's variance that it misses


@dataclass(frozen=True)
class Population:
    """One seed's data."""

    key: int  # for the random streams of its cells
    sample: Callable[[int, int], Sample]  # from a size, and a replication counted from 1
    truth: Truth | None


def with_both_classes(draw: Callable[[], tuple[T, Outcomes]]) -> tuple[T, Outcomes, int]:
    """Draw until both classes occur, and count the draws thrown away."""
    for redraws in range(MOST_REDRAWS):
        drawn, y = draw()
        if 0 < np.count_nonzero(y) < len(y):
            return drawn, y, redraws
    raise ScenarioError(f"{MOST_REDRAWS:,} samples of {len(y)} rows all had one class only. Use larger sizes.")


def risks_of(logits: Floats) -> Floats:
    # This very form matters for the thesis: a risk that rounds to exactly 1 takes no number from R's stream.
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-logits))
