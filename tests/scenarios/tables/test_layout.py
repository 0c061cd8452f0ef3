import pytest

from breakeven.scenarios.tables.formats import read_sheet

QUESTIONS = "Record,How old are you?,Your BMI,Score,Where?,Do you smoke?,Did they die?"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{number}""}}"' for number in range(7))
COMMENTS = ["#Patient,Age,Body mass,Score,Site,Smoker,Status", "#" + "STRING," * 6 + "NUMBER", "#1,1,1,1,1,1,1"]


def with_rows(frame, above=(), below=()):
    header, *rows = frame.to_csv(index=False).splitlines()
    return "\n".join([*above, header, *below, *rows])


@pytest.mark.parametrize(
    "labels", [[QUESTIONS, IMPORT_IDS], [",years,kg/m2,-,,,0/1"], ["--,---,---,---,---,---,---"], [",,kg/m2,,,,"]]
)
def test_labels_and_units_under_the_header_are_skipped_and_listed(labels, patients, load, same_as_clean):
    table = load(with_rows(patients, below=labels))
    same_as_clean(table)
    assert "Skipped as labels or units under the column names: line 2" in table.summary.remarks[0]


def test_labels_over_categories_alone_are_skipped(patients, load):
    words = patients[["site", "smoker"]].assign(died=patients.died.map({0: "no", 1: "yes"}))
    assert load(with_rows(words, below=["Where?,Do you smoke?,Did they die?"])).summary.rows == 60


def test_a_first_row_of_words_is_data_if_its_values_come_again(patients, load, refusal):
    words = patients[["age", "site"]].assign(died=patients.died.map({0: "no", 1: "yes"}))
    assert "'refused' (first in line 2)" in refusal(with_rows(words, below=["refused,Basel,yes"]))
    assert load(with_rows(words, below=["NA,Basel,yes"])).summary.rows == 61


@pytest.mark.parametrize("comments", [COMMENTS, COMMENTS[:2], COMMENTS[::-1]])
def test_the_header_is_below_commented_rows(comments, patients, load, same_as_clean, tmp_path):
    same_as_clean(load(with_rows(patients, above=comments)))
    assert [cells.name for cells in read_sheet(tmp_path / "data.csv").columns] == list(patients)


def test_the_header_is_the_line_that_names_the_outcome(patients, load, same_as_clean):
    text = with_rows(patients, above=[QUESTIONS])
    same_as_clean(load(text))
    same_as_clean(load(text, outcome="Did they die?", exclude=("Record",)))


def test_a_value_is_not_taken_for_the_name_of_the_outcome(refusal):
    assert "no column 'died'" in refusal("sex,status\nf,alive\nm,died\nf,died\nm,alive\n")


def test_rows_that_start_with_a_hash_can_be_data(patients, load, same_as_clean):
    same_as_clean(load(patients.assign(id="#" + patients.id.astype(str)).rename(columns={"id": "#id"})))
