import shlex
import tomllib
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from breakeven.engine.cli.main import app as engine
from breakeven.engine.running import actions
from breakeven.engine.study.request import RunRequest
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.keys import keys_of
from breakeven.store import queue
from breakeven.tui.data_choices import Choices
from breakeven.tui.scenario_fields import fields_for, with_fields
from breakeven.tui.typed_paths import completions


@pytest.fixture
def patients(tmp_path):
    rng = np.random.default_rng(1)
    rows = [
        f"{999 if i == 3 else rng.integers(40, 80)},{rng.normal():.2f},{rng.integers(1, 5)},{rng.integers(1, 3)}"
        for i in range(120)
    ]
    (path := tmp_path / "patients.csv").write_text("\n".join(['age,[red]x,"centre, no",status', *rows]))
    return path


def queued(store):
    [job] = queue.jobs(store)
    return job, RunRequest.from_queued(queue.request_of(store, job), job).studies


async def test_a_data_file_is_corrected_and_queued_with_a_command_that_repeats_it(using, store, patients, monkeypatch):
    async with using() as user:
        assert "patients.csv" in await user.press("o")
        await user.paste("pat")
        assert "[red]x" in await user.press("enter")
        await user.press("enter")
        assert "Name the event with --positive (key e)" in user.prose
        assert "The event is 2, against 1" in await user.press("e")
        assert "The event is 1, against 2" in await user.press("e")
        assert "categorical: 1, 2, 3, 4" in await user.press("up", "c")
        assert "1 column left out" in await user.press("up", "x")
        assert "outlier 999" in user.prose
        await user.press("tab", "tab", "tab")
        await user.paste("age=999")
        assert "age 1 numeric" in user.prose
        assert "Queue patients-status" in await user.press("enter", "enter")
        await user.press("escape", "o", "enter")
        assert "age 1 numeric [red]x exclude left out" in user.prose
        await user.press("enter", "ctrl+o")
        await user.paste("0.3")
        await user.press("enter")
        job, [study] = queued(store)
        assert user.app.session.own["patients-status"] == study.scenario

    repeated = []
    monkeypatch.setattr("breakeven.engine.cli.run.run", lambda _, request, **k: repeated.extend(request.studies) or 0)
    assert CliRunner().invoke(engine, shlex.split(job.command)[1:]).exit_code == 0
    assert repeated == [study]
    assert study.scenario.scoring.threshold == 0.3


async def test_open_questions_are_listed_and_one_key_accepts_what_is_proposed(using, tmp_path):
    rows = [
        f"{40 + i % 37};{('0', '1', '2', '3+')[i % 4]};1,{100 + i * i % 83};{i * 7 % 61};{1 + i % 3 // 2}"
        for i in range(90)
    ]
    (tmp_path / "cohort.csv").write_text("\n".join(["age;kids;dose;futime;status", *rows]))
    async with using() as user:
        await user.press("o")
        await user.paste("coh")
        await user.press("enter", "enter")
        assert "4 open questions" in user.prose
        assert "question 3: --limits?" in user.prose
        await user.press("a")
        assert "The event is 2, against 1" in user.prose
        assert "futime exclude left out" in user.prose
        assert "kids limits numeric" in user.prose
        assert user.app.screen.query_one("#decimal").value == ","


async def test_grouping_is_turned_off_and_stays_off_when_the_study_is_reopened(using, store, tmp_path):
    rng = np.random.default_rng(1)
    rows = [f"{rng.normal():.3f},{rng.normal():.3f},{rng.normal():.3f},{rng.integers(2)}" for _ in range(80)]
    (tmp_path / "twice.csv").write_text("\n".join(["a,b,c,died", *rows, *rows]))
    async with using() as user:
        await user.press("o")
        await user.paste("twi")
        await user.press("enter", "enter")
        assert "give --grouping off (field above)" in user.prose
        await user.press("shift+tab")
        assert "Grouping is auto or off, and not 'of'" in await user.paste("of")
        await user.paste("f")
        assert "kept together" not in user.prose
        await user.press("enter", "enter", "escape", "o", "enter")
        assert "Grouping off" in user.prose
        await user.press("enter", "enter")
    job, [study] = queued(store)
    assert study.scenario.data.file.options.grouping == "off"
    assert "--grouping off" in job.command


