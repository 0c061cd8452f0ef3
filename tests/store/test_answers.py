import json
import re

import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import compare_again, made_up_store
from breakeven.engine.analysis.precision import precision
from breakeven.engine.analysis.results import CatalogResults, StudyResults
from breakeven.engine.exhibits import answer as wording
from breakeven.engine.exhibits import sizes_needed
from breakeven.engine.exhibits.catalog import answers_table, levels_table
from breakeven.engine.publishing import summary
from breakeven.scenarios.catalog import resolve
from breakeven.store.rows import Target
from breakeven.store.schema import expand
from breakeven.store.writing import sweeps

SIZES = [100, 200, 400, 800]
TWO = ["regression", "ml"]


def study_of(db, measure="auc", targets=()):
    """The made-up store's first study. It has no scenario of its own, so it borrows one."""
    return StudyResults(db, resolve(["E-21"])[0].model_copy(update={"name": "0"}), measure, targets)


def race(gaps, seeds=10, noise=0.001, measure="auc"):
    """One study whose mean differences are exactly `gaps`."""
    wobble = noise * np.linspace(-1, 1, seeds)[:, None]
    values = np.stack([np.full((seeds, len(gaps)), 0.7), 0.7 + np.array(gaps) + wobble], axis=1)
    return made_up_store(values[None], TWO, SIZES[: len(gaps)], measure)


def test_quantiles_are_scipys():
    grid = "(FROM (SELECT unnest([4, 5, 7, 19, 99, 9999])::DOUBLE AS df), (SELECT unnest([1, 3, 40, 2000]) AS k))"
    query = f"WITH grid AS {grid} SELECT df, k, z_x, t_x FROM ({expand('{quantile(grid; x; k)}')})"
    df, k, z, t = np.array(race([0]).execute(query).fetchall()).T
    assert z == pytest.approx(stats.norm.isf(0.025 / k), rel=1e-7)
    assert t == pytest.approx(stats.t.isf(0.025 / k, df), rel=2e-5)


def test_a_method_that_fails_often_neither_leads_nor_reaches_a_target():
    db = made_up_store(np.broadcast_to(np.array([0.7, 0.9, 0.6])[:, None], (1, 10, 3, 2)), [*TWO, "ml"], [100, 200])
    db.execute("UPDATE fits SET status = 'error' WHERE method_key = 1 AND seed < 200 / n")
    compare_again(db)
    assert [(row.best_ml, row.leader) for row in study_of(db, "auc").differences] == [
        ("m2", "regression"),
        ("m1", "ml"),
    ]
    assert [row.n for row in study_of(db, targets=[Target("auc", 0.8)]).sizes_needed if row.method == "m1"] == [
        200,
        200,
    ]


@pytest.mark.parametrize(
    ("gaps", "verdict", "n", "closed", "words"),
    [
        (
            [-0.02, -0.01, 0.03, 0.04],
            "ML overtakes",
            200 * 2**0.25,
            (True, True),
            "machine learning overtakes regression, is about 238 rows (",
        ),
        (
            [-0.02, 0.02, 0.02, -0.02],
            "regression overtakes",
            400 * 2**0.5,
            (True, True),
            "m1 leads from 200 to 400 rows, by up to 0.020.",
        ),
        ([0.01, 0.02], "ML throughout", None, (False, False), "m1 leads at every size tried, from 100 rows on."),
        ([-0.01, -0.02], "regression throughout", None, (False, False), "m0 leads at every size"),
        ([-0.0001, 0.0199], "ML in the end", 100 * 2**0.005, (False, True), "is about 100 rows (100 at most)"),
        ([-0.0001, -0.02], "regression in the end", None, (False, True), "it is not before 200 rows"),
        ([-0.0199, 0.0001], "undecided in the end", 100 * 2**0.995, (True, False), "it is not before 200 rows"),
        ([-0.0001, 0.0001], "undecided", None, (False, False), "Regression is enough."),
    ],
)
def test_break_even(gaps, verdict, n, closed, words):
    answer = study_of(race(gaps), "auc")
    even = answer.break_even
    assert (even.verdict, even.n) == (verdict, n and pytest.approx(n))
    assert (even.lower is not None, even.upper is not None) == closed
    assert n is None or (even.lower or 0) < n < (even.upper or np.inf)
    assert words in wording.headline(answer)
    assert json.loads(json.dumps(summary.as_json(answer), allow_nan=False))["break_even"]["verdict"] == verdict


