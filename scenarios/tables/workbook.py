"""Excel and OpenDocument workbooks."""

import io

from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from scenarios.errors import ScenarioError
from scenarios.tables.layout import table_in
from scenarios.tables.sheet import BETWEEN, Sheet, check_size, named_part, only_part


def read_workbook(data: bytes, wanted: str | None, outcome: str | None) -> Sheet:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if wanted is not None:
        return _worksheet(book, named_part(book.sheet_names, wanted, "sheet"))
    tables, problems = {}, []
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            try:
                tables[about.name] = _worksheet(book, about.name)
            except ScenarioError as problem:  # a cover page or an empty sheet
                problems.append(f"sheet {about.name}: {problem}")
    if not tables:
        raise ScenarioError(problems[0] if problems else "the workbook has no visible sheet. Name one with --sheet.")
    return only_part(tables, outcome, "sheet")


def _worksheet(book: CalamineWorkbook, name: str) -> Sheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    check_size(sheet.height, sheet.width)
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged down several rows, often a patient's number, is stored in the first but meant for all.
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    margin = sheet.start[1] if sheet.start else 0
    return table_in((line, [_text(cell) for cell in row[margin:]]) for line, row in enumerate(rows, start=1))


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell).replace(BETWEEN, "")
    if cell.is_integer():
        return str(int(cell))
    # With an exponent, a cell that is a number is never taken for text with a thousands mark.
    return text if "e" in (text := repr(cell)) else f"{text}e0"
