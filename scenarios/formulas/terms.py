"""The algebra of a formula: which products of variables its operators ask for."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.formulas import syntax
from breakeven.scenarios.formulas.syntax import Node
from breakeven.scenarios.formulas.variables import HIGHEST_DEGREE, Variable, variable_of

TRUTH = "truth"  # in place of a formula, it asks for the terms of a simulation's true model
MOST_COLUMNS = 10_000
MOST_PRODUCTS_TRIED = 1_000_000

Term = frozenset[Variable]  # the variables that are multiplied


@dataclass(frozen=True)
class Formula:
    """A formula that has been read. What a dot stands for depends on the data."""

    outcome: str | None
    tree: Node

    def terms(self, columns: Sequence[str]) -> set[Term]:
        """Expand it, with these columns for a dot."""
        return _Expansion(columns).of(self.tree)

    def meaning(self) -> object:
        """Give JSON values that differ whenever the model could, but not with spacing or the order of terms."""
        if any(node.kind == "." for node in self.tree.walk()):
            return {"tree": self.tree}
        return {"terms": sorted(sorted(map(json.dumps, term)) for term in self.terms(()))}


def is_truth(text: str) -> bool:
    """Say whether a formula asks for the true model. A column of that name is written `~ truth`."""
    return text.strip() == TRUTH


@lru_cache(maxsize=256)
def parse(text: str) -> Formula:
    """Read a formula, and refuse what would be wrong with any data."""
    formula = Formula(*syntax.read(text))
    formula.terms(())
    return formula


class _Expansion:
    def __init__(self, columns: Sequence[str]) -> None:
        self._all_columns = {frozenset([Variable(Node("name", name))]) for name in columns}
        self._products_tried = 0

    def of(self, node: Node) -> set[Term]:
        terms = self._expanded(node)
        self._check_size(terms)
        return terms

    def _expanded(self, node: Node) -> set[Term]:
        if node.kind in ("name", "call"):
            return {frozenset([variable_of(node)])}
        if node.kind == ".":
            return self._all_columns
        if node.kind == "sum":
            return self._sum(node)
        if node.kind == "^":
            return self._power(node)
        if node.kind not in (":", "*", "/"):
            raise _not_a_term(node)
        left, right = map(self.of, node.parts)
        if node.kind == ":":
            return self._crossed(left, right)
        if node.kind == "*":
            return left | right | self._crossed(left, right)
        return left | self._crossed({frozenset().union(*left)}, right)

    def _sum(self, node: Node) -> set[Term]:
        terms: set[Term] = set()
        for part in node.parts:
            if part.kind == "negate":
                terms -= self.of(part.parts[0])
            elif part != Node("number", 1):  # the intercept is always there
                terms |= self.of(part)
            self._check_size(terms)
        return terms

    def _power(self, node: Node) -> set[Term]:
        base, exponent = node.parts
        if base.kind in ("name", "call"):  # R would silently leave the power out
            raise ScenarioError(f"{node.written()} is no power in a formula. Write I({node.written()}).")
        if exponent.kind != "number" or exponent.value not in range(1, HIGHEST_DEGREE + 1):
            raise ScenarioError(f"^ takes the order of the interactions, a whole number from 1 to {HIGHEST_DEGREE}.")
        terms = single = self.of(base)
        for _ in range(int(exponent.value) - 1):
            terms = self._crossed(terms, single)
        return terms

    def _crossed(self, left: set[Term], right: set[Term]) -> set[Term]:
        self._products_tried += len(left) * len(right)
        terms: set[Term] = set()
        for one in left:
            terms.update(one | other for other in right)
            self._check_size(terms)
        return terms

    def _check_size(self, terms: set[Term]) -> None:
        if len(terms) > MOST_COLUMNS or self._products_tried > MOST_PRODUCTS_TRIED:
            raise ScenarioError(f"it expands too far; the limit is {MOST_COLUMNS:,} columns. Ask for fewer terms.")


def _not_a_term(node: Node) -> ScenarioError:
    if node.kind == "number":
        return ScenarioError(
            f"{node.written()} is not a term. Every model has an intercept, and arithmetic goes inside I(). Remove it."
        )
    if node.kind == "text":
        return ScenarioError(f"{node.written()} is text. Put a column's name in backquotes: `{node.value}`.")
    if node.kind == "|":
        return ScenarioError("random effects cannot be fitted. Use factor() for fixed ones, or I(a | b) for «or».")
    return ScenarioError(f"{node.written()} is not a term. To compute it, write I({node.written()}).")
