"""Estimators that a scenario file gives as parameters of another."""

from collections.abc import Iterator
from typing import Any


def is_estimator(value: Any) -> bool:
    """Say whether it is a table such as `{ estimator = "package.module:Name", params = { … } }`."""
    return (
        isinstance(value, dict)
        and value.keys() <= {"estimator", "params"}
        and isinstance(value.get("estimator"), str)
        and ":" in value["estimator"]
        and isinstance(value.get("params", {}), dict)
    )


def inner_estimators_in(value: Any) -> Iterator[dict[str, Any]]:
    """Yield each such table that a value holds, at any depth."""
    if is_estimator(value):
        yield value
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from inner_estimators_in(each)
