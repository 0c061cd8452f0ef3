"""An event that a row has or has not. A method predicts its risk."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from breakeven.scenarios.outcomes.contract import Decision, Floats, Ints, Mask, Outcome, Outcomes

if TYPE_CHECKING:
    from breakeven.scenarios.tables.values import Values

LossName = Literal["log_loss", "brier", "accuracy"]


class Binary(Outcome):
    """The rows with the event are cases, and the others controls. Those two classes are the strata."""

    name = "binary"
    headline = "auc"
    prediction_name = "risk"
    valid_values = "each 0 or 1"
    valid_predictions = "numbers from 0 to 1"
    when_unlearnable = "one class only"
    when_learnable = "both classes"

    def read_column(self, values: "Values", positive: str | None) -> tuple[Outcomes, str, str]:
        from breakeven.scenarios.tables.levels import events_of  # workers and the app do without the readers of files

        return events_of(values, positive)

    def from_numbers(self, numbers: Floats) -> Outcomes | None:
        return numbers == 1 if np.isin(numbers, (0, 1)).all() else None

    def draw(self, truth: Floats, random: np.random.Generator) -> Outcomes:
        return random.random(len(truth)) < truth

    def events(self, y: Outcomes) -> int:
        return int(np.count_nonzero(y))

    def strata(self, y: Outcomes) -> Mask:
        return y

    def is_learnable(self, y: Outcomes) -> bool:
        return 0 < self.events(y) < len(y)

    def can_validate(self, y: Outcomes, groups: Ints | None) -> bool:
        """Require each class in two rows or groups: with only one, no fold can both learn it and be tested on it."""
        if groups is None:
            return 2 <= self.events(y) <= len(y) - 2
        return all(np.ptp(groups[rows]) > 0 for rows in (y, ~y))

    def null_prediction(self, y: Outcomes) -> float:
        return float(y.mean())

    def are_valid(self, predictions: Floats) -> bool:
        return bool(((predictions >= 0) & (predictions <= 1)).all())

    def losses(self, name: str, predictions: Floats, y: Outcomes, decision: Decision, clip: float) -> Floats | Mask:
        if name == "accuracy":
            return decision.labels(predictions) != y
        if name == "brier":
            return (predictions - y) ** 2
        chance_of_what_happened = np.abs(predictions - ~y)
        return -np.log(np.clip(chance_of_what_happened, clip, 1 - clip))


BINARY = Binary()
