"""Events, and events per parameter, in new stores and in those of format 1."""

import gzip
import json
from pathlib import Path

import duckdb
import pytest

from breakeven.scenarios.catalog import resolve

COHORT = "age,stage,died\n" + "".join(
    f"{'' if row % 9 == 1 else 40 + row * 7 % 41},{'ABC'[row % 3]},{int(row % 4 > 0)}\n" for row in range(120)
)
FILE = 'file = "cohort.csv"\noutcome = "died"\n'
STATED = """prevalence = 0.2
noise = 1
covariates = { age = "normal", "g9..g11" = { levels = ["a", "b", "c", "d"] }, site = { levels = ["a", "b", "c"] } }
"""
# A scenario, its parameters counted by hand, and its share of events if the data fix it.
CASES = [
    (FILE, 4, 0.75),
    (FILE + "balance = true\nformula_order = 2", 4 + 6, 0.5),
    (STATED, 1 + 1 + 9 + 2, None),
    ("effects = [4]\ncategorical = 1\nnoise = 2\nformula_order = 3", 8 + 28 + 56, None),
    ('covariates_from = "cohort.csv"\nexclude = ["died"]', 3, None),
    ('dataset = "framingham"\nbalance = true', 20, 0.5),
]


def written(folder, text):
    (folder / "cohort.csv").write_text(COHORT)
    (folder / "mine.toml").write_text(text)
    [scenario] = resolve([str(folder / "mine.toml")])
    return scenario


def unpack(store):
    store.path.write_bytes(gzip.decompress((Path(__file__).parents[1] / "fixtures/store-1.duckdb.gz").read_bytes()))


@pytest.mark.parametrize(("text", "parameters", "share"), CASES)
def test_events_and_parameters(put, rows, tmp_path, text, parameters, share):
    scenario = written(tmp_path, text)
    put([scenario], [(scenario.name, "logistic", 40, 1, 1, {"test_rows": 50, "test_cases": 10})])
    share = share or 0.2
    expected = (40, 40 * share, parameters, 40 * min(share, 1 - share) / parameters)
    assert rows("SELECT n, events, parameters, events_per_parameter FROM expected_events") == [pytest.approx(expected)]


@pytest.mark.parametrize(("text", "parameters", "share"), CASES)
def test_a_released_store_gets_the_same_counts(store, rows, tmp_path, text, parameters, share):
    scenario = written(tmp_path, text)
    facts = scenario.data.facts()
    unpack(store)
    with duckdb.connect(store.path) as db:
        [(spec,)] = db.execute("SELECT spec FROM definitions WHERE scenario = 'OR-8'").fetchall()
        spec = json.dumps(json.loads(spec) | {"data": scenario.data.model_dump(mode="json")})
        db.execute(
            "UPDATE definitions SET spec = ?, covariates = ?, data_rows = ?, formula_order = ? WHERE scenario = 'OR-8'",
            [spec, facts["covariates"], facts.get("data_rows"), scenario.formula_order],
        )
    [(events, counted)] = rows("SELECT events, parameters FROM expected_events WHERE scenario = 'OR-8' AND n = 200")
    assert counted == parameters
    if share:
        assert events == pytest.approx(200 * share)


def test_simulated_events_follow_the_true_risks(store, rows):
    unpack(store)
    found = rows("SELECT DISTINCT events, parameters FROM expected_events WHERE scenario LIKE 'linear:%' AND n = 50")
    assert found and all(row == pytest.approx((0.3 * 50, 10), abs=0.3) for row in found)
