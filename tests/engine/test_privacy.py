"""Planted values reach neither the store, nor its folder, nor a report."""

import gzip
import html
import json
import re

import duckdb
import numpy as np
import pandas as pd
import pytest

from breakeven.engine.fitting.fitting import perform
from breakeven.engine.methods.conditions import Covariate, PatientProblem
from breakeven.engine.publishing.report import write_report
from breakeven.engine.publishing.reproduction import shareable
from breakeven.engine.study import request
from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.tasks import FitRequest, Task
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.spec import Scenario
from breakeven.store.migrations.scrub import scrub
from breakeven.store.queue import Job
from tests.fixtures import canaries

STUDIES = list(canaries.STUDIES)
PLANTED = re.compile(r"SECRET\w*|\d3\.217\b|(?<![\d.])9876\d\d")
TABLES = ("definitions", "fits", "inferences", "runs")


@pytest.fixture
def folder(tmp_path):
    canaries.write_studies(tmp_path)
    return tmp_path


@pytest.fixture
def old_store(folder, request):
    """The store that the released code made of the studies, before any migration."""
    packed = request.config.rootpath / "tests/fixtures/canaries-1.duckdb.gz"
    (folder / "old.duckdb").write_bytes(gzip.decompress(packed.read_bytes()))
    with duckdb.connect(folder / "old.duckdb") as db:
        db.execute("UPDATE definitions SET spec = replace(spec, '/studies', ?)", [str(folder)])
        yield db


def study(folder, name):
    return resolve([str(folder / f"{name}.toml")])[0]


def as_released(folder, name):
    """With its numbers taken as they are, a complete file is encoded as the released code did it."""
    if name == "real":
        (folder / "real.toml").write_text('numeric = ["income"]\n' + canaries.STUDIES["real"])
    return study(folder, name)


def fit_of(scenario, method, seed=1):
    task = Task(scenario.data, seed, (FitRequest(150, 1, arms_of(scenario)[method], 0),))
    [rows] = perform(task, scenario.data.population(seed))
    return rows["fits"][0]


def test_nothing_planted_is_stored_or_reported_and_replay_shows_it(folder, engine, store, rows):
    ran = engine("run", *(folder / f"{name}.toml" for name in STUDIES), "--workers", "1", "--store", store.path)
    assert "SECRETONE" in ran.stderr  # the user sees how the file was read
    assert "SECRETROW" not in ran.stdout + ran.stderr  # in the background, this is engine.log
    inferred = engine("infer", folder / "ward.csv", "--outcome", "died", "--exclude", "dose")
    assert "diagnosis=(level 4) is SECRETONE" in inferred.stderr
    report = html.unescape(write_report(store, [*STUDIES, "ward-died"], folder / "r.html").read_text())

    stored = str([rows(f"FROM {table}") for table in TABLES])
    files = " ".join(file.read_text(errors="replace") for file in store.folder.rglob("*") if file.is_file())
    report = re.sub(r"base64,[^\"]*", "", report)
    assert not PLANTED.findall(stored + files + report)
    assert str(folder) not in report
    for part in ("doctor=Dr Daily", "diagnosis=(level 4)", "may be the names of doctors", "have rounded cut points"):
        assert part in report
    assert "ValueError: SECRETROW" in engine("replay", "real", "chatty", "--failed", code=1).stdout


@pytest.mark.parametrize("name", STUDIES)
def test_a_queued_scenario_has_the_released_key_and_fits(folder, old_store, name):
    fresh = as_released(folder, name)
    queued = json.dumps(request.RunRequest([fresh]).to_queued())
    [back] = request.RunRequest.from_queued(json.loads(queued), Job(1, "", [], "", 1, "")).studies
    assert back.scenario == fresh and "SECRET" not in queued
    for method in ("logistic", "cart"):
        fit = fit_of(back.scenario, method)
        query = "SELECT auc, brier FROM fits WHERE data_key = ? AND method_key = ? AND seed = 1"
        released = old_store.execute(query, [fit["data_key"], fit["method_key"]]).fetchone()
        assert (fit["auc"], fit["brier"]) == pytest.approx(released)


