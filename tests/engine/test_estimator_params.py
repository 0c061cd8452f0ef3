"""Ordinary scikit-learn settings, written in a scenario file, give the model that Python would."""

import json

import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier, StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from breakeven.engine.methods import estimator
from breakeven.engine.methods.contract import Problem
from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.definitions import definition_of
from breakeven.engine.study.request import RunRequest
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.spec import Scenario

OWN = """
from sklearn.naive_bayes import GaussianNB
class Late:
    def __init__(self, missing=None, weights={"1": 5}):
        assert weights["1"] == weights.get("1") == 5
    def fit(self, x, y):
        self.predict_proba = GaussianNB().fit(x, y).predict_proba
class Inner(GaussianNB):
    pass
"""
LOGISTIC = 'estimator = "sklearn.linear_model:LogisticRegression"'
STACK = f"""
estimator = "sklearn.ensemble:StackingClassifier"
params.estimators = [["a", {{ estimator = "own.py:Inner" }}], ["b", {{ {LOGISTIC}, params.C = inf }}]]
"""


@pytest.fixture
def scenario_with(tmp_path):
    (tmp_path / "own.py").write_text(OWN)

    def scenario_with(table):
        (tmp_path / "s.toml").write_text(f'effects = [3]\nmethods = ["x"]\n[settings.x]\nfamily = "ml"\n{table}')
        return resolve([str(tmp_path / "s.toml")])[0]

    return scenario_with


@pytest.mark.parametrize(
    ("table", "model"),
    [
        (f"{LOGISTIC}\nparams.C = inf", LogisticRegression(C=np.inf)),
        (f"{LOGISTIC}\nsearch.C = [inf, 1e-9]", LogisticRegression(C=np.inf)),
        (f"{LOGISTIC}\nparams.class_weight = {{ 0 = 1, 1 = 5 }}", LogisticRegression(class_weight={0: 1, 1: 5})),
        (STACK, StackingClassifier([("a", GaussianNB()), ("b", LogisticRegression(C=np.inf))])),
        (
            f'estimator = "sklearn.ensemble:BaggingClassifier"\nparams.random_state = 1\nparams.estimator = {{ {LOGISTIC} }}\n'
            "params.estimator__class_weight = { 1 = 3 }",
            BaggingClassifier(LogisticRegression(class_weight={1: 3}), random_state=1),
        ),
        ('estimator = "own.py:Late"\nparams = { missing = nan, weights = { 1 = 5 } }', GaussianNB()),
    ],
)
def test_settings_survive_the_queue_and_the_store_and_give_the_same_risks(scenario_with, table, model):
    scenario = scenario_with(table)
    content = json.loads(json.dumps(RunRequest([scenario]).to_queued()))
    [queued] = RunRequest([Scenario.model_validate(each) for each in content["scenarios"]]).studies
    stored = Scenario.model_validate_json(definition_of(scenario, arms_of(scenario))["spec"])
    assert queued.scenario == stored == scenario
    assert queued.arms["x"].key == arms_of(stored)["x"].key == arms_of(scenario)["x"].key
    settings = queued.arms["x"].settings
    assert "null" not in settings.model_dump_json(exclude_none=True)

    random = np.random.default_rng(1)
    x = random.normal(size=(120, 3))
    y = 2 * x[:, 0] + random.logistic(size=120) > 0
    estimator.check(settings)
    risks = estimator.fit(Problem(x[:100], y[:100], x[100:], 1, 0), settings).risks
    assert risks == pytest.approx(model.fit(x[:100], y[:100].astype(int)).predict_proba(x[100:])[:, 1])


def test_an_inner_estimators_source_is_part_of_the_identity(scenario_with, tmp_path):
    before = arms_of(scenario_with(STACK))["x"].key
    (tmp_path / "own.py").write_text(OWN + "# edited")
    assert arms_of(scenario_with(STACK))["x"].key != before


def test_an_estimator_keeps_its_released_identity(scenario_with):
    table = 'estimator = "own.py:Late"\nparams.weights = { 1 = 5 }\nsearch.missing = [1, 2.5, { estimator = "ols" }]'
    assert arms_of(scenario_with(table))["x"].key == 9209397576143882312