def test_a_role_replaces_those_that_it_contradicts():
    choices = Choices().toggled("a", "keep").toggled("a", "numeric").toggled("a", "categorical")
    assert choices.keys() == {"keep": ["a"], "categorical": ["a"]}
    assert choices.toggled("a", "keep").keys() == {"categorical": ["a"]}
    assert choices.toggled("a", "outcome").toggled("b", "outcome").keys() == {"outcome": "b"}


def test_paths_are_completed(patients, tmp_path):
    (tmp_path / "papers").mkdir()
    assert completions("PA") == completions(f"{tmp_path}/pa") == ["patients.csv", "papers/"]
    assert completions("~nobody-at-all/x") == completions("absent/") == []


async def test_a_new_scenario_is_checked_saved_and_offered(using, store, tmp_path):
    (taken := tmp_path / "taken.toml").write_text("mine")
    async with using() as user:
        assert "✓ my-scenario" in await user.press("n")
        await user.paste("x")
        await user.press("ctrl+u")
        await user.paste("taken")
        assert "taken.toml exists already" in await user.press("ctrl+s")
        await user.paste("-not")
        await user.press("up")
        assert "Sweep cannot take" in await user.paste("noise = 0, 1x")
        assert "2 scenarios. The first is taken-not:noise=0" in await user.press("backspace")
        assert "true_auc = 0.85" in await user.press("ctrl+o")
        user.app.focused.insert("nois = 1\n")
        await user.settle()
        assert "unknown key nois. Did you mean noise?" in user.prose
        await user.press("ctrl+z")
        assert "Queue 2 scenarios" in await user.press("ctrl+s")
        assert "taken-not:noise=1" in await user.press("escape")
    assert taken.read_text() == "mine"
    assert tomllib.loads((tmp_path / "taken-not.toml").read_text())["sweep"] == {"noise": [0, 1]}
    assert not store.exists()


async def test_a_scenario_is_varied(using, store, tmp_path):
    async with using() as user:
        await user.press("v", "up", "up", "up")
        await user.paste("2")
        await user.press("enter", "enter")
    job, [study] = queued(store)
    assert job.command == shlex.join(["engine", "run", str(tmp_path.resolve() / "my-E-21.toml")])
    assert keys_of(study.scenario) == keys_of(*resolve(["E-21"])) | {"formula_order": 2}


def test_fields_give_back_their_keys():
    keys = {"effects": [10], "seeds": [3], "true_auc": 0.8, "sweep": {"effects": [[8, 2], [8]], "noise": [0, 5]}}
    assert with_fields({}, fields_for(keys)) == keys
    assert with_fields({"effects": [3], "stream": "r"}, {"noise": "2"}) == {"effects": [3], "noise": 2}
    with pytest.raises(ScenarioError, match="Prevalence cannot take '0,3'"):
        with_fields({}, {"prevalence": "0,3"})


async def test_more_options_reach_the_queue(using, store, monkeypatch):
    asked = {}
    submit = actions.submit

    def without_cluster(store, request, command):
        asked.update(scheduler=request.scheduler)
        return submit(store, replace(request, scheduler=None), command)

    monkeypatch.setattr(actions, "submit", without_cluster)
    async with using() as user:
        await user.press("enter", "ctrl+o", "tab")
        await user.paste("0.03")
        await user.press("tab")
        assert "precision cannot take 0." in await user.paste("0")
        for text in (".01", "2", "tcp://cluster.invalid:8786"):
            await user.paste(text)
            await user.press("tab")
        await user.press("space", "enter")
    job, [study] = queued(store)
    assert (study.margin, study.precision, study.retry_failed, job.memory) == (0.03, 0.01, True, 2)
    assert asked == {"scheduler": "tcp://cluster.invalid:8786"}
    assert job.command.endswith(
        "E-21 --margin 0.03 --precision 0.01 --memory 2 --scheduler tcp://cluster.invalid:8786 --retry-failed"
    )
