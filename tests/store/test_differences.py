"""The intervals of the differences, the seeds that a run adds, and the answer against a margin."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from benchmarks.coverage import compare_again, made_up_store
from breakeven.engine import measures
from breakeven.engine.analysis.precision import seeds_by_default, seeds_for_precision
from breakeven.scenarios.sources.rows import fixed_signs
from breakeven.scenarios.spec import Scoring
from breakeven.store import queries
from breakeven.store.comparing.differences import Results, differences
from breakeven.store.measures import MEASURES
from breakeven.store.rows import Difference

SIZES = [100, 200, 400, 800]
TWO = ["regression", "ml"]


def differences_of(db, measure="auc"):
    return queries.differences(db, ["0"], measure)["0"]


def race(gaps, noise=0.001):
    """One study of ten seeds whose mean differences are exactly `gaps`."""
    wobble = noise * np.linspace(-1, 1, 10)[:, None]
    values = np.stack([np.full((10, len(gaps)), 0.7), 0.7 + np.array(gaps) + wobble], axis=1)
    return made_up_store(values[None], TWO, SIZES[: len(gaps)])


def compared(values, is_ml=(False, True), sizes=(100,), **known):
    names = [f"m{k}" for k in range(len(is_ml))]
    return differences(Results(values, True, np.array(sizes), names, np.array(is_ml), **known))


@pytest.mark.parametrize(("measure", "sign"), [("auc", 1), ("brier", -1)])
def test_two_methods_get_the_paired_t_interval(measure, sign):
    half = np.random.default_rng(1).normal(0, 0.02, (1, 2, 2, 2))
    values = np.array([0.5, 0.52])[:, None] + np.concatenate([half, -half, 0 * half[:, :1]], axis=1)  # no skew
    rows = differences_of(made_up_store(values, TWO, SIZES[:2], measure), measure)
    for row, (regression, ml), share in zip(rows, sign * values[0].T, (1 / 3, 2 / 3), strict=True):
        paired = stats.ttest_rel(ml, regression)
        assert row.difference == pytest.approx((ml - regression).mean())
        assert (row.lower, row.upper) == pytest.approx(paired.confidence_interval(0.95), abs=1e-9)
        # Five seeds say too little about the correlation between sizes, so the band is Bonferroni's.
        assert (row.band_lower, row.band_upper) == pytest.approx(paired.confidence_interval(1 - 0.05 * share), abs=1e-9)


def test_methods_that_are_copies_or_far_behind_widen_nothing():
    values = np.random.default_rng(2).normal(0.7, 0.02, (40, 1, 1, 3))
    [alone] = compared(values[..., :2])
    crowd = np.concatenate([values[..., [0, 0, 1, 1]], values[..., 2:] - 0.2], axis=3)
    [among] = compared(crowd, is_ml=(False, False, True, True, True))
    assert (among["lower"], among["upper"]) == pytest.approx((alone["lower"], alone["upper"]))


def test_sizes_that_err_together_narrow_the_band():
    values = np.random.default_rng(3).normal(0.7, 0.02, (100, 1, 4, 2))

    def widening(values):
        return np.mean(
            [(r["band_upper"] - r["band_lower"]) / (r["upper"] - r["lower"]) for r in compared(values, sizes=SIZES)]
        )

    def expected(shares):
        return stats.norm.isf(0.025 * np.array(shares)).mean() / stats.norm.isf(0.025)

    assert widening(values[:, :, [0] * 4]) == pytest.approx(expected([1 / 4, 1 / 3, 1 / 2, 1]), rel=0.03)
    assert widening(values) == pytest.approx(expected([0.12, 0.16, 0.24, 0.48]), rel=0.04)


def test_drawn_truths_with_replications_are_taken_as_given():
    random = np.random.default_rng(4)
    half = random.normal(0, 0.01, (5, 3, 1))
    gaps = np.linspace(-0.05, 0.15, 5)[:, None, None] + np.concatenate([half, -half], axis=1)
    values = np.stack([0 * gaps, gaps], axis=3)
    [row] = compared(values, truths_are_drawn=True)
    reach = stats.t.isf(0.025, 25) * np.sqrt(gaps.var(axis=1, ddof=1).mean() / 30)
    assert (row["lower"], row["upper"]) == pytest.approx((0.05 - reach, 0.05 + reach))
    between = stats.ttest_1samp(gaps.mean(axis=(1, 2)), 0).confidence_interval()
    assert (row["new_truths_lower"], row["new_truths_upper"]) == pytest.approx(between)
    [fixed] = compared(values)
    assert (fixed["lower"], fixed["upper"]) == pytest.approx(between)


def scored(y, risks):
    return measures.prepare(y, risks, risks > 0.4, Scoring(threshold=0.4))


@pytest.mark.parametrize("measure", [each for each in MEASURES.values() if each.influence], ids=lambda each: each.name)
def test_a_rows_influence_is_what_leaving_it_out_changes(measure):
    random = np.random.default_rng(5)
    risks = random.random(400).round(2).clip(0.01, 0.99)
    y = random.random(400) < risks
    whole = measure.compute(scored(y, risks))
    changes = [whole - measure.compute(scored(np.delete(y, row), np.delete(risks, row))) for row in range(20)]
    assert measure.influence(scored(y, risks))[:20] == pytest.approx(changes, rel=0.01, abs=1e-12)


@pytest.mark.parametrize("rows_each", [1, 4])
def test_on_real_data_the_rows_error_is_that_of_the_population(rows_each):
    """Two fixed rules are scored on splits of pilots. A person's rows are copies, so only people count."""
    random, people = np.random.default_rng(6), 160
    gaps, errors = [], []
    for pilot in range(60):
        y = random.random(people) < 0.4
        risks = stats.norm.cdf(y[:, None] + random.normal(size=(people, 2)))
        values, sums = np.zeros((12, 1, 1, 2)), np.zeros((12, 40, 1, 2))
        for seed in range(12):
            tested = np.repeat(random.choice(people, 80, replace=False), rows_each)
            signs = fixed_signs(tested, people, np.random.default_rng(pilot))
            for method in (0, 1):
                rows = scored(y[tested], risks[tested, method])
                values[seed, 0, 0, method] = MEASURES["auc"].compute(rows)
                sums[seed, :, 0, method] = MEASURES["auc"].influence(rows) @ signs
        [row] = compared(values, sizes=[2], overlap=1.0, data_rows=people * rows_each, influences=sums)
        gaps.append(metrics.roc_auc_score(y, risks[:, 1]) - metrics.roc_auc_score(y, risks[:, 0]))
        errors.append(row["se_rows"])
    assert np.mean(errors) == pytest.approx(np.std(gaps), rel=0.2)


