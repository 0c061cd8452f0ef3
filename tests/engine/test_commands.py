"""The `engine` command, run as a user runs it."""

import json
import os
import signal
import subprocess
import sys
import time

import duckdb
import pytest

from breakeven.engine.running import actions
from breakeven.store.layout import Store

SMALL = ["--sizes", "16,100", "--seeds", "1,2", "--replications", "2"]
ONE = ["--sizes", "16", "--seeds", "1", "--replications", "1"]
FITS = "SELECT * EXCLUDE (seconds, run) FROM replications ORDER BY scenario, method, seed, n, replication"


def test_a_run_stores_draws_and_explains(engine, rows):
    ran = engine("run", "e-21", *SMALL)
    assert "40 of 40 fits missing" in ran.stderr
    assert all(part in ran.stdout for part in ("┌", "random_forest", "(provisional)", "The thesis has D"))
    assert "\x1b" not in ran.stdout + ran.stderr
    assert engine("show", "E-21").stdout == ran.stdout
    assert "0 of 40 fits missing" in engine("run", "E-21", *SMALL).stderr
    assert "20 of 60 fits missing" in engine("run", "E-21", *SMALL[:-1], 3, "--dry-run").stdout
    assert "<1%" in next(line for line in engine("list").stdout.splitlines() if line.startswith("E-21 "))

    [(command, versions, machine)] = rows("SELECT DISTINCT command, versions, machine FROM runs JOIN fits USING (run)")
    assert command == "engine run e-21 " + " ".join(SMALL)
    assert json.loads(versions)["duckdb"] == duckdb.__version__
    assert json.loads(machine)["cpus"] >= 1
    tuned = dict(rows("SELECT method, params FROM replications WHERE n = 100 AND seconds > 0"))
    assert ["k" in tuned["knn"], "mtry" in tuned["random_forest"], "lambda" in tuned["lasso"]] == [True] * 3


def test_results_do_not_depend_on_workers_order_or_company(engine, rows, tmp_path):
    engine("run", "E-21", "E-50", "E-119", *SMALL, "--workers", 2)
    other = ["--store", "other.duckdb", "--workers", 1]
    engine("run", "E-119", "E-50", *other, "--methods", "random_forest,null", "--sizes", 100, "--seeds", 2)
    engine("run", "E-119", "E-50", "E-21", *other, "--methods", "knn,lasso", *SMALL[2:], "--sizes", "100,16")
    engine("run", "E-50", "E-119", "E-21", *other, *SMALL)
    first_two = FITS.replace("ORDER", "WHERE replication <= 2 ORDER")
    assert rows(FITS) == rows(first_two, Store.at(tmp_path / "other.duckdb"))
    # E-50 is E-21 with a larger formula, so only its two regression methods are new fits.
    assert rows("SELECT (SELECT count(*) FROM replications), count(*) FROM fits") == [(120, 96)]


def test_ctrl_c_keeps_finished_work(engine, start_engine, store, rows):
    process = start_engine("run", "E-127", "--workers", 1)
    while not (jobs := actions.status(store).jobs) or not jobs[0].done:
        assert process.poll() is None
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    _, err = process.communicate()
    kept = len(rows(FITS))
    assert (process.returncode, "Traceback" in err, f"Interrupted. {kept} fit" in err) == (130, False, True)
    assert f"{5250 - kept:,} of 5,250 fits missing" in engine("run", "E-127", "--dry-run").stdout


def test_a_failed_fit_is_stored_and_scored_as_the_null_model(engine, rows):
    ran = engine("run", "E-21", "--sizes", 3, "--seeds", 1, "--methods", "null,lasso")
    assert "lasso failed on 10 fits at n = 3" in ran.stdout
    assert rows("SELECT method, n, fits FROM failures") == [("lasso", 3, 10)]
    assert rows("SELECT count(DISTINCT (replication, accuracy, sensitivity)) FROM replications") == [(10,)]


