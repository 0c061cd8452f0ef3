"""Excel and OpenDocument workbooks."""

import io
import re
from dataclasses import replace
from datetime import time, timedelta
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.formulas import uncalculated_cells
from breakeven.scenarios.tables.layout import table_in
from breakeven.scenarios.tables.sheet import BETWEEN, Cells, Sheet, check_size, listed, named_part, only_part

LONG_DURATION = re.compile(r"PT(\d+)H(\d+)M(\d+\.?\d*)S")  # how OpenDocument's come, from 24 hours up
UNCALCULATED = "#UNCALCULATED!"  # stands in for a formula with no saved value until the table has been found


def read_workbook(data: bytes, wanted: str | None, outcome: str | None) -> Sheet:
    """Read the sheet that is `wanted`, or else the only visible one that can be meant."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if wanted is not None:
        return _worksheet(data, book, named_part(book.sheet_names, wanted, "sheet"), outcome)
    tables = {}
    problems = []
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            try:
                tables[about.name] = _worksheet(data, book, about.name, outcome)
            except ScenarioError as problem:  # a cover page or an empty sheet
                problems.append(f"sheet {about.name}: {problem}")
    if not tables:
        raise ScenarioError(problems[0] if problems else "the workbook has no visible sheet. Name one with --sheet.")
    return only_part(tables, outcome, "sheet")


def _worksheet(data: bytes, book: CalamineWorkbook, name: str, outcome: str | None) -> Sheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        merged = []
    check_size(sheet.height, sheet.width)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    # A cell merged down several rows, often a patient's number, is stored in the first but meant for all.
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    _mark_uncalculated(rows, uncalculated_cells(data, name))
    durations = _durations_to_days(rows)
    margin = sheet.start[1] if sheet.start else 0
    texts = ((line, [_text(cell) for cell in row[margin:]]) for line, row in enumerate(rows, start=1))
    table = table_in(texts, outcome)
    in_days = [cells.name for position, cells in enumerate(table.columns, start=margin) if position in durations]
    remarks = [f"Durations are read as numbers of days: {listed(in_days)}."] if in_days else []
    columns = [_without_uncalculated(cells, len(table.lines)) for cells in table.columns]
    return replace(table, columns=columns, remarks=table.remarks + remarks)


def _mark_uncalculated(rows: list[list[Any]], places: list[tuple[int, int]]) -> None:
    """A row with nothing but such formulas, as when they are filled down past the data, stays empty."""
    unsaved = [(row, column) for row, column in places if row < len(rows) and column < len(rows[row])]
    for row, column in unsaved:
        rows[row][column] = ""
    for row, column in unsaved:
        if any(cell != "" for cell in rows[row]):
            rows[row][column] = UNCALCULATED


def _without_uncalculated(cells: Cells, rows: int) -> Cells:
    """Its other cells are not used either: the formulas would pass for missing values."""
    if not isinstance(cells.content, str) or UNCALCULATED not in cells.content:
        return cells
    unreadable = "has formulas with no saved value, and is not read. Open the workbook in Excel and save it again."
    return Cells(cells.name, np.full(rows, np.nan), unreadable=unreadable)


def _durations_to_days(rows: list[list[Any]]) -> set[int]:
    """Return the columns that have durations. There, a cell that is formatted as a time of day is a duration too."""
    columns = {column for row in rows for column, cell in enumerate(row) if _duration(cell) is not None}
    for row in rows:
        for column in columns:
            cell = row[column]
            if isinstance(cell, time):
                cell = timedelta(hours=cell.hour, minutes=cell.minute, seconds=cell.second)
            if (duration := _duration(cell)) is not None:
                row[column] = duration / timedelta(days=1)
    return columns


def _duration(cell: object) -> timedelta | None:
    if isinstance(cell, str) and (match := LONG_DURATION.fullmatch(cell)):
        return timedelta(hours=int(match[1]), minutes=int(match[2]), seconds=float(match[3]))
    return cell if isinstance(cell, timedelta) else None


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell).replace(BETWEEN, "")
    if cell.is_integer():
        return str(int(cell))
    # With an exponent, a cell that is a number is never taken for text with a thousands mark.
    return text if "e" in (text := repr(cell)) else f"{text}e0"
