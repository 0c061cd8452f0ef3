"""An estimator that asks for raw columns gets a data frame with names, categories and missing values."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from breakeven.engine.fitting import fitting
from breakeven.engine.methods import estimator
from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.tasks import FitRequest, Task
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.keys import keys_of

FILE = 'file = "cohort.csv"\noutcome = "died"\n'
STATED = """
covariates = { age = { mean = 60, sd = 9 }, stage = { levels = ["I", "II", "III"] }, smoker = { p = 0.3 } }
odds_ratios = { "stage == II" = 4 }
test_rows = 200
"""
SPY = '[settings.it]\nestimator = "sklearn.dummy:DummyClassifier"\nfamily = "regression"\ncolumns = "raw"\n'


@pytest.fixture
def cohort(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": random.normal(60, 9, 400).round(4),
            "stage": random.choice(["I", "II", "III", "IV"], 400, p=[0.4, 0.3, 0.27, 0.03]),
            "sex": random.choice(["female", "male"], 400),
        }
    )
    frame["died"] = (random.random(400) < np.where(frame.stage == "II", 0.8, 0.15)).astype(int)
    frame.loc[::9, "age"] = np.nan
    frame.loc[::11, "stage"] = np.nan
    frame.to_csv(tmp_path / "cohort.csv", index=False)
    return frame


@pytest.fixture
def written(tmp_path, cohort):
    def written(text):
        (tmp_path / "mine.toml").write_text(text)
        return resolve([str(tmp_path / "mine.toml")])[0]

    return written


@pytest.fixture
def seen(monkeypatch):
    """The frames that estimators are given, in order."""
    frames = []
    as_frame = estimator.as_frame

    def watch(problem, rows):
        frames.append(as_frame(problem, rows))
        return frames[-1]

    monkeypatch.setattr(estimator, "as_frame", watch)
    return frames


def fit(scenario, method, n):
    task = Task(scenario.data, 1, (FitRequest(n, 1, arms_of(scenario)[method], 0),))
    [rows] = fitting.perform(task, fitting.prepare(task))
    assert rows["fits"][0]["status"] == "ok", rows["fits"][0]["cause"]
    return rows["fits"][0]


def test_a_file_arrives_as_it_was_written_with_the_same_types_in_every_fold(written, cohort, seen):
    scenario = written(FILE + "formula_order = 2\n" + SPY + 'search.strategy = ["prior", "uniform"]')
    fit(scenario, "it", 20)
    fit(scenario, "it", 300)
    types = {
        "age": float,
        "stage": pd.CategoricalDtype(["I", "II", "III", "IV"]),
        "sex": pd.CategoricalDtype(["female", "male"]),
    }
    assert len(seen) == 2 * 2 * (2 * 5 + 1)
    assert all(frame.dtypes.to_dict() == types for frame in seen)
    ours, theirs = (
        each.sort_values(list(types), ignore_index=True)
        for each in (pd.concat(seen[-2:]), cohort[list(types)].astype(types))
    )
    pd.testing.assert_frame_equal(ours, theirs)


@pytest.mark.parametrize("once", ["", "rows = 200\n"])
def test_simulated_covariates_have_their_names_and_levels(written, seen, once):
    scenario = written(STATED + once + SPY)
    fit(scenario, "it", 100)
    sample = scenario.data.population(1).sample(100, 1)
    for frame, x in zip(seen, (sample.x, sample.test.x), strict=True):
        assert list(frame) == ["age", "stage", "smoker"]
        assert list(frame.stage.cat.categories) == ["I", "II", "III"]
        assert np.array_equal(pd.get_dummies(frame, prefix_sep="=")[list(sample.names)].astype(float), x)


def test_the_documented_example_scores_as_scikit_learn_does_by_itself(written, seen):
    page = (Path(__file__).parents[2] / "docs/own-methods.md").read_text()
    scenario = written(re.search(r"# raw.toml\n(.*?)```", page, re.DOTALL)[1])
    row = fit(scenario, "hist_boosting", 200)
    sample = scenario.data.population(1).sample(200, 1)
    model = HistGradientBoostingClassifier(**json.loads(row["params"])).fit(seen[-2], sample.y)
    assert model.is_categorical_.tolist() == [False, True, True]
    assert row["auc"] == pytest.approx(roc_auc_score(sample.test.y, model.predict_proba(seen[-1])[:, 1]))
    assert row["auc"] > 0.65


def test_raw_columns_have_an_identity_of_their_own(written):
    texts = (SPY, SPY.replace("raw", "encoded"), SPY.replace('columns = "raw"', ""))
    raw, encoded, unsaid = (arms_of(written(FILE + text))["it"].key for text in texts)
    assert raw != encoded == unsaid


@pytest.mark.parametrize(
    ("text", "message"),
    [('settings.lasso.columns = "raw"', "is for estimators"), (SPY + "standardise = true", "cannot be standardised")],
)
def test_raw_columns_are_refused_where_they_cannot_work(written, text, message):
    with pytest.raises(ScenarioError, match=message):
        arms_of(written(FILE + text))


def test_the_keys_of_a_scenario_name_an_inner_estimator_from_anywhere(written, tmp_path):
    (tmp_path / "own.py").write_text("def model(): pass")
    scenario = written(FILE + SPY + 'params.steps = [["a", { estimator = "own.py:model" }]]')
    assert keys_of(scenario)["settings"]["it"]["params"]["steps"] == [["a", {"estimator": f"{tmp_path}/own.py:model"}]]
    assert scenario.settings["it"]["params"]["steps"][0][1] == {"estimator": "own.py:model"}
