"""Calibration is judged fit by fit, never by a mean."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import compare_again, made_up_store
from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.exhibits import answer as wording
from breakeven.engine.exhibits import sizes_needed
from breakeven.engine.exhibits.curves import calibration_table
from breakeven.scenarios.catalog import resolve
from breakeven.store.rows import Target

SLOPE, INTERCEPT = "calibration_slope", "calibration_intercept"
TWO = ["regression", "ml"]


def study_of(db, measure=SLOPE, targets=()):
    """The made-up store's first study. It has no scenario of its own, so it borrows one."""
    return StudyResults(db, resolve(["E-21"])[0].model_copy(update={"name": "0"}), measure, targets)


def one_method(*fits_by_size):
    sizes = [100 * 2**k for k in range(len(fits_by_size))]
    return made_up_store(np.array(fits_by_size, float).T[None, :, None], ["regression"], sizes, SLOPE)


def needed(db, target=0.9):
    return study_of(db, targets=[Target(SLOPE, target)]).sizes_needed[0]


@pytest.mark.parametrize(("measure", "ideal"), [(SLOPE, 1), (INTERCEPT, 0)])
def test_errors_on_either_side_do_not_cancel(measure, ideal):
    scattered, steady = np.resize([-0.6, 0.6], 20), np.linspace(0.04, 0.06, 20)
    values = ideal + np.stack([scattered, steady], axis=1)[None, :, :, None] + np.zeros(2)
    db = made_up_store(values, TWO, [100, 200], measure)
    answer = study_of(db, measure, [Target(measure, ideal - 0.1)])
    assert [lead[2:] for lead in study_of(db, measure).leads] == [(0.6, "m1", pytest.approx(0.05), "ml")] * 2
    assert [row.difference for row in answer.differences] == pytest.approx([0.55] * 2)
    assert (answer.break_even.verdict, answer.label.pattern, answer.firmness[:2]) == ("ML throughout", "A", ("A", 1))
    assert [row.verdict for row in answer.sizes_needed] == ["not reached"] * 2 + ["from the start"] * 2
    assert f"typical distance from {ideal}" in wording.headline(answer)


def test_a_few_wild_slopes_do_not_cost_a_calibrated_method_its_lead():
    values = np.array([[1.02] * 17 + [40.0] * 3, [1.3] * 20]).T[None, :, :, None]
    db = made_up_store(values, TWO, [100], SLOPE)
    [row] = study_of(db, SLOPE).differences
    assert (row.leader, row.difference) == ("regression", pytest.approx(-0.28))


def test_the_summary_and_the_ranking_agree_with_numpy():
    random = np.random.default_rng(1)
    slopes = random.lognormal(0, 0.2, (1, 21, 4, 3))
    db = made_up_store(slopes, TWO * 2, [100, 200, 400], SLOPE)
    db.execute("UPDATE fits SET calibration_slope = NULL WHERE seed < method_key")
    db.execute("UPDATE fits SET status = 'error' WHERE seed = 20")
    compare_again(db)
    kept = np.where(np.arange(21)[:, None, None] < np.arange(4)[:, None], np.nan, slopes[0])
    kept[20] = np.nan
    distances = np.nan_to_num(abs(kept - 1), nan=np.inf)
    typical = np.median(distances, axis=0)
    points = sorted(study_of(db, SLOPE).curves, key=lambda point: (point.method, point.n))
    assert [point.median for point in points] == pytest.approx(np.nanmedian(kept, axis=0).ravel())
    assert [point.lower_quartile for point in points] == pytest.approx(np.nanquantile(kept, 0.25, axis=0).ravel())
    assert [point.distance for point in points] == pytest.approx(typical.ravel())
    assert [point.in_range for point in points] == list((distances <= 0.1).sum(axis=0).ravel())
    gaps = typical[::2].min(axis=0) - typical[1::2].min(axis=0)
    assert [row.difference for row in study_of(db, SLOPE).differences] == pytest.approx(gaps)
    assert [lead.regression - lead.ml for lead in study_of(db, SLOPE).leads] == pytest.approx(gaps)
    assert study_of(db, SLOPE).firmness.pattern == study_of(db).label.pattern


