"""What R, SPSS, Stata and SAS files say about their columns."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from rdata.conversion import convert_python_to_r_data, convert_python_to_r_object
from rdata.conversion.to_r import build_r_list, build_r_object
from rdata.parser import RObjectType
from rdata.unparser import unparse_file

from breakeven.scenarios.tables.formats import read_sheet
from breakeven.scenarios.tables.sheet import BETWEEN

WRITE = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}
DAYS = (pd.Timestamp("2021-07-01") - pd.Timestamp("1960-01-01")).days
SPSS_SECONDS = (pd.Timestamp("2021-07-01").toordinal() - pd.Timestamp("1582-10-14").toordinal()) * 86_400


def kinds(table):
    return {column.name: column.kind for column in table.summary.columns}


@pytest.mark.parametrize(
    ("suffix", "display", "number", "text"),
    [
        ("dta", "%tdDD/NN/CCYY", DAYS, "2021-07-01"),
        ("dta", "%-td", -1, "1959-12-31"),
        ("dta", "%dM_d,_CY", DAYS, "2021-07-01"),
        ("dta", "%tcCCYY-NN-DD_HH:MM", (DAYS * 24 + 10) * 3_600_000, "2021-07-01 10:00:00"),
        ("dta", "%tw", 61 * 52, "2020-12-31"),
        ("dta", "%tm", 61 * 12 + 6, "2021-07-01"),
        ("dta", "%tq", 61 * 4 + 2, "2021-07-01"),
        ("dta", "%th", 61 * 2 + 1, "2021-07-01"),
        ("dta", "%ty", 2021, "2021-01-01"),
        *(("xpt", name, DAYS, "2021-07-01") for name in ("MONYY7.", "WORDDATE18.", "YYQ6.", "E8601DA10.", "DATE9.")),
        ("xpt", "DATETIME20.", DAYS * 86_400 + 61, "2021-07-01 00:01:01"),
        ("xpt", "TIME8.", 3_661, "01:01:01"),
        *(("sav", name, SPSS_SECONDS, "2021-07-01") for name in ("MOYR8", "QYR8", "WKYR10", "EDATE10", "DATETIME20")),
        ("sav", "TIME8", 3_661, "01:01:01"),
    ],
)
def test_a_declared_date_is_a_date(suffix, display, number, text, tmp_path):
    path = tmp_path / f"a.{suffix}"
    WRITE[suffix](pd.DataFrame({"seen": [np.nan, number]}), path, variable_format={"seen": display})
    assert read_sheet(path).columns[0].content.split(BETWEEN) == ["", text]


@pytest.mark.parametrize(
    ("suffix", "display"), [("dta", "%9.0g"), ("dta", "%tg"), ("xpt", "DOLLAR8."), ("sav", "DTIME11"), ("sav", "TIME8")]
)
def test_numbers_and_durations_stay_numbers(suffix, display, tmp_path):
    path = tmp_path / f"a.{suffix}"
    WRITE[suffix](pd.DataFrame({"stay": [60.0, 200_000.0]}), path, variable_format={"stay": display})
    assert read_sheet(path).columns[0].content.tolist() == [60, 200_000]


@pytest.mark.parametrize("mistyped", [6.3e11, 1e300])
def test_one_impossible_date_costs_only_its_column(mistyped, patients, load, same_as_clean, tmp_path):
    patients = patients.assign(visit=[mistyped, *(SPSS_SECONDS + 86_400.0 * np.arange(59))])
    pyreadstat.write_sav(patients, tmp_path / "a.sav", variable_format={"visit": "DATETIME20"})
    same_as_clean(load(tmp_path / "a.sav"))


def test_the_encoding_reaches_a_sas_file(patients, load, refusal, tmp_path):
    path = tmp_path / "a.xpt"
    pyreadstat.write_xport(patients.replace("Zürich", "Z@rich"), path, column_labels={"bmi": "@@mol/L"})
    path.write_bytes(path.read_bytes().replace(b"Z@rich", b"Z\xfcrich").replace(b"@@mol", b" \xb5mol"))
    assert "--encoding" in refusal(path)
    assert "--encoding" in refusal(path, encoding="no such")
    assert "Zürich" in load(path, encoding="latin_1").summary.columns[3].levels


def test_nominal_in_spss_is_categorical_where_its_values_are_few(patients, load, tmp_path):
    patients = patients.assign(ward=np.arange(60) % 4, visits=np.arange(60) % 5)
    measures = {"ward": "nominal", "age": "nominal", "visits": "scale"}
    pyreadstat.write_sav(patients, tmp_path / "a.sav", variable_measure=measures)
    found = kinds(load(tmp_path / "a.sav"))
    assert (found["ward"], found["age"], found["visits"]) == ("categorical", "numeric", "numeric")


def test_a_factor_of_digits_is_categorical(patients, load, tmp_path):
    wards = np.arange(60) % 4 * 10
    patients = patients.assign(ward=pd.Categorical(wards.astype(str)), score=pd.Categorical(patients.score.map(str)))
    rdata.write_rds(path := tmp_path / "a.rds", patients.drop(columns="site"))
    assert load(path).summary.columns[-1].levels == ("0", "10", "20", "30")
    assert kinds(load(path))["score"] == "numeric"
    assert load(path, numeric=("ward",)).x[:, -1].tolist() == wards.tolist()


def with_attributes(vector, **attributes):
    pairs = [
        (
            build_r_object(RObjectType.SYM, value=convert_python_to_r_object(name).value[0]),
            convert_python_to_r_object(v),
        )
        for name, v in attributes.items()
    ]
    return build_r_object(vector.info.type, value=vector.value, attributes=build_r_list(pairs))


def test_a_surv_or_list_column_is_left_out(patients, load, refusal, tmp_path):
    time, status = np.arange(60.0) + 5, np.arange(60.0) % 2
    data = convert_python_to_r_data(patients[["age", "bmi", "died"]].assign(S=0.0, notes=0.0))
    surv = {"dim": np.array([60, 2]), "dimnames": [None, np.array(["time", "status"])], "class": "Surv"}
    data.object.value[3] = with_attributes(convert_python_to_r_object(np.r_[time, status]), **surv)
    data.object.value[4] = convert_python_to_r_object([np.arange(2.0)] * 60)
    unparse_file(path := tmp_path / "a.rds", data, file_type="rds")

    table = load(path)
    assert list(kinds(table)) == ["age", "bmi"]
    assert "S is a Surv object" in str(table.summary.remarks)
    assert "--outcome: notes is a list" in refusal(path, outcome="notes")
    parts = {part.name: part.content.tolist() for part in read_sheet(path).columns[3].parts}
    assert parts == {"time": time.tolist(), "status": status.tolist()}


def test_a_workspace_with_an_unknown_object_says_what_to_save(patients, refusal, tmp_path):
    rdata.write_rda(path := tmp_path / "a.RData", {"d": patients[["age", "died"]]}, compression=None)
    unbound_value = (252).to_bytes(4)  # a fitted glm has one
    path.write_bytes(path.read_bytes()[:-4] + unbound_value)
    assert "Save the data frame alone" in refusal(path)
