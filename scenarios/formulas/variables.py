"""A variable is what a formula's operators combine: a column, something computed from columns, or a basis of it."""

import math
from typing import Literal, NamedTuple

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.formulas import arithmetic
from breakeven.scenarios.formulas.syntax import Node

MOST_KNOTS = 20
HIGHEST_DEGREE = 10
DEFAULT_KNOTS = 5  # as in rms


class Variable(NamedTuple):
    """Two variables are equal if they mean the same, however their arguments were given."""

    of: Node
    basis: Literal["", "factor", "poly", "raw poly", "rcs", "ns"] = ""
    width: int = 1  # the columns of a polynomial or a spline
    knots: tuple[float, ...] = ()  # empty if they are to be learnt
    boundary: tuple[float, ...] = ()  # likewise

    @property
    def label(self) -> str:
        """A short name for it."""
        return f"{self.basis}({self.of.written()})" if self.basis else self.column or self.of.written()

    @property
    def column(self) -> str | None:
        """The column's name, if nothing is computed from the column before the basis is taken."""
        return self.of.value if self.of.kind == "name" else None


def variable_of(node: Node) -> Variable:
    """Read a name or a call."""
    if node.kind == "name" or node.value not in arithmetic.BASES:
        return Variable(_expression(node))
    if node.value == "poly":
        return _polynomial(node)
    if node.value == "rcs":
        return _restricted_spline(node)
    if node.value == "ns":
        return _natural_spline(node)
    return Variable(_expression(_arguments(node)["x"]), "factor")


def _polynomial(call: Node) -> Variable:
    given = _arguments(call, "degree", "raw")
    degree = _whole(call, given.get("degree", Node("number", 1.0)), "a degree", 1, HIGHEST_DEGREE)
    raw = given.get("raw", Node("number", 0.0)).value
    if raw not in (1, "T", 0, "F"):
        raise ScenarioError(f"{call.written()} takes one column, a degree, and raw = TRUE or FALSE.")
    return Variable(_expression(given["x"]), "raw poly" if raw in (1, "T") else "poly", degree)


def _restricted_spline(call: Node) -> Variable:
    given = _arguments(call, "parms")
    of = _expression(given["x"])
    knots = given.get("parms", Node("number", float(DEFAULT_KNOTS)))
    if knots.kind == "number":
        return Variable(of, "rcs", _whole(call, knots, "a number of knots", 3, MOST_KNOTS) - 1)
    places = _knots(call, knots, 3, MOST_KNOTS)
    return Variable(of, "rcs", len(places) - 1, places)


def _natural_spline(call: Node) -> Variable:
    given = _arguments(call, "df", "knots", "Boundary.knots")
    of = _expression(given["x"])
    boundary = _knots(call, given["Boundary.knots"], 2, 2) if "Boundary.knots" in given else ()
    if ("df" in given) == ("knots" in given):
        raise ScenarioError(f"{call.written()} needs either df or knots, as in ns(age, df = 3).")
    if "df" in given:
        return Variable(of, "ns", _whole(call, given["df"], "a df", 1, MOST_KNOTS), (), boundary)
    knots = _knots(call, given["knots"], 1, MOST_KNOTS)
    if boundary and not boundary[0] < knots[0] <= knots[-1] < boundary[1]:
        raise ScenarioError(f"{call.written()} has knots that are not between its Boundary.knots. Move them.")
    return Variable(of, "ns", len(knots) + 1, knots, boundary)


def _expression(node: Node) -> Node:
    arithmetic.check(node)
    if not arithmetic.columns_in(node):
        raise ScenarioError(f"{node.written()} uses no column. Remove it.")
    while (node.kind, node.value) == ("call", "I"):
        node = node.parts[0]
    return node


def _arguments(call: Node, *optional: str) -> dict[str, Node]:
    """Match the arguments as R does: those with a name first, then the others in order."""
    names = ["x", *optional]
    named = {part.value: part.parts[0] for part in call.parts if part.kind == "keyword" and part.value in names}
    unnamed = [part for part in call.parts if part.kind != "keyword"]
    given = named | dict(zip([name for name in names if name not in named], unnamed, strict=False))
    if len(given) < len(call.parts) or "x" not in given:
        raise ScenarioError(f"{call.written()} has a wrong argument. It is written {call.value}({', '.join(names)}).")
    return given


def _whole(call: Node, given: Node, what: str, least: int, most: int) -> int:
    if given.kind != "number" or given.value not in range(least, most + 1):
        raise ScenarioError(f"{call.written()} needs {what} from {least} to {most}.")
    return int(given.value)


def _knots(call: Node, given: Node, fewest: int, most: int) -> tuple[float, ...]:
    items = arithmetic.listed_in(given)
    knots = {item.value for item in items if item.kind == "number" and math.fabs(item.value) < 1e30}
    if len(knots) < len(items) or not fewest <= len(knots) <= most:
        count = f"{fewest} to {most}" if fewest < most else most
        raise ScenarioError(f"{call.written()} needs {count} different numbers for {given.written()}, within c().")
    return tuple(sorted(knots))
