"""A real Dask scheduler and workers, on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from engine import actions
from engine.executors import cluster
from scenarios.errors import ScenarioError
from store.layout import Store

FITS = "SELECT * EXCLUDE (seconds, run) FROM replications ORDER BY scenario, method, seed, n, replication"
STUDY = """
file = "rows.csv"
outcome = "y"
methods = ["logistic", "random_forest", "slow"]
sizes = [50, 200]
seeds = 12
settings.slow = { estimator = "slow.py:Slow", family = "ml" }
"""
SLOW = """
import time
from sklearn.naive_bayes import GaussianNB
class Slow(GaussianNB):
    def fit(self, x, y):
        time.sleep(0.3)
        return super().fit(x, y)
"""


@pytest.fixture
def dask(tmp_path_factory):
    folder, started = tmp_path_factory.mktemp("elsewhere"), []

    def start(role, *arguments):
        command = [sys.executable, "-P", "-m", f"distributed.cli.dask_{role}", "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json", *arguments]
        started.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL, start_new_session=True))
        return started[-1]

    start("scheduler", "--port", "0")
    while not (folder / "scheduler.json").exists() or not (folder / "scheduler.json").read_text().endswith("}"):
        assert started[0].poll() is None
        time.sleep(0.05)
    yield json.loads((folder / "scheduler.json").read_text())["address"], lambda: start("worker", "--nthreads", "1")
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_a_cluster_that_loses_and_gains_workers_gives_the_local_measures(
    dask, engine, start_engine, rows, store, tmp_path
):
    address, add_worker = dask
    (tmp_path / "study").mkdir()
    x = np.random.default_rng(1).normal(size=(400, 4))
    np.savetxt(
        tmp_path / "study/rows.csv", np.c_[x[:, 1:], x[:, 0] < x[:, 1]], "%g", ",", header="a,b,c,y", comments=""
    )
    (tmp_path / "study/s.toml").write_text(STUDY)
    (tmp_path / "study/slow.py").write_text(SLOW)
    engine("run", "study/s.toml", "--store", "local.duckdb")

    first = add_worker()
    run = start_engine("run", "study/s.toml", "--scheduler", address)
    while not (jobs := actions.status(store).jobs) or jobs[0].done < 6:
        assert run.poll() is None, run.communicate()[1]
        time.sleep(0.05)
    assert jobs[0].done < jobs[0].total
    os.killpg(first.pid, signal.SIGKILL)
    (tmp_path / "study/rows.csv").unlink()  # the next worker can only have what was sent to it
    shutil.move(tmp_path / "study/slow.py", tmp_path / "slow.away")
    add_worker()
    errors = run.communicate(timeout=200)[1]
    assert run.returncode == 0, errors
    assert rows(FITS) == rows(FITS, Store.at(tmp_path / "local.duckdb"))
    assert rows("SELECT count(*), bool_and(status = 'ok') FROM fits") == [(72, True)]


def test_a_worker_with_other_versions_refuses_the_task():
    with pytest.raises(ScenarioError, match=r"has numpy .*, but this machine has 1\.0"):
        cluster._perform(json.dumps(cluster.versions() | {"numpy": "1.0"}), b"", None)
