"""Read each cell of a column as a number, a word or a missing value."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.missing import MissingValue, missing_values
from breakeven.scenarios.tables.model import Codes, Floats, Mask
from breakeven.scenarios.tables.numbers import OTHER_MARK, canonical, marks_proved_by, readings, spelt
from breakeven.scenarios.tables.sheet import BETWEEN, Cells, Sheet, fold, tidy

MISSING = frozenset(
    {"", ".", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "nat", "\\n"}
    | {"#n/a", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?"}  # a workbook's errors, as saved to CSV
)
DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
FEW_CATEGORIES = 20
NO_WORD = -1
EXACT_DIGITS = 15  # a longer whole number is an identifier, and a float would round it


class AmbiguousNumberError(ScenarioError):
    """A cell such as 1,234 that nothing else in the file explains."""


@dataclass(frozen=True, eq=False)
class Values:
    """A row has a number, or a word, or neither."""

    name: str
    numbers: Floats
    word_of: Codes | None = None  # positions in `words`
    words: tuple[str, ...] = ()  # distinct whatever their letter case, and all in use
    labels: Mapping[float, str] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    declared_categorical: bool = False
    unreadable: str = ""  # why it is empty, if that is because the file's column could not be read

    @cached_property
    def distinct(self) -> Floats:
        """List the column's different numbers in rising order, without its words."""
        return np.unique(self.numbers[~np.isnan(self.numbers)])

    @cached_property
    def present(self) -> Mask:
        """Flag the rows that have a number or a word."""
        has_number = ~np.isnan(self.numbers)
        return has_number if self.word_of is None else has_number | (self.word_of != NO_WORD)

    @property
    def variety(self) -> int:
        """Count the different values, numbers and words together."""
        return len(self.distinct) + len(self.words)

    @property
    def fully_labelled(self) -> bool:
        """Say whether the file says that each number stands for a category."""
        if self.declared_categorical:
            return True
        return bool(self.labels) and all(number in self.labels for number in self.distinct.tolist())


