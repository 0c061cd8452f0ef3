"""What every measure is given, and what it says about itself."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:  # every command imports the measures, and most have no use for NumPy
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]
else:
    Floats = Any


@dataclass(frozen=True)
class Confusion:
    """The test rows, counted by their outcome and their label."""

    cases: int
    controls: int
    true_positives: int
    false_positives: int


@dataclass(frozen=True)
class Ranking:
    """A test set's distinct risks in rising order, with the cases and controls at each."""

    risks: Floats
    cases: Floats
    controls: Floats


@dataclass(frozen=True)
class ScoredRows:
    """One fit's predictions for a test set, with the work that several measures share already done."""

    y: NDArray[np.bool_]
    risks: Floats
    labels: NDArray[np.bool_]
    threshold: float
    confusion: Confusion
    ranking: Ranking
    log_risks: Floats  # of the ranking's risks, after clipping
    log_complements: Floats  # of one minus those
    # Logistic regression on one column: (x, cases, controls, slope is free, slope) gives the intercept and the slope.
    fit_line: Callable[[Floats, Floats, Floats, bool, float], tuple[float, float]]

    @property
    def count(self) -> int:
        """The number of test rows."""
        return len(self.y)

    @property
    def pairs(self) -> int:
        """The number of pairs of a case and a control. It is zero if the test set lacks a class."""
        return self.confusion.cases * self.confusion.controls

    @cached_property
    def places(self) -> NDArray[np.intp]:
        """The position of each row's risk in the ranking."""
        return self.ranking.risks.searchsorted(self.risks)

    @property
    def logits(self) -> Floats:
        """The logits of the ranking's risks, after clipping."""
        return self.log_risks - self.log_complements


def influence_on_mean(scores: Floats, among: NDArray[np.bool_] | None = None) -> Floats:
    """Give each row's influence on the mean of the scores, over all rows or over those marked in `among`."""
    if among is None:
        return (scores - scores.mean()) / len(scores)
    count = max(int(among.sum()), 1)
    return among * (scores - scores @ among / count) / count


@dataclass(frozen=True, kw_only=True)
class Measure:
    """One number that says how good a fit's predictions are."""

    name: str  # of its column in the store
    title: str  # as it stands within a sentence
    definition: str  # words that can follow the title and a colon
    better: Literal["higher", "lower", "nearer"]
    compute: Callable[[ScoredRows], float | None]  # None where it is undefined
    margin: float  # the smallest gain that would justify machine learning, unless a user says otherwise
    # How far each test row moves the value, to first order. Without it, intervals on real data are wider.
    influence: Callable[[ScoredRows], Floats] | None = None
    ideal: float | None = None  # the perfect value, if nearer is better
    uses_threshold: bool = False
    outcomes: tuple[str, ...] = ("binary",)  # the names of the kinds of outcome that it is for
    revision: int = 1  # raise it when the same predictions would give another value; fits are then made anew