def test_a_huge_mean_slope_is_not_calibration():
    db = one_method([0.3] * 15 + [1] + [40] * 4, [0.7] * 20, [0.95] * 20)
    answer = study_of(db, SLOPE)
    [sentence] = [text for text in wording.explain_sizes(answer) if "calibration" in text]
    assert needed(db).n == pytest.approx(200 * 2**0.8)
    assert sentence.startswith("To reach calibration slope from 0.9 to 1.1 in most fits, m0 needs about 3")
    first = calibration_table(answer).rows[0]
    assert (first[-4], first[-3][:5], first[-2:]) == ("0.300", "8.275", ["0.700", "1 of 20"])


@pytest.mark.parametrize(
    ("slopes", "spoil", "calibrated"),
    [
        ([0.9] * 3 + [1.1] * 3 + [5] * 4, "", True),
        ([1] * 5 + [1.11] * 5, "", False),
        ([2] * 10, "", False),
        ([1] * 10, "calibration_slope = NULL WHERE seed < 4", True),
        ([1] * 10, "calibration_slope = NULL WHERE seed < 5", False),
        ([1] * 6 + [2] * 4, "status = 'error' WHERE seed = 0", False),
    ],
)
def test_calibrated_takes_more_than_half_of_all_fits(slopes, spoil, calibrated):
    db = one_method(slopes)
    if spoil:
        db.execute(f"UPDATE fits SET {spoil}")
    assert db.execute(f"SELECT calibrated FROM calibration_summary WHERE measure = '{SLOPE}'").fetchall() == [
        (calibrated,)
    ]
    assert {needed(db, end).verdict for end in (0.9, 1.1)} == {"from the start" if calibrated else "not reached"}


def test_a_lucky_small_size_is_not_the_size_needed():
    good, bad = [1.0] * 10, [1.2] * 10
    assert needed(one_method(good, good, bad)).verdict == "not reached"
    assert needed(one_method(good, bad, good)).n == pytest.approx(200 * 2**0.5)


def test_a_method_whose_slope_is_mostly_undefined_cannot_lead():
    db = made_up_store(np.array([1, 0.5, 0.7])[:, None] + np.zeros((1, 10, 3, 1)), ["regression", *TWO], [100], SLOPE)
    db.execute("UPDATE fits SET calibration_slope = NULL WHERE method_key = 0 AND seed > 1")
    compare_again(db)
    [lead], [row] = study_of(db, SLOPE).leads, study_of(db, SLOPE).differences
    assert (lead.best_regression, lead.leader) == (row.best_regression, row.leader) == ("m1", "ml")


def test_two_targets_that_name_one_range_are_listed_once():
    answer = study_of(one_method([1] * 10), SLOPE, [Target(SLOPE, 0.9), Target(SLOPE, 1.1)])
    assert [row[:3] for row in sizes_needed.table(answer).rows] == [
        ["calibration slope from 0.9 to 1.1", "m0", "≤ 100"]
    ]


@pytest.mark.parametrize("seeds", [5, 20])
def test_intervals_cover_the_difference_in_typical_distance_of_skewed_slopes(seeds):
    def slopes(studies, seeds):
        random = np.random.default_rng(seeds)
        luck = random.normal(size=(studies, seeds, 1, 1)) + random.normal(size=(studies, seeds, 2, 1))
        return np.exp(luck * np.array([0.6, 0.3])[:, None] - 0.2)

    regression, ml = np.median(abs(slopes(1, 400_000) - 1), axis=1).ravel()
    db = made_up_store(slopes(400, seeds), TWO, [100], SLOPE)
    [(covered, width, error)] = db.execute(f"""
        SELECT avg(({regression - ml} BETWEEN lower AND upper)::INT), median(upper - lower), stddev(difference)
        FROM differences WHERE measure = '{SLOPE}'
    """).fetchall()
    assert covered >= 0.92
    assert width / 2 <= 1.5 * stats.t.isf(0.025, seeds - 1) * error
