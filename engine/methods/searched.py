"""What a method searches, told from its learner and its search space, which may be the JSON that the store holds."""

from collections.abc import Mapping
from typing import Any

from breakeven.engine.methods import gbm, svm

NOT_TUNED = "too few events to tune"  # the note on a fit that had to take the simplest candidate


def stops_early(learner: str, space: Mapping[str, Any]) -> bool:
    """Whether the number of rounds is chosen by cross-validation, even if there is only one candidate."""
    return learner == "xgboost" and space["patience"][0] > 0


def is_drawn(space: Mapping[str, Any]) -> bool:
    """Whether candidates are drawn at random: some parameter has a range, or a rule that gives one."""
    return any(values == svm.FROM_DISTANCES or not isinstance(values, str | list | tuple) for values in space.values())


def has_several_values(space: Mapping[str, Any]) -> bool:
    """Whether some parameter has several values, a range, or a rule that gives more than one value."""
    return any(
        len(values) > 1 if isinstance(values, list | tuple) else values != gbm.BY_SIZE for values in space.values()
    )
