"""Terms and rules such as `age * smoker` or `(X1 and X2) or X4 >= 0.5`. They are parsed here, never run as Python."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from breakeven.scenarios.errors import did_you_mean

LONGEST = 2000
DEEPEST = 30
NUMERIC = "numeric"
BINARY = "binary"
Kinds = Mapping[str, str | Sequence[str]]  # covariate → NUMERIC, BINARY or its levels

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "cos": np.cos,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "sqrt": np.sqrt,
}
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
LOGIC: dict[str, Callable[..., Any]] = {"or": np.maximum, "and": np.minimum, "not": lambda a: 1 - a}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **FUNCTIONS,
    **COMPARISONS,
    **LOGIC,
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power, "negate": np.negative},
}
_SPELLINGS = {
    "&": "and",
    "&&": "and",
    "|": "or",
    "||": "or",
    "!": "not",
    ":": "*",
    "**": "^",
    "=": "==",
    "≥": ">=",
    "≤": "<=",
}
_LEVELS = (("or",), ("and",), ("not",), tuple(COMPARISONS), ("+", "-"), ("*", "/"))  # loosest first
_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(?P<name>[^\W\d][\w.]*|`[^`]+`)|"""
    r"""(?P<text>"[^"]*"|'[^']*')|(?P<sign>[<>=!]=|&&|\|\||\*\*|\S)|(?P<end>$))"""
)


class Node(NamedTuple):
    """A part of a parsed term, with its place in the text."""

    kind: str  # number, covariate or an operation
    at: int
    value: Any = None
    parts: tuple["Node", ...] = ()


def parse(text: str, kinds: Kinds) -> Node:
    """Parse a term or a rule. A ValueError's message points at the place that is wrong."""
    if len(text) > LONGEST:
        raise ValueError(f"a term or rule has {len(text):,} characters; the limit is {LONGEST:,}.")
    parser = _Parser(text, kinds)
    node = parser.expression()
    if parser.next.kind != "end":
        point_at(text, parser.next.at, "expected an operator such as and, or, * or +")
    return node


def point_at(text: str, at: int, problem: str) -> NoReturn:
    """Raise a ValueError that quotes the text around a problem."""
    before, after = (" ".join(part.split()) for part in (text[max(at - 30, 0) : at], text[at : at + 20]))
    sentence = problem if problem.endswith("?") else f"{problem.rstrip('.')}."
    raise ValueError(f"at character {at + 1} of «{before} ▶{after}»: {sentence}")


def evaluate(node: Node, columns: Mapping[str, Any]) -> Any:
    """True is 1 and false is 0. A categorical covariate's column holds the places of its levels."""
    if node.kind in ("number", "covariate"):
        return np.float64(node.value) if node.kind == "number" else columns[node.value]
    return np.asarray(_OPERATIONS[node.kind](*(evaluate(part, columns) for part in node.parts)), float)


def covariates_in(node: Node) -> Iterator[str]:
    """Yield the name of each covariate that a term uses."""
    if node.kind == "covariate":
        yield node.value
    for part in node.parts:
        yield from covariates_in(part)


def is_condition(node: Node, kinds: Kinds) -> bool:
    """Say whether a term can only be true or false."""
    return node.kind in LOGIC or node.kind in COMPARISONS or (node.kind == "covariate" and kinds[node.value] == BINARY)


def _tokens(text: str) -> Iterator[Node]:
    for found in _TOKEN.finditer(text):
        kind = str(found.lastgroup)
        word = found[kind]
        at = found.start(kind)
        if kind == "sign" or word.casefold() in LOGIC:
            yield Node(_SPELLINGS.get(word, word.casefold()), at)
        else:
            yield Node(kind, at, word[1:-1] if word[:1] in ("`", '"', "'") else word)


class _Parser:
    def __init__(self, text: str, kinds: Kinds) -> None:
        self._text = text
        self._kinds = kinds
        self._tokens = _tokens(text)
        self._depth = self._operations = 0
        self.next = next(self._tokens)

    def _take(self) -> Node:
        taken = self.next
        self.next = next(self._tokens, self.next)
        return taken

    def _joined(self, sign: Node, *parts: Node) -> Node:
        self._operations += 1
        if self._operations > 5 * DEEPEST:
            point_at(self._text, sign.at, f"there are over {5 * DEEPEST} operations; split it into several terms")
        for part in parts if sign.kind in LOGIC else ():
            if not is_condition(part, self._kinds):
                point_at(self._text, part.at, f"{sign.kind} needs a binary covariate or a comparison such as x >= 0.5")
        return sign._replace(parts=parts)

    def _nested(self, read: Callable[[], Node]) -> Node:
        self._depth += 1
        if self._depth > DEEPEST:
            point_at(self._text, self.next.at, f"it is nested over {DEEPEST} deep")
        node = read()
        self._depth -= 1
        return node

    def expression(self, level: int = 0) -> Node:
        if level == len(_LEVELS):
            return self._factor()
        if _LEVELS[level] == ("not",):
            if self.next.kind != "not":
                return self.expression(level + 1)
            return self._joined(self._take(), self._nested(lambda: self.expression(level)))
        node = self.expression(level + 1)
        while self.next.kind in _LEVELS[level]:
            node = self._joined(self._take(), node, self.expression(level + 1))
            if node.kind in COMPARISONS and self.next.kind in COMPARISONS:
                point_at(self._text, self.next.at, "join two comparisons with and")
        return node

    def _factor(self) -> Node:
        if self.next.kind == "-":
            sign = self._take()
            operand = self._nested(self._factor)
            is_number = operand.kind == "number"
            return (
                Node("number", sign.at, -operand.value) if is_number else self._joined(Node("negate", sign.at), operand)
            )
        node = self._atom()
        return self._joined(self._take(), node, self._nested(self._factor)) if self.next.kind == "^" else node

    def _atom(self) -> Node:
        token = self._take()
        if token.kind == "number":
            return token._replace(value=float(token.value))
        if token.kind == "(":
            node = self._nested(self.expression)
            if self.next.kind != ")":
                point_at(self._text, self.next.at, f"expected an operator, or ) to close the ( at {token.at + 1}")
            self._take()
            return node
        if token.kind != "name":
            point_at(self._text, token.at, "expected a covariate, a number or (")
        if self.next.kind == "(" and token.value not in self._kinds:
            if token.value not in FUNCTIONS:
                point_at(self._text, token.at, f"the functions are {', '.join(FUNCTIONS)}")
            return self._joined(Node(token.value, token.at), self._atom())
        if token.value not in self._kinds:
            point_at(
                self._text, token.at, f"no covariate is named {token.value}.{did_you_mean(token.value, self._kinds)}"
            )
        return self._covariate(token._replace(kind="covariate"))

    def _covariate(self, node: Node) -> Node:
        levels = self._kinds[node.value]
        if isinstance(levels, str):
            return node
        sign = self._take()
        level = self._take()
        if sign.kind not in ("==", "!=") or level.value not in levels:
            place = level.at if sign.kind in ("==", "!=") else node.at
            point_at(self._text, place, f"write {node.value} == LEVEL, with one of {', '.join(levels[:12])}")
        return self._joined(sign, node, Node("number", level.at, levels.index(level.value)))
