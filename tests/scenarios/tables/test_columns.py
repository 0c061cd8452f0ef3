import numpy as np
import pandas as pd
import pytest

from breakeven.scenarios.tables.load import survey
from breakeven.scenarios.tables.model import Summary


def left_out(table):
    return {left.name: left.reason for left in table.summary.left_out}


def remarks(table):
    return " ".join(table.summary.remarks)


@pytest.mark.parametrize(
    ("other", "event", "positive"),
    [
        ("No", "YES", None),
        ("f", "T", None),
        ("Alive", "Dead", None),
        ("1", "2", "2.0"),
        ("2", "1", "1"),
        ("b", "A", "a"),
    ],
)
def test_outcome_codings(other, event, positive, patients, load, same_as_clean):
    coded = patients.died.map({0: other, 1: event})
    coded[30:] = coded[30:].str.swapcase()
    table = load(patients.assign(died=coded), outcome=" DIED ", positive=positive)
    same_as_clean(table)
    assert (table.summary.event, table.summary.other) == (event, other)


def test_outcomes_that_need_the_user(patients, refusal):
    assert "--positive" in refusal(patients.assign(died=patients.died + 1))
    assert "'2' is neither" in refusal(patients, positive="2")
    assert all(value in refusal(patients, outcome="site") for value in ("3 values", "Zürich", "bern", "None"))
    assert "only the value 0" in refusal(patients.assign(died=0))
    assert "Did you mean died?" in refusal(patients, outcome="dead")


def test_rows_without_an_outcome_are_counted(patients, load):
    patients.loc[:1, "died"] = np.nan
    patients.loc[2, "died"] = 9
    summary = load(patients, missing=("died=9",)).summary
    assert (summary.rows, summary.dropped[0].rows) == (57, 3)
    assert Summary.model_validate_json(summary.model_dump_json()) == summary


def test_a_stray_word_among_numbers_is_reported(patients, load, refusal):
    patients["age"] = patients.age.astype(object).mask(patients.index == 7, "<5")
    assert "age has numbers, but also '<5' (first in line 9)" in refusal(patients)
    for fix in ({"missing": ("<5",)}, {"numeric": ("age",)}):
        assert np.flatnonzero(np.isnan(load(patients, **fix).x[:, 0])).tolist() == [7]
    assert load(patients, categorical=("age",)).summary.columns[0].levels[-1] == "<5"
    assert "age" in left_out(load(patients, exclude=("age",)))


@pytest.mark.parametrize(
    "spell", [lambda v: f"({-v})" if v < 0 else v, lambda v: "<1" if v < 1 else v, "{:.2f}/80".format]
)
def test_measurements_with_signs_are_never_dropped_or_made_levels(spell, patients, refusal):
    assert "score has numbers" in refusal(patients.assign(score=patients.score.map(spell)))


def test_a_missing_code_is_pointed_out(patients, load, same_as_clean):
    coded = patients.fillna({"bmi": 999})
    assert '--missing "bmi=999"' in remarks(load(coded))
    same_as_clean(load(coded, missing=("999",)))


def test_columns_that_are_no_predictors(patients, load, same_as_clean):
    days = pd.date_range("2024-01-01", periods=60)
    extra = {
        "code": ([f"P{n}" for n in range(60)], "identifier"),
        "n": (np.random.default_rng(0).permutation(60), "identifier"),
        "seen": (days.strftime("%d/%m/%Y"), "date"),
        "born": (days.strftime("%Y%m%d"), "date"),
        "note": ([f"seen by doctor {n}" for n in range(60)], "free text"),
        "ward": ("A", "constant"),
        "status": (patients.died.map({0: "home", 1: "morgue"}), "outcome away"),
        "days": (np.where(patients.died, patients.age, 365), "outcome away"),
        "cause": (patients.smoker.where(patients.died == 1), "outcome away"),
    }
    table = load(patients.assign(**{name: values for name, (values, _) in extra.items()}))
    same_as_clean(table)
    assert all(reason in left_out(table)[name] for name, (_, reason) in extra.items())


def test_keep_and_predictors(patients, load, refusal):
    frame = patients.assign(copy=patients.died, day=pd.date_range("1970-01-01", periods=60))
    table = load(frame, predictors=("AGE",), keep=("copy", "day"))
    np.testing.assert_array_equal(table.x.T, [patients.age, patients.died, range(60)])
    assert "both --keep and --exclude" in refusal(frame, keep=("age",), exclude=("Age",))
    assert "is the outcome" in refusal(frame, predictors=("died",))


def test_a_strong_predictor_stays(load):
    died = np.arange(1000) < 20
    table = load(pd.DataFrame({"troponin": np.random.default_rng(0).normal(3.5 * died), "died": died}))
    assert table.summary.events == 20
    assert "troponin alone all but decides" in remarks(table)


def test_chance_separators_in_a_wide_file_stay(load):
    x = np.random.default_rng(0).integers(0, 2, (10, 1500))
    x[:2] = [[0], [1]]
    died = np.arange(10) % 2
    assert (died == x.T).all(axis=1).any()
    np.testing.assert_array_equal(load(pd.DataFrame(x).add_prefix("g").assign(died=died)).x, x)


def test_groups(patients, load):
    patients["id"] = [f"{10**18 + n // 3}" for n in range(59)] + [""]
    assert load(patients).groups.tolist() == [n // 3 for n in range(59)] + [20]
    assert "id is an identifier that repeats, so its rows are kept together" in remarks(load(patients))
    excluded = load(patients, exclude=["id"])
    assert excluded.groups is None
    assert '20 values in 59 rows. If it identifies patients, give --group "id"' in remarks(excluded)
    table = load(patients, group="ID")
    assert table.groups.tolist() == [n // 3 for n in range(59)]
    assert (table.summary.groups, table.summary.dropped[0].reason) == (20, "id is missing")


def test_survey(patients, tmp_path):
    patients.assign(crp=["<5", *range(59)]).to_csv(tmp_path / "a.csv", index=False)
    found = {name: (kind, values) for name, kind, values in survey(tmp_path / "a.csv")}
    assert found["died"] == ("binary", ("0", "1"))
    assert found["smoker"] == ("binary", ("no", "yes"))
    assert [found[name][0] for name in ("id", "age", "site", "crp")] == [
        "identifier",
        "numeric",
        "categorical",
        "mixed",
    ]
