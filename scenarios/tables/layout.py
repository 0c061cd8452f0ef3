"""Find the table among the rows of a text file or worksheet: below titles, above footnotes and totals."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.sheet import BETWEEN, Cells, Sheet, fold, listed
from breakeven.scenarios.tables.values import MISSING

Row = tuple[int, list[str]]  # its line, and its cells

NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?\s*", re.IGNORECASE)
TOTALS = frozenset({"total", "totals", "grand total", "subtotal", "sum", "mean", "average", "median", "sd", "count"})
SAMPLE_ROWS = 200
MOST_LABEL_ROWS = 5
BATCH_CELLS = 20_000  # few enough to stay in the processor's cache while rows become columns


def table_in(rows: Iterable[Row], outcome: str | None, separator: str | None = None) -> Sheet:
    """Find the column names and the data below them. The sheet's remarks say which lines were skipped."""
    written = (row for row in rows if any(map(str.strip, row[1])))
    sample = list(islice(written, SAMPLE_ROWS))
    if len(sample) < 2:
        raise ScenarioError("the file has no rows of data. It needs a row of column names with rows below it.")
    top = _header_position([cells for _, cells in sample], outcome)
    header = sample[top][1]
    if all(NUMBER.fullmatch(cell) for cell in header if cell.strip()):
        raise ScenarioError(f"line {sample[top][0]} has numbers where column names belong. Add a row of names.")
    remarks = [f"Skipped above the column names: line {listed(line for line, _ in sample[:top])}."] if top else []
    start = top + 1 + _label_rows([cells for _, cells in sample[top + 1 :]])
    if labels := [line for line, _ in sample[top + 1 : start]]:
        remarks.append(f"Skipped as labels or units under the column names: line {listed(labels)}.")
    if separator != "," and _has_row_names(header, [cells for _, cells in sample[start:]]):
        header = ["", *header]
        remarks.append("Each row has one cell more than the header; the first is read as R's row name.")

    skipped: list[int] = []
    lines = array("q")
    pieces: list[list[str]] = [[] for _ in header]
    body = _body(chain(sample[start:], written), header, skipped)
    while batch := list(islice(body, max(50, BATCH_CELLS // len(header)))):
        numbers, cells = zip(*batch, strict=True)
        lines.extend(numbers)
        for piece, column in zip(pieces, zip(*cells, strict=True), strict=True):
            piece.append(BETWEEN.join(column))
    if not lines:
        raise ScenarioError(f"there are no rows of data below the column names in line {sample[top][0]}. Add them.")
    if skipped:
        remarks.append(f"Skipped as notes, totals or repeated column names: line {listed(sorted(skipped))}.")
    pieces.reverse()
    return Sheet([Cells(name, BETWEEN.join(pieces.pop())) for name in header], lines, remarks, separator)


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _header_position(rows: list[list[str]], outcome: str | None) -> int:
    """The likeliest of the rows that could be the header, unless another of them is the one to name the outcome."""
    candidates = _header_candidates(rows)
    # A column of row names has no name of its own.
    likeliest = max(candidates, key=lambda position: len(_filled(rows[position][1:])), default=0)
    comments = next((position for position, cells in enumerate(rows) if not cells[0].startswith("#")), 0)
    if comments > 1 and comments > likeliest and _label_rows(rows[comments:]):
        likeliest = comments
    if outcome is None or fold(outcome) in map(fold, rows[likeliest]):
        return likeliest
    for position in candidates:
        # In a file of words alone, "died" may be a value in a row of data.
        if fold(outcome) in map(fold, rows[position]) and _is_label_row(rows[position], rows[position + 1 :]):
            return position
    return likeliest


def _label_rows(rows: list[list[str]]) -> int:
    """How many of the first rows describe the columns, as the questions of a survey or a row of units do."""
    count = 0
    while count < min(MOST_LABEL_ROWS, len(rows)) and _is_label_row(rows[count], rows[count + 1 :]):
        count += 1
    return count


def _is_label_row(row: list[str], below: list[list[str]]) -> bool:
    """It has words where the rows below have numbers or a few categories, and no value that they have."""
    if any(map(NUMBER.fullmatch, row)):
        return False
    over_numbers = over_categories = 0
    for column, cell in enumerate(row):
        if fold(cell) in MISSING:
            continue
        values = [fold(cells[column]) for cells in below if column < len(cells)]
        values = [value for value in values if value not in MISSING]
        if fold(cell) in values[MOST_LABEL_ROWS:]:
            if cell.strip(" -–—"):
                return False
            continue  # a dash stands for no unit as well as for no value
        if sum(bool(NUMBER.fullmatch(value)) for value in values) > max(MOST_LABEL_ROWS, len(values) / 2):
            over_numbers += 1
        elif 0 < len(set(values[MOST_LABEL_ROWS:])) <= len(values) / 10:
            over_categories += 1
    return over_numbers > 0 or over_categories > 1


def _header_candidates(rows: list[list[str]]) -> list[int]:
    """The rows of words before the first row with numbers. Titles fill under half of the columns."""
    counts = [len(_filled(cells)) for cells in rows]
    typical = sorted(counts)[len(counts) * 3 // 4]
    candidates: list[int] = []
    for position, cells in enumerate(rows):
        if counts[position] * 2 <= typical or (cells[0].startswith("# ") and counts[position] < typical):
            continue
        if not any(map(NUMBER.fullmatch, cells)):
            candidates.append(position)
        elif counts[position] * 4 > typical * 3:
            candidates = candidates or [position]
            break
    return candidates


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    return (
        all(len(cells) == len(header) + 1 for cells in rows)
        and any(cells[-1].strip() for cells in rows)
        and len({cells[0] for cells in rows}) == len(rows)
    )


def _body(rows: Iterable[Row], header: list[str], skipped: list[int]) -> Iterator[Row]:
    """Rows as wide as the header. One that may be a footnote or a total is held until it is known to be last."""
    width = len(header)
    named = max(position for position, name in enumerate(header, start=1) if name.strip())
    names = [fold(name) for name in header]
    suspect = {*TOTALS, names[0], ""}
    levels: set[str] = set()  # a word such as "total" that is seen between rows of data is data
    held: list[Row] = []
    for line, cells in rows:
        if len(cells) != width and len(cells) >= named and not _filled(cells[width:]):
            cells = (cells + [""] * width)[:width]
        if len(cells) != width or cells[0].strip(" :\ufeff").lower() in suspect or not any(cells[1:]):
            if [fold(cell) for cell in cells] == names:
                skipped.append(line)
                continue
            if _is_note(cells, width) or _first_word(cells) in TOTALS - levels:
                held.append((line, cells))
                continue
            if len(cells) != width:
                raise _ragged(line, cells, width)
        for held_line, held_cells in held:
            if len(held_cells) == width:
                levels.add(_first_word(held_cells))
                yield held_line, held_cells
            elif len(_filled(held_cells)) == 1 or held_cells[0].startswith("#"):
                skipped.append(held_line)
            else:
                raise _ragged(held_line, held_cells, width)
        held.clear()
        yield line, cells
    repeats = Counter(_first_word(cells) for _, cells in held)
    for line, cells in held:
        word = _first_word(cells)
        if len(cells) == width and word in TOTALS and repeats[word] > 1:  # a level that the file is sorted by
            yield line, cells
        else:
            skipped.append(line)


def _first_word(cells: list[str]) -> str:
    return fold(_filled(cells)[0]).rstrip(":")


def _is_note(cells: list[str], width: int) -> bool:
    filled = _filled(cells)
    if len(cells) == width:
        return len(filled) == 1 and " " in filled[0]
    if len(filled) == 1:
        return not NUMBER.fullmatch(filled[0])
    return filled[0].startswith(("#", "*")) or (" " in filled[0] and not any(map(NUMBER.fullmatch, filled)))


def _ragged(line: int, cells: list[str], width: int) -> ScenarioError:
    fix = "Put quotes round cells that contain the separator" if len(cells) > width else "Complete or remove the line"
    return ScenarioError(f"line {line} has {len(cells)} cells, but there are {width} column names. {fix}.")
