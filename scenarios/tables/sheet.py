"""What every reader returns: named columns of cells, as the file has them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from unicodedata import normalize

from breakeven.scenarios.errors import ScenarioError, did_you_mean
from breakeven.scenarios.tables.model import Floats

MOST_BYTES = 2 * 10**9
MOST_CELLS = 200_000_000
BETWEEN = "\0"
# East Asian keyboards type a wide copy of ASCII. Unicode's own NFKC would also turn 10² into 102.
FROM_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
NEED_CONTENT = ("outcome", "group", "predictors", "keep")  # flags


@dataclass(frozen=True, eq=False)
class Cells:
    """This is one column. Text is one string with BETWEEN between cells: a string for each takes 5 times the memory."""

    name: str
    content: str | Floats
    labels: Mapping[float, str] = field(default_factory=dict)
    named: bool = True
    categorical: bool = False  # the file declares it so, as with a factor in R
    unreadable: str = ""  # why the column has no content, and what to do about it
    parts: tuple["Cells", ...] = ()  # the named columns of a matrix, such as the time and status of R's Surv


@dataclass(frozen=True, eq=False)
class Sheet:
    """A sheet is a table as its file has it, before any cell is interpreted. Only a text file has a separator."""

    columns: list[Cells]
    lines: Sequence[int]  # the number by which the user finds each row
    remarks: list[str] = field(default_factory=list)
    separator: str | None = None

    def place(self, row: int) -> str:
        """Name a row as the user would find it: "line 12" of a text file, or "row 12" of any other."""
        return f"{'line' if self.separator else 'row'} {self.lines[row]}"

    def find(self, name: str, flag: str) -> Cells:
        """Find the column that `flag` names, exactly or else in any letter case. An error says why it cannot be."""
        matches = [cells for cells in self.columns if cells.name == tidy(name)]
        matches = matches or [cells for cells in self.columns if fold(cells.name) == fold(name)]
        if len(matches) > 1:
            raise ScenarioError(f"--{flag} {name!r} could be {listed(c.name for c in matches)}. Type it exactly.")
        if not matches:
            names = [cells.name for cells in self.columns]
            hint = did_you_mean(name, names) or f" Its columns are {listed(names, 12)}."
            raise ScenarioError(f"--{flag}: the file has no column {name!r}.{hint}")
        if matches[0].unreadable and flag in NEED_CONTENT:
            raise ScenarioError(f"--{flag}: {matches[0].name} {matches[0].unreadable}")
        return matches[0]


def tidy(text: str) -> str:
    """Remove the spaces, line breaks and invisible marks that nobody means."""
    return text if text.isalnum() else " ".join(text.replace("\ufeff", "").replace("\u200b", "").split())


def fold(text: str) -> str:
    """Reduce text to a form in which letter case, spacing and full-width characters make no difference."""
    text = tidy(text)
    return text.lower() if text.isascii() else normalize("NFC", text).translate(FROM_FULL_WIDTH).casefold()


def listed(values: Iterable[object], most: int = 6) -> str:
    """Join values for a message, shortening long ones and only counting those beyond the first `most`."""
    shown = [text if len(text) <= 40 else f"{text[:39]}…" for text in map(str, values)]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def check_size(rows: int, columns: int) -> None:
    """Refuse a table with more than MOST_CELLS cells."""
    if rows * columns > MOST_CELLS:
        raise ScenarioError(
            f"the table has about {rows:,} rows and {columns:,} columns; the limit is {MOST_CELLS:,} cells. "
            "Save a sample of the rows, or fewer columns."
        )


def check_bytes(size: int) -> None:
    """Refuse a file of more than MOST_BYTES bytes."""
    if size > MOST_BYTES:
        raise ScenarioError(
            f"the file is over the limit of {MOST_BYTES / 1e9:g} GB. Save a sample of the rows, or fewer columns."
        )


def with_distinct_names(sheet: Sheet) -> Sheet:
    """Every copy of a repeated name is numbered, so that the bare name never picks one of them silently."""
    counts = Counter(tidy(cells.name) for cells in sheet.columns)
    seen: Counter[str] = Counter()
    columns = []
    for position, cells in enumerate(sheet.columns, start=1):
        name = tidy(cells.name)
        seen[name] += 1
        if name:
            columns.append(replace(cells, name=name if counts[name] == 1 else f"{name} ({seen[name]})"))
        elif not isinstance(cells.content, str) or cells.content.strip(BETWEEN + " "):
            columns.append(replace(cells, name=f"column {position}", named=False))
    repeated = [name for name, count in counts.items() if name and count > 1]
    remarks = [f"Columns that share a name are numbered: {listed(repeated)}."] if repeated else []
    return replace(sheet, columns=columns, remarks=sheet.remarks + remarks)


def with_unreadable_explained(sheet: Sheet) -> Sheet:
    """Add a remark for each column that could not be read, with what to do about it."""
    remarks = [f"{cells.name} {cells.unreadable}" for cells in sheet.columns if cells.unreadable]
    return replace(sheet, remarks=sheet.remarks + remarks)


def named_part(parts: Collection[str], wanted: str, noun: str) -> str:
    """Find the sheet or R object that --sheet names, exactly or else in any letter case."""
    if wanted in parts:
        return wanted
    for name in parts:
        if fold(name) == fold(wanted):
            return name
    hint = did_you_mean(wanted, parts) or f" It has {listed(parts, 12)}."
    raise ScenarioError(f"--sheet: the file has no {noun} {wanted!r}.{hint}")


def only_part(parts: Mapping[str, Sheet], outcome: str | None, noun: str) -> Sheet:
    """Choose the only sheet or R object, or the only one with the outcome. Otherwise ask for --sheet."""
    if len(parts) == 1:
        return next(iter(parts.values()))
    fitting = [
        name for name, part in parts.items() if outcome and fold(outcome) in {fold(c.name) for c in part.columns}
    ]
    if len(fitting) != 1:
        raise ScenarioError(f"the file has several {noun}s: {listed(parts, 12)}. Choose one with --sheet.")
    chosen = parts[fitting[0]]
    return replace(chosen, remarks=[f"Read {noun} {fitting[0]}, the only one with the outcome.", *chosen.remarks])
