import shlex
import tomllib

import numpy as np
import pandas as pd
import pytest

from benchmarks.flaws.__main__ import shares
from benchmarks.flaws.leaks import FLAWS
from breakeven.engine.cli import main as cli
from breakeven.scenarios.catalog import read_catalog
from breakeven.scenarios.tables.questions import OpenQuestions


@pytest.fixture
def cohort():
    random = np.random.default_rng(0)
    age = random.normal(65, 10, 400).round()
    death, closing = random.exponential(900 * np.exp((65 - age) / 20)), random.uniform(400, 900, 400)
    return pd.DataFrame(
        {
            "age": age,
            "sbp": random.normal(130, 15, 400).round(),
            "v3": np.ceil(np.minimum(death, closing)),
            "died": (death <= closing).astype(int),
        }
    )


@pytest.fixture
def stop(load):
    def stop(source, **options):
        with pytest.raises(OpenQuestions) as caught:
            load(source, **options)
        return caught.value

    return stop


@pytest.mark.parametrize("flaw", FLAWS, ids=lambda flaw: flaw.name)
def test_planted_flaws_are_caught_with_no_false_alarm(flaw):
    caught, alarms = shares(flaw, 4, first_seed=2 if "almost" not in flaw.name else 18)
    assert caught >= 0.75
    assert alarms == 0


@pytest.mark.parametrize("days_per_unit", [1, 30.44, 365.25])
@pytest.mark.parametrize("positive", ["1", "0"])
def test_follow_up_is_found_by_its_values(cohort, stop, load, days_per_unit, positive):
    cohort["v3"] /= days_per_unit
    assert stop(cohort, positive=positive).changes == {"exclude": ("v3",)}
    assert load(cohort, positive=positive, keep=("v3",)).x.shape == (400, 3)


def test_a_name_adds_evidence_but_durations_at_baseline_pass(cohort, stop, load):
    cohort["v3"] = np.random.default_rng(1).exponential(8, 400).round(1)
    for name in ("futime", "OS_MONTHS", "time", "days to death", "FollowUpYears"):
        assert stop(cohort.rename(columns={"v3": name})).questions[0].topic == "follow-up"
    for name in ("hours since injury", "years_smoking", "disease duration", "dm_duration", "injurytime"):
        assert load(cohort.rename(columns={"v3": name})).x.shape == (400, 3)


def test_a_scale_with_a_ceiling_is_no_follow_up(cohort, load):
    random = np.random.default_rng(1)
    cohort["v3"] = np.where(random.random(400) < 0.8 - 0.6 * cohort.died, 15, random.integers(1, 15, 400))
    assert load(cohort).x.shape == (400, 3)


@pytest.mark.parametrize(("word", "limit"), [("3+", 3), ("> 89", 89), ("<0,5", 0.5), ("≥7", 7), ("90 or older", 90)])
def test_a_capped_value_is_read_as_its_limit(patients, stop, load, word, limit):
    capped = patients.assign(age=patients.age.astype(object).mask(patients.index < 9, word))
    assert stop(capped).changes == {"limits": ("age",)}
    np.testing.assert_array_equal(load(capped, limits=("age",)).x[:, 0], patients.age.mask(patients.index < 9, limit))


def test_limits_beside_other_words(patients, stop, load):
    patients["age"] = ["refused", "<18", "lost", ">89", *patients.age[4:]]
    changes = stop(patients).changes
    assert changes == {"numeric": ("age",), "limits": ("age",)}
    np.testing.assert_array_equal(load(patients, **changes).x[:4, 0], [np.nan, 18, np.nan, 89])


def test_no_answer_is_proposed_that_would_not_run(cohort, stop):
    for found in (stop(cohort[["v3", "died"]]), stop(cohort, predictors=("v3",))):
        assert "is left" in found.obstacle
        assert not found.changes


def test_an_answer_that_does_not_help_is_not_tried_for_ever(patients, stop):
    patients["age"] = ["<0,5", *patients.age[1:]]
    assert "asked again" in stop(patients, decimal=".").obstacle


def test_a_missing_value_that_matches_no_cell_is_named(patients, load):
    assert "--missing -77 matches no cell" in " ".join(load(patients, missing=("-77", "bern")).summary.remarks)


@pytest.fixture
def messy(cohort, tmp_path):
    cause = cohort.died * (1 + cohort.index % 2)
    cohort = cohort.assign(died=cohort.died + 1, kids=np.resize(["0", "1", "2", "3+"], 400))
    cohort["it's, $a"], cohort['-b "c"'] = (cause == 1).astype(int), (cause == 2).astype(int)
    cohort.to_csv(path := tmp_path / "my file.csv", index=False)
    return path


def test_one_command_settles_every_question_and_keeps_the_other_options(messy, tmp_path, monkeypatch, capsys):
    started = []
    monkeypatch.setattr("breakeven.engine.cli.run.run", lambda _, *asked, **options: started.append(asked) or 0)

    def engine(command):
        monkeypatch.setattr("sys.argv", command)
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, capsys.readouterr().err

    listed = 'AGE,V3,kids,"it\'s, $a","-b ""c"""'
    options = ["--outcome", "died", f"--predictors={listed}", "--exclude", "sbp", "--store", str(tmp_path / "s.duckdb")]
    code, said = engine(["engine", "run", *options, "--name", "mine", "--", str(messy)])
    assert code == 2
    assert "4 open questions" in said
    assert engine(shlex.split(said.splitlines()[-1])) == (0, "")
    [scenario] = started[0][0].scenarios
    summary = scenario.data.file.summary
    assert (scenario.name, summary.event, [column.name for column in summary.columns]) == ("mine", "2", ["age", "kids"])


def test_a_scenario_file_is_told_its_keys(messy, tmp_path):
    (study := tmp_path / "study.toml").write_text(text := 'file = "my file.csv"\noutcome = "died"\n')
    with pytest.raises(OpenQuestions) as caught:
        read_catalog(study)
    keys = "\n".join(caught.value.keys_to_set())
    assert tomllib.loads(keys)["limits"] == ["kids"]
    assert 'positive = "2"' in str(caught.value)
    study.write_text(text + keys)
    assert len(read_catalog(study).scenarios[0].data.file.summary.columns) == 3
