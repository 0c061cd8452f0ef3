"""A regression's formula: what it fits, what it is refused for, and what its identity depends on."""

import gzip
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from breakeven.engine.fitting import fitting
from breakeven.engine.methods import METHODS
from breakeven.engine.methods.contract import Problem, Settings
from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.request import ChosenDesign, RunRequest
from breakeven.engine.study.tasks import FitRequest, Task
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.formulas.bases import knots_as_rms
from breakeven.scenarios.formulas.checking import check_values
from breakeven.scenarios.formulas.design import with_formula
from breakeven.scenarios.keys import scenario_from
from breakeven.scenarios.sources.rows import RawColumns, Rows, Sample
from breakeven.scenarios.tables.encode import learn_encoding
from breakeven.scenarios.tables.model import Column

R = json.loads(gzip.decompress((Path(__file__).parents[1] / "fixtures" / "r-formulas.json.gz").read_bytes()))
STATED = {
    "covariates": {"age": {"mean": 60, "sd": 9}, "stage": {"levels": ["I", "II", "III"]}, "smoker": {"p": 0.3}},
    "odds_ratios": {"stage == II": 4, "smoker and age > 65": 3, "log(age)": 5},
    "test_rows": 300,
}


def r_sample():
    frame = pd.DataFrame(R["rows"])
    y = frame.pop("y").to_numpy(bool)
    columns = [Column(name=name, kind="numeric") for name in frame]
    for name, kind in (("sex", "binary"), ("stage", "categorical")):
        frame[name], levels = pd.factorize(frame[name], sort=True)
        columns[frame.columns.get_loc(name)] = Column(name=name, kind=kind, levels=tuple(levels))
    x, x_test = np.split(frame.to_numpy(float), [250])
    encoding = learn_encoding(x, columns)
    levels = {at: column.levels for at, column in enumerate(columns) if column.levels}
    raw = RawColumns(x, x_test, tuple(frame), levels, encoding.origins)
    test = Rows(encoding.apply(x_test), y[250:])
    return Sample(encoding.apply(x), y[:250], test, 0, encoding.names, raw_columns=lambda: raw)


@pytest.mark.parametrize("formula", R["risks"])
def test_risks_are_those_of_glm(formula):
    sample = with_formula(r_sample(), formula)
    risks = METHODS["logistic"].fit(Problem(sample.x, sample.y, sample.test.x, 1, 0), Settings()).risks
    np.testing.assert_allclose(risks, R["risks"][formula], atol=1e-7, rtol=0)


def test_knots_are_those_of_rms_also_with_ties_and_few_rows():
    for case in R["knots"]:
        for count, knots in case["by_count"].items():
            np.testing.assert_allclose(knots_as_rms(np.array(case["x"], float), int(count)), knots, atol=1e-9)


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    random = np.random.default_rng(0)
    n = 900
    frame = pd.DataFrame(
        {
            "age": random.normal(60, 9, n).round(1),
            "crp": random.lognormal(1, 0.4, n).round(2),
            "base excess": random.normal(0, 3, n).round(1),
            "sodium": random.normal(140, 4, n).round(1),
            "ward": random.integers(1, 7, n),
            "stage": random.choice(["I", "II", "III"], n, p=[0.45, 0.3, 0.25]),
            "sex": random.choice(["female", "male"], n),
            "weight": random.normal(80, 9, n).round(1),
        }
    )
    frame["dose"] = np.resize([10, 20, 20], n)[random.permutation(n)]
    frame["smoker"] = random.choice(["yes", "no"], n)
    frame["died"] = (random.random(n) < np.where(frame.ward.isin([2, 5]), 0.75, 0.3)).astype(int)
    frame.loc[::9, ["crp", "sodium"]] = np.nan
    frame.loc[::11, "stage"] = np.nan
    frame.loc[1:7, "stage"] = "Zebra"
    frame.loc[::13, "age"] = 999
    path = tmp_path_factory.mktemp("formulas") / "cohort.csv"
    frame.to_csv(path, index=False)
    return {"file": str(path), "outcome": "died", "exclude": "weight"}


