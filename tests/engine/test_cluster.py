"""A real Dask scheduler and workers, on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from breakeven.engine.running import actions
from breakeven.engine.running.executors import cluster
from breakeven.scenarios.errors import ScenarioError
from breakeven.store.layout import Store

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

    def start(role, *arguments, **environment):
        command = [sys.executable, "-P", "-m", f"distributed.cli.dask_{role}", "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json", *arguments]
        started.append(
            subprocess.Popen(
                command, cwd=folder, env=os.environ | environment, stderr=subprocess.DEVNULL, start_new_session=True
            )
        )
        return started[-1]

    start("scheduler", "--port", "0")
    while not (folder / "scheduler.json").exists() or not (folder / "scheduler.json").read_text().endswith("}"):
        assert started[0].poll() is None
        time.sleep(0.05)
    yield (
        json.loads((folder / "scheduler.json").read_text())["address"],
        lambda **environment: start("worker", "--nthreads", "1", **environment),
    )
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


GATED = """
import os, pathlib, subprocess, time
from sklearn.naive_bayes import GaussianNB
class Gated(GaussianNB):
    def fit(self, x, y):
        folder = pathlib.Path({folder!r})
        child = subprocess.Popen(["sleep", "300"])
        (folder / f"fit-{{os.getpid()}}-{{child.pid}}").touch()
        while not (folder / "open").exists():
            time.sleep(0.02)
        child.kill()
        child.wait()
        return super().fit(x, y)
"""


def test_a_late_worker_with_other_versions_is_refused_and_no_fit_process_stays(dask, start_engine, rows, tmp_path):
    address, add_worker = dask
    (tmp_path / "gated.py").write_text(GATED.format(folder=str(tmp_path)))
    (tmp_path / "s.toml").write_text(
        'effects = [3]\nmethods = ["gated"]\nsizes = [40]\nseeds = 8\ntest_rows = 200\n'
        'settings.gated = { estimator = "gated.py:Gated", family = "ml" }'
    )
    (other := tmp_path / "other/scipy-0.1.dist-info").mkdir(parents=True)
    (other / "METADATA").write_text("Name: scipy\nVersion: 0.1\n")

    def start_fitting():
        run = start_engine("run", "s.toml", "--scheduler", address)
        while not any(tmp_path.glob("fit-*")):
            assert run.poll() is None, run.communicate()[1]
            time.sleep(0.05)
        return run

    def no_fit_process_stays():
        for file in list(tmp_path.glob("fit-*")):
            for pid in map(int, file.name.split("-")[1:]):
                if psutil.pid_exists(pid):
                    psutil.Process(pid).wait(timeout=60)
            file.unlink()

    add_worker()
    start_fitting().kill()
    no_fit_process_stays()

    run = start_fitting()
    add_worker(PYTHONPATH=os.pathsep.join([str(other.parent), *sys.path]))
    assert any("has scipy 0.1" in line for line in run.stderr)
    (tmp_path / "open").touch()
    errors = run.communicate(timeout=200)[1]
    assert run.returncode == 0, errors
    assert rows("SELECT count(*), bool_and(status = 'ok') FROM fits") == [(8, True)]
    no_fit_process_stays()


def test_a_worker_with_other_versions_refuses_the_task():
    with pytest.raises(ScenarioError, match=r"has numpy .*, but this machine has 1\.0"):
        cluster._perform(json.dumps(cluster.versions() | {"numpy": "1.0"}), b"", None)
