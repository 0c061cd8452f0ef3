"""Finding scenarios by words and by settings, as in `binary variance<0.1 order=2 pattern=F`."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from breakeven.scenarios.errors import ScenarioError, did_you_mean
from breakeven.scenarios.spec import Scenario

Facts = Mapping[str, Any]
_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_SIGN = "|".join(_COMPARISONS)
_NOT_SETTINGS = {"name", "catalog", "published", "settings", "same_settings_as", "folder", "about", "factors"}
# Their keys are the user's covariates and terms, or what was found in a file.
_NOT_LEAVES = ("covariates", "coefficients", "odds_ratios", "correlations", "arguments", "summary", "digest")
_DERIVED = ("covariates", "interaction_depth")


def settings_of(scenario: Scenario) -> dict[str, Any]:
    """Give a scenario's settings under the names that a scenario file has for them."""
    return dict(_leaves(scenario.model_dump(exclude=_NOT_SETTINGS)))


def derived_of(scenario: Scenario) -> dict[str, Any]:
    """Give the facts that follow from a scenario's settings, as far as its kind of data has them."""
    return {name: getattr(scenario.data, name) for name in _DERIVED if hasattr(scenario.data, name)}


def _leaves(table: Facts) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if key not in _NOT_LEAVES:
            yield from _leaves(value) if isinstance(value, dict) else [(key, value)]


def setting_text(value: Any) -> str:
    """Write a setting as it is typed in a filter, where a list has commas and no spaces."""
    if isinstance(value, list | tuple):
        return ",".join(map(setting_text, value))
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def parse_filter(text: str, keys: Sequence[str]) -> Callable[[str, Facts], bool]:
    """A test of a scenario's description and facts. Every word and every comparison must hold."""
    words, comparisons = [], []
    for term in re.sub(rf"\s*({_SIGN})\s*", r"\1", text.casefold()).split():
        if match := re.fullmatch(rf"(\w+)({_SIGN})(.*)", term):
            key = _key(match[1], keys)
            if match[3]:
                comparisons.append((key, match[2], match[3]))
        else:
            words.append(term)

    def holds(description: str, facts: Facts) -> bool:
        folded = description.casefold()
        return all(word in folded for word in words) and all(
            _compare(facts.get(key), sign, wanted) for key, sign, wanted in comparisons
        )

    return holds


def _key(typed: str, keys: Sequence[str]) -> str:
    """A setting is named by any part of its name, and best by its last word, which heads its column."""
    found = (
        [key for key in keys if typed == key]
        or [key for key in keys if key.rpartition("_")[2].startswith(typed)]
        or [key for key in keys if typed in key]
    )
    if len(found) > 1:
        raise ScenarioError(f"{typed} could be {' or '.join(found)}. Type more of it.")
    if not found:
        raise ScenarioError(f"No setting is named {typed}.{did_you_mean(typed, keys)} Settings: {', '.join(keys)}.")
    return found[0]


def _compare(value: Any, sign: str, wanted: str) -> bool:
    found = setting_text(value).casefold()
    try:
        return _COMPARISONS[sign](float(found), float(wanted))
    except ValueError:
        return sign in ("=", "!=") and _COMPARISONS[sign](found, wanted)