def test_scrubbing_leaves_what_a_new_run_would_define_and_every_measure(folder, old_store):
    def everything():
        return str([old_store.execute(f"FROM {table}").fetchall() for table in TABLES])

    measures = "SELECT * EXCLUDE (cause, terms, model), len(flatten(terms)) FROM fits ORDER BY ALL"
    before = old_store.execute(measures).fetchall()
    cuts = old_store.execute("SELECT list_sort(list(cut)) FROM found_conditions").fetchall()
    specs = dict(old_store.execute("SELECT scenario, spec FROM definitions").fetchall())
    assert {"SECRETROW", "SECRETONE", "SECRETNINE", "SECRETGRADE"} <= set(PLANTED.findall(everything()))
    queued = {name: Scenario.model_validate_json(specs[name]) for name in STUDIES}  # a queue may still hold an old one
    assert all(queued[name] == study(folder, name) for name in ("stated", "once"))
    assert queued["real"].data.key == as_released(folder, "real").data.key
    with pytest.raises(ScenarioError, match="encoded"):
        queued["real"].data.population(1)

    scrub(old_store)
    assert "SECRET" not in everything()
    assert old_store.execute(measures).fetchall() == before
    assert old_store.execute("SELECT list_sort(list(cut)) FROM found_conditions").fetchall() == cuts
    terms = {term for (term,) in old_store.execute("SELECT term FROM inferences").fetchall()}
    assert {"doctor=Dr Common", "diagnosis=gout", "diagnosis=(level 4)", "transplant=(level 2)"} <= terms
    for name in STUDIES:
        spec, key = old_store.execute("SELECT spec, data_key FROM definitions WHERE scenario = ?", [name]).fetchone()
        assert (Scenario.model_validate_json(spec), key) == (queued[name], queued[name].data.key)


def test_a_level_is_rare_by_its_rows_or_its_patients(tmp_path):
    row = np.arange(600)
    frame = pd.DataFrame(
        {
            "patient_id": row // 20,
            "by_rows": np.select([row % 60 == 0, (row % 60 == 1) & (row > 60)], ["ten", "nine"], "most"),
            "by_patients": np.where(row < 40, "two patients", "others"),
            "hiv": np.where(row == 1, "yes", "no"),
            "died": row % 2,
        }
    )
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.replace("most", "many").to_csv(tmp_path / "b.csv", index=False)
    one, other = (resolve([str(tmp_path / name)], {"outcome": "died"})[0].data for name in ("a.csv", "b.csv"))
    labels = [column.labels for column in one.file.load().summary.columns]
    assert labels == [("most", "(level 2)", "ten"), ("others", "(level 2)"), ("no", "yes")]
    assert one.key != other.key and one.table_key != other.table_key


@pytest.mark.parametrize(
    ("values", "cut", "words"),
    [
        (np.arange(30.4, 90), 63.4, "x ≤ 63"),
        (np.arange(30.4, 90), 81.4, "x ≤ (withheld)"),
        ([*[0, 1, 2, 3] * 10, 987.654], 1.5, "x ≤ 1.5"),
        (np.arange(-3, 3, 0.0731), -0.7339, "x ≤ -0.8"),
        ([*[5.5] * 20, -987.654], 0, "x ≤ (withheld)"),
        ([*[5.5] * 10, 987.654], 6, "x = 5.5"),
    ],
)
def test_a_cut_is_rounded_or_withheld(values, cut, words):
    x = np.array(values, float)[:, None]
    assert Covariate.of(PatientProblem(x, x[:, 0] > 0, x, 1, 0, names=("x",)), 0).words(False, cut) == words


def test_a_command_is_shared_without_folders_or_hosts():
    typed = "engine run /a/b.csv --outcome mg/d.l --store=/a/s.duckdb && engine run a/c.toml --scheduler tcp://h:1"
    assert shareable(typed) == "engine run b.csv --outcome mg/d.l && engine run c.toml"
