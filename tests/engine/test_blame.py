"""A fit fails only by its own fault, and the processes that it starts are part of it."""

import os
import signal
import time

import psutil
import pytest

from breakeven.engine.running.executors.local import LocalPool
from breakeven.engine.running.machine import GB
from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.tasks import FitRequest, Task
from breakeven.scenarios.catalog import resolve

MODELS = """
import multiprocessing, os, pathlib, subprocess, sys, time
import numpy as np
from neighbour import double

KEPT, USED = [], []

def work():
    until = time.process_time() + 0.5
    while time.process_time() < until: pass

def square(number):
    return number * number

def start_sleeper():
    child = subprocess.Popen(["sh", "-c", "trap '' TERM; sleep 300 & echo $!"], stdout=subprocess.PIPE, start_new_session=True)
    pathlib.Path(__file__).with_name(f"sleeper-{int(child.stdout.readline())}").touch()
    child.wait()

class Model:
    def __init__(self, does):
        self.does = does
    def fit(self, x, y):
        getattr(self, self.does)()
        USED.append(True)
    def predict_proba(self, x):
        return np.full((len(x), 2), 0.5)

    def leak(self):
        KEPT.append(np.ones(30_000_000))
        time.sleep(0.5)
    def raise_if_used(self):
        assert not USED
    def hang_if_used(self):
        time.sleep(300 if USED else 0)
    def crash_if_used(self):
        if USED: os._exit(3)
    def damage_logistic(self):
        from breakeven.engine.methods import METHODS
        object.__setattr__(METHODS["logistic"], "fit", None)

    def fork(self):
        if not (child := os.fork()): sys.exit(7)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
        os.fork()
    def pools(self):
        for context in (multiprocessing, multiprocessing.get_context("spawn")):
            with context.Pool(1) as pool:
                assert pool.map(square, [3]) + pool.map(double, [3]) == [9, 6]
    def joblib(self):
        from joblib import Parallel, delayed
        calls = [delayed(square)(3), delayed(double)(3), delayed(os.getpid)(), delayed(work)()]
        nine, six, pid, _ = Parallel(n_jobs=2)(calls)
        assert (nine, six) == (9, 6) and pid != os.getpid()
    def busy_child(self):
        subprocess.run([sys.executable, "-c", "import time\\nwhile time.process_time() < 0.5: pass"], check=True)
    def large_child(self):
        subprocess.run([sys.executable, "-c", "import time; x = b'a' * 600_000_000; time.sleep(300)"])
    def share_with_children(self):
        shared = np.ones(25_000_000)
        with multiprocessing.get_context("fork").Pool(3) as pool:
            pool.map(time.sleep, [0.6] * 3)
    def leave_child(self):
        start_sleeper()
    def hang_with_child(self):
        start_sleeper()
        time.sleep(300)
    def crash_with_child(self):
        start_sleeper()
        os._exit(3)
"""


@pytest.fixture
def write(tmp_path):
    (tmp_path / "models.py").write_text(MODELS)
    (tmp_path / "neighbour.py").write_text("def double(number): return 2 * number")

    def write(ways, limit=""):
        tables = [
            f'[settings.{way}]\nestimator = "models.py:Model"\nfamily = "ml"\nparams.does = "{way}"\n{limit}\n'
            for way in set(ways) - {"logistic"}
        ]
        (tmp_path / "s.toml").write_text(f"effects = [3]\ntest_rows = 200\nmethods = {ways}\n{''.join(tables)}")
        return resolve([str(tmp_path / "s.toml")])[0]

    return write


@pytest.fixture
def fits(write):
    """Make one fit in each of these ways, in turn, on one worker. The pool stays open until the test ends."""
    pool = LocalPool(1, 2 * GB)

    def fits(*ways, limit=""):
        scenario = write(list(ways), limit)
        arms = arms_of(scenario)
        orders = tuple(FitRequest(40, replication, arms[way], 0.0) for replication, way in enumerate(ways, 1))
        made = [fit.rows["fits"][0] for some in pool.run(iter([Task(scenario.data, 1, orders)])) for fit in some]
        assert [fit["replication"] for fit in made] == [order.replication for order in orders]
        return made

    yield fits
    pool.close()


def sleepers(folder):
    return [int(file.name.removeprefix("sleeper-")) for file in folder.glob("sleeper-*")]


def causes(made):
    return [fit["cause"] for fit in made]


def test_a_leak_fails_no_fit(fits):
    assert causes(fits("leak", "leak", "leak", "logistic", limit="memory_limit = 0.55")) == [None] * 4


def test_a_fit_that_only_fails_after_another_is_not_blamed(fits):
    ways = ["damage_logistic", "logistic", "raise_if_used", "raise_if_used", "hang_if_used", "crash_if_used"]
    assert causes(fits(*ways, limit="time_limit = 2")) == [None] * len(ways)


def test_an_estimator_may_start_processes_and_pays_for_their_time(fits):
    made = fits("fork", "pools", "busy_child", "joblib", "joblib", limit="time_limit = 100")
    assert causes(made) == [None] * 5
    assert all(fit["seconds"] >= 0.45 for fit in made[2:])


def test_childrens_memory_counts_once(fits):
    made = fits("share_with_children", "large_child", limit="memory_limit = 0.5\ntime_limit = 100")
    assert causes(made) == [None, "it needed over 0.5 GB"]


@pytest.mark.parametrize(
    ("way", "status"), [("leave_child", "ok"), ("hang_with_child", "timeout"), ("crash_with_child", "crashed")]
)
def test_children_end_with_their_fit(fits, tmp_path, way, status):
    assert fits(way, limit="time_limit = 2")[0]["status"] == status
    assert sleepers(tmp_path)
    assert not any(map(psutil.pid_exists, sleepers(tmp_path)))


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_children_end_with_a_killed_engine(write, start_engine, tmp_path, kill):
    write(["hang_with_child"])
    run = start_engine("run", "s.toml", "--sizes", 40, "--seeds", 1)
    while not sleepers(tmp_path):
        assert run.poll() is None, run.communicate()[1]
        time.sleep(0.05)
    sleeper = psutil.Process(*sleepers(tmp_path))
    kill(run.pid, signal.SIGKILL)
    assert not psutil.wait_procs([sleeper], timeout=60)[1]
