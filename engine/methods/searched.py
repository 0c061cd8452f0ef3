"""What a method searches, told from its learner and its search space, which may be the JSON that the store holds."""

from collections.abc import Mapping
from typing import Any

from breakeven.engine.methods import LEARNERS

NOT_TUNED = "too few events to tune"  # the note on a fit that had to take the simplest candidate
_PARAMETERS = [parameter for method in LEARNERS.values() for parameter in method.parameters.values()]
_RANGE_RULES = {rule for parameter in _PARAMETERS for rule in parameter.range_rules}
_SINGLE_VALUE_RULES = {rule for parameter in _PARAMETERS for rule in parameter.single_value_rules}


def stops_early(learner: str, space: Mapping[str, Any]) -> bool:
    """Say whether the number of rounds is chosen by cross-validation, even if there is only one candidate."""
    return learner in LEARNERS and LEARNERS[learner].stops_early(space)


def is_drawn(space: Mapping[str, Any]) -> bool:
    """Say whether candidates are drawn at random: some parameter has a range, or a rule that gives one."""
    return any(map(_is_range, space.values()))


def has_several_values(space: Mapping[str, Any]) -> bool:
    """Say whether some parameter has several values, a range, or a rule that gives more than one value."""
    return not all(map(_is_single_value, space.values()))


def _is_range(values: Any) -> bool:
    if isinstance(values, str):
        return values in _RANGE_RULES
    return not isinstance(values, list | tuple)


def _is_single_value(values: Any) -> bool:
    if isinstance(values, str):
        return values in _SINGLE_VALUE_RULES
    return isinstance(values, list | tuple) and len(values) <= 1
