"""What can be computed from columns inside `I()` or a function, and how."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from breakeven.scenarios.errors import ScenarioError, did_you_mean
from breakeven.scenarios.expressions import COMPARISONS
from breakeven.scenarios.formulas.predictors import Predictors
from breakeven.scenarios.formulas.syntax import Node
from breakeven.scenarios.tables.model import Floats, Mask

BASES = ("factor", "as.factor", "poly", "rcs", "ns")  # these give several columns, so nothing can be computed from them
LOGICAL = (*COMPARISONS, "%in%", "&", "|", "!")


class Function(NamedTuple):
    """A function that works row by row, with the numbers of arguments that it takes."""

    compute: Callable[..., Any]
    fewest: int = 1
    most: float = 1


def _spread(x: Floats) -> float:
    """Give the standard deviation, or 1 if the values do not vary, so that one can always divide by it."""
    return float(np.std(x, ddof=1)) if np.ptp(x) else 1.0


_FUNCTIONS = {
    "I": Function(lambda x: x),
    "log": Function(lambda x, base=math.e: np.log(x) / np.log(base), most=2),
    "log1p": Function(np.log1p),
    "log2": Function(np.log2),
    "log10": Function(np.log10),
    "sqrt": Function(np.sqrt),
    "exp": Function(np.exp),
    "abs": Function(np.abs),
    "pmin": Function(lambda *parts: reduce(np.minimum, parts), fewest=2, most=math.inf),
    "pmax": Function(lambda *parts: reduce(np.maximum, parts), fewest=2, most=math.inf),
    "ifelse": Function(np.where, fewest=3, most=3),
}
_LEARNT: dict[str, Callable[[Floats, Floats], Any]] = {  # from all values, and those of the training rows
    "scale": lambda x, training: (x - training.mean()) / _spread(training),
    "mean": lambda _, training: training.mean(),
    "median": lambda _, training: np.median(training),
    "sd": lambda _, training: _spread(training),
}
_OPERATORS: dict[str, Callable[..., Any]] = {
    **COMPARISONS,
    "sum": lambda *parts: sum(parts),
    "negate": np.negative,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "&": np.logical_and,
    "|": np.logical_or,
    "!": np.logical_not,
}


def check(node: Node) -> None:
    """Refuse what could not be computed, whatever the data."""
    parts = node.parts
    if node.kind == "call":
        _check_call(node)
    elif node.kind == "%in%":
        if any(each.kind not in ("number", "text") for each in listed_in(parts[1])):
            raise ScenarioError(f'{node.written()} needs a list on its right, such as c("II", "III") or c(1, 2).')
        parts = parts[:1]
    elif node.kind in ("==", "!="):
        parts = tuple(part for part in parts if part.kind != "text")
    elif node.kind == "keyword":
        raise ScenarioError(f"{node.written()} names an argument. Give it without its name, or compare with ==.")
    elif node.kind == "text":
        raise ScenarioError(f"{node.written()} is text, which only == and != take. Put a column's name in backquotes.")
    elif node.kind in (".", ":"):
        raise ScenarioError(f"«{node.kind}» cannot stand inside a function. Name each column, and multiply with *.")
    for part in parts:
        check(part)


def _check_call(node: Node) -> None:
    if node.value in BASES:
        raise ScenarioError(f"{node.written()} gives several columns, so it cannot stand inside a function. Move it.")
    known = [*_FUNCTIONS, *_LEARNT, *BASES]
    if node.value not in known:
        hint = did_you_mean(node.value, known)
        raise ScenarioError(f"no function is named {node.value}.{hint} Functions: {', '.join(known)}.")
    _, fewest, most = _FUNCTIONS.get(node.value, _FUNCTIONS["I"])
    if not fewest <= len(node.parts) <= most:
        raise ScenarioError(f"{node.written()} has too {'few' if len(node.parts) < fewest else 'many'} arguments.")


def listed_in(node: Node) -> tuple[Node, ...]:
    """Give the items of `c(...)`. Anything else is a list of one."""
    return node.parts if (node.kind, node.value) == ("call", "c") else (node,)


def columns_in(node: Node) -> list[str]:
    """Name the columns that an expression uses."""
    return list(dict.fromkeys(each.value for each in node.walk() if each.kind == "name"))


def evaluate(node: Node, predictors: Predictors) -> Floats:
    """Give an expression's value in every row. True is 1, false is 0, and what is undefined is NaN or infinite."""
    with np.errstate(all="ignore"):
        return np.broadcast_to(np.asarray(_value(node, predictors), float), predictors.rows)


def rows_to_learn_from(node: Node, values: Floats, predictors: Predictors) -> Mask:
    """Flag the training rows in which an expression has a value of its own: one that is defined, and not filled in."""
    defined = predictors.is_training & np.isfinite(values)
    observed = defined & predictors.is_observed(columns_in(node))
    if observed.any():
        return observed
    return defined if defined.any() else predictors.is_training


def _value(node: Node, predictors: Predictors) -> Any:
    if node.kind == "number":
        return node.value
    if node.kind == "name":
        return predictors.numbers(node.value)
    if node.kind == "%in%":
        return _is_among(node.parts[0], listed_in(node.parts[1]), predictors)
    if node.kind in ("==", "!="):
        for subject, other in (node.parts, node.parts[::-1]):
            if other.kind == "text" or (other.kind == "number" and subject.kind == "name"):
                is_equal = _is_among(subject, (other,), predictors)
                return is_equal if node.kind == "==" else ~is_equal

    parts = [evaluate(part, predictors) for part in node.parts]
    if node.kind in LOGICAL:
        return np.where(np.isnan(parts).any(axis=0), np.nan, _OPERATORS[node.kind](*parts))
    if node.kind != "call":
        return _OPERATORS[node.kind](*parts)
    if node.value in _LEARNT:
        return _LEARNT[node.value](parts[0], parts[0][rows_to_learn_from(node, parts[0], predictors)])
    return _FUNCTIONS[node.value].compute(*parts)


def _is_among(subject: Node, items: tuple[Node, ...], predictors: Predictors) -> Mask:
    has_text = any(item.kind == "text" for item in items)
    is_category = subject.kind == "name" and predictors.has_levels(subject.value)
    if is_category and (has_text or not predictors.has_numbers(subject.value)):
        levels = [item.value if item.kind == "text" else f"{item.value:.15g}" for item in items]
        return predictors.has_level_among(subject.value, levels)
    if has_text:
        raise ScenarioError(f"{subject.written()} has no named levels. Compare it with a number, without quotes.")
    return np.isin(evaluate(subject, predictors), [item.value for item in items])
