"""The populations of Verlare (2024), drawn from R's generator in the thesis's order. Every number depends on it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.identity import identity, stream
from breakeven.scenarios.outcomes.binary import BINARY
from breakeven.scenarios.sources.draws import Draws, seeded_as_r
from breakeven.scenarios.sources.effects import Term, draw_effects
from breakeven.scenarios.sources.rows import (
    Floats,
    Ints,
    Outcomes,
    Population,
    Rows,
    Sample,
    Truth,
    draw_learnable,
    risks_of,
)
from breakeven.scenarios.sources.truth import HIGHEST_ORDER

POOL_ROWS = 50_000
VARIANCE_TOLERANCE = 0.001
LARGEST_SCALE = 1000.0


class ThesisSettings(Protocol):
    """The settings of a drawn truth that the thesis's generator has."""

    effects: tuple[int, ...]
    distinct_coefficients: tuple[int, ...]
    continuous: int
    outcome_columns: int
    test_rows: int

    @property
    def key(self) -> int:
        """A hash of the settings that decide the data."""

    @property
    def variance(self) -> float:
        """The mean of p(1 − p) that the true risks are scaled to have."""


@dataclass(frozen=True)
class Pool:
    """One seed's truth, its test set, and the rows from which its training samples are drawn."""

    key: int
    terms: tuple[Term, ...]
    coefficients: Floats
    scale: float
    test_scale: float
    columns: Floats  # covariates × rows
    risks: Floats
    outcome_columns: tuple[Outcomes, ...]
    test: Rows
    test_risks: Floats

    def outcomes(self, replication: int) -> Outcomes:
        """Give the pool's outcomes for a replication. Those beyond the thesis's come from a stream of our own."""
        if replication <= len(self.outcome_columns):
            return self.outcome_columns[replication - 1]
        return stream(self.key, "outcomes", replication).random(POOL_ROWS) < self.risks

    def sample(self, n: int, replication: int) -> Sample:
        """Draw training rows from the pool without replacement, until both classes occur."""
        outcomes = self.outcomes(replication)
        random = stream(self.key, "sample", n, replication)

        def draw() -> tuple[Ints, Outcomes]:
            rows = random.choice(POOL_ROWS, n, replace=False)
            return rows, outcomes[rows]

        rows, y, redraws = draw_learnable(BINARY, draw)
        x = np.ascontiguousarray(self.columns[:, rows].T)
        return Sample(x, y, self.test, redraws, centred=True, true_columns=self.true_columns)

    def true_columns(self, x: Floats) -> dict[str, Floats]:
        """Give a column for each term of the truth."""
        return {"*".join(f"x{j + 1}" for j in term): x[:, list(term)].prod(axis=1) for term in self.terms}

    def population(self) -> Population:
        """Present the pool and the test set in the form that every source gives."""
        # The terms are orthonormal, so each one's share of the variance is its squared coefficient.
        shares = self.coefficients**2 / (self.coefficients**2).sum()
        depths = np.array(list(map(len, self.terms)))
        unexpressed = [float(shares[depths > order].sum()) for order in range(1, HIGHEST_ORDER + 1)]
        return Population(self.key, self.sample, Truth(self.test.y, self.test_risks, unexpressed), BINARY)


def draw_pool(data: ThesisSettings, seed: int) -> Pool:
    """Draw what the thesis drew after `set.seed(seed)`."""
    draws = Draws(seeded_as_r(seed))
    terms, coefficients = draw_effects(data.effects, data.distinct_coefficients, draws)

    def part(rows: int) -> tuple[Floats, float, Floats]:
        columns = _draw_covariates(data, rows, draws)
        signal = _signal(columns, terms, coefficients)
        scale = _scale(signal, data.variance, seed)
        return columns, scale, risks_of(scale * signal)

    columns, scale, risks = part(POOL_ROWS)
    outcome_columns = tuple(draws.bernoulli(risks) for _ in range(data.outcome_columns))
    test_columns, test_scale, test_risks = part(data.test_rows)
    test = Rows(np.ascontiguousarray(test_columns.T), draws.bernoulli(test_risks))
    key = identity(data.key, seed)
    return Pool(key, terms, coefficients, scale, test_scale, columns, risks, outcome_columns, test, test_risks)


def _draw_covariates(data: ThesisSettings, rows: int, draws: Draws) -> Floats:
    columns = np.empty((data.effects[0], rows))
    for covariate, column in enumerate(columns):
        column[:] = draws.normal(rows) if covariate < data.continuous else 2 * (draws.uniform(rows) >= 0.5) - 1
    return columns


def _signal(columns: Floats, terms: tuple[Term, ...], coefficients: Floats) -> Floats:
    signal = np.zeros(columns.shape[1])
    for term, coefficient in zip(terms, coefficients, strict=True):
        signal += coefficient * columns[list(term)].prod(axis=0)
    return signal


def _scale(signal: Floats, outcome_variance: float, seed: int) -> float:
    """The first midpoint of a bisection at which the mean of p(1 − p) is near enough."""
    low = 0.0
    high = LARGEST_SCALE
    for _ in range(60):
        scale = (low + high) / 2
        risks = risks_of(scale * signal)
        variance = float(np.mean(risks * (1 - risks)))
        if abs(variance - outcome_variance) <= VARIANCE_TOLERANCE:
            return scale
        low, high = (scale, high) if variance > outcome_variance else (low, scale)
    raise ScenarioError(
        f"outcome_variance = {outcome_variance} is out of reach for seed {seed}: effects cancel on so many "
        f"rows that it cannot go below {variance:.3f}. Raise it, or use more distinct_coefficients."
    )
