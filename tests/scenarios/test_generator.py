"""Generated data have the properties that were asked for, measured by scikit-learn and numpy."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from breakeven.engine import measures
from breakeven.engine.methods import logistic
from breakeven.engine.methods.contract import Problem, Settings
from breakeven.scenarios import writing
from breakeven.scenarios.catalog import parse_catalog
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.expressions import evaluate, parse
from breakeven.scenarios.rules import true_terms
from breakeven.scenarios.spec import Scoring

KINDS = {"a": "binary", "b": "binary", "x": "numeric", "my x": "numeric", "stage": ("I", "II", "3")}


def scenarios(text, folder=Path()):
    return parse_catalog(folder / "mine.toml", text).scenarios


def population(text, seed=1, folder=Path()):
    return scenarios(text, folder)[0].data.population(seed)


@pytest.mark.parametrize(
    ("text", "prevalence", "auc", "correlation"),
    [
        ("effects = [6, 3]\ncontinuous = 6\nnoise = 3", 0.02, 0.9, 0.6),
        ("effects = [8, 4, 1]\ncontinuous = 4\nskewed = 2\ncurved = 1\nthresholds = 2", 0.3, 0.75, 0.4),
        ("effects = [3]", 0.8, 0.65, -0.2),
        (
            'covariates = { a = { p = 0.1 }, "u1..u2" = "uniform", c = { log_sd = 0.5 } }\ncoefficients = { "a*u1" = 2, c = 1 }',
            0.1,
            0.8,
            0.3,
        ),
    ],
)
def test_prevalence_auc_and_correlation_are_met(text, prevalence, auc, correlation):
    made = population(
        f"{text}\nprevalence = {prevalence}\ntrue_auc = {auc}\ncorrelation = {correlation}\ntest_rows = 300000"
    )
    test = made.sample(10, 1).test
    assert test.y.mean() == pytest.approx(prevalence, abs=0.005)
    assert roc_auc_score(test.y, made.truth.risks) == pytest.approx(auc, abs=0.007)
    observed = np.corrcoef(test.x.T)
    assert observed[np.triu_indices_from(observed, 1)] == pytest.approx(correlation, abs=0.01)


def test_stated_odds_ratios_are_recovered_and_are_the_same_for_every_seed():
    text = writing.template("stated").replace("noise = 5 ", 'correlations = { "age, smoker" = -0.3 }\n#')
    for seed in (1, 2):
        sample = population(text, seed).sample(200_000, 1)
        assert sample.names == ("age", "smoker", "crp", "stage=II", "stage=III")
        age, smoker, crp, second, third = sample.x.T
        terms = np.c_[age - 60, smoker, np.log(crp), second, third, smoker * (age > 65)]
        fit = LogisticRegression(C=np.inf, solver="newton-cholesky").fit(terms, sample.y)
        assert np.exp(fit.coef_[0]) == pytest.approx([1.04, 1.5, 1.6, 1, 2.5, 4], rel=0.07)
        assert (age.mean(), age.std(), smoker.mean(), np.median(crp), third.mean()) == pytest.approx(
            (60, 10, 0.3, 3, 0.2), rel=0.02
        )
        assert np.corrcoef(age, smoker)[0, 1] == pytest.approx(-0.3, abs=0.01)


@pytest.mark.parametrize(("n", "slope", "auc"), [(309, 0.837, 0.836), (535, 0.907, 0.842)])
def test_logistic_regression_does_as_in_samplesizedev(n, slope, auc):
    text = 'covariates = { "x1..x10" = "normal" }\nprevalence = 0.2\ntrue_auc = 0.85\n[coefficients]\n'
    [scenario], found = scenarios(text + "\n".join(f"x{j} = 1" for j in range(1, 11))), []
    for seed in range(40):
        made = scenario.data.population(seed)
        for sample in (made.sample(n, replication) for replication in range(1, 6)):
            risks = logistic.fit(Problem(sample.x, sample.y, sample.test.x, 1, 0), Settings()).risks
            scores = measures.take(measures.prepare(sample.test.y, risks, risks > 0.5, Scoring()))
            found.append([scores["calibration_slope"], scores["auc"]])
    assert (np.abs(np.mean(found, axis=0) - [slope, auc]) < [0.025, 0.003]).all(), np.mean(found, axis=0)


def test_the_share_that_a_formula_misses_has_its_closed_form():
    text = 'covariates = { "x1..x3" = "normal" }\ncoefficients = { x1 = 1, "x1*x2" = 1, "x1*x2*x3" = 1.41421 }'
    assert population(text).truth.unexpressed[:4] == pytest.approx([0.75, 0.5, 0, 0], abs=0.05)


def test_the_interaction_study_has_the_risks_of_its_design():
    from breakeven.scenarios.catalog import resolve

    [scenario] = resolve(["OR-4"])
    assert np.unique(scenario.data.population(1).truth.risks) == pytest.approx([0.420332, 0.743623], abs=5e-4)
    assert sorted(scenario.data.true_terms) == [[(f"X{j}", True), (f"X{j + 1}", True)] for j in (1, 3, 5)]


def test_far_more_columns_than_rows():
    assert population("effects = [5]\nnoise = 5000\ncorrelation = 0.2\ntest_rows = 200").sample(30, 1).x.shape == (
        30,
        5005,
    )


def test_real_covariates_get_a_simulated_outcome_and_no_row_is_on_both_sides(tmp_path):
    random = np.random.default_rng(1)
    rows = [f"{age:.6f},{random.choice(['m', 'f', 'x'])}" for age in random.normal(50, 9, 4000)]
    (tmp_path / "people.csv").write_text("\n".join(["Age years,sex", ",m", *rows]))
    text = 'covariates_from = "people.csv"\nprevalence = 0.2\nodds_ratios = { "`Age years`" = 1.1, "sex == m" = 2 }'
    sample = population(text, folder=tmp_path).sample(3000, 1)
    assert len(set(sample.x[:, 0]) & set(sample.test.x[:, 0])) <= 1
    assert sample.y.mean() == pytest.approx(0.2, abs=0.025)
    assert np.exp(LogisticRegression(C=np.inf).fit(sample.x, sample.y).coef_[0, 0]) == pytest.approx(1.1, abs=0.02)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return x, rng.random(n) < risks, risks", None),
        ("return x, 2 * risks", "each 0 or 1"),
        ("return x[:3], risks > 0.5", "n rows of finite numbers"),
        ("return x, risks > 1", "one class only"),
        ("return np.random.default_rng(1).normal(size=(n, 2)), risks > 0.5", "repeats its rows"),
        ("raise KeyError('oops')", "oops"),
    ],
)
def test_a_users_generator(tmp_path, body, message):
    source = "import numpy as np\ndef make(n, rng, width):\n x = rng.normal(size=(n, width))\n risks = 1 / (1 + np.exp(-x[:, 0]))"
    (tmp_path / "mine.py").write_text(f"{source}\n {body}")
    text = 'generator = "mine.py:make"\narguments = { width = 3 }'
    if message:
        with pytest.raises(ScenarioError, match=message):
            population(text, folder=tmp_path).sample(50, 1)
    else:
        one, again = (population(text, folder=tmp_path) for _ in range(2))
        assert (one.sample(50, 1).x == again.sample(50, 1).x).all()
        assert one.truth.risks == pytest.approx(1 / (1 + np.exp(-one.sample(50, 2).test.x[:, 0])))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2 * x ^ 2 / 3 - -1", 8),
        ("-x**2", -9),
        ("a:x + `my x`", 3.5),
        ("NOT a or b AND x > 2", 0),
        ("a & !b & (x >= 3)", 1),
        ("stage == II and stage != '3'", 1),
        ("sqrt(abs(log(exp(-x - 1))))", 2),
    ],
)
def test_expressions_mean_what_they_say(text, value):
    assert evaluate(parse(text, KINDS), {"a": 1.0, "b": 0.0, "x": 3.0, "my x": 0.5, "stage": 1.0}) == pytest.approx(
        value
    )


def test_a_rules_true_terms_are_its_prime_implicants():
    assert true_terms("(a and 1 < x) or (not a and b)", KINDS) == [
        [("a", False), ("b", True)],
        [("a", True), ("x", True)],
        [("x", True), ("b", True)],
    ]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("a and (b or X > 1)", "character 13 of «a and (b or ▶X > 1)»: no covariate is named X. Did you mean x?"),
        ("a and (b or x > 1", "character 18"),
        ("a and", "character 6"),
        ("a b", "character 3"),
        ("a and x", "character 7 of «a and ▶x»: and needs a binary covariate or a comparison"),
        ("a + b", "a condition is"),
        ("stage == IV", "one of I, II, 3"),
        ("__import__('os').system('true')", "character 1"),
        ("a or not a", "always true"),
        ("(" * 200 + "a" + ")" * 200, "nested over"),
    ],
)
def test_a_bad_rule_points_at_the_place(rule, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        true_terms(rule, KINDS)


def test_a_sweep_expands_to_named_scenarios_with_factors():
    text = 'covariates = { age = "normal" }\n[sweep]\nnoise = [0, 5]\nodds_ratios.age = [1.5, 2]\nsettings.knn.params.k = [3]'
    swept = scenarios(text)
    assert [each.name for each in swept][1::2] == [
        f"mine:noise={k},odds_ratios_age=2,settings_knn_params_k=3" for k in (0, 5)
    ]
    assert (swept[3].data.noise, swept[3].data.odds_ratios, swept[3].factors["noise"]) == (5, {"age": 2}, "5")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"effects = [3]\n[sweep]\nnoise = {[*range(900)]}\ntest_rows = {[*range(100, 1000)]}", "810,000 scenarios"),
        ("effects = [3]\nsweep.nois = [1]", "Did you mean noise?"),
        ("effects = [3]\nsweep.noise = 3", "lists of values"),
        ("effects = [3]\nrule = 'a'", "rule does not go with effects"),
        ("effects = [1]\nprevalence = 0.1\ntrue_auc = 0.9", "out of reach"),
        ("effects = [3]\ncorrelation = -0.9", "No set of covariates"),
        ("covariates = { a = { p = 0.02 }, b = 'normal' }\ncorrelation = 0.7", "a and b cannot have"),
        ("covariates = { a = { mean = 1, std = 2 } }", "Did you mean sd?"),
        ("covariates = { a = { p = 0.2, sd = 2 } }", "takes mean and sd, not p"),
        ("covariates = { a = 'normal' }\ncoefficients = { 'log(a)' = 1 }", "undefined or infinite"),
        ("covariates = { age = 'normal' }\nodds_ratios = { aeg = 2 }", "odds_ratios: at character 1"),
    ],
)
def test_what_cannot_be_generated_is_named(text, message):
    with pytest.raises(ScenarioError, match=re.escape(message)):
        population(text)
