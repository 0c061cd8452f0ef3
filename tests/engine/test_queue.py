"""The queue and the detached engine, through the real commands."""

import json
import os
import signal
import time

import pytest

from breakeven.engine.running import actions
from breakeven.store import queue

LONG = ["run", "E-127", "--methods", "random_forest", "--workers", 1, "--detach"]
SHORT = ["run", "E-2", "--sizes", 16, "--seeds", 1, "--replications", 1]


@pytest.fixture
def until(store):
    def until(condition):
        deadline = time.monotonic() + 120
        while not condition(status := actions.status(store)):
            assert time.monotonic() < deadline, status
            time.sleep(0.05)
        return status

    yield until
    actions.cancel(store)
    until(lambda now: not now.engine)


def states(status):
    return {job.id: job.state for job in status.jobs}


def test_a_detached_run_can_be_paused_resumed_overtaken_and_cancelled(engine, rows, until):
    assert "Queued as run 1" in engine(*LONG).stdout
    until(lambda now: now.jobs[0].done)
    assert "running" in engine("status").stdout

    assert "is paused" in engine("pause").stdout
    paused = until(lambda now: not now.engine).jobs[0]
    assert (paused.state, paused.total) == ("paused", 1050)
    assert rows("SELECT count(*) FROM replications") == [(paused.done,)]

    engine("resume")
    first_engine = until(lambda now: now.jobs[0].done > paused.done).engine.pid
    engine(*SHORT, "--detach")
    assert [job["state"] for job in json.loads(engine("status", "--json").stdout)["runs"]] == ["running", "queued"]
    engine("move", 2)
    assert until(lambda now: states(now) == {1: "running", 2: "done"}).engine.pid == first_engine

    engine("cancel", 1)
    ended = until(lambda now: not now.engine)
    assert states(ended) == {1: "cancelled", 2: "done"}
    assert rows("SELECT count(*) FROM fits") == [(sum(job.done for job in ended.jobs),)]
    assert "no run 9" in engine("cancel", 9, code=2).stderr


def test_a_waiting_command_takes_over_from_a_dead_engine(engine, start_engine, rows, until):
    engine(*LONG)
    running = until(lambda now: now.jobs[0].done)
    waiting = start_engine(*SHORT)
    until(lambda now: states(now) == {1: "running", 2: "queued"})
    os.kill(running.engine.pid, signal.SIGKILL)
    assert waiting.wait() == 0
    assert states(until(lambda now: not now.engine)) == {1: "interrupted", 2: "done"}
    assert "The engine died" in engine("status").stdout


def test_a_foreground_run_hands_on_the_jobs_behind_it(engine, start_engine, until):
    foreground = start_engine(*LONG[:-1])
    until(lambda now: now.jobs and now.jobs[0].done)
    engine(*SHORT, "--detach")
    foreground.send_signal(signal.SIGINT)
    assert foreground.wait() == 130
    until(lambda now: states(now) == {1: "interrupted", 2: "done"})


def test_an_engine_on_another_host_is_left_to_serve_and_to_write(engine, put, store, until):
    put([], [])
    (store.folder / "engine.json").write_text(json.dumps({"host": "login2", "pid": 1, "job": None}))
    before = store.path.stat().st_ino
    engine(*SHORT, "--detach")
    engine("serve")
    assert "login2" in engine("status").stdout
    assert (states(actions.status(store)), store.path.stat().st_ino) == ({1: "queued"}, before)

    os.utime(store.folder / "engine.json", (0, time.time() - queue.SILENCE))
    engine("resume")
    until(lambda now: states(now) == {1: "done"})


def test_asking_about_no_store_makes_none(engine, tmp_path):
    assert "queue is empty" in engine("status").stdout
    assert "no run to cancel" in engine("cancel").stdout
    assert list(tmp_path.iterdir()) == []
