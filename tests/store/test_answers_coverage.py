"""A quick, seeded part of benchmarks/coverage.py."""

import pytest

from benchmarks import coverage


def studies(name, seeds):
    """Five skewed seeds are within three points of the bound, which 300 studies cannot resolve."""
    return 2000 if (name, seeds) == ("skewed seed effects", 5) else 300


@pytest.mark.parametrize("seeds", [5, 20])
@pytest.mark.parametrize("name", coverage.CROSSING)
def test_intervals_cover_the_truth(name, seeds):
    covered = coverage.coverage(coverage.CROSSING[name], seeds, studies(name, seeds))
    assert min(covered["interval"], covered["band"], covered["break-even"]) >= 0.9


@pytest.mark.parametrize("seeds", [5, 20])
@pytest.mark.parametrize("name", coverage.EQUAL)
def test_equally_good_methods_are_undecided(name, seeds):
    assert coverage.undecided(coverage.EQUAL[name], seeds, studies(name, seeds)) >= 0.9


def test_the_default_design_finds_a_gap_of_two_hundredths():
    assert min(coverage.power(coverage.GAP, 300).values()) >= 0.8


def test_sizes_needed_cover_the_truth():
    assert min(coverage.needed_coverage(20, 300).values()) >= 0.9


def test_many_splits_of_real_data_still_cover_the_truth():
    assert coverage.real_coverage(100, 300) >= 0.9
