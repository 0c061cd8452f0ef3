"""The common keys of a scenario file as lines to type in, and back."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.keys import Keys
from breakeven.scenarios.sources.drawn import BEYOND_THE_THESIS


class Field(NamedTuple):
    """A field is one line of the scenario form. Its default is shown while it is empty."""

    label: str
    default: str
    meaning: str
    goes_with: tuple[str, ...] = ()  # the keys that tell a kind of data; none means any kind


_DRAWN = ("effects",)
_SIMULATED = ("effects", "covariates")
_TRUTHS = (*_SIMULATED, "covariates_from")
FIELDS = {
    "effects": Field("Effects", "", "10, 5, 3 is 10 main effects, 5 two-way and 3 three-way interactions.", _DRAWN),
    "distinct_coefficients": Field("Distinct", "as effects", "How many different coefficients at each depth.", _DRAWN),
    "continuous": Field("Continuous", "0", "How many covariates are normal. The others are binary.", _DRAWN),
    "curved": Field("Curved", "0", "How many continuous covariates have a U-shaped effect.", _DRAWN),
    "thresholds": Field("Steps", "0", "How many continuous covariates have a step at their mean.", _DRAWN),
    "categorical": Field("Categorical", "0", "How many of the other covariates have four levels.", _DRAWN),
    "file": Field("Data file", "", "Its path, from the folder of the scenario file.", ("file",)),
    "outcome": Field("Outcome", "", "The column to predict.", ("file",)),
    "noise": Field("Noise", "0", "Further covariates that have no effect.", _SIMULATED),
    "correlation": Field("Correlation", "0", "Between every pair of covariates.", _SIMULATED),
    "prevalence": Field("Prevalence", "automatic", "The share of events, between 0 and 1.", _TRUTHS),
    "true_auc": Field("True AUC", "not set", "Scales all effects until the true risks have this AUC.", _TRUTHS),
    "outcome_variance": Field("Variance", "automatic", "Instead of a true AUC: the mean of p(1 − p).", _DRAWN),
    "test_share": Field("Test share", "0.25", "The share of rows that is held out.", ("file", "dataset")),
    "formula_order": Field("Formula order", "1", "Regression gets all products of covariates up to this order."),
    "seeds": Field("Seeds", "20", "A count, or a list such as 1, 3, 5."),
    "sweep": Field("Sweep", "none", "A scenario for each combination: noise = 0, 10; true_auc = 0.7, 0.9"),
}
_LISTS = ("effects", "distinct_coefficients")
_TEXTS = ("file", "outcome")


def fields_for(keys: Keys) -> dict[str, str]:
    """Return the fields that go with this kind of data, each with its text."""
    return {
        key: _text(key, keys[key]) if key in keys else ""
        for key, field in FIELDS.items()
        if not field.goes_with or not keys.keys().isdisjoint(field.goes_with)
    }


def with_fields(keys: Keys, typed: Mapping[str, str]) -> Keys:
    """Lay typed fields over a scenario's keys. An empty field removes its key.

    A setting that the thesis's generator lacks brings our own generator.
    """
    changed = keys | {key: _value(key, text) for key, text in typed.items() if text}
    sweep = changed.get("sweep")
    settings = {key for key, text in typed.items() if text}
    if isinstance(sweep, dict):
        settings.update(sweep)
    if settings.intersection(BEYOND_THE_THESIS):
        changed = {key: value for key, value in changed.items() if key not in ("stream", "outcome_columns")}
    return {key: value for key, value in changed.items() if typed.get(key) != ""}


def _text(key: str, value: Any) -> str:
    if key == "sweep" and isinstance(value, dict):
        return "; ".join(f"{name} = {_text('', values)}" for name, values in _factors(value, ""))
    if key in _TEXTS:
        return str(value)
    text = json.dumps(value, default=str, ensure_ascii=False)
    if not isinstance(value, list):
        return text
    items = text[1:-1]
    if key == "seeds" and len(value) == 1:
        return f"{items},"  # without the comma, one seed would be read as a count of seeds
    return items


def _factors(table: Keys, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _factors(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _value(key: str, text: str) -> Any:
    if key in _TEXTS:
        return text
    try:
        if key == "sweep":
            factors = (part.rpartition("=") for part in text.split(";") if part.strip())
            return {_named(name): _items(values) for name, _, values in factors}
        items = _items(text.removeprefix("[").removesuffix("]"))
        if key in _LISTS or (key == "seeds" and "," in text):
            return items
        [value] = items
    except (ValueError, RecursionError):
        raise ScenarioError(f"{FIELDS[key].label} cannot take {text!r}. {FIELDS[key].meaning}") from None
    return value


def _named(name: str) -> str:
    if not name.strip():
        raise ValueError("a factor has no name")
    return name.strip()


def _items(text: str) -> list[Any]:
    return list(tomllib.loads(f"items = [{text}]")["items"])
