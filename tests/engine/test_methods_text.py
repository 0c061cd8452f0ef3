"""The report's account of the methods, against what the fits are seen to do."""

import numpy as np
import pandas as pd
import pytest

from breakeven.engine.analysis.results import open_studies
from breakeven.engine.exhibits.methods import settings_sentences
from breakeven.engine.fitting.fitting import perform
from breakeven.engine.methods import METHODS, contract, search, tuning
from breakeven.engine.publishing import ademp
from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.tasks import FitRequest, Task
from breakeven.scenarios.catalog import resolve
from breakeven.store import reading
from breakeven.store.rows import MethodRun

GROUPED = 'file = "d.csv"\noutcome = "died"\ngroup = "family"\n'
UNGROUPED = 'file = "d.csv"\noutcome = "died"\nexclude = ["family"]\n'
SETTINGS = """
[settings]
one_boost = { method = "xgboost", params = { max_depth = 2 } }
one_gbm = { method = "gbm", params = { trees = 10, depth = 1, shrinkage = 0.1 } }
one_cost = { method = "svm_radial", params = { C = 1.0 }, candidates = 3, folds = 3 }
seen = { method = "random_forest", scored_on = "all rows" }
neural_net.params = { iterations = 3 }
"""


@pytest.fixture
def scenario_of(tmp_path):
    random, row = np.random.default_rng(0), np.arange(120)
    age = np.where(row % 11 == 0, np.nan, random.normal(60, 10, 120))
    frame = {"family": row // 3, "age": age, "weight": random.normal(size=120), "died": random.integers(2, size=120)}
    pd.DataFrame(frame).to_csv(tmp_path / "d.csv", index=False)

    def scenario_of(text):
        (tmp_path / "s.toml").write_text(text + SETTINGS)
        return resolve([str(tmp_path / "s.toml")])[0]

    return scenario_of


def fit_of(scenario, method, n):
    task = Task(scenario.data, 1, (FitRequest(n, 1, arms_of(scenario)[method], 0),))
    return next(perform(task, scenario.data.population(1)))["fits"][0]


@pytest.mark.parametrize("data", [GROUPED, UNGROUPED], ids=["grouped", "ungrouped"])
def test_tuning_is_described_as_it_is_done(scenario_of, monkeypatch, data):
    scenario, seen = scenario_of(data), {}
    assign_folds, draw, tuning_init = tuning.assign_folds, search._draw, contract.Tuning.__init__

    def watch_folds(problem, folds, *, stratified):
        seen.update(folds=f"{folds}-fold", grouped=problem.groups is not None)
        return assign_folds(problem, folds, stratified=stratified)

    def watch_tuning(self, candidates, losses=None):
        seen["tuned"] = losses is not None
        tuning_init(self, candidates, losses)

    monkeypatch.setattr(tuning, "assign_folds", watch_folds)
    monkeypatch.setattr(search, "_draw", lambda *given: seen.update(drawn=True) or draw(*given))
    monkeypatch.setattr(contract.Tuning, "__init__", watch_tuning)
    for name in dict.fromkeys([*METHODS, *scenario.settings]):
        seen.clear()
        assert fit_of(scenario, name, 60)["status"] == "ok"
        arm = arms_of(scenario)[name]
        if arm.learner == "spline_logistic" and not seen.get("tuned"):
            seen.clear()  # it assigns folds, but uses them only for a search
        row = MethodRun(name, arm.learner, arm.family, arm.settings.model_dump_json(exclude_none=True))
        text = " ".join(settings_sentences(row, scenario))
        assert ("Tuned for" in text) == seen.get("tuned", False), name
        assert ("out-of-bag" in text) == (seen.get("tuned", False) and "folds" not in seen), name
        assert ("groups whole" in text) == seen.get("grouped", False), name
        assert ("random candidates" in text) == seen.get("drawn", False), name
        assert seen.get("folds", "") in text, name


def methods_text(put, store, scenario, fits):
    put([scenario], [("s", method, 40, 1, 1, {"auc": 0.6, **columns}) for method, columns in fits.items()])
    with reading.connect(store) as db:
        return str(ademp.sections(open_studies(db, ["s"])))


def test_exceptions_come_from_the_stored_settings_and_notes(scenario_of, put, store):
    scenario = scenario_of(GROUPED + 'methods = ["xgboost", "seen"]\nsizes = [40]\nformula_order = 2\n')
    text = methods_text(
        put, store, scenario, {"xgboost": {"notes": fit_of(scenario, "xgboost", 3)["notes"]}, "seen": {}}
    )
    for part in ("All methods but seen", "In 1 fit of xgboost", "40 groups of family", "products of up to 2"):
        assert part in text


@pytest.mark.parametrize(
    ("data", "parts"),
    [
        (UNGROUPED + "balance = true\n", ["keeps the rarer class", "level of the training sample"]),
        ('covariates_from = "d.csv"\ncoefficients.age = 0.1\n', ["Outcomes are simulated", "level of the file"]),
    ],
    ids=["balanced", "simulated outcomes"],
)
def test_splitting_and_filling_in_follow_the_source(scenario_of, put, store, data, parts):
    text = methods_text(put, store, scenario_of(data + 'methods = ["logistic"]\nsizes = [40]\n'), {"logistic": {}})
    assert all(part in text for part in parts) and "groups" not in text
