"""A user's own file, and the published data sets, through the engine."""

import numpy as np
import pandas as pd
import pytest

from breakeven.engine.fitting.fitting import perform
from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.tasks import FitRequest, Task
from breakeven.scenarios.catalog import resolve

QUICK = ["--seeds", "1-8", "--methods", "logistic,random_forest"]
MEASURED = "SELECT method, n, seed, auc, brier FROM replications WHERE scenario = '{}' ORDER BY ALL"


def patients(n=240, seed=0):
    random = np.random.default_rng(seed)
    age = random.normal(60, 10, n).round(1)
    return pd.DataFrame(
        {
            "patient_id": 777_000 + np.arange(n),
            "age": np.where(random.random(n) < 0.1, np.nan, age),
            "ward": random.choice(["None", "east", "west", "annex"], n, p=[0.5, 0.3, 0.19, 0.01]),
            "Died": np.where(random.random(n) < 1 / (1 + np.exp(1 - (age - 60) / 5)), "Yes", "no"),
        }
    ).sort_values("Died")


def scenario_of(frame, folder, **keys):
    frame.to_csv(folder / "data.csv", index=False)
    return resolve([str(folder / "data.csv")], {"outcome": "died"} | keys)[0]


def test_a_file_is_explained_run_and_tied_to_its_content(engine, rows, store, tmp_path):
    frame = patients()
    frame.to_excel(tmp_path / "patients.xlsx", index=False)
    frame.to_csv(tmp_path / "other.csv", index=False, sep=";", decimal=",", encoding="utf-16")
    assert "These have two values: Died" in engine("run", "patients.xlsx", code=2).stderr
    ran = engine("run", "patients.xlsx", "--outcome", "died", *QUICK)
    assert all(part in ran.stderr for part in ("240 rows", "The event is Yes", "Left out patient_id", "None"))
    assert "Mean auc" in ran.stdout
    assert rows("SELECT min(n), max(n), avg(auc) > 0.7, count(*) FILTER (status <> 'ok') FROM replications") == [
        (25, 180, True, 0)
    ]

    assert "0 of 128 fits missing" in engine("run", "other.csv", "--outcome", "Died", *QUICK).stderr
    assert rows(MEASURED.format("other-died")) == rows(MEASURED.format("patients-died"))
    assert not any(b"777001" in file.read_bytes() for file in [store.path, *store.folder.glob("*.json")])
    assert "The same as stored" in engine("replay", "patients", "random_forest").stdout

    frame.iloc[1:].to_excel(tmp_path / "patients.xlsx", index=False)
    assert "has changed since it was read" in engine("show", "patients.xlsx").stdout
    assert "has changed" in engine("replay", "patients", "logistic", code=2).stderr
    (tmp_path / "other.csv").rename(tmp_path / "moved.csv")
    assert "moved or removed" in engine("show", "other").stdout
    assert "128 of 128 fits missing" in engine("run", "patients.xlsx", "--outcome", "died", *QUICK, "--dry-run").stdout


@pytest.mark.parametrize("keys", [{"group": "patient_id"}, {}], ids=["asked", "unasked"])
def test_repeated_rows_with_shuffled_outcomes_give_no_signal(tmp_path, keys):
    aucs = {}
    for seed in range(12):
        frame = patients(120, seed).assign(score=np.random.default_rng(seed).random(120))
        frame["Died"] = np.random.default_rng(seed).permutation(frame["Died"])
        scenario = scenario_of(pd.concat([frame] * 3), tmp_path, **keys)
        arms, made = arms_of(scenario), scenario.data.population(seed)
        sample = made.sample(scenario.data.largest_n, 1)
        assert not set(sample.x[:, -1]) & set(sample.test.x[:, -1])
        orders = tuple(FitRequest(200, 1, arms[name], 0) for name in ("logistic", "knn", "random_forest", "svm_radial"))
        for order, stored in zip(orders, perform(Task(scenario.data, seed, orders), made), strict=True):
            aucs.setdefault(order.arm.name, []).append(stored["fits"][0]["auc"])
    for values in aucs.values():
        assert abs(np.mean(values) - 0.5) < 3 * np.std(values) / 12**0.5 + 0.01


def test_rare_events_are_on_both_sides_and_preparation_is_learnt_from_the_sample(tmp_path):
    frame = patients(500).assign(Died=np.arange(500) < 10)
    scenario = scenario_of(frame, tmp_path)
    assert scenario.design.sizes[::7] == (150, 375)
    for seed in range(10):
        sample = scenario.data.population(seed).sample(150, 1)
        assert (sample.test.y.sum(), len(sample.test.y), sample.y.any()) == (2, 125, True)
        values, counts = np.unique(sample.test.x[:, 0], return_counts=True)
        assert values[counts.argmax()] == np.median(sample.x[:, 0])


def test_a_case_study_is_balanced_and_needs_its_data(engine, shared, monkeypatch, tmp_path):
    monkeypatch.setenv("BREAKEVEN_DATA", str(tmp_path))
    assert "engine data framingham" in engine("run", "framingham-e1", code=2).stderr
    monkeypatch.setenv("BREAKEVEN_DATA", str(shared / "data"))
    assert "3,826 rows, 1,011 cases" in engine("data", "framingham-e1").stdout
    sample = resolve(["framingham-e1"])[0].data.population(9).sample(1618, 1)
    assert (sample.y.sum(), sample.test.y.sum(), sample.test.x.shape) == (809, 202, (404, 20))


def test_logistic_on_its_training_rows_gives_the_papers_figures(engine, rows, shared, monkeypatch):
    import json

    monkeypatch.setenv("BREAKEVEN_DATA", str(shared / "data"))
    engine("run", "neural-vs-logistic", "--methods", "logistic,logistic_on_its_training_rows")
    for name, reference in json.loads((shared / "reference/inference.json").read_text())["datasets"].items():
        [found] = rows(f"""
            SELECT DISTINCT round(sensitivity, 6), round(specificity, 6), round(auc, 6) FROM replications
            WHERE scenario = '{name}' AND family = 'baseline'
        """)
        expected = reference["classification"]
        assert found == pytest.approx([expected[key] for key in ("sensitivity", "specificity", "auc")], abs=1e-4)


def test_infer_uses_the_complete_rows_of_a_file_and_stores_its_result(engine, rows, tmp_path):
    from sklearn.linear_model import LogisticRegression

    frame = patients().drop(columns="ward")
    frame.to_csv(tmp_path / "p.csv", index=False)
    complete = frame.dropna()
    assert (
        f"{len(frame) - len(complete)} rows with missing values left out"
        in engine("infer", "p.csv", "--outcome", "died").stdout
    )
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(
        complete[["age"]], complete["Died"] == "Yes"
    )
    assert rows("SELECT odds_ratio FROM inference WHERE term = 'age'") == [(pytest.approx(np.exp(fit.coef_[0, 0])),)]
    pd.concat([frame] * 2).to_csv(tmp_path / "p.csv", index=False)
    assert f"{len(complete)} rows left out" in engine("infer", "p.csv", "--outcome", "died").stdout
