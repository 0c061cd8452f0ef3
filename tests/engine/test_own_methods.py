"""Methods set up in a scenario file, users' estimators, and replay."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from breakeven.engine.study.arms import arms_of
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.errors import ScenarioError

ONE = ["--sizes", 60, "--seeds", 1]
MODELS = """
import os, pathlib, time, warnings
import numpy as np
from neighbour import RISK
pathlib.Path(__file__).with_name("imported").touch()

class Model:
    def __init__(self, does="nothing"):
        self.does = does
    def fit(self, x, y):
        x[:] = 0
        if self.does == "raise": raise ValueError("no\\nthanks")
        if self.does == "hang": time.sleep(1000)
        if self.does == "crash": os.kill(os.getpid(), 11)
        if self.does == "warn": warnings.warn("careful")
    def predict_proba(self, x):
        return np.full((len(x), 2), np.nan if self.does == "nan" else [1 - RISK, RISK])
"""


@pytest.fixture
def write(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/models.py").write_text(MODELS)
    (tmp_path / "study/neighbour.py").write_text("RISK = 0.25")

    def write(text):
        (tmp_path / "study/s.toml").write_text(f"effects = [4, 1]\ntest_rows = 500\n{text}")
        return tmp_path / "study/s.toml"

    return write


def own(name, does, more=""):
    return f'settings.{name} = {{ estimator = "models.py:Model", family = "ml", params.does = "{does}"{more} }}\n'


def test_the_documented_example_runs(engine, rows, tmp_path):
    page = (Path(__file__).parents[2] / "docs/own-methods.md").read_text()
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(text)
    assert "extra_trees" in engine("run", "study.toml", *ONE).stdout
    params = {
        name: json.loads(text) for name, text in rows("SELECT method, params FROM replications WHERE status = 'ok'")
    }
    assert set(params) == {"logistic", "random_forest", "stumps", "extra_trees", "pca_logistic"}
    assert params["extra_trees"]["min_samples_leaf"] in (1, 5, 20)
    assert params["stumps"]["depth"] == 1
    assert rows("SELECT family FROM replications WHERE method = 'pca_logistic'") == [("regression",)]


def test_browsing_runs_no_code_and_an_edit_makes_new_fits(engine, rows, write, tmp_path):
    file = write('methods = ["mine"]\n' + own("mine", "nothing"))
    for command in (
        ["list", file],
        ["show", file],
        ["run", file, "--dry-run"],
        ["run", file, *ONE, "--methods", "null"],
    ):
        engine(*command)
    assert not (tmp_path / "study/imported").exists()
    engine("run", file, *ONE)
    first = rows("SELECT brier FROM replications WHERE method = 'mine'")
    (tmp_path / "study/neighbour.py").write_text("RISK = 0.45")
    assert "1 of 1 fit missing" in engine("run", file, *ONE).stderr
    assert rows("SELECT brier FROM replications WHERE method = 'mine'") < first


def test_a_bad_estimator_fails_only_its_own_fits(engine, rows, write):
    ways = ["raise", "hang", "crash", "nan", "warn"]
    settings = "".join(own(way, way, ", time_limit = 0.5" * (way == "hang")) for way in ways)
    engine("run", write(f"methods = {[*ways, 'logistic', 'null']}\n{settings}"), *ONE, "--workers", 1)
    found = {row[0]: row[1:] for row in rows("SELECT method, status, cause, notes, brier FROM replications")}
    null = found["null"][3]
    assert found["raise"] == ("error", "ValueError: no thanks", None, null)
    assert found["hang"] == ("timeout", "it ran past its time limit of 0.5 s", None, null)
    assert found["crash"] == ("crashed", "the worker died (SIGSEGV)", None, null)
    assert found["nan"][0] == "error"
    assert found["warn"][:3] == ("ok", None, "UserWarning")
    assert found["logistic"][3] < null

    replayed = engine("replay", "s", "raise", "--failed", code=1).stdout
    assert 'models.py", line' in replayed
    assert "UserWarning: careful" in engine("replay", "s", "warn").stdout
    assert "No failed fit" in engine("replay", "s", "warn", "--failed", code=2).stderr


def test_replay_shows_the_tuning_and_writes_the_data(engine, tmp_path):
    engine("run", "E-127", "--sizes", "100,200", "--seeds", 2, "--replications", 2, "--methods", "logistic,knn")
    shown = engine("replay", "E-127", "knn", "--n", 200, "--replication", 2).stdout
    assert all(part in shown for part in ("n = 200, replication 2", "held-out error", "chosen", "The same as stored"))
    engine("replay", "E-127", "logistic", "--write", "fit")
    train, test = (np.array([*csv.reader((tmp_path / "fit" / f).open())][1:], float) for f in ("train.csv", "test.csv"))
    refit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(train[:, :10], train[:, 10])
    assert (len(train), refit.predict_proba(test[:, :10])[:, 1]) == (100, pytest.approx(test[:, 11], abs=1e-6))
    assert "exists" in engine("replay", "E-127", "logistic", "--write", "fit", code=2).stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('x = { estimator = "sklearn.tree:Tre", family = "ml" }', "cannot be imported"),
        ('x = { estimator = "sklearn.svm:SVC", family = "ml", params.c = 1 }', "cannot be built"),
        ('x = { estimator = "sklearn.svm:SVR", family = "ml" }', "needs `fit`, and"),
    ],
)
def test_an_estimator_that_cannot_be_used_stops_the_run(engine, rows, write, settings, message):
    assert message in engine("run", write(f'methods = ["x"]\n[settings]\n{settings}'), *ONE, code=2).stderr
    assert rows("SELECT count(*) FROM fits") == [(0,)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("laso.folds = 3", "Did you mean lasso?"),
        ("lasso.fold = 3", "Did you mean folds?"),
        ("knn.params.K = 3", "Did you mean k?"),
        ("knn.params.k = 0", "k: should be greater than or equal to 1"),
        ("knn.search.k = 3", "takes a list of values"),
        ("knn.search.k = { low = 1, high = 9 }", "needs integer = true"),
        ("svm_linear.search.C = { low = 0, high = 9, log = true }", "low above 0"),
        ("random_forest.search.trees = [10, 20]", "cannot be searched"),
        ("knn = { params.k = 1, search.k = [2] }", "both params and search"),
        ('x.estimator = "models.py:Model"', "needs family"),
        ('x = { estimator = "absent.py:Model", family = "ml" }', "There is no file"),
        ('x = { estimator = "absent.Model", family = "ml" }', "neither installed nor beside"),
        ('x = { estimator = "models.py", family = "ml" }', "does not name a class"),
    ],
)
def test_bad_settings_are_named(write, settings, message):
    with pytest.raises(ScenarioError, match=re.escape(message)):
        arms_of(resolve([str(write(f"[settings]\n{settings}"))])[0])


def test_a_default_written_out_is_the_same_method(write):
    arms = arms_of(resolve([str(write('settings.again = { method = "random_forest", params.trees = 500 }'))])[0])
    assert arms["again"].key == arms["random_forest"].key
