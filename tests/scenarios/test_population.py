import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.sources.draws import Draws, seeded_as_r
from breakeven.scenarios.sources.effects import combination_at
from breakeven.scenarios.sources.thesis import draw_pool
from breakeven.scenarios.spec import Simulation

RECORDED = json.loads((Path(__file__).parents[1] / "fixtures/populations.json").read_text())


def test_draws_are_those_of_r():
    draws = Draws(seeded_as_r(1))
    assert draws.uniform(2) == pytest.approx([0.265508663142100, 0.372123899636790], abs=1e-15)
    assert draws.normal(2) == pytest.approx([0.183643324222082, -0.835628612410047], abs=1e-14)
    assert [index + 1 for index in draws.sample(5, 45)] == [23, 43, 14, 18, 33]
    assert draws.bernoulli(np.array([0.5, 0.2, 0.9, 1, 0.7, 0.4])).tolist() == [0, 0, 1, 1, 0, 1]


@pytest.mark.parametrize("recorded", RECORDED, ids=lambda recorded: recorded["scenario"])
def test_populations_are_those_of_the_thesis(recorded):
    population = draw_pool(resolve([recorded["scenario"]])[0].data, recorded["seed"])
    assert [" ".join(f"x{j + 1}" for j in term) for term in population.terms] == recorded["terms"]
    assert population.coefficients == pytest.approx(recorded["coefficients"], abs=1e-10)
    assert (population.scale, population.test_scale) == (recorded["pool_scale"], recorded["test_scale"])
    assert population.columns[:, 0] == pytest.approx(recorded["pool_first_row"], abs=1e-10)
    assert [y.sum() for y in population.outcome_columns] == recorded["pool_cases_per_outcome_column"]
    assert population.test.x[0] == pytest.approx(recorded["test_first_row"], abs=1e-10)
    assert population.test.y.sum() == recorded["test_cases"]


@pytest.mark.parametrize(("items", "size"), [(1, 1), (5, 2), (7, 3), (6, 6), (9, 5)])
def test_unranking_agrees_with_listing(items, size):
    listed = list(combinations(range(items), size))
    assert [combination_at(rank, items, size) for rank in range(len(listed))] == listed


def test_replications_past_the_catalogs_get_fresh_outcomes_at_the_true_risks():
    population = draw_pool(resolve(["E-21"])[0].data, 1)
    eleventh, twelfth = population.outcomes(11), population.outcomes(12)
    assert (eleventh == population.outcomes(11)).all()
    assert np.mean(eleventh != twelfth) == pytest.approx(2 * 0.1, abs=0.01)  # twice the outcome variance
    assert eleventh.mean() == pytest.approx(population.risks.mean(), abs=0.006)


def test_a_sample_has_both_classes_and_counts_its_redraws():
    population = Simulation.model_validate({"effects": [3], "continuous": 3}).population(1)
    samples = [population.sample(2, replication) for replication in range(1, 201)]
    assert all(sample.y.sum() == 1 for sample in samples)
    assert np.mean([sample.redraws for sample in samples]) == pytest.approx(1, abs=0.35)  # geometric, p = 1/2
    assert len(np.unique(population.sample(5000, 1).x, axis=0)) == 5000


def test_an_outcome_variance_out_of_reach_is_named():
    data = Simulation.model_validate({"effects": [2], "distinct_coefficients": [1]})
    with pytest.raises(ScenarioError, match=r"allow 0\.12"):
        data.population(1)