def test_an_edited_scenario_neither_mixes_with_its_old_results_nor_loses_them(engine, rows, tmp_path):
    def run(text):
        (tmp_path / "mine.toml").write_text(f'[scenarios."[red]it\'s"]\n{text}')
        return engine("run", "mine.toml", *ONE)

    assert "[red]it's (mine)" in run("effects = [3]").stdout
    first = rows(FITS)
    assert "has changed" in run("effects = [4]").stderr
    assert len(rows(FITS)) == len(first)
    assert rows(FITS) != first
    assert "1 of" in run("effects = [3]\nsettings.lasso.folds = 3").stderr
    assert run("effects = [3]").stderr.startswith("0 of")
    assert rows(FITS) == first


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "E21"], "Did you mean E-21?"),
        (["run", "explaratory"], "Did you mean exploratory?"),
        (["show", "E-210"], "Did you mean E-"),
        (["run", "E-21", "--methods", "laso"], "Did you mean lasso?"),
        (["run", "E-21", "--methods", "rf"], "Did you mean random_forest?"),
        (["run", "E-21", "--sizes", "1"], "from 2"),
        (["run", "E-21", "--sizes", "50001"], "2 to 50,000"),
        (["run", "E-21", "--sizes", "16,many"], "'many'"),
        (["run", "E-21", "--sizes", "1,000"], "from 2"),
        (["run", "E-21", "--sizes", "2,000"], "'000'"),
        (["run", "E-21", "--seeds", "-1"], "A seed is"),
        (["run", "E-21", "--replications", "0"], "from 1"),
        (["run", "exploratory", "--replications", "99999"], "Run it in parts"),
        (["run", "absent.toml"], "No such file"),
        (["run", "E-21", "--store", "absent/results.duckdb"], "does not exist"),
        (["run", "E-21", "--store", "."], "not a file"),
        (["run", "E-21", "--store", "/proc/results.duckdb"], "/proc"),
        (["sql", "SELECT 1"], "There is no store"),
        (["run", "~$book.xlsx", "--outcome", "y"], "No such file"),
        (["run", "E-21", "--store", "~nobody-at-all/r.duckdb"], "does not exist"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(engine, tmp_path, arguments, message):
    ran = engine(*arguments, code=2)
    assert message in ran.stderr
    assert (ran.stdout, ran.stderr.count("\n"), list(tmp_path.iterdir())) == ("", 1, [])


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        (None, "not a Breakeven store"),
        ("CREATE TABLE patients (id INT)", "not a Breakeven store"),
        ("CREATE TABLE breakeven_format AS SELECT 99 AS version", "newer Breakeven"),
    ],
)
def test_a_file_that_is_not_for_us_is_left_alone(engine, store, tmp_path, sql, message):
    if sql:
        with duckdb.connect(store.path) as db:
            db.execute(sql)
    else:
        store.path.write_text("id,died\n1,0\n")
    before = store.path.read_bytes()
    for arguments in (["run", "E-21"], ["list"], ["sql", "SELECT 1"]):
        ran = engine(*arguments, code=2)
        assert (message in ran.stderr, ran.stderr.count("\n")) == (True, 1)
    assert (store.path.read_bytes(), list(tmp_path.iterdir())) == (before, [store.path])


def test_an_ascii_locale_is_no_obstacle(engine, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "5 seeds × 10 replications" in engine("show", "E-21").stdout


def test_sql_formats_keep_text_as_text(engine, put):
    put([], [])
    query = "SELECT '=1+1' AS a, -0.5::DOUBLE AS a, NULL AS b, 'nan'::DOUBLE AS c, '[red]' || chr(27) AS d"
    assert json.loads(engine("sql", query, "--format", "json").stdout) == [
        {"a": "=1+1", "a_1": -0.5, "b": None, "c": None, "d": "[red]\x1b"}
    ]
    assert engine("sql", query, "--format", "csv").stdout.splitlines()[1].startswith("'=1+1,-0.5,,nan,")
    assert engine("sql", query).stdout.splitlines()[2].split() == ["=1+1", "-0.5", "NULL", "nan", "[red]\\x1b"]


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("breakeven.engine.cli.main", "numba sklearn duckdb numpy"),
        ("breakeven.engine.cli.run", "numba sklearn xgboost pandas textual"),
    ],
)
def test_heavy_libraries_stay_out_of_the_commands_process(module, heavy):
    script = f"import sys, {module}; print([name for name in {heavy.split()} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-P", "-c", script], text=True) == "[]\n"


def test_precision_adds_seeds_up_to_the_width_or_the_cap(engine, rows, tmp_path):
    engine("new", "mine", "--template", "drawn")
    request = ["run", "mine.toml", "--methods", "logistic,knn", "--sizes", "100,400", "--seeds", "1-5"]
    assert "short of ±0.001" in engine(*request, "--precision", 0.001, "--most-seeds", 8).stderr
    assert rows("SELECT count(DISTINCT seed) FROM replications") == [(8,)]
    assert "short of" not in engine(*request, "--precision", 0.012).stderr
    answer = json.loads(engine("show", "mine", "--json", "--target", "auc=0.6").stdout)
    assert max(row["upper"] - row["lower"] for row in answer["differences"]) <= 0.024
    assert 8 < answer["break_even"]["seeds"] < 200
    assert {row["target"] for row in answer["sizes_needed"]} == {0.6}
    assert "File exists" in engine("new", "mine", code=2).stderr