def test_slopes_on_either_side_of_one_are_compared_by_distance():
    values = np.array([0.8, 1.1])[:, None] + np.random.default_rng(3).normal(0, 0.001, (1, 8, 2, 1))
    [row] = differences_of(made_up_store(values, TWO, [100], "calibration_slope"), "calibration_slope")
    assert row.leader == "ml"
    assert (row.lower, row.difference, row.upper) == pytest.approx((0.1, 0.1, 0.1), abs=0.003)


def test_only_shared_samples_are_compared():
    db = race([0.01])
    db.execute("DELETE FROM fits WHERE method_key = 1 AND seed IN (0, 9); UPDATE fits SET auc = 0.1 WHERE seed = 0")
    compare_again(db)
    [row] = differences_of(db)
    assert (row.difference, row.seeds, row.leader) == (pytest.approx(0.01), 8, "ml")


def interval(half_width, se_seeds, se_rows=0.0, seeds=20, middle=0.0):
    limits = (middle - half_width, middle + half_width) if half_width else (None, None)
    return Difference(100, "a", "b", 0, 0, middle, *limits, *limits, None, seeds, se_seeds, se_rows, None, None)


def test_seeds_are_added_for_width_alone_and_only_where_they_help():
    assert seeds_for_precision(interval(None, None, seeds=2), 0.01) == 5
    assert seeds_for_precision(interval(0.009, 0.004), 0.01) == 20
    assert seeds_for_precision(interval(0.012, 0.006), 0.01) == 29
    assert seeds_for_precision(interval(0.1, 0.04, seeds=6), 0.01) == 12
    for middle in (0, 0.017, -0.5):
        assert seeds_by_default(interval(0.016, 0.008, middle=middle), 0.01, is_largest=False) == 60
    assert seeds_by_default(interval(0.008, 0.004), 0.01, is_largest=False) == 20
    assert seeds_by_default(interval(0.008, 0.004), 0.01, is_largest=True) == 60
    assert seeds_by_default(interval(0.022, 0.004, se_rows=0.01), 0.01, is_largest=True) == 20


@pytest.mark.parametrize(
    ("gaps", "answer", "pays_from", "leads_from"),
    [
        ([-0.02, 0.0, 0.02, 0.04], "ML pays off", 200 * 2**0.5, 400),
        ([0.03, 0.03], "ML pays off", None, 100),
        ([0.05, 0.005], "regression is enough", None, 100),
        ([0.02, -0.03], "regression is enough", None, None),
        ([-0.02, 0.01], "ML leads", None, 200),
    ],
)
def test_the_answer_goes_by_the_margin(gaps, answer, pays_from, leads_from):
    db = race(gaps)
    query = "SELECT answer, pays_from, leads_from, pays_from_lower, pays_from_upper FROM answers"
    [(*found, lower, upper)] = db.execute(query).fetchall()
    assert found == [answer, pays_from and pytest.approx(pays_from), leads_from]
    assert pays_from is None or lower < pays_from < upper
    assert db.execute("SELECT answer FROM answers_for(0.1)").fetchall() == [("regression is enough",)]
    db.execute("UPDATE definitions SET margin = 0.1")
    assert db.execute("SELECT answer FROM answers").fetchall() == [("regression is enough",)]


def test_a_wide_interval_is_too_close_to_call_but_keeps_a_one_sided_finding():
    [(answer, lower)] = (
        race([-0.1, 0.005], noise=0.05).execute("SELECT answer, pays_from_lower FROM answers").fetchall()
    )
    assert answer == "too close to call" and 150 < lower < 200
