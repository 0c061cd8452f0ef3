"""What a scenario file means by the values of an estimator's parameters, where TOML has no way to say it."""

import re
from collections.abc import Callable
from typing import Any

from breakeven.engine.methods.contract import Candidate
from breakeven.scenarios.inner_estimators import is_estimator


class Numbered(dict[int, Any]):
    """A table such as `{ 0 = 1, 1 = 5 }`. TOML cannot tell the key 0 from "0", so it answers to both."""

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(_as_number(key))

    def __contains__(self, key: object) -> bool:
        return super().__contains__(_as_number(key))

    def get(self, key: Any, default: Any = None) -> Any:
        return super().get(_as_number(key), default)


def _as_number(key: Any) -> Any:
    return int(key) if isinstance(key, str) and re.fullmatch(r"0|-?[1-9][0-9]{0,17}", key) else key


def argument(value: Any, build: Callable[[str, Candidate], Any]) -> Any:
    """Turn a value into an argument. `build` makes an inner estimator from its reference and parameters."""
    if is_estimator(value):
        return build(value["estimator"], value.get("params", {}))
    if isinstance(value, dict):
        table = {key: argument(each, build) for key, each in value.items()}
        if table and all(isinstance(_as_number(key), int) for key in table):
            return Numbered({int(key): each for key, each in table.items()})
        return table
    if isinstance(value, list):
        items = [argument(each, build) for each in value]
        is_named_step = len(value) > 1 and isinstance(value[0], str) and is_estimator(value[1])
        return tuple(items) if is_named_step else items
    return value
