"""A study is what was asked for under its name, whatever else the store holds and however its runs went."""

import itertools
import json
import random
import shutil
import threading
from dataclasses import replace

import duckdb
import numpy as np
import pytest

from breakeven.engine.cli.browse import list_scenarios
from breakeven.engine.cli.run import run
from breakeven.engine.cli.show import Showing, show
from breakeven.engine.cli.upkeep import delete
from breakeven.engine.fitting import fitting
from breakeven.engine.publishing.export import export
from breakeven.engine.publishing.report import write_report
from breakeven.engine.running import actions, server
from breakeven.engine.running import execution as running
from breakeven.engine.study.request import ChosenDesign, RunRequest, with_threshold
from breakeven.engine.study.tasks import Finished
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.errors import ScenarioError
from breakeven.store import queue
from breakeven.store.layout import Store
from breakeven.store.measures import MEASURES

TRUTH = "test_rows = 200\ncovariates = { x = 'normal', z = 'normal' }\n"


class Killed(BaseException):
    """Stands for the death of the engine."""


class InProcess:
    """An executor that makes fits in this process, and dies after `lifetime` of them."""

    size, lifetime = 1, None

    def run(self, tasks):
        made = itertools.count()
        for task in tasks:
            for order, rows in zip(task.orders, fitting.perform(task, fitting.prepare(task)), strict=True):
                if next(made) == InProcess.lifetime:
                    raise Killed
                yield [Finished(order, rows)]

    def close(self):
        pass


