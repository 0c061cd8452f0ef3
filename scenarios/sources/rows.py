"""What every source gives the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.outcomes.contract import Floats, Ints, Outcome, Outcomes
from breakeven.scenarios.tables.encode import Origin

Levels = Mapping[int, Sequence[str]]  # for each categorical column, by its position: the names behind its codes
TrueColumns = Callable[[Floats], Mapping[str, Floats]]  # from encoded rows to the terms of the true model, by name
T = TypeVar("T")

MOST_REDRAWS = 20_000
SIGNS = 40


@dataclass(frozen=True)
class Rows:
    """Covariates and their outcomes."""

    x: Floats  # rows × covariates
    y: Outcomes


@dataclass(frozen=True)
class RawColumns:
    """A sample's covariates before encoding. Every sample of a source has the same names and levels."""

    x: Floats
    x_test: Floats
    names: tuple[str, ...]
    levels: Levels
    origins: tuple[Origin, ...]  # of the sample's encoded columns


@dataclass(frozen=True)
class Sample(Rows):
    """Training rows, with the rows on which a fit to them is tested."""

    test: Rows
    redraws: int  # draws thrown away because nothing could be learnt from them
    names: tuple[str, ...] = ()  # of the columns; x1, x2, ... if empty
    groups: Ints | None = None
    centred: bool = False  # whether its covariates have mean 0 by construction
    levels: Levels = field(default_factory=dict)  # only raw columns have any
    raw_columns: Callable[[], RawColumns] | None = None  # None if the columns were not encoded
    origins: tuple[Origin, ...] = ()  # only with raw columns: what they had been encoded as
    true_columns: TrueColumns | None = None  # None if the true model's terms are not known

    def as_raw(self) -> "Sample":
        """Give the same rows as they were before encoding, with a code for each level and NaN for a missing value."""
        if self.raw_columns is None:
            return self
        raw = self.raw_columns()
        test = Rows(raw.x_test, self.test.y)
        return replace(
            self, x=raw.x, test=test, names=raw.names, levels=raw.levels, origins=raw.origins, raw_columns=None
        )


@dataclass(frozen=True)
class Truth:
    """What is known about a simulated test set."""

    y: Outcomes
    risks: Floats
    unexpressed: Sequence[float] = ()  # by formula order from 1: the share of the logit's variance that it misses


@dataclass(frozen=True)
class Population:
    """One seed's data, from which its samples are drawn."""

    key: int  # for the random streams of its cells
    sample: Callable[[int, int], Sample]  # from a size, and a replication counted from 1
    truth: Truth | None
    outcome: Outcome
    test_signs: Floats | None = None  # of a user's data: see `fixed_signs`


def fixed_signs(people: Ints, count: int, random: np.random.Generator) -> Floats:
    """Give each of these rows SIGNS random signs, as rows × signs. `people` numbers their persons, of `count` in all.

    With the same stream a person has the same signs in every split. A fit keeps only the signed sums of its test rows'
    influences, which is enough to tell how much its result depends on who happens to be in the data.
    """
    bits = random.integers(2**SIGNS, size=count)[people, None] >> np.arange(SIGNS) & 1
    return 2.0 * bits - 1


def draw_learnable(outcome: Outcome, draw: Callable[[], tuple[T, Outcomes]]) -> tuple[T, Outcomes, int]:
    """Draw until the outcomes vary, and count the draws thrown away."""
    for redraws in range(MOST_REDRAWS):
        drawn, y = draw()
        if outcome.is_learnable(y):
            return drawn, y, redraws
    raise ScenarioError(
        f"{MOST_REDRAWS:,} samples of {len(y)} rows all had {outcome.when_unlearnable}. Use larger sizes."
    )


def risks_of(logits: Floats) -> Floats:
    """Turn the logits of a logistic truth into risks."""
    # This very form matters for the thesis: a risk that rounds to exactly 1 takes no number from R's stream.
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-logits))
