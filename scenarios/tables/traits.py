"""Columns as ranks, in which two rows can be compared whatever the columns' units and types."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from breakeven.scenarios.tables.model import Codes, Floats

MOST_TRAITS = 200  # more columns tell rows apart no better, and cost time
DERIVED = 0.95  # the share of a column's variance that others must explain for it to be no evidence of its own
NORMAL_SCORES = np.array([NormalDist().inv_cdf((step + 0.5) / 1000) for step in range(1000)])


@dataclass(frozen=True, eq=False)
class Trait:
    """A trait is one column. Each row has its value's position among the distinct values, and missing comes last."""

    codes: Codes
    shares: Floats  # of the rows that have each code, missing included even if no row has it
    is_ordered: bool

    @classmethod
    def of(cls, numbers: Floats, *, is_ordered: bool) -> "Trait":
        """Code a column by its distinct values, where NaN stands for missing."""
        present = ~np.isnan(numbers)
        distinct, positions = np.unique(numbers[present], return_inverse=True)
        codes = np.full(len(numbers), len(distinct))
        codes[present] = positions
        return cls(codes, np.bincount(codes, minlength=len(distinct) + 1) / len(codes), is_ordered)

    @property
    def missing(self) -> int:
        """Give the code of a missing value, which is also the number of distinct values."""
        return len(self.shares) - 1

    @cached_property
    def ranks(self) -> Floats:
        """Give each code's mid-rank, between 0 and 1."""
        return self.shares.cumsum() - self.shares / 2

    @cached_property
    def chance(self) -> float:
        """Give the chance that two unrelated rows have the same code."""
        return float(self.shares @ self.shares)


def underived(traits: list[Trait]) -> list[Trait]:
    """Leave out the columns that follow from coarser ones, as BMI does from height and weight.

    Two rows that happen to agree in height and weight also agree in BMI, which would pass for further evidence.
    """
    traits = sorted(traits, key=lambda trait: -trait.chance)
    rows = len(traits[0].codes)
    step = max(rows // 2000, 1)
    scores = np.stack([_normal_scores(trait)[trait.codes[::step]] for trait in traits])
    scores -= scores.mean(axis=1, keepdims=True)
    unexplained = scores @ scores.T
    variances = unexplained.diagonal().copy()
    kept: list[Trait] = []
    for index, trait in enumerate(traits):
        left = unexplained[index, index]
        if left > (1 - DERIVED) * variances[index]:
            kept.append(trait)
            unexplained -= np.outer(unexplained[index], unexplained[index]) / left
    return kept


def _normal_scores(trait: Trait) -> Floats:
    present = max(1 - trait.shares[-1], 1e-9)
    scores = NORMAL_SCORES[np.minimum(trait.ranks / present * 1000, 999).astype(int)]
    scores[trait.missing] = 0
    return scores


def linked(labels: Codes, one: Codes, other: Codes) -> Codes:
    """Join the set of each row in `one` with that of its row in `other`. A set's label is its first row."""
    labels = labels.copy()
    while (apart := labels[one] != labels[other]).any():
        one, other = one[apart], other[apart]
        np.minimum.at(labels, np.maximum(labels[one], labels[other]), np.minimum(labels[one], labels[other]))
        while (labels[labels] != labels).any():
            labels = labels[labels]
    return labels


def first_rows(keys: np.ndarray) -> Codes:
    """Label each row with the first row that has its key."""
    _, first, positions = np.unique(keys, return_index=True, return_inverse=True)
    return first[positions]


def evidence_of_fewer(seen: float, expected: float) -> float:
    """Give the log likelihood ratio for a Poisson count below its expectation, and zero for any other."""
    if seen >= expected:
        return 0.0
    return float(expected - seen + (seen * np.log(seen / expected) if seen else 0))