@pytest.fixture(autouse=True)
def in_process(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(server, "open_executor", lambda *_: InProcess())
    monkeypatch.setattr(actions, "start_engine", lambda store: server.serve(store, threading.Event()))
    monkeypatch.setattr(InProcess, "lifetime", None)
    monkeypatch.setattr(running, "REPORT_EVERY", 1e9)


def write(name, methods=("logistic", "knn"), sizes=(20, 40), seeds=2, term="x", more=""):
    design = f"methods = {list(methods)}\nsizes = {list(sizes)}\nseeds = {seeds}\n"
    with open(f"{name}.toml", "w") as file:  # noqa: PTH123
        file.write(f"{design}{TRUTH}coefficients = {{ '{term}' = 1 }}\n{more}")
    return f"{name}.toml"


def start(store, target, threshold=None, killed_after=None, **typed):
    """Run as `engine run` does, and say whether the run came to its end."""
    scenarios, InProcess.lifetime = with_threshold(resolve([target]), threshold), killed_after
    try:
        run(store, RunRequest(scenarios, ChosenDesign.parse(**typed), workers=1))
    except Killed:
        queue.change(store, queue.jobs(store)[-1].id, state="running", message=None)  # as a dead engine leaves it
        return False
    finally:
        InProcess.lifetime = None
    return True


def answer(store, name, capsys, **how):
    capsys.readouterr()
    show(store, [name], Showing(as_json=True, **how))
    return json.loads(capsys.readouterr().out, parse_float=lambda text: round(float(text), 10))


@pytest.mark.parametrize("seed", range(4))
def test_any_interleaving_leaves_each_study_the_answer_of_its_own_store(store, tmp_path, capsys, seed):
    chance, alone = random.Random(seed), {name: Store.at(tmp_path / f"{name}.duckdb") for name in "ab"}

    def edit(name):
        write(
            name,
            methods=[chance.choice(["logistic", "firth"]), *chance.sample(["knn", "cart", "null"], 2)],
            sizes=chance.sample([20, 30, 40], 2),
            seeds=chance.choice([5, 6]),
            more=chance.choice(["", "", "threshold = 0.3", "settings.knn.folds = 3"]),
        )

    def resume(of):
        actions.resume(of)
        assert {job.state for job in queue.jobs(of)} <= {"done"}

    for name in "ab":
        edit(name)
    for name in [*chance.sample("ab", 2), *chance.choices("ab", k=4)]:
        if chance.random() < 0.5:
            edit(name)
        typed = chance.choice([{}, {}, {"sizes": "25"}, {"seeds": "7-8"}, {"methods": "logistic,knn"}])
        is_finished = start(store, f"{name}.toml", killed_after=chance.choice([None, 1, 4]), **typed)
        # Shared fits can spare a run its death. Its own store is killed exactly when the shared one was.
        assert start(alone[name], f"{name}.toml", killed_after=None if is_finished else 1, **typed) == is_finished
        if chance.random() < 0.3:
            for each in (store, *alone.values()):
                resume(each)
    for each in (store, *alone.values()):
        resume(each)
    for name in "ab":
        assert answer(store, name, capsys) == answer(alone[name], name, capsys)


def test_a_study_shows_what_it_asked_for_and_shares_the_fits(store, rows, tmp_path, capsys):
    start(store, write("wide", ["logistic", "firth", "knn", "cart"], [20, 30, 40], seeds=6))
    wide = answer(store, "wide", capsys)
    start(store, write("narrow", seeds=5))
    assert "Design: 2 methods, 2 sizes from 20 to 40, 5 seeds × 1 replication. 20 of 20" in capsys.readouterr().out
    assert rows("SELECT count(*) FROM fits") == [(72,)]
    assert rows("SELECT scenario, seeds FROM ceilings WHERE measure = 'auc' ORDER BY 1") == [("narrow", 5), ("wide", 6)]
    page = write_report(store, ["narrow"]).read_text()
    assert "firth" not in page.casefold()

    start(store, "narrow.toml", sizes="25", seeds="1-3")
    assert rows("SELECT sizes, planned, complete FROM scenarios JOIN progress USING (scenario) ORDER BY scenario") == [
        ([20, 25, 40], 26, True),
        ([20, 30, 40], 72, True),
    ]
    assert answer(store, "wide", capsys) == wide

    delete(store, ["wide"], confirmed=True)
    assert rows("SELECT count(*) FROM fits") == rows("SELECT count(*) FROM replications") == [(26,)]


def test_methods_narrow_a_study_to_what_they_alone_would_give(store, tmp_path, capsys):
    start(store, write("s", ["logistic", "firth", "knn", "cart"], seeds=5))
    start(own := Store.at(tmp_path / "own.duckdb"), "s.toml", methods="firth,knn")
    assert answer(store, "s", capsys, methods=["Firth", "knn"]) == answer(own, "s", capsys)
    export(store, "curves", ["s"], tmp_path / "c.csv", methods=["knn"])
    assert "logistic" not in (tmp_path / "c.csv").read_text()
    assert "cart" not in write_report(store, ["s"], methods=["firth", "knn"]).read_text().casefold().split()
    with pytest.raises(ScenarioError, match="lasso, which was not run here"):
        answer(store, "s", capsys, methods=["lasso"])


def test_one_rule_says_whether_a_file_is_as_stored(store, capsys):
    start(store, write("s"))
    write("s", seeds=9, more="about = 'Reworded'")
    assert "Reworded" in write_report(store, ["s.toml"]).read_text()
    assert answer(store, "s.toml", capsys) == answer(store, "s", capsys)
    for edit in ("threshold = 0.1", "settings.knn.folds = 3", "formula_order = 2"):
        write("s", more=edit)
        show(store, ["s.toml"], Showing())
        assert "Nothing is stored for it as it stands" in capsys.readouterr().out
        with pytest.raises(ScenarioError, match="other settings"):
            write_report(store, ["s.toml"])


def test_a_stopped_run_is_replaced_by_its_twin_and_dropped_by_an_edit(store, rows):
    write("s", seeds=30)
    for _ in range(3):
        assert not start(store, "s.toml", killed_after=2)
    assert len(queue.jobs(store)) == len(list(store.folder.glob("request-*"))) == 1
    start(store, write("s", seeds=3))
    assert actions.resume(store) == []
    assert rows("SELECT planned, complete FROM progress") == [(12, True)]
    assert list(store.folder.glob("request-*")) == []


def test_a_run_prints_its_own_results_and_an_older_one_never_has_the_last_word(store, rows, capsys):
    scenarios = resolve([write("s", more="headline = 'sensitivity'")])
    older, _ = (actions.submit(store, RunRequest(scenarios, threshold=t), "engine run") for t in (0.1, 0.9))
    actions.move(store, older.id, 1)
    actions.start_engine(store)
    assert rows("SELECT threshold FROM scenarios") == [(0.9,)]
    show(store, ["s"], Showing(as_json=True), after_run=older.id)
    assert json.loads(capsys.readouterr().out)["ceiling"] > 0.9 > 0.2 > answer(store, "s", capsys)["ceiling"]


@pytest.mark.parametrize("edit", [{"term": "log(x)"}, {"sizes": [20, 3000], "methods": ["logistic", "mine"]}])
def test_bad_input_that_only_a_worker_finds_changes_nothing(store, tmp_path, capsys, edit):
    start(store, write("s"))
    before = answer(store, "s", capsys)
    (tmp_path / "broken.py").write_text("raise ImportError")
    write("s", **edit, more="threshold = 0.2\nsettings.mine = { estimator = 'broken.py:Mine', family = 'ml' }")
    with pytest.raises(ScenarioError):
        start(store, "s.toml")
    assert answer(store, "s", capsys) == before


def test_a_run_that_came_with_a_copied_store_waits_to_be_resumed(store, rows, tmp_path):
    actions.submit(store, RunRequest(resolve([write("theirs")])), "engine run")
    copy = Store.at(shutil.copy(store.path, tmp_path / "copy.duckdb"))
    shutil.copytree(store.folder, copy.folder)
    start(copy, write("mine", sizes=[25]))
    assert [job.state for job in queue.jobs(copy)] == ["paused", "done"]
    assert rows("SELECT scenario FROM scenarios", copy) == [("mine",)]
    actions.resume(copy)
    assert len(rows("FROM scenarios", copy)) == 2


def test_deleting_a_study_removes_its_runs_and_their_files(store, rows):
    start(store, write("s"), killed_after=3)
    assert "Partial results: 3 of the 8 fits" in write_report(store, ["s"]).read_text()
    delete(store, ["s"], confirmed=True)
    assert (queue.jobs(store), list(store.folder.glob("request-*")), rows("FROM runs")) == ([], [], [])


def test_a_baseline_scored_on_all_rows_widens_no_interval(store, tmp_path, capsys):
    x = np.random.default_rng(1).normal(size=(120, 3))
    np.savetxt(tmp_path / "d.csv", np.c_[x[:, :2], x.sum(1) > 0], "%.3f", ",", header="a,b,y", comments="")
    (tmp_path / "s.toml").write_text(
        "file = 'd.csv'\noutcome = 'y'\nsizes = [40]\nseeds = 5\nmethods = ['logistic', 'knn']\n"
        "settings.apparent = { method = 'logistic', scored_on = 'all rows' }"
    )
    start(store, "s.toml")
    before = answer(store, "s", capsys)["differences"]
    start(store, "s.toml", methods="apparent")
    assert answer(store, "s", capsys)["differences"] == before


def test_a_target_on_the_wrong_side_is_refused(store, capsys):
    start(store, write("s"))
    for target in ("auc<=0.7", "brier>=0.2", "calibration_slope<=0.9"):
        with pytest.raises(ScenarioError, match="asks for a worse"):
            answer(store, "s", capsys, targets=[target])
    assert answer(store, "s", capsys, targets=["brier<=0.2", "auc>=0.7"])["sizes_needed"]


def test_ceilings_follow_the_scoring_and_unknown_keys_do_no_harm(store, rows, monkeypatch, capsys):
    start(store, write("s"))
    [(before,)] = rows("SELECT mean FROM ceilings WHERE measure = 'brier'")
    monkeypatch.setitem(MEASURES, "brier", replace(MEASURES["brier"], revision=2, compute=lambda _: before / 2))
    start(store, "s.toml")
    assert rows("SELECT mean FROM ceilings WHERE measure = 'brier'") == [(before / 2,)]

    with duckdb.connect(store.path) as db:
        db.execute("""UPDATE definitions SET spec = replace(spec, '"test_rows"', '"later":1,"test_rows"')""")
    capsys.readouterr()
    list_scenarios(store, ["s"])
    assert "100%" in capsys.readouterr().out


def test_seeds_are_added_where_they_help_and_a_kill_changes_none_of_it(store, rows, tmp_path, capsys):
    (tmp_path / "s.toml").write_text(
        f"methods = ['logistic', 'knn']\nsizes = [10, 300]\nmargin = 0.04\n{TRUTH}coefficients = {{ x = 1 }}"
    )
    start(whole := Store.at(tmp_path / "whole.duckdb"), "s.toml")
    [(small,), (large,)] = rows("SELECT seeds FROM differences WHERE measure = 'auc' ORDER BY n", whole)
    assert 20 == large < small <= 100
    before = whole.path.read_bytes()
    start(whole, "s.toml")
    assert whole.path.read_bytes() == before

    assert not start(store, "s.toml", killed_after=30)
    InProcess.lifetime = None
    actions.resume(store)
    assert answer(store, "s", capsys) == answer(whole, "s", capsys)

    start(explicit := Store.at(tmp_path / "explicit.duckdb"), "s.toml", seeds="1-20")
    assert rows("SELECT DISTINCT seeds FROM differences WHERE measure = 'auc'", explicit) == [(20,)]
    assert not start(explicit, "s.toml", killed_after=5)  # in the round that adds seeds
    start(explicit, "s.toml")
    assert answer(explicit, "s", capsys) == answer(whole, "s", capsys)
