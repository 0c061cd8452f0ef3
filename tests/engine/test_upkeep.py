"""Limits, retries, deleting and merging."""

import pytest

from breakeven.engine.running import machine
from breakeven.store.layout import Store

CELL = ["--sizes", 36, "--replications", 1]
FITS = "SELECT * EXCLUDE (seconds, run) FROM replications ORDER BY scenario, method, seed"
HUNGRY = """
import os, pathlib, time
import numpy as np
from sklearn.dummy import DummyClassifier
class Hungry(DummyClassifier):
    def fit(self, x, y):
        assert os.nice(0) >= 10
        if not pathlib.Path(__file__).with_name("fed").exists():
            held = np.ones(50_000_000)
            time.sleep(1)
        return super().fit(x, y)
"""


def test_memory_limits_fail_only_the_guilty_fit_and_failed_fits_can_be_retried(engine, rows, tmp_path):
    (tmp_path / "hungry.py").write_text(HUNGRY)
    (tmp_path / "s.toml").write_text(
        'effects = [3]\nmethods = ["hungry", "logistic"]\nseeds = 2\nsizes = [30]\n'
        'settings.hungry = { estimator = "hungry.py:Hungry", family = "ml" }'
    )
    engine("run", "s.toml", "--memory", 0.8, "--workers", 2, "--store", "crowded.duckdb")  # room for one at a time
    assert rows("SELECT DISTINCT status FROM fits", Store.at(tmp_path / "crowded.duckdb")) == [("ok",)]
    engine("run", "s.toml", "--memory", 0.4)
    assert rows("SELECT method, status, cause, fits FROM failures") == [
        ("hungry", "memory", "it needed over 0.4 GB", 2)
    ]
    (tmp_path / "fed").touch()
    assert "0 of 4" in engine("run", "s.toml").stderr
    assert "2 of 4" in engine("run", "s.toml", "--retry-failed").stderr
    assert rows("SELECT status, count(*) FROM fits GROUP BY ALL") == [("ok", 4)]


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/job/step", {"job/memory.max": "2000000000", "job/step/memory.max": "max", "job/cpu.max": "50000 100000"}),
        (
            "4:memory:/job\n2:cpu,cpuacct:/job",
            {
                "memory/job/memory.limit_in_bytes": "2000000000",
                "cpu/job/cpu.cfs_quota_us": "100",
                "cpu/job/cpu.cfs_period_us": "100",
            },
        ),
    ],
)
def test_control_groups_limit_memory_and_cpus(monkeypatch, tmp_path, membership, files):
    for name, text in {"self": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "self")
    assert (machine.memory_budget(), machine.usable_cpus()) == (1.5e9, 1)


def test_merging_adds_what_is_new_and_deleting_spares_what_is_shared(engine, rows, tmp_path):
    engine("run", "E-21", *CELL, "--seeds", "1,2")
    engine("run", "E-21", "E-50", *CELL, "--seeds", "2,3", "--store", "it's [other].duckdb")
    before = (tmp_path / "it's [other].duckdb").read_bytes()
    assert "Added 9 fits; 5 were here already" in engine("merge", "it's [other].duckdb").stdout
    assert "Added 0 fits" in engine("merge", "it's [other].duckdb").stdout
    assert (tmp_path / "it's [other].duckdb").read_bytes() == before
    assert rows("SELECT scenario, count(*) FROM replications GROUP BY ALL ORDER BY 1") == [("E-21", 15), ("E-50", 10)]

    kept = [row for row in rows(FITS) if row[0] == "E-50"]
    assert "would delete 9 fits of E-21" in engine("delete", "E-21", code=2).stderr
    engine("delete", "E-21", "--yes")
    assert (rows(FITS), rows("SELECT count(*) FROM fits")) == (kept, [(10,)])
    assert "Nothing is stored" in engine("delete", "E-21", "--yes", code=2).stderr
