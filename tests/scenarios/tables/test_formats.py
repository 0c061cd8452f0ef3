import gzip
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

from breakeven.scenarios.tables import sheet
from breakeven.scenarios.tables.numbers import canonical


def parquet(frame, path):
    query = "SELECT * REPLACE (bmi::FLOAT AS bmi, died::BOOL AS died, age::DECIMAL(5, 1) AS age) FROM frame"
    duckdb.sql(query).write_parquet(str(path))


def labelled(write):
    def save(frame, path):
        sites = {1: "Zürich", 2: "None", 3: "bern"}
        coded = frame.assign(site=frame.site.map({v: k for k, v in sites.items()}), died=2 - frame.died)
        write(coded, path, variable_value_labels={"site": sites, "died": {1: "Yes", 2: "No"}})

    return save


WRITERS = {
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "a [1].parquet": parquet,
    "a.sav": labelled(pyreadstat.write_sav),
    "a.dta": labelled(pyreadstat.write_dta),
    "single.dta": lambda frame, path: frame.astype({"bmi": "float32"}).to_stata(path, write_index=False, version=118),
    "a.xpt": pyreadstat.write_xport,
    "a.rds": lambda frame, path: rdata.write_rds(path, frame.astype({"site": "category", "smoker": "category"})),
    "text.xls": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_table(name, patients, load, same_as_clean, tmp_path):
    WRITERS[name](patients, tmp_path / name)
    same_as_clean(load(tmp_path / name))


def csv(frame, **how):
    return frame.to_csv(**{"index": False} | how)


SPELLINGS = {
    "semicolons": lambda f: csv(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: csv(f, decimal=","),
    "spaces": lambda f: csv(f, sep=" ", na_rep="NA"),
    "declared separator": lambda f: "sep=|\n" + csv(f, sep="|"),
    "bom": lambda f: csv(f, lineterminator="\r\n").encode("utf-8-sig"),
    "utf-16": lambda f: csv(f, sep="\t").encode("utf-16"),
    "windows": lambda f: csv(f).encode("cp1252"),
    "gzip": lambda f: gzip.compress(csv(f).encode()),
    "titles": lambda f: "Cohort, final\nExported,2024,,,,,\n\n" + csv(f) + ",,,,,,\n* estimated, see notes\n",
    "total": lambda f: csv(f) + "Total,3000,,,,,31\n",
    "two files joined": lambda f: csv(f[:20]) + "\n" + csv(f[20:]),
    "fifteen digits": lambda f: csv(f, float_format="%.15g", na_rep="."),
    "upper case": lambda f: csv(f, na_rep="?").upper(),
    "index": lambda f: csv(f, index=True),
    "write.table": lambda f: csv(f, index=True, index_label=False, sep="\t"),
    "booleans": lambda f: csv(f.assign(died=f.died == 1, smoker=(f.smoker == "yes") * 1)),
    "full stops": lambda f: csv(f).replace("bern", "bern.", 2).replace("yes", "yes.", 1),
    "full width": lambda f: csv(f).replace("bern", "\uff42\uff45rn", 1).replace(".", "\uff0e", 3),
    "units": lambda f: csv(f.assign(age=f.age.astype(str) + " y")),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_table(name, patients, load, same_as_clean):
    same_as_clean(load(SPELLINGS[name](patients)))


def test_the_values_are_those_of_the_file(patients, load):
    table = load(patients)
    np.testing.assert_allclose(table.x[:, :3], patients[["age", "bmi", "score"]], rtol=1e-11)
    np.testing.assert_array_equal(table.x[:, 3], patients.site.map({"bern": 0, "None": 1, "Zürich": 2}))
    np.testing.assert_array_equal(table.x[:, 4], patients.smoker == "yes")
    np.testing.assert_array_equal(table.y, patients.died)


def test_one_changed_cell_changes_the_key(patients, load):
    before = load(patients).summary.key
    patients.loc[0, "bmi"] += 0.1
    assert load(patients).summary.key != before


def test_fifteen_and_seventeen_digits_round_alike():
    exact = np.random.default_rng(0).lognormal(0, 4, 200_000)
    np.testing.assert_array_equal(canonical(exact), canonical(np.array([float(f"{value:.15g}") for value in exact])))


def test_a_workspace_written_by_r(load):
    # d <- data.frame(died = c(TRUE, FALSE, NA, TRUE, FALSE), n = c(1L, NA, 3L, 4L, 9L),
    #   arm = factor(c("z", "a", "a", NA, "m"), c("z", "m", "a")), day = as.Date("2020-01-01") + 0:4)
    # d$sex <- structure(c(1, 2, 1, 9, 2), labels = c(male = 1, female = 2), na_values = 9, class = "haven_labelled")
    # f <- function(x) x; save(d, f, file = "workspace.RData")
    table = load(Path(__file__).with_name("workspace.RData"))
    np.testing.assert_array_equal(table.x, [[1, 2, 1], [np.nan, 0, 0], [4, np.nan, np.nan], [9, 1, 0]])
    assert table.y.tolist() == [True, False, True, False]
    assert [(left.name, left.reason) for left in table.summary.left_out] == [("day", "a date or time")]


def test_spss_missing_codes_are_missing(patients, load, same_as_clean, tmp_path):
    pyreadstat.write_sav(patients.fillna({"bmi": 999}), tmp_path / "a.sav", missing_ranges={"bmi": [999]})
    same_as_clean(load(tmp_path / "a.sav"))


def test_a_sheet_is_chosen_only_when_it_alone_has_the_outcome(patients, load, refusal, same_as_clean, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        patients.drop(columns="smoker").to_excel(book, sheet_name="Pilot", index=False)
        patients.to_excel(book, sheet_name="Main", index=False)
    assert "Pilot, Main. Choose one with --sheet" in refusal(path)
    same_as_clean(load(path, sheet="main"))
    assert load(path, outcome="smoker").summary.events == (patients.smoker == "yes").sum()


def test_a_thousands_mark_is_never_guessed(load, refusal):
    text = "cost;died\n1.234;1\n2.500;0\n900;1\n"
    assert "1.234 in line 2, which could be 1.234 or 1234" in refusal(text)
    assert load(text, decimal=",").x[:, 0].tolist() == [1234, 2500, 900]
    assert load(text, decimal=".").x[:, 0].tolist() == [1.234, 2.5, 900]
    assert load(text + "1.000,5;0\n").x[:, 0].tolist() == [1234, 2500, 900, 1000.5]
    assert "--decimal" in refusal('cost,died\n"1,234",1\n5,0\n7,1\n')


def test_a_level_named_total_is_data(load):
    assert load("hip,age,died\npartial,50,1\npartial,60,0\ntotal,70,1\ntotal,80,0\n").summary.rows == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,died\n1,2,0\n1,2,5,1\n3,4,1\n", "line 3 has 4 cells"),
        ("a,b,died\n1,2,0\n3,4,1\n5,6", "line 4 has 2 cells"),
        ('died,a,b\n0,1,"x\n1,2,y\n0,3,z\n', "line 2 has a quote"),
        ('died,a,b\n0,1,"\n1,2,y\n0,3,"\n', "line 2 has a quote"),
        ("1,2,0\n3,4,1\n", "Add a row of names"),
        ("a,died\n", "no rows"),
        ("", "no rows"),
        ("a,died,died\n1,0,1\n2,1,0\n", "Did you mean died ("),
    ],
)
def test_a_broken_text_file_is_refused(text, message, refusal):
    assert message in refusal(text)


@pytest.mark.parametrize("name", ["a.xlsx", "a [1].parquet", "a.sav", "a.rds"])
def test_a_truncated_file_is_refused(name, patients, refusal, tmp_path):
    WRITERS[name](patients, path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:300])
    assert "damaged" in refusal(path)


def test_limits(patients, refusal, tmp_path, monkeypatch):
    with (path := tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(sheet.MOST_BYTES + 1)
    assert "limit of 2 GB" in refusal(path)
    path.unlink()
    assert "cannot be opened" in refusal(path)
    monkeypatch.setattr(sheet, "MOST_CELLS", 100)
    assert "limit is 100 cells" in refusal(patients)


def test_importing_brings_no_reader():
    script = (
        "import sys, scenarios.tables.load, scenarios.tables.encode, scenarios.datasets; "
        "print({'pandas', 'duckdb', 'pooch', 'rdata', 'pyreadstat', 'python_calamine'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_cell_merged_down_counts_for_each_row(patients, load, tmp_path):
    patients["id"] = np.arange(60) // 3
    patients.set_index(["id", "age"]).to_excel(tmp_path / "a.xlsx", merge_cells=True, startrow=1, startcol=2)
    assert load(tmp_path / "a.xlsx", group="id").groups.tolist() == patients.id.tolist()


def test_a_parquet_interval_is_seconds(load, tmp_path):
    query = "SELECT to_hours(hours) AS stay, died FROM (VALUES (1, 0), (30, 1), (2, 1)) AS t(hours, died)"
    duckdb.sql(query).write_parquet(str(tmp_path / "a.parquet"))
    assert load(tmp_path / "a.parquet").x[:, 0].tolist() == [3_600, 108_000, 7_200]
