"""From a search space to a list of candidates."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np

from breakeven.engine.methods.contract import Candidate, Parameter, Problem, Range, Settings, Space


def candidates(problem: Problem, settings: Settings, parameters: Mapping[str, Parameter]) -> list[Candidate]:
    """List every combination of the values or, if any parameter has a range, random draws. The simplest is first."""
    spaces = {
        name: _apply_rule(problem, settings.space[name], each) for name, each in parameters.items() if each.tunable
    }
    grids = [space for space in spaces.values() if isinstance(space, tuple)]
    rows: list[Sequence[Any]] = list(product(*grids))
    if len(grids) < len(spaces):
        columns = [_draw(space, settings.candidates, problem.stream("search", name)) for name, space in spaces.items()]
        rows = list(zip(*columns, strict=True))
    signs = [-1 if parameters[name].larger_is_simpler else 1 for name in spaces]
    rows.sort(key=lambda row: [sign * _size(value) for sign, value in zip(signs, row, strict=True)])
    return [dict(zip(spaces, row, strict=True)) for row in rows]


def count(settings: Settings, per_rule: int = 1) -> int:
    """Count the candidates that there will be, if each rule gives `per_rule` values."""
    if any(isinstance(space, Range) for space in settings.space.values()):
        return settings.candidates
    return prod(len(space) if isinstance(space, tuple) else per_rule for space in settings.space.values())


def typical(space: Space, otherwise: float) -> float:
    """Give a middling value, for guessing a fit's time."""
    if isinstance(space, Range):
        return (space.low + space.high) / 2
    return otherwise if isinstance(space, str) else sum(map(_size, space)) / len(space)


def _apply_rule(problem: Problem, space: Space, parameter: Parameter) -> Space:
    if not isinstance(space, str):
        return space
    rule = parameter.rules[space]
    return rule(problem) if rule else (space,)


def _draw(space: Space, size: int, random: np.random.Generator) -> list[Any]:
    if not isinstance(space, Range):
        return [space[place] for place in random.integers(len(space), size=size)]
    low, high = (np.ceil(space.low), np.floor(space.high) + 1) if space.integer else (space.low, space.high)
    drawn = np.exp(random.uniform(np.log(low), np.log(high), size)) if space.log else random.uniform(low, high, size)
    return (np.floor(drawn).astype(int) if space.integer else drawn).tolist()


def _size(value: Any) -> float:
    """Values that are not numbers keep the order in which they were written."""
    if isinstance(value, list | tuple):
        return sum(map(_size, value))
    return value if isinstance(value, int | float) else 0
