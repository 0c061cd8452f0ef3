"""Decision curves from the predictions to the exhibit, and the events that stand beside sizes."""

import numpy as np
import pytest

from breakeven.engine import measures
from breakeven.engine.analysis.results import open_studies
from breakeven.engine.exhibits import curves, decisions, events
from breakeven.engine.publishing.export import export
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.errors import ScenarioError
from breakeven.store import reading

THRESHOLDS = np.arange(1, 100) / 100


def predictions(seed):
    """Rare events, and risks in whole hundredths, so that many stand exactly at a threshold."""
    random = np.random.default_rng(seed)
    risks = random.beta(1, 15, 2000).round(2)
    return random.random(2000) < risks, risks


def directly(y, risks):
    treated = [(risks > t) + (risks == t) / 2 for t in THRESHOLDS]
    return np.array([np.mean(own * np.where(y, 1, -t / (1 - t))) for own, t in zip(treated, THRESHOLDS, strict=True)])


def fit(method, seed, *, has_curve=True):
    y, risks = predictions(seed)
    columns = {"accuracy": 0.9, "test_rows": len(y), "test_cases": int(y.sum())}
    return "E-21", method, 400, seed, 1, columns | (measures.curves(measures.rank(y, risks)) if has_curve else {})


def test_the_view_is_the_mean_of_a_direct_computation(put, rows):
    put(resolve(["E-21"]), [fit("logistic", 1), fit("logistic", 2), fit("logistic", 3, has_curve=False)])
    found = np.array(rows("SELECT threshold, net_benefit, treat_all, treat_none, fits FROM decision_curves ORDER BY 1"))
    made = [predictions(seed) for seed in (1, 2)]
    assert found[:, 0] == pytest.approx(THRESHOLDS)
    assert found[:, 1] == pytest.approx(np.mean([directly(*each) for each in made], axis=0), abs=5e-5)
    assert found[:, 2] == pytest.approx(np.mean([directly(y, np.ones(len(y))) for y, _ in made], axis=0))
    assert set(found[:, 3]) == {0} and set(found[:, 4]) == {2}


def test_the_exhibit_stays_on_the_useful_range_and_names_what_it_lacks(put, store):
    put(resolve(["E-21"]), [fit("logistic", 1), fit("knn", 1, has_curve=False)])
    with reading.connect_published(store) as db:
        studies = open_studies(db, ["E-21"])
        [panel] = decisions.chart(studies).panels
        [table] = decisions.tables(studies)
    assert 0.1 < panel.x.limits[1] < 0.5 and -0.02 < panel.y.limits[0] < 0 < panel.y.limits[1] < 0.08
    assert [mark.name for mark in panel.marks] == ["logistic", "treat all", "treat none"]
    assert min(y for y in panel.marks[1].y if y is not None) >= panel.y.limits[0]
    direct = dict(zip(THRESHOLDS, directly(*predictions(1)), strict=True))
    assert [float(row[2]) for row in table.rows] == pytest.approx([direct[float(r[0])] for r in table.rows], abs=6e-4)
    assert "no curve for knn" in table.note


def test_old_fits_say_how_to_get_curves(put, store, tmp_path):
    put(resolve(["E-21"]), [fit("logistic", 1, has_curve=False)])
    with pytest.raises(ScenarioError, match="run the study into a new --store"):
        export(store, "decision_curves", ["E-21"], tmp_path / "curves.svg")


def test_events_stand_beside_the_sizes(put, store):
    put(resolve(["E-21"]), [("E-21", "logistic", 400, 1, 1, {"accuracy": 0.9, "test_rows": 100, "test_cases": 80})])
    with reading.connect_published(store) as db:
        studies = open_studies(db, ["E-21"])
        [table] = curves.tables(studies)
        sentence = events.explain_events(studies[0], 400)
    assert table.rows[0][:2] == [400, "320 (8.0)"] and "non-events" in table.note
    assert "320 events and 80 non-events, which is 8.0 per parameter" in sentence
