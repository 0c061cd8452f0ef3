"""Conditions on covariates, as terms and in words. High always means above the cut."""

import math
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal

import numpy as np

from breakeven.engine.methods.contract import Condition, Floats, Problem
from breakeven.scenarios.disclosure import FEWEST_ROWS, WITHHELD


class PatientProblem(Problem):
    """A problem whose values come from a user's file. It is fitted like any other, but described with less detail."""


@dataclass(frozen=True)
class Covariate:
    """A column of the training sample, with what is needed to word a condition on it."""

    name: str
    least: float
    greatest: float
    is_binary: bool  # in the training sample, however it is coded

    @classmethod
    def of(cls, problem: Problem, column: int) -> "Covariate":
        """Describe a column of the training sample. One of patients' data gets the subclass that hides exact values."""
        values = np.ascontiguousarray(problem.x[:, column])
        least = float(values.min())
        greatest = float(values.max())
        is_binary = not ((values > least) & (values < greatest)).any()
        if isinstance(problem, PatientProblem):
            return PatientCovariate(problem.name(column), least, greatest, is_binary, values)
        return cls(problem.name(column), least, greatest, is_binary)

    def condition(self, high: bool, cut: float) -> Condition:
        """Make the condition of being above the cut, or not. A two-valued covariate needs no cut."""
        return Condition(self.name, high, None if self.is_binary else cut)

    def words(self, high: bool, cut: float) -> str:
        """Write a condition as it stands in the text of a tree or rule."""
        if self.is_binary:
            return f"{self.name} = {self._number(self.greatest if high else self.least)}"
        return f"{self.name} {'>' if high else '≤'} {self._number(cut)}"

    def _number(self, value: float) -> str:
        """Six digits, after those that all of the covariate's values share."""
        shared = int(math.log10(max(abs(value) / (self.greatest - self.least), 1)))
        return f"{value:.{6 + shared}g}"


@dataclass(frozen=True)
class PatientCovariate(Covariate):
    """A cut is a patient's value or lies between two, so it is rounded, and withheld if it sets few rows apart."""

    values: Floats

    def condition(self, high: bool, cut: float) -> Condition:
        return Condition(self.name, high, None if self.is_binary else self._rounded(cut))

    def words(self, high: bool, cut: float) -> str:
        if self.is_binary:
            value = self.greatest if high else self.least
            if value in (0, 1) or np.count_nonzero(self.values == value) >= FEWEST_ROWS:
                return super().words(high, cut)
        elif (rounded := self._rounded(cut)) is not None:
            return super().words(high, rounded)
        return f"{self.name} {'>' if high else '≤'} {WITHHELD}"

    def _rounded(self, cut: float) -> float | None:
        """Down to the second digit of the covariate's spread, so whole numbers on a short scale split as they did."""
        above = np.count_nonzero(self.values > cut)
        if min(above, len(self.values) - above) < FEWEST_ROWS:
            return None
        distinct = np.unique(self.values)
        spread = 2 * np.median(np.abs(distinct - np.median(distinct)))
        step = Decimal(10) ** (math.floor(math.log10(spread)) - 1)
        return float((Decimal(repr(float(cut))) / step).to_integral_value(ROUND_FLOOR) * step)


def risk_words(problem: Problem, cases: int, rows: int) -> str:
    """Word the risk in a node or on one side of a rule, unless it could point to a patient."""
    if isinstance(problem, PatientProblem) and rows < FEWEST_ROWS:
        return f"risk {WITHHELD} (under {FEWEST_ROWS} rows)"
    return f"risk {cases / rows:.3f} ({cases} of {rows})"
