"""The quick, seeded part of the fault suite."""

import pytest

from benchmarks.faults import CASES, Trial

REPLICATIONS = 25


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    return Trial(tmp_path_factory.mktemp("calm"), REPLICATIONS).finish()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_a_resumed_run_has_the_measures_of_an_undisturbed_one(case, tmp_path, undisturbed):
    trial = Trial(tmp_path, REPLICATIONS)
    case(trial)
    assert trial.finish() == undisturbed