def scenario_with(data, formula, **table):
    table = table or {"method": "logistic"}
    return scenario_from("mine", "mine", "", data | {"settings": {"it": table | {"formula": formula}}})


def given(data, formula, n=600):
    scenario = scenario_with(data, formula)
    return fitting.as_given_to(arms_of(scenario)["it"], scenario.data.population(1).sample(n, 1))


def fitted(scenario, name, n=200):
    task = Task(scenario.data, 1, (FitRequest(n, 1, arms_of(scenario)[name], 0.0),))
    return next(fitting.perform(task, fitting.prepare(task)))["fits"][0]


def test_a_dot_gives_the_columns_that_every_method_gets(cohort):
    usual = scenario_with(cohort, ".").data.population(1).sample(600, 1)
    own = given(cohort, "died ~ .")
    assert {"age=999", "ward=2", "stage=(missing)"} <= set(own.names)
    assert sorted(own.names) == sorted(usual.names)
    order = [own.names.index(name) for name in usual.names]
    np.testing.assert_array_equal(own.x[:, order], usual.x)
    np.testing.assert_array_equal(own.test.x[:, order], usual.test.x)


def test_a_column_brings_its_own_indicators_and_no_others(cohort):
    sample = given(cohort, "log(age) + sqrt(sodium) + log(ward)")
    assert sample.names == ("log(age)", "sqrt(sodium)", "log(ward)", "age=999", "crp=(missing) (and 1 alike)")
    assert max(sample.x[:, 0].max(), sample.test.x[:, 0].max()) < np.log(110)


def test_a_column_of_two_numbers_or_of_yes_and_no_can_be_computed_with(cohort):
    expected = given(cohort, "I((smoker == 'yes') * (10 + 10 * (dose == '20')))").x
    assert set(expected[:, 0]) == {0, 10, 20}
    for formula in ("I(smoker * dose)", "ifelse(smoker == TRUE & dose == 20, 20, 10 * smoker)"):
        np.testing.assert_array_equal(given(cohort, formula).x, expected)


def test_no_column_is_named_for_a_rare_level(cohort):
    names = given(cohort, ".^2 + factor(stage):log(crp)").names
    assert "stage=(level 4)" in names
    assert "Zebra" not in "".join(names)


def test_knots_are_learnt_from_values_that_were_not_filled_in(cohort):
    raw = scenario_with(cohort, ".").data.population(1).sample(600, 1).as_raw()
    knots = np.nanquantile(raw.x[:, raw.names.index("crp")], [0.1, 0.5, 0.9])
    np.testing.assert_allclose(given(cohort, "rcs(crp, 3)").x, given(cohort, f"rcs(crp, c{tuple(knots.tolist())})").x)


def test_random_formulas_give_finite_columns_that_no_other_test_row_changes(cohort):
    random = np.random.default_rng(1)
    population = scenario_with(cohort, ".").data.population(1)
    variables = [
        *("age", "stage", "sex", "rcs(age, 5)", "ns(crp, 4)", "poly(ward, 6)", "factor(ward)", "scale(sodium)"),
        *(
            "I(stage == 'II')",
            "rcs(ward)",
            "ns(ward, 5)",
            "log(crp)",
            "I(`base excess` - mean(age))",
            "factor(crp > 3)",
        ),
    ]
    for replication in range(1, 61):
        first, second, third = random.choice(variables, 3)
        formula = f"{first} {random.choice(list('+*:/'))} ({second} {random.choice(list('+*:'))} {third})"
        sample = population.sample(int(random.choice([2, 5, 12, 40, 150])), replication)
        raw = sample.raw_columns()
        few = Rows(sample.test.x[:3], sample.test.y[:3])
        shorter = replace(sample, test=few, raw_columns=lambda raw=raw: replace(raw, x_test=raw.x_test[:3]))
        whole, part = with_formula(sample, formula), with_formula(shorter, formula)
        assert np.isfinite(whole.x).all() and np.isfinite(whole.test.x).all(), formula
        np.testing.assert_allclose(part.x, whole.x, atol=1e-9, err_msg=formula)
        np.testing.assert_allclose(part.test.x, whole.test.x[:3], atol=1e-9, err_msg=formula)