@pytest.mark.parametrize(
    ("gaps", "noise", "name", "opening"),
    [
        ([-0.02, 0.0, 0.02, 0.04], 0.01, "ML pays off", "Machine learning pays off from about 280 rows (240 to 330). "),
        ([0.03, 0.03], 0.01, "ML pays off", "Machine learning pays off at every size tried, from 100 rows on. "),
        ([0.011, 0.03], 0.01, "ML pays off", "Machine learning pays off from 110 rows on, and perhaps sooner. "),
        (
            [0, 0.003],
            0.01,
            "regression is enough",
            "Regression is enough. At 200 rows machine learning gains at most 0.008",
        ),
        (
            [0, -0.02],
            0.01,
            "regression is enough",
            "Regression is enough. At 200 rows machine learning is 0.020 (0.015 to",
        ),
        ([0, 0.009], 0.01, "ML leads", "Machine learning leads, but perhaps by too little to matter. At 200 rows"),
        (
            [0, 0.002],
            0.04,
            "too close to call",
            "Too close to call: at 200 rows machine learning is between 0.017 worse",
        ),
    ],
)
def test_the_first_sentence_is_one_of_the_four_answers(gaps, noise, name, opening):
    study = study_of(race(gaps, noise=noise))
    assert wording.sentences(study)[0].startswith(opening)
    assert summary.as_json(study)["decision"]["answer"] == name
    if study.answer.leads_from not in (None, 100, study.answer.largest_n):
        assert f"m1 leads from {study.answer.leads_from} rows on." in wording.details(study)