class Reading:
    """A reading holds the conventions of one file: its decimal mark and its spellings of missing."""

    def __init__(self, sheet: Sheet, missing: tuple[str, ...] = (), decimal: str | None = None) -> None:
        self.sheet = sheet
        self.decimal = decimal
        self._declared = [value for flag in missing for value in self._values_in(flag)]
        self.missing: dict[str | None, set[str]] = {None: set()}
        for column, spelling in self._declared:
            self.missing.setdefault(column, set()).add(fold(spelling))

    def unmatched_missing(self) -> tuple[str, ...]:
        """List the values of --missing that match no cell, as `999` or `age=999`."""
        return tuple(str(value) for value in dict.fromkeys(self._declared) if not self._matches_a_cell(value))

    def _values_in(self, flag: str) -> list[MissingValue]:
        """A comma separates values, unless it is the file's decimal mark or a cell is written with it."""

        def is_one_value(value: MissingValue) -> bool:
            # Split in two, a 99,9 that this file happens to lack would blank every 99 and every 9.
            stands_alone = value.spelling == tidy(flag).rpartition("=")[2].strip()
            if stands_alone and DECIMAL_COMMA.fullmatch(value.spelling) and "," in (self.decimal or self._file_marks):
                return True
            return self._is_written(value)

        return list(missing_values(flag, self.sheet, is_one_value))

    def _columns_of(self, value: MissingValue) -> list[Cells]:
        return [cells for cells in self.sheet.columns if value.column in (None, cells.name)]

    def _is_written(self, value: MissingValue) -> bool:
        """Say whether a cell or a value label is spelt like this."""
        spelling = fold(value.spelling)
        for cells in self._columns_of(value):
            texts = set(cells.labels.values())
            if isinstance(cells.content, str) and ("," in cells.content or "," not in spelling):
                texts.update(cells.content.split(BETWEEN))
            if spelling in map(fold, texts):
                return True
        return False

    def _matches_a_cell(self, value: MissingValue) -> bool:
        if codes := self._numbers_meant(value.spelling):
            undeclared = Reading(self.sheet, decimal=self.decimal)
            every_row = np.arange(len(self.sheet.lines))
            for cells in self._columns_of(value):
                with suppress(AmbiguousNumberError):
                    if np.isin(undeclared.values(cells, every_row).numbers, canonical(np.array(codes))).any():
                        return True
        return self._is_written(value)

    def _numbers_meant(self, spelling: str) -> list[float]:
        """The number that a value of --missing stands for, if there is one."""
        has_decimal_comma = "," in spelling and self._file_marks == {","}
        mark = self.decimal or ("," if has_decimal_comma else ".")
        return list((readings(spelling, mark) or readings(spelling, OTHER_MARK[mark])).values())

    @cached_property
    def _file_marks(self) -> set[str]:
        texts = (cells.content for cells in self.sheet.columns if isinstance(cells.content, str))
        return set().union(*map(marks_proved_by, texts))

    def values(self, cells: Cells, rows: Codes) -> Values:
        """Read these rows of a column as numbers and words. Every spelling or code for missing becomes neither."""
        declared = self.missing[None] | self.missing.get(cells.name, set())
        absent = MISSING | declared
        if isinstance(cells.content, str):
            found = self._of_text(cells.name, cells.content, rows, absent)
        else:
            found = _of_numbers(cells.name, cells.content[rows])
        numbers = canonical(found.numbers)
        codes = [code for code, label in cells.labels.items() if label.strip() and fold(label) in absent]
        codes += [value for spelling in declared for value in self._numbers_meant(spelling)]
        if codes:
            numbers[np.isin(numbers, canonical(np.array(codes)))] = np.nan
        labels = {code: tidy(label) for code, label in cells.labels.items() if label.strip()}
        categorical = cells.categorical and not _are_measurements(numbers)
        return replace(
            found, numbers=numbers, labels=labels, declared_categorical=categorical, unreadable=cells.unreadable
        )

    def identifiers(self, cells: Cells) -> list[str]:
        """Compared as text, since they may be too long for floats. A patient 999 is not a missing value."""
        absent = MISSING | {word for word in self.missing[None] if not readings(word)}
        absent |= self.missing.get(cells.name, set())
        if not isinstance(cells.content, str):
            texts = [repr(number) for number in cells.content.tolist()]
        else:
            texts = cells.content.split(BETWEEN)
        plain = {text: re.sub(r"^0*(\d+)(\.0)?$", r"\1", fold(text)) for text in set(texts)}
        return ["" if plain[text] in absent else plain[text] for text in texts]

    def _of_text(self, name: str, text: str, rows: Codes, absent: frozenset[str]) -> Values:
        proved = {self.decimal} if self.decimal else marks_proved_by(text)
        mark = self._mark(text, proved)
        surprising = ("," in proved or (mark == "," and "," in text)) and not self.decimal and self._usual_mark != ","
        remarks: tuple[str, ...] = (f"{name} is read with a decimal comma.",) if surprising else ()
        if mark and (numbers := _plain_numbers(text, mark, absent)) is not None:
            return Values(name, numbers[rows], remarks=remarks)

        cells = text.split(BETWEEN)
        if len(rows) < len(cells):
            cells = [cells[row] for row in rows.tolist()]
        position = {cell: index for index, cell in enumerate(dict.fromkeys(cells))}
        numbers = np.full(len(position), np.nan)
        word_of = np.full(len(position), NO_WORD)
        words: dict[str, tuple[int, str]] = {}
        thousands = ""
        for cell, index in position.items():
            if (folded := fold(cell)) in absent:
                continue
            is_word = folded[0].isalpha() or (len(folded) > EXACT_DIGITS and folded.isdigit())
            found = {} if is_word else readings(folded, self.decimal or ".,")
            if found and len(set(found.values())) > 1:
                if mark is None:
                    raise AmbiguousNumberError(
                        f"{name} has {folded} in {self.sheet.place(rows[cells.index(cell)])}, which could be "
                        f"{spelt(found['.'])} or {spelt(found[','])}. Give the decimal mark: --decimal . or --decimal ,"
                    )
                numbers[index] = found[mark]
                thousands = OTHER_MARK[mark] if OTHER_MARK[mark] in cell else thousands
            elif found:
                numbers[index] = next(iter(found.values()))
            else:
                word_of[index] = _word_position(words, folded, cell)
        if thousands:
            remarks += (f"In {name}, 1{thousands}000 is read as a thousand. If it is one, give --decimal.",)
        each = np.fromiter(map(position.__getitem__, cells), dtype=np.int64, count=len(cells))
        shown = tuple(word for _, word in words.values())
        return Values(name, numbers[each], word_of[each] if words else None, shown, remarks=remarks)

    @property
    def _usual_mark(self) -> str:
        return "," if self.sheet.separator == ";" else "."

    @cached_property
    def _points_may_group_thousands(self) -> bool:
        """They do only where commas are decimal marks, and most such files have semicolons or tabs."""
        if self.sheet.separator in (";", "\t"):
            return True
        has_commas = any(isinstance(cells.content, str) and "," in cells.content for cells in self.sheet.columns)
        return has_commas and self._file_marks == {","}

    def _mark(self, text: str, proved: set[str]) -> str | None:
        """How to read 1.234 and 1,234: as the column's other cells show, or else the file's. None if in doubt."""
        if proved:
            return next(iter(proved)) if len(proved) == 1 else None
        if "," not in text and ("." not in text or not self._points_may_group_thousands):
            return "."
        if self._file_marks == {","} and "." in text and self._usual_mark == ".":
            return None
        if len(self._file_marks) == 1:
            return next(iter(self._file_marks))
        return "." if not self._file_marks and "," not in text and self._usual_mark == "." else None


