"""Conditions on covariates, as terms and in words. High always means above the cut."""

import math
from dataclasses import dataclass

import numpy as np

from engine.methods.contract import Condition, Problem


@dataclass(frozen=True)
class Covariate:
    name: str
    least: float
    greatest: float
    is_binary: bool  # in the training sample, however it is coded

    @classmethod
    def of(cls, problem: Problem, column: int) -> "Covariate":
        values = np.ascontiguousarray(problem.x[:, column])
        least, greatest = float(values.min()), float(values.max())
        return cls(problem.name(column), least, greatest, not ((values > least) & (values < greatest)).any())

    def condition(self, high: bool, cut: float) -> Condition:
        return Condition(self.name, high, None if self.is_binary else cut)

    def words(self, high: bool, cut: float) -> str:
        if self.is_binary:
            return f"{self.name} = {self._number(self.greatest if high else self.least)}"
        return f"{self.name} {'>' if high else '≤'} {self._number(cut)}"

    def _number(self, value: float) -> str:
        """Six digits, after those that all of the covariate's values share."""
        shared = int(math.log10(max(abs(value) / (self.greatest - self.least), 1)))
        return f"{value:.{6 + shared}g}"


def risk_words(cases: int, rows: int) -> str:
    return f"risk {cases / rows:.3f} ({cases} of {rows})"
