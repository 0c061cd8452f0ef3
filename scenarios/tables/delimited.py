"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from charset_normalizer import from_bytes

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.layout import NUMBER, SAMPLE_ROWS, Row, table_in
from breakeven.scenarios.tables.sheet import Sheet, check_size

# Left to choose among all code pages, the library takes a few accents among digits for Czech or Chinese.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
SEPARATORS = "\t;|,"
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def read_delimited(data: bytes, encoding: str | None, separator: str | None, outcome: str | None) -> Sheet:
    """Read a text file's table, working out the encoding and the separator unless they are given."""
    encoding = encoding or _encoding_of(data)
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding=encoding)
        head = [line.removeprefix("\ufeff") for line in islice(text, SAMPLE_ROWS)]
        if head and (declared := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):  # Excel's convention
            head[0] = "\n"
            separator = separator or declared[1]
        separator = _given(separator) if separator else _separator_of(head)
        check_size(data.count(b"\n") or data.count(b"\r"), _usual_width(_sample(head, separator)))
        sheet = table_in(_rows(chain(head, text), separator), outcome, separator)
    except (LookupError, UnicodeError) as error:
        raise ScenarioError(f"the file cannot be read as {encoding}. Name its encoding with --encoding.") from error
    if encoding == "cp1252":
        sheet.remarks.append("Read as Windows-1252. If letters look wrong, give --encoding.")
    return sheet


def _encoding_of(data: bytes) -> str:
    best = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False).best()
    if best is None:
        raise ScenarioError("the file is not text in a usual encoding. Save it as UTF-8 CSV, or give --encoding.")
    return best.encoding


def _given(separator: str) -> str:
    separator = SEPARATOR_NAMES.get(separator.lower(), separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise ScenarioError(f"--separator must be one character, tab or space; found {separator!r}.")
    return separator


def _sample(head: list[str], separator: str) -> list[list[str]]:
    csv.field_size_limit(2**31 - 1)  # under the wrong separator, a wide file's whole line is one cell
    return [cells for cells in csv.reader(head, delimiter=separator, skipinitialspace=True) if cells]


def _usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, reversed(rows))).most_common(1)[0][0] if rows else 0


def _separator_of(head: list[str]) -> str:
    """The one that sets most numbers free. Regular rows alone prove little: decimal commas are regular too."""
    scores = {}
    for separator in SEPARATORS:
        rows = _sample(head, separator)
        if (width := _usual_width(rows)) > 1:
            regular = [cells for cells in rows if len(cells) == width]
            numbers = sum(bool(NUMBER.fullmatch(cell)) for cells in regular for cell in cells[:100])
            scores[separator] = (numbers, len(regular))
    return max(scores, key=scores.__getitem__, default=" ")


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(_text_only(lines), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and any(_swallows_rows(cell, separator, len(cells)) for cell in cells):
                raise csv.Error
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ScenarioError(f"line {line} has a quote that is not closed where its cell ends. Correct it.") from error


def _swallows_rows(cell: str, separator: str, width: int) -> bool:
    later = cell.split("\n")[1:]
    return bool(later) and width > 2 and all(line.count(separator) == width - 1 for line in later)


def _text_only(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if "\0" in line:
            raise ScenarioError("the file is not a table in a known format. Save it as CSV, or give --encoding.")
        yield line
