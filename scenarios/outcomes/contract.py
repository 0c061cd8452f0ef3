"""What sources, tuning and fitting ask of a kind of outcome."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from breakeven.scenarios.tables.values import Values

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Outcomes = NDArray[np.bool_]  # one for each row


@dataclass(frozen=True)
class Decision:
    """How a prediction becomes a label."""

    threshold: float
    tie_positive: float  # the chance that a prediction exactly at the threshold is labelled positive
    ties: Callable[[], np.random.Generator]  # gives the stream that breaks such ties

    def labels(self, predictions: Floats) -> Mask:
        """Say which predictions are positive."""
        labels = predictions > self.threshold
        tied = predictions == self.threshold
        labels[tied] = self.ties().random(np.count_nonzero(tied)) < self.tie_positive
        return labels


class Outcome(ABC):
    """A kind of outcome. Its measures are those in store/measures/ whose `outcomes` have its name."""

    name: ClassVar[str]
    headline: ClassVar[str]  # the measure that is shown first
    prediction_name: ClassVar[str]  # what a method predicts

    # Words for messages.
    valid_values: ClassVar[str]  # follows "n values, "
    valid_predictions: ClassVar[str]  # follows "are not "
    when_unlearnable: ClassVar[str]  # follows "samples all had "
    when_learnable: ClassVar[str]  # follows "both sides have "

    @abstractmethod
    def read_column(self, values: "Values", positive: str | None) -> tuple[Outcomes, str, str]:
        """Validate a file's column. Give the outcomes, and the names of the event and of its absence."""

    @abstractmethod
    def from_numbers(self, numbers: Floats) -> Outcomes | None:
        """Give the outcomes that a user's function means by these numbers, or None if they are not valid."""

    @abstractmethod
    def draw(self, truth: Floats, random: np.random.Generator) -> Outcomes:
        """Simulate an outcome for each row's true prediction."""

    @abstractmethod
    def events(self, y: Outcomes) -> int:
        """Count the rows that have the event."""

    @abstractmethod
    def strata(self, y: Outcomes) -> Mask:
        """Divide the rows in two, so that every split and fold can have its share of each kind."""

    @abstractmethod
    def is_learnable(self, y: Outcomes) -> bool:
        """Say whether the outcomes vary enough for a method to be fitted to them."""

    @abstractmethod
    def can_validate(self, y: Outcomes, groups: Ints | None) -> bool:
        """Say whether cross-validation could tell candidates apart on these rows."""

    @abstractmethod
    def null_prediction(self, y: Outcomes) -> float:
        """Give the best prediction that uses no covariate."""

    @abstractmethod
    def are_valid(self, predictions: Floats) -> bool:
        """Say whether all of these could be predictions."""

    @abstractmethod
    def losses(self, name: str, predictions: Floats, y: Outcomes, decision: Decision, clip: float) -> Floats | Mask:
        """Give the tuning loss of this name for each prediction. The last axis runs over the rows."""
