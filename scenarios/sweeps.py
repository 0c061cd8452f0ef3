"""A sweep: one scenario for every combination of the values of some settings."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.keys import Keys

MOST_SCENARIOS = 2000
Path = tuple[str, ...]


def overlay(shared: Keys, own: Keys) -> Keys:
    """Lay a scenario's own keys over shared ones, merging the tables that both have."""
    merged = dict(shared)
    for one, other in (("params", "search"), ("search", "params")):  # fixing a parameter ends its search, and so on
        if isinstance(own.get(one), dict) and isinstance(shared.get(other), dict):
            merged[other] = {name: value for name, value in shared[other].items() if name not in own[one]}
    for key, value in own.items():
        both_tables = isinstance(value, dict) and isinstance(shared.get(key), dict)
        merged[key] = overlay(merged[key], value) if both_tables else value
    return merged


def size(keys: Keys) -> int:
    """Count the scenarios that these keys stand for."""
    return prod(len(values) for _, values in _factors(keys.get("sweep", {}), ()))


def expand(name: str, keys: Keys) -> Iterator[tuple[str, Keys, dict[str, str]]]:
    """Yield each scenario's name, keys and factors."""
    swept = dict(_factors(keys.get("sweep", {}), ()))
    for values in product(*swept.values()):
        own = {key: value for key, value in keys.items() if key != "sweep"}
        factors = {}
        for path, value in zip(swept, values, strict=True):
            factors["_".join(path)] = _text(value)
            for key in reversed(path):
                value = {key: value}
            own = overlay(own, value)
        place = ",".join(f"{key}={text}" for key, text in factors.items())
        yield f"{name}:{place}" if place else name, own, factors


def _factors(table: Any, path: Path) -> Iterator[tuple[Path, list[Any]]]:
    if isinstance(table, dict):
        for key, value in table.items():
            yield from _factors(value, (*path, *(key.split(".", 1) if not path else [key])))
    elif path and isinstance(table, list) and table:
        yield path, list({_text(value): value for value in table}.values())
    else:
        raise ScenarioError(f"{'.'.join(('sweep', *path))} takes settings with lists of values, as noise = [0, 10].")


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "+".join(f"{key}={_text(each)}" for key, each in value.items())
    if isinstance(value, list):
        return "+".join(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
