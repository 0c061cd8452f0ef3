import numpy as np
import pytest

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.formats import read_sheet
from breakeven.scenarios.tables.values import Reading

POINTS = 'age,"weight, kg",note\n999,70.5,"not done, refused"\n-99,999,refused\n9,-99,seen\n99,99.9,>=90\n'
COMMAS = "age;weight\n999;70,5\n-99;999\n9;-99\n99;99,9\n"


def reading_of(tmp_path, text, *missing):
    (tmp_path / "a.csv").write_text(text)
    return Reading(read_sheet(tmp_path / "a.csv"), missing)


@pytest.mark.parametrize(
    ("text", "flag", "blanked"),
    [
        (POINTS, "999,-99", [[0, 1], [1, 2], []]),
        (POINTS, "99,999", [[0, 3], [1], []]),
        (POINTS, "age=999, -99", [[0, 1], [], []]),
        (POINTS, "age=999,note=seen", [[0], [], [2]]),
        (POINTS, "999,note=seen", [[0], [1], [2]]),
        (POINTS, "weight, kg=999,-99", [[], [1, 2], []]),
        (POINTS, '"weight, kg"=999', [[], [1], []]),
        (POINTS, "Not done, refused", [[], [], [0]]),
        (POINTS, "not done, refused,999", [[0], [1], [0]]),
        (POINTS, '"never, refused",seen', [[], [], [2]]),
        (POINTS, ">=90", [[], [], [3]]),
        (COMMAS, "999,-99", [[0, 1], [1, 2]]),
        (COMMAS, "99,9", [[], [3]]),
        (COMMAS, "age=99,9", [[], []]),
        (COMMAS, "99,9,-99", [[1], [2, 3]]),
        (COMMAS, "99, 9", [[2, 3], []]),
    ],
)
def test_missing_takes_a_list(tmp_path, text, flag, blanked):
    reading = reading_of(tmp_path, text, flag)
    columns = [reading.values(cells, np.arange(4)) for cells in reading.sheet.columns]
    assert [np.flatnonzero(~values.present).tolist() for values in columns] == blanked


def test_values_that_match_no_cell_are_named(tmp_path):
    reading = reading_of(tmp_path, POINTS, "999.0,777,SEEN,lost", "age=-99,99.9")
    assert reading.unmatched_missing() == ("777", "lost", "age=99.9")
    assert reading_of(tmp_path, COMMAS, "99,9", "88,8").unmatched_missing() == ("88,8",)


def test_a_misspelt_column_is_an_error(tmp_path):
    with pytest.raises(ScenarioError, match="no column 'agee'"):
        reading_of(tmp_path, POINTS, "agee=999,-99")
