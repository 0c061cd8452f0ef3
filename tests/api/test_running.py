import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
from sklearn.linear_model import LogisticRegression

import breakeven
from breakeven.engine.running import actions, server, sessions
from breakeven.engine.study.command_line import command_line
from breakeven.engine.study.request import RunRequest
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.errors import ScenarioError
from breakeven.store import queue

SMALL = {"sizes": [40], "seeds": 2, "workers": 1, "quiet": True}
ENDLESS = """
import numpy as np, pandas as pd, breakeven
rng = np.random.default_rng(1)
frame = pd.DataFrame({"x": rng.normal(size=200), "died": rng.integers(2, size=200)})
frame.loc[0, "x"] = 1.2345678
breakeven.run(frame, outcome="died", methods=["null"], sizes=[40], seeds=1000, replications=1000, workers=1)
"""


def test_the_documented_example_runs_as_a_script_with_no_guard(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    checks = """
assert set(auc.method) == {"logistic", "knn"} and len(differences) and list(answers.scenario) == ["frame-died"]
assert "differences" in set(study.exports.name) and study.plot("differences").axes
assert figure._repr_png_().startswith(b"\\x89PNG") and study.answer in repr(study)
assert results.sql("SELECT count(*) AS fits FROM fits").fits[0] == 30
"""
    (tmp_path / "script.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)) + checks)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "bayes leads at every size" in done.stdout
    assert "bayes counts as machine learning" in done.stderr
    assert "frame-died" in (tmp_path / "study.html").read_text()


def test_local_classes_and_closures_run_from_a_thread_and_match_the_library():
    slope = 2

    def draw(n, rng):
        x = rng.normal(size=(n, 2))
        return x, rng.normal(size=n) < slope * x[:, 0]

    class Wrapped:
        def fit(self, x, y):
            self.model = LogisticRegression(C=0.01).fit(x, y)

        def predict_proba(self, x):
            return self.model.predict_proba(x)

    named = {"estimator": "sklearn.linear_model:LogisticRegression", "family": "ml", "params": {"C": 0.01}}
    methods = [Wrapped(), ("object", LogisticRegression()), "named"]
    options = {"methods": methods, "settings": {"named": named, "object": {"params": {"C": 0.01}}}, **SMALL}
    made = []
    thread = threading.Thread(target=lambda: made.append(breakeven.run(draw, test_rows=200, **options)))
    thread.start()
    thread.join()
    brier = made[0].only(measure="brier").curves.set_index("method")
    assert brier["mean"]["Wrapped"] == brier["mean"]["object"] == brier["mean"]["named"] < 0.25
    assert (brier.family["object"], brier.family["Wrapped"]) == ("regression", "ml")
    assert "seeds=5 or more" in made[0].answer
    assert len(breakeven.open()["draw"].only(methods=["named"], measure="auc").curves) == 1


def test_a_sweep_has_several_scenarios_and_an_earlier_study_keeps_its_results():
    keys = {"effects": [3], "test_rows": 200, "sweep": {"noise": [0, 2]}}
    first = breakeven.run(keys, methods=["null"], **SMALL)
    assert [each.names for each in first] == [["study:noise=0"], ["study:noise=2"]]
    before = first.curves
    breakeven.run(keys | {"effects": [4]}, methods=["null"], **SMALL | {"sizes": [50]})
    assert first.curves.equals(before)
    assert set(breakeven.open()["study"].curves.n) == {50}


def test_a_failed_fit_on_a_frame_can_be_replayed(frame, capsys):
    class Broken(LogisticRegression):
        def fit(self, x, y):
            raise ValueError("a message that might quote a row")

    study = breakeven.run(frame, outcome="died", methods=[Broken()], **SMALL)
    assert len(study.failures)
    assert "quote a row" not in study.failures.to_csv()
    study.replay("Broken", failed=True)
    assert "ValueError: a message that might quote a row" in capsys.readouterr().out
    with pytest.raises(breakeven.InputError, match="never stored"):
        breakeven.open()["frame-died"].replay("Broken", failed=True)


def test_another_engine_leaves_a_sessions_run_to_it(store):
    job = actions.submit(store, RunRequest(resolve(["E-21"])), "test")
    queue.change(store, job.id, needs_session=True)
    with sessions.attending(store, job):
        server.serve(store, threading.Event())
    assert [(each.state, each.done) for each in queue.jobs(store)] == [("queued", 0)]


def test_a_request_as_an_earlier_release_queued_it_is_read(store):
    [scenario] = resolve(["E-21"])
    choices = {"methods": ["null"], "sizes": [16], "seeds": [1, 2], "retry_failed": True, "precision": 0.1}
    job = queue.Job(1, "E-21", ["E-21"], "engine run", 3, "request-1.json")
    request = RunRequest.from_queued({"scenarios": [scenario.model_dump(mode="json")], "choices": choices}, job)
    assert command_line(request) == (
        "engine run E-21 --methods null --sizes 16 --seeds 1,2 --precision 0.1 --workers 3 --retry-failed"
    )


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_process_and_no_row(store, rows, tmp_path, ending):
    (tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    script = subprocess.Popen([sys.executable, "-c", ENDLESS], env=environment, stderr=subprocess.PIPE, text=True)
    try:
        while not (jobs := actions.status(store).jobs) or not jobs[0].done:
            assert script.poll() is None, script.stderr.read()
            time.sleep(0.05)
        workers = psutil.Process(script.pid).children(recursive=True)
        script.send_signal(ending)
        said = script.communicate()[1]
    finally:
        script.kill()
    assert workers
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(workers, 2)[1])
    assert not list((tmp_path / "tmp").iterdir())
    assert not any(b"1.2345678" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    if ending == signal.SIGINT:
        assert "KeyboardInterrupt: Interrupted." in said
        assert rows("SELECT count(*) FROM fits")[0][0] >= jobs[0].done

    with pytest.raises(ScenarioError, match=r"Call breakeven\.run again"):
        actions.resume(store, [jobs[0].id])
    queue.change(store, jobs[0].id, state="queued")
    server.serve(store, threading.Event())
    assert queue.jobs(store)[0].state == "interrupted"
