from datetime import time, timedelta
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest


def saved(path, rows, replacements=()):
    """A workbook of these rows on its second sheet, with pieces of its XML replaced."""
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Data")
    for row in rows:
        sheet.append(row)
    book.save(path)
    with ZipFile(path) as archive:
        members = {name: archive.read(name).replace(b"<v />", b"<v></v>") for name in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            for old, new in replacements:
                content = content.replace(old, new)
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("long_stay", [timedelta(hours=36), "PT36H00M00S"])
def test_durations_are_days(long_stay, load, tmp_path):
    stays = [long_stay, timedelta(hours=6), time(12), timedelta(days=40)]
    table = load(saved(tmp_path / "a.xlsx", [["stay", "died"], *zip(stays, [0, 1, 1, 0], strict=True)]))
    assert table.x[:, 0].tolist() == [1.5, 0.25, 0.5, 40]
    assert "Durations are read as numbers of days: stay." in table.summary.remarks


ROWS = [["age", "twice", "died"], [50, "=A2*2", 0], [60, 120, 1], [70, "=A4*2", 0], [75, 150, 1], [None, "=A6*2"]]


@pytest.mark.parametrize("value", [b"", b"<v></v>", b"<v>0</v>"])
def test_formulas_with_no_saved_value_are_named(value, load, refusal, tmp_path):
    path = saved(tmp_path / "a.xlsx", ROWS, [(b"<v></v>", value)])
    table = load(path)
    assert table.x.tolist() == [[50], [60], [70], [75]]
    assert not table.summary.dropped
    assert "twice has formulas with no saved value" in str(table.summary.remarks)
    assert "formulas with no saved value" in refusal(path, outcome="twice")


def test_saved_values_of_formulas_are_read(load, tmp_path):
    results = [
        (b"A2*2</f><v></v>", b"A2*2</f><v>100</v>"),
        (b'<c r="B4">', b'<c r="B4" t="str">'),  # the formula gave ""
    ]
    table = load(saved(tmp_path / "a.xlsx", ROWS, results))
    np.testing.assert_array_equal(table.x[:, 1], [100, 120, np.nan, 150])


def test_formulas_in_a_closing_total_cost_no_column(load, tmp_path):
    rows = [["site", "age", "died"], ["a", 50, 0], ["b", 60, 1], ["a", 70, 1], ["Total", "=SUM(B2:B4)", "=SUM(C2:C4)"]]
    assert load(saved(tmp_path / "a.xlsx", rows)).x[:, 1].tolist() == [50, 60, 70]


def test_a_point_beside_decimal_commas_is_not_guessed(load, refusal, tmp_path):
    rows = [["bmi", "cost", "died"], ["25,7", "3.737", 0], ["27,2", "2.758", 1], ["21,0", "900", 0]]
    assert "could be 3.737 or 3737" in refusal(path := saved(tmp_path / "a.xlsx", rows))
    assert load(path, decimal=",").x[:, 1].tolist() == [3737, 2758, 900]