def _word_position(words: dict[str, tuple[int, str]], folded: str, cell: str) -> int:
    """Add the cell to the words if it is new. A closing full stop makes no new word, and is not shown if it varies."""
    key = folded.removesuffix(".")
    position, shown = words.setdefault(key, (len(words), tidy(cell)))
    if key == folded and shown.endswith("."):
        words[key] = (position, tidy(cell))
    return position


def _are_measurements(numbers: Floats) -> bool:
    """Many different fractions are no categories. Older R made a factor of any column with one stray word."""
    distinct = np.unique(numbers[~np.isnan(numbers)])
    return int(np.count_nonzero(distinct != np.rint(distinct))) > FEW_CATEGORIES


def _of_numbers(name: str, numbers: Floats) -> Values:
    infinite = np.isinf(numbers)
    if not infinite.any():
        return Values(name, numbers)
    return Values(name, np.where(infinite, np.nan, numbers), np.where(infinite, 0, NO_WORD), ("Inf",))


def _plain_numbers(text: str, mark: str, absent: frozenset[str]) -> Floats | None:
    """The fast way through a column that has only plain numbers and missing values."""
    if "_" in text:  # float() reads 1_2 as 12
        return None
    if mark == ",":
        if "." in text.replace(f"{BETWEEN}.{BETWEEN}", ""):
            return None
        text = text.replace(",", ".")
    cells = text.split(BETWEEN)
    blank = {spelling: "nan" for word in absent for spelling in (word, word.upper(), word.title(), f"{word} ")}
    for attempt in (cells, map(blank.get, cells, cells)):
        try:
            numbers = np.fromiter(map(float, attempt), dtype=np.float64, count=len(cells))
        except ValueError:
            continue
        return None if (np.abs(numbers) >= 10.0**EXACT_DIGITS).any() else numbers
    return None
