"""Find the formulas of an .xlsx workbook that were never calculated. The workbook reader takes them for blanks."""

import io
import re
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

WORKBOOK = "xl/workbook.xml"
FORMULA = re.compile(rb"<(\w+:)?f[ >/]")


def uncalculated_cells(data: bytes, sheet_name: str) -> list[tuple[int, int]]:
    """Give the row and the column, counted from 0, of each formula with no saved value."""
    if not is_zipfile(io.BytesIO(data)):
        return []
    with ZipFile(io.BytesIO(data)) as archive:
        if WORKBOOK not in archive.namelist():
            return []
        workbook = ElementTree.fromstring(archive.read(WORKBOOK))
        xml = archive.read(_path_of(sheet_name, workbook, archive))
    if not FORMULA.search(xml):
        return []
    saved = _saved_values(xml)
    # XlsxWriter saves 0 for every formula, and asks Excel to calculate them when it opens the file.
    asks_to_calculate = workbook.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    all_placeholders = asks_to_calculate and set(saved.values()) == {"0"}
    return [_position(address) for address, value in saved.items() if value is None or all_placeholders]


def _path_of(sheet_name: str, workbook: ElementTree.Element, archive: ZipFile) -> str:
    sheet = next(sheet for sheet in workbook.iterfind("{*}sheets/{*}sheet") if sheet.get("name") == sheet_name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(element.attrib["Target"] for element in links if element.get("Id") == link)
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _saved_values(xml: bytes) -> dict[str, str | None]:
    """The value of each formula by its address, such as B2, or None if it has none."""
    saved: dict[str, str | None] = {}
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}row"):
            for cell in element.iterfind("{*}c[@r]"):
                if cell.find("{*}f") is not None:
                    value = cell.findtext("{*}v")
                    gave_empty_text = value == "" and cell.get("t") == "str"
                    saved[cell.attrib["r"]] = value if value or gave_empty_text else None
            element.clear()
    return saved


def _position(address: str) -> tuple[int, int]:
    letters = address.rstrip("0123456789")
    column = 0
    for letter in letters:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(address.removeprefix(letters)) - 1, column - 1
