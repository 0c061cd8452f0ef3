"""A new measure is one entry in the registry. A store gains its columns by itself and keeps its fits."""

import gzip
from pathlib import Path

import duckdb
import numpy as np
import pytest

from breakeven.engine.fitting import fitting
from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.tasks import FitRequest, Task
from breakeven.scenarios.catalog import resolve
from breakeven.store import schema
from breakeven.store.measures import MEASURES
from breakeven.store.measures.contract import Measure

MEAN_RISK = Measure(
    name="mean_risk",
    title="mean risk",
    definition="the mean predicted risk",
    better="nearer",
    ideal=0.5,
    margin=0.01,
    compute=lambda rows: float(rows.risks.mean()),
)


@pytest.fixture
def register():
    def forget_the_schema():
        for cached in (schema.views, schema.tables, schema.columns, schema.macros):
            cached.cache_clear()

    def register():
        MEASURES[MEAN_RISK.name] = MEAN_RISK
        forget_the_schema()

    yield register
    MEASURES.pop(MEAN_RISK.name, None)
    forget_the_schema()


@pytest.mark.parametrize("version", range(1, schema.FORMAT_VERSION + 1))
def test_old_fits_stay_and_new_ones_have_the_measure(store, rows, put, register, version):
    fixture = Path(__file__).parents[1] / f"fixtures/store-{version}.duckdb.gz"
    store.path.write_bytes(gzip.decompress(fixture.read_bytes()))
    with duckdb.connect(store.path) as db:
        db.execute("ALTER TABLE fits ADD COLUMN Mean_Risk VARCHAR DEFAULT 'mine'")
        before = db.execute("SELECT auc, NULL FROM replications ORDER BY ALL").fetchall()
    [scenario] = resolve(["E-1"])
    arm = arms_of(scenario)["null"]

    register()
    assert arms_of(scenario)["null"].key == arm.key
    assert rows("SELECT auc, mean_risk FROM replications ORDER BY ALL") == before
    assert rows("SELECT DISTINCT own_mean_risk FROM fits") == [("mine",)]
    assert rows("SELECT better, ideal FROM measures WHERE measure = 'mean_risk'") == [("nearer", 0.5)]

    task = Task(scenario.data, 1, (FitRequest(25, 1, arm, 0),))
    population = fitting.prepare(task)
    [made] = fitting.perform(task, population)
    put([scenario], [("E-1", "null", 25, 1, 1, made["fits"][0])])
    prevalence = np.mean(population.sample(25, 1).y)
    assert rows("SELECT mean, distance FROM curves WHERE scenario = 'E-1' AND measure = 'mean_risk'") == [
        pytest.approx((prevalence, abs(prevalence - 0.5)))
    ]
    assert made["populations"][0]["mean_risk"] == pytest.approx(population.truth.risks.mean())


def test_every_measure_has_a_plain_name_and_an_ideal_only_if_nearer_is_better():
    for name, measure in MEASURES.items():
        assert name.isidentifier() and name.islower()
        assert (measure.ideal is not None) == (measure.better == "nearer")
