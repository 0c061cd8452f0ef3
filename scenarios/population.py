"""A simulated population (truth, pool and test set) and the training samples drawn from it."""

from dataclasses import dataclass
from itertools import count
from math import comb

import numpy as np
from numpy.typing import NDArray

from scenarios.draws import Draws, seeded_as_r
from scenarios.errors import ScenarioError
from scenarios.identity import identity, stream
from scenarios.spec import POOL_ROWS, Simulation

Floats = NDArray[np.float64]
Outcomes = NDArray[np.bool_]
Term = tuple[int, ...]

VARIANCE_TOLERANCE = 0.001
LARGEST_SCALE = 1000.0


@dataclass(frozen=True)
class Rows:
    x: Floats  # rows × covariates
    y: Outcomes


@dataclass(frozen=True)
class Sample(Rows):
    test: Rows
    redraws: int  # draws thrown away because one class was absent
    groups: NDArray[np.int64] | None = None
    names: tuple[str, ...] = ()  # of the columns; x1, x2, ... if empty


@dataclass(frozen=True)
class Population:
    key: int
    terms: tuple[Term, ...]
    coefficients: Floats
    pool_scale: float
    test_scale: float
    pool: Floats  # covariates × rows
    pool_risks: Floats
    outcome_columns: tuple[Outcomes, ...]
    test: Rows
    test_risks: Floats

    def outcomes(self, replication: int) -> Outcomes:
        """The pool's outcomes in a replication, counted from 1."""
        if replication <= len(self.outcome_columns):
            return self.outcome_columns[replication - 1]
        return stream(self.key, "outcomes", replication).random(POOL_ROWS) < self.pool_risks

    def sample(self, n: int, replication: int) -> Sample:
        outcomes = self.outcomes(replication)
        random = stream(self.key, "sample", n, replication)
        for redraws in count():
            rows = random.choice(POOL_ROWS, n, replace=False)
            if 0 < outcomes[rows].sum() < n:
                return Sample(np.ascontiguousarray(self.pool[:, rows].T), outcomes[rows], self.test, redraws)
        raise AssertionError


def generate(data: Simulation, seed: int) -> Population:
    """Draw a population. The order of the draws is the thesis's, and every later number depends on it."""
    key = identity(data.key, seed)
    draws = Draws(seeded_as_r(seed) if data.stream == "r" else np.random.MT19937(identity("truth", seed)))
    coefficients = np.concatenate(
        [
            np.resize(draws.uniform(distinct), effects)
            for effects, distinct in zip(data.effects, data.distinct_coefficients, strict=True)
        ]
    )
    terms = _draw_terms(data, draws)

    pool = _draw_covariates(data, POOL_ROWS, draws)
    signal = _signal(pool, terms, coefficients)
    pool_scale = _scale(signal, data.outcome_variance, seed)
    pool_risks = _risks(signal, pool_scale)
    outcome_columns = tuple(draws.bernoulli(pool_risks) for _ in range(data.outcome_columns))

    test = _draw_covariates(data, data.test_rows, draws)
    signal = _signal(test, terms, coefficients)
    test_scale = _scale(signal, data.outcome_variance, seed) if data.rescale_test else pool_scale
    test_risks = _risks(signal, test_scale)
    test_rows = Rows(np.ascontiguousarray(test.T), draws.bernoulli(test_risks))
    return Population(
        key, terms, coefficients, pool_scale, test_scale, pool, pool_risks, outcome_columns, test_rows, test_risks
    )


def _draw_terms(data: Simulation, draws: Draws) -> tuple[Term, ...]:
    terms: list[Term] = [(covariate,) for covariate in range(data.covariates)]
    for depth, effects in enumerate(data.effects[1:], start=2):
        ranks = draws.sample(effects, comb(data.covariates, depth))
        terms += [combination_at(rank, data.covariates, depth) for rank in ranks]
    return tuple(terms)


def combination_at(rank: int, items: int, size: int) -> Term:
    """The combination that stands at `rank` when all are listed in lexicographic order."""
    chosen: list[int] = []
    item = 0
    while len(chosen) < size:
        starting_here = comb(items - item - 1, size - len(chosen) - 1)
        if rank < starting_here:
            chosen.append(item)
        else:
            rank -= starting_here
        item += 1
    return tuple(chosen)


def _draw_covariates(data: Simulation, rows: int, draws: Draws) -> Floats:
    columns = np.empty((data.covariates, rows))
    for covariate, column in enumerate(columns):
        column[:] = draws.normal(rows) if covariate < data.continuous else 2 * (draws.uniform(rows) >= 0.5) - 1
    return columns


def _signal(columns: Floats, terms: tuple[Term, ...], coefficients: Floats) -> Floats:
    signal = np.zeros(columns.shape[1])
    for term, coefficient in zip(terms, coefficients, strict=True):
        signal += coefficient * columns[list(term)].prod(axis=0)
    return signal


def _risks(signal: Floats, scale: float) -> Floats:
    # This very form matters: a risk that rounds to exactly 1 takes no number from R's stream.
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-scale * signal))


def _scale(signal: Floats, outcome_variance: float, seed: int) -> float:
    """The first midpoint of a bisection at which the mean of p(1 − p) is near enough."""
    low, high = 0.0, LARGEST_SCALE
    for _ in range(60):
        scale = (low + high) / 2
        risks = _risks(signal, scale)
        variance = float(np.mean(risks * (1 - risks)))
        if abs(variance - outcome_variance) <= VARIANCE_TOLERANCE:
            return scale
        low, high = (scale, high) if variance > outcome_variance else (low, scale)
    raise ScenarioError(
        f"outcome_variance = {outcome_variance} is out of reach for seed {seed}: effects cancel on so many "
        f"rows that it cannot go below {variance:.3f}. Raise it, or use more distinct_coefficients."
    )
