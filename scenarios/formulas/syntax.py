"""Read R's notation into a tree. Nothing here knows what the operators mean, and nothing is run as Python."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.expressions import COMPARISONS, DEEPEST, point_at

LONGEST = 10_000  # characters

# How tightly each operator binds, as in R's `?Syntax`.
_BINDING = {"|": 1, "&": 2, **dict.fromkeys(COMPARISONS, 4), "+": 5, "-": 5, "*": 6, "/": 6, "%in%": 7, ":": 8, "^": 10}
_PREFIX_BINDING = {"!": 3, "-": 9, "+": 9}
_SPELLINGS = {"**": "^", "&&": "&", "||": "|", "≥": ">=", "≤": "<="}
_PLAIN_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)L?"
    rf"|(?:(?:rms|splines|stats|base)::)?(?P<name>{_PLAIN_NAME}|`[^`]+`)"
    r"""|(?P<text>"[^"]*"|'[^']*')"""
    r"|(?P<sign>%in%|[<>=!]=|&&|\|\||\*\*|\S)"
)


class Node(NamedTuple):
    """A part of a formula. Two parts that differ only in spacing or in needless parentheses are equal.

    Its kind is `number`, `name`, `text`, `.`, `call`, `keyword`, `sum`, `negate` or an operator. A sum has any number
    of parts, and those that are subtracted are negated.
    """

    kind: str
    value: Any = None
    parts: tuple["Node", ...] = ()

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it."""
        yield self
        for part in self.parts:
            yield from part.walk()

    def written(self) -> str:
        """Write it out again, for a message or a column's name."""
        if self.kind == "number":
            return f"{self.value:g}"
        if self.kind == "name":
            return self.value if re.fullmatch(_PLAIN_NAME, self.value) else f"`{self.value}`"
        if self.kind == "text":
            return f'"{self.value}"'
        if self.kind == "call":
            return f"{self.value}({', '.join(part.written() for part in self.parts)})"
        if self.kind == "keyword":
            return f"{self.value} = {self.parts[0].written()}"
        operands = [f"({part.written()})" if part.kind in (*_BINDING, "sum") else part.written() for part in self.parts]
        if self.kind == "sum":
            return " + ".join(operands).replace(" + -", " - ")
        if self.kind == "negate":
            return f"-{operands[0]}"
        if self.kind == "!":
            return f"!{operands[0]}"
        return f" {self.kind} ".join(operands) or self.kind


class _Token(NamedTuple):
    kind: str
    word: str
    at: int


def read(text: str) -> tuple[str | None, Node]:
    """Give the name on the left of `~`, if there is one, and the tree of what is on the right."""
    if len(text) > LONGEST:
        raise ScenarioError(f"it has {len(text):,} characters; the limit is {LONGEST:,}. A dot stands for all columns.")
    return _Parser(text).formula()


def _tokens(text: str) -> Iterator[_Token]:
    for found in _TOKEN.finditer(text):
        kind = str(found.lastgroup)
        word = found[kind]
        if kind == "sign":
            yield _Token(_SPELLINGS.get(word, word), word, found.start())
        elif word in ("TRUE", "FALSE"):
            yield _Token("number", "1" if word == "TRUE" else "0", found.start())
        else:
            yield _Token(kind, word[1:-1] if word[0] in "`\"'" else word, found.start())
    yield _Token("end", "", len(text))


def _height(node: Node) -> int:
    return 1 + max(map(_height, node.parts), default=0)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = list(_tokens(text))
        self._place = 0
        self._depth = 0

    @property
    def _next(self) -> _Token:
        return self._tokens[self._place]

    def _take(self) -> _Token:
        self._place += 1
        return self._tokens[self._place - 1]

    def _skip(self, kind: str) -> bool:
        """Pass over the next token if it is of this kind, and say whether it was."""
        is_next = self._next.kind == kind
        if is_next:
            self._take()
        return is_next

    def _name_before(self, sign: str) -> str | None:
        """Take a name and this sign, if those come next."""
        if self._next.kind != "name" or self._tokens[self._place + 1].kind != sign:
            return None
        name = self._take().word
        self._take()
        return name

    def _refuse(self, problem: str) -> NoReturn:
        try:
            point_at(self._text, self._next.at, problem)
        except ValueError as error:
            raise ScenarioError(str(error)) from None

    def _check_depth(self, depth: int) -> None:
        if depth > DEEPEST:
            self._refuse(f"it is nested over {DEEPEST} deep. Simplify it")

    def formula(self) -> tuple[str | None, Node]:
        outcome = self._name_before("~")
        if outcome is None:
            self._skip("~")
        node = self._expression()
        if self._next.kind == "~":
            self._refuse("only the outcome's name can stand before ~, and it can be left out")
        if self._next.kind != "end":
            self._refuse("expected an operator such as + or *. Write a name with spaces or signs in backquotes")
        return outcome, node

    def _expression(self, tighter_than: int = 0) -> Node:
        self._depth += 1
        self._check_depth(self._depth)
        node = self._operand()
        while (binding := _BINDING.get(self._next.kind, 0)) > tighter_than:
            if self._next.kind in ("+", "-"):
                node = self._sum(node)
            else:
                sign = self._take().kind
                right = self._expression(binding - 1 if sign == "^" else binding)
                node = Node(sign, parts=(node, right))
                if sign in COMPARISONS and self._next.kind in COMPARISONS:
                    self._refuse("join two comparisons with &")
            self._check_depth(_height(node))
        self._depth -= 1
        return node

    def _sum(self, first: Node) -> Node:
        parts = [first]
        while self._next.kind in ("+", "-"):
            sign = self._take().kind
            part = self._expression(_BINDING[sign])
            parts.append(Node("negate", parts=(part,)) if sign == "-" else part)
        return Node("sum", parts=tuple(parts))

    def _operand(self) -> Node:
        if self._next.kind not in (*_PREFIX_BINDING, "(", ".", "number", "text", "name"):
            self._refuse("expected a column, a number or (")
        kind, word, _ = self._take()
        if kind in _PREFIX_BINDING:
            operand = self._expression(_PREFIX_BINDING[kind])
            if kind == "-" and operand.kind == "number":
                return Node("number", -operand.value)
            return operand if kind == "+" else Node("negate" if kind == "-" else kind, parts=(operand,))
        if kind == "(":
            node = self._expression()
            self._close()
            return node
        if kind == "name" and self._skip("("):
            arguments = [self._argument()]
            while self._skip(","):
                arguments.append(self._argument())
            self._close()
            return Node("call", word, tuple(arguments))
        return Node(kind, float(word) if kind == "number" else word)

    def _argument(self) -> Node:
        keyword = self._name_before("=")
        value = self._expression()
        return Node("keyword", keyword, (value,)) if keyword else value

    def _close(self) -> None:
        if not self._skip(")"):
            self._refuse("expected an operator or ). Write a name with spaces or signs in backquotes")