def test_any_text_is_fitted_or_refused_with_a_message():
    random = np.random.default_rng(2)
    operands = ["age", "stage", "smoker", ".", "2", "'II'", "c(1, 2)", "df = 2", "-age", "!smoker"]
    signs = ["+", "-", "*", ":", "/", "^", "==", "<", "%in%", "&", "|", ",", "~"]
    calls = ["", "I", "log", "rcs", "ns", "poly", "factor", "pmin", "scale", "ifelse"]

    def text(depth):
        if not depth or random.random() < 0.3:
            return random.choice(operands)
        if random.random() < 0.5:
            return f"{random.choice(calls)}({text(depth - 1)})"
        return f"{text(depth - 1)} {random.choice(signs)} {text(depth - 1)}"

    data = scenario_with(STATED, ".").data
    rows = data.population(1).sample(30, 1)
    accepted = 0
    for formula in (str(text(3)) for _ in range(1500)):
        try:
            width = check_values(formula, data, rows)
        except ScenarioError:
            continue
        accepted += 1
        assert with_formula(rows, formula).x.shape == (30, width), formula
    assert accepted > 100


@pytest.mark.parametrize(
    "table",
    [
        *({"method": name} for name, method in METHODS.items() if method.uses_formula),
        {"estimator": "sklearn.linear_model:LogisticRegression", "family": "regression"},
    ],
    ids=lambda table: table.get("method", "estimator"),
)
def test_every_regression_gains_from_the_right_formula(table):
    data = {"covariates": {"a": "normal", "b": "normal"}, "coefficients": {"a * b": 3}, "test_rows": 500}
    assert fitted(scenario_with(data, "a * b", **table), "it")["auc"] > 0.8
    assert fitted(scenario_with(data, "a + b", **table), "it")["auc"] < 0.7


@pytest.mark.parametrize(
    ("data", "width"),
    [
        (STATED, 3),
        ({"effects": [4, 2, 1], "continuous": 4, "curved": 1, "thresholds": 1, "skewed": 2, "noise": 3}, 7),
        ({"effects": [3, 3, 1], "continuous": 1, "categorical": 1, "true_auc": 0.7}, 5 + 7 + 3),
        ({"effects": [5, 3, 2], "continuous": 2, "stream": "r", "outcome_variance": 0.2}, 10),
    ],
)
def test_the_true_terms_express_the_true_logits_and_no_fewer_do(data, width):
    data = data | {"test_rows": 300}
    risks = scenario_with(data, "truth").data.population(1).truth.risks
    moderate = np.abs(risks - 0.5) < 0.499
    x = np.column_stack([np.ones(300), given(data, "truth", 50).test.x])[moderate]
    logits = np.log(risks[moderate] / (1 - risks[moderate]))
    coefficients = np.linalg.lstsq(x, logits)[0]
    np.testing.assert_allclose(x @ coefficients, logits, atol=1e-4)
    assert np.count_nonzero(np.abs(coefficients[1:]) > 1e-5) == x.shape[1] - 1 == width


def test_simulations_on_a_file_or_of_one_data_set_have_formulas_and_a_truth(cohort):
    on_file = {"covariates_from": cohort["file"], "odds_ratios": {"stage == II": 9}, "test_rows": 300}
    for data in (on_file, {key: STATED[key] for key in ("covariates", "odds_ratios")} | {"rows": 500}):
        assert fitted(scenario_with(data, "truth"), "it")["auc"] > 0.6
        assert fitted(scenario_with(data, "I(stage == 'II') + log(age)"), "it")["auc"] > 0.6