def test_the_seeds_that_are_advised_settle_the_answer():
    advice = wording.details(study_of(race([0, 0.002], noise=0.04)))
    seeds = int(re.search(r"--seeds 1-(\d+)", advice)[1])
    assert study_of(race([0, 0.002], seeds=seeds, noise=0.04)).answer.answer == "regression is enough"
    assert study_of(race([0, 0.002], seeds=seeds // 2, noise=0.04)).answer.answer == "too close to call"


def test_real_data_speak_of_the_population_and_of_more_patients():
    db = race([0.002, 0.002], seeds=100, noise=0.04)
    db.execute("UPDATE definitions SET source = 'real', data_rows = 500; UPDATE fits SET test_rows = 100")
    compare_again(db)
    study = study_of(db)
    assert "patients in place of 500, and not just more splits" in wording.details(study)
    assert "the population that the 500 rows came from" in wording.small_print(study)


def test_a_size_whose_interval_is_open_at_both_ends_is_not_shown():
    values = np.array([0.799, 0.801]) + 0.05 * np.linspace(-1, 1, 10)[None, :, None, None]
    study = study_of(made_up_store(values, ["regression"], [100, 200]), targets=[Target("auc", 0.8)])
    average = study.sizes_needed[0]
    assert average.n and (average.lower, average.upper) == (None, None)
    assert sizes_needed.needed_text(average) == "cannot tell"
    assert wording.explain_sizes(study) == []


def test_break_even_limits_are_where_the_intervals_cross_zero():
    db = race([-0.01, 0.02], noise=0.01)
    rows, even = study_of(db, "auc").differences, study_of(db, "auc").break_even
    edges = ([row.upper for row in rows], [row.lower for row in rows])
    assert [even.lower, even.upper] == pytest.approx([np.exp(np.interp(0, e, np.log([100, 200]))) for e in edges])


def test_four_seeds_give_no_verdict():
    db = race([-0.1, 0.2], seeds=4)
    answer = study_of(db, "auc")
    assert {(row.lower, row.band_upper, row.leader) for row in answer.differences} == {(None, None, None)}
    assert answer.break_even[:4] == ("too few seeds", None, None, None)
    assert {(row.verdict, row.n) for row in answer.sizes_needed} == {("too few seeds", None)}
    assert answer.firmness.firmness is None
    assert "--seeds 1,2,3,4,5" in wording.headline(answer)


def test_a_size_with_few_seeds_is_left_out_and_named():
    db = race([0.02, 0.02, -0.05])
    db.execute("DELETE FROM fits WHERE n = 400 AND seed > 1")
    compare_again(db)
    answer = study_of(db, "auc")
    assert (answer.break_even.verdict, answer.break_even.largest_n) == ("ML throughout", 200)
    assert "The results at 400 rows are left out, for having under 5 seeds." in wording.headline(answer)


def test_more_splits_of_real_data_do_not_make_a_trivial_gap_certain():
    db = race([0.002, 0.002], seeds=400, noise=0.02)
    assert study_of(db, "auc").break_even.verdict == "ML throughout"
    db.execute("UPDATE definitions SET source = 'real', data_rows = 500; UPDATE fits SET test_rows = 100")
    compare_again(db)
    variance = np.var(0.02 * np.linspace(-1, 1, 400), ddof=1) * (1 / 400 + 100 / 400)
    now = precision(db, "0", "auc")
    assert now == (400, pytest.approx(stats.t.isf(0.025, 399) * variance**0.5, rel=1e-4))
    assert study_of(db, "auc").break_even.verdict == "undecided"
    assert study_of(db, "auc").firmness.firmness < 0.75


def test_firmness_is_the_binomial_chance_of_keeping_the_label():
    values = np.full((1, 5, 2, 2), 0.7)
    values[0, :, 1] += np.array([[0.01] * 3 + [-0.01] * 2, [0.05] * 5]).T
    db = made_up_store(values, TWO, [100, 200])
    firm = study_of(db, "auc").firmness
    assert (firm.pattern, firm.runner_up) == ("A", "F")
    assert firm.firmness == pytest.approx(stats.binom.sf(2, 5, 0.6), abs=0.06)
    assert firm.firmness + firm.runner_up_share == pytest.approx(1)


def test_sizes_needed():
    values = np.array([0.7, 0.76, 0.84, 0.9]) + np.random.default_rng(4).normal(0, 0.01, (1, 20, 1, 4))
    db, x = made_up_store(values, ["regression"], SIZES), values[0, :, 0]

    def size(curve, target):
        return pytest.approx(np.exp(np.interp(target, curve, np.log(SIZES))), rel=1e-5)

    average, assured = study_of(db, targets=[Target("auc", 0.8)]).sizes_needed
    assert average.n == size(x.mean(axis=0), 0.8)
    assert average.upper == size(x.mean(axis=0) - stats.t.isf(0.025, 19) * stats.sem(x), 0.8)
    assert average.lower == size(x.mean(axis=0) + stats.t.isf(0.025 / 4, 19) * stats.sem(x), 0.8)
    assert assured.n == size(np.quantile(x, 0.2, axis=0, method="median_unbiased"), 0.8)
    assert assured.lower < assured.n < assured.upper == size(x.min(axis=0), 0.8)
    assert sizes_needed.needed_text(study_of(db, targets=[Target("auc", 0.99)]).sizes_needed[0]) == "> 800"
    assert sizes_needed.needed_text(study_of(db, targets=[Target("auc", 0.5)]).sizes_needed[0]) == "≤ 100"
    assert not any(row.of_ceiling for row in study_of(db).sizes_needed)

    db.execute("""
        INSERT INTO populations BY NAME SELECT 0 AS data_key, 0 AS scoring_key, range AS seed, 0.9 AS auc FROM range(20);
        UPDATE fits SET brier = 1 - auc
    """)
    by_target = {row[:3]: row.n for row in study_of(db).sizes_needed if row.assurance == "average"}
    assert by_target["auc", 0.02, True] == size(x.mean(axis=0), 0.88)
    assert study_of(db, targets=[Target("auc", 0.1, True)]).sizes_needed[0].n == pytest.approx(average.n)
    assert study_of(db, targets=[Target("brier", 0.2)]).sizes_needed[1].n == pytest.approx(assured.n)


def test_a_sweeps_factors_become_typed_columns_and_drivers():
    values = np.full((2, 5, 2, 2), 0.7)
    values[:, :, 1] += np.array([[-0.01, -0.02], [-0.03, 0.03]])[:, None]
    db = made_up_store(values, TWO, [100, 400])
    db.execute("""
        UPDATE definitions SET formula_order = 2, factors = [
            {name: 'noise', value: (10 * data_key)::VARCHAR}, {name: 'Scenario', value: 'true'},
            {name: 'a"; DROP TABLE fits; --''', value: '[b]'}, {name: 'prevalence', value: '0.1'}
        ];
        INSERT INTO populations BY NAME
        SELECT range AS data_key, 0 AS scoring_key, 0 AS seed, [0.9, 0.4 * range] AS unexpressed FROM range(2)
    """)
    sweeps.update_view(db)
    assert db.execute("FROM sweeps WHERE noise > 5").fetchall() == [("1", "made up", True, "[b]", 10, 0.1)]
    assert [column[0] for column in db.description][2:4] == ["Scenario_", "a\"; DROP TABLE fits; --'"]
    assert [(row.verdict, row.break_even, row.unexpressed) for row in CatalogResults(db, "made up", "auc").drivers] == [
        ("regression throughout", None, 0),
        ("ML overtakes", pytest.approx(200), 0.4),
    ]
    assert levels_table(CatalogResults(db, "made up", "auc")).rows == [
        ["noise", "0", "1", "0", "1", "-0.020", ""],
        ["noise", "10", "1", "1", "0", "+0.030", "200 (of 1)"],
        ["unexpressed", "0.0", "1", "0", "1", "-0.020", ""],
        ["unexpressed", "0.4", "1", "1", "0", "+0.030", "200 (of 1)"],
    ]
    assert (
        "[b]" in answers_table(CatalogResults(db, "made up", "auc"), before=["a\"; DROP TABLE fits; --'"]).lines()[-1]
    )