def test_a_generators_columns_are_checked_before_its_first_fit(tmp_path):
    (tmp_path / "made.py").write_text(
        "def make(n, rng):\n    x = rng.normal(size=(n, 2))\n    return x, x[:, 1]**2 > 1\n"
    )
    data = {"generator": f"{tmp_path / 'made.py'}:make", "test_rows": 200}
    assert fitted(scenario_with(data, "I(x2^2)"), "it")["auc"] > 0.99
    with pytest.raises(ScenarioError, match="no column is named x3"):
        fitted(scenario_with(data, "x3"), "it")
    with pytest.raises(ScenarioError, match="no such model"):
        arms_of(scenario_with(data, "truth"))


def test_the_meaning_decides_the_identity():
    def key(formula):
        return arms_of(scenario_with(STATED, formula))["it"].key

    alike = ["rcs(age,5)*stage", "y ~ stage * rcs( `age` )", "~ (stage + rms::rcs(age, parms = 5.0))^2"]
    others = [
        "rcs(age, 4) * stage",
        "rcs(age) + stage",
        "rcs(age):stage",
        "ns(age, 4) * stage",
        ".",
        ". - age",
        "truth",
    ]
    assert len(set(map(key, alike))) == 1
    assert key(".-age") == key(". - age")
    assert len({*map(key, others), key(alike[0]), key(None)}) == len(others) + 2
    assert key(None) == arms_of(scenario_with(STATED, "age"))["logistic"].key
    assert len({given(STATED, formula, 50).x.tobytes() for formula in alike}) == 1


def test_other_terms_are_not_counted_as_the_gain_from_a_penalty():
    arms = arms_of(scenario_with(STATED, "truth", method="lasso"))
    assert (arms["it"].method.penalised, arms["lasso"].method.penalised) == (False, True)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("aeg + sex", "no column is named aeg. Did you mean age?"),
        (". - aeg", "no column is named aeg"),
        ("weight", "weight is not among the predictors"),
        ("age + died", "died is the outcome"),
        ("sex ~ age", "the outcome is died, not sex"),
        ("log(`base excess`)", "`base excess` has values of 0 or less"),
        ("sqrt(`base excess`)", "undefined or too large"),
        ("base excess", "backquotes"),
        ("log(stage)", "stage is a category"),
        ("I(stage == 'Zebr')", 'stage has no level "Zebr". Spell'),
        ("factor(crp)", "over 101 levels"),
        ("age^2", "Write I(age ^ 2)"),
        ("age - 1", "Every model has an intercept"),
        ("age + (1 | ward)", "random effects"),
        ("rcs(age, 2)", "knots from 3 to 20"),
        ("ns(age)", "either df or knots"),
        ("log(rcs(age))", "several columns"),
        ("system('ls')", "no function is named system"),
        ("age - age", "no term is left"),
        ("", "expected a column"),
        ("truth", "no such model"),
        ("(" * 500 + "age" + ")" * 500, "nested over 30"),
        ("age" + ":age" * 500, "nested over 30"),
        ("age + " * 2000, "the limit is 10,000"),
        (f"({'+'.join(f'I(age > {i})' for i in range(60))})^5", "expands too far"),
        ("rcs(age, 20):rcs(crp, 20):ns(sodium, 20):stage", "the limit is 10,000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_refused_before_the_run(cohort, formula, message):
    scenario = scenario_with(cohort, formula)
    with pytest.raises(ScenarioError, match=f"settings.it: formula: .*{re.escape(message)}"):
        _ = RunRequest([scenario], ChosenDesign(methods=["it"])).studies


@pytest.mark.parametrize(
    ("keys", "table", "message"),
    [
        ({}, {"method": "random_forest"}, "random_forest takes no formula"),
        ({}, {"estimator": "sklearn.svm:SVC", "family": "ml"}, "a formula is for regression"),
        ({}, {"estimator": "sklearn.svm:SVC", "family": "regression", "columns": "raw"}, "Keep one"),
        ({"formula_order": 2}, {}, "Remove formula_order"),
    ],
)
def test_a_formula_is_refused_where_it_cannot_apply(keys, table, message):
    with pytest.raises(ScenarioError, match=message):
        arms_of(scenario_with(STATED | keys, "age", **table))
