"""What is asked of a data file, and what comes back. Light enough for workers and the app to import."""

import hashlib
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from breakeven.scenarios.base import Spec
from breakeven.scenarios.disclosure import numbered_level
from breakeven.scenarios.identity import identity

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]
Kind = Literal["numeric", "binary", "categorical"]


class TableOptions(Spec):
    """How to read a data file. Each field is a flag and a scenario-file key of the same name."""

    outcome: str | None = None  # None reads the covariates alone
    positive: str | None = None
    group: str | None = None
    grouping: Literal["auto", "off"] = "auto"  # whether to look for copies and for rows of one patient
    sheet: str | None = None  # or the name of an R object
    predictors: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()  # columns in which 3+ or <5 is read as its limit
    missing: tuple[str, ...] = ()  # VALUE for every column, or COLUMN=VALUE
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    separator: str | None = None


class Column(Spec):
    """A predictor. Unless it is numeric, its value in `Table.x` is a position in `levels`."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    missing: int = 0
    rare: frozenset[int] = Field(default=frozenset(), exclude=True)  # positions of the levels that few rows have

    @property
    def has_named_levels(self) -> bool:
        """Whether its values are codes for levels. A column of 0 and 1 is its own numbers."""
        return self.kind != "numeric" and self.levels != ("0", "1")

    @property
    def labels(self) -> tuple[str, ...]:
        """The levels as results may name them."""
        return tuple(numbered_level(code) if code in self.rare else level for code, level in enumerate(self.levels))


class LeftOut(Spec):
    """A column that is not a predictor, and why."""

    name: str
    reason: str


class Dropped(Spec):
    """A number of rows that were not read, and why."""

    rows: int
    reason: str


class Summary(Spec):
    """What was understood. Its levels and remarks quote cells, so a scenario keeps it without them."""

    key: int
    rows: int
    events: int
    outcome: str
    event: str
    other: str
    group: str | None = None  # the column; None if there are no groups, or only those of copies
    groups: int | None = None
    copies: int = 0  # rows or groups that were joined to an earlier one because they are copies of it
    dropped: tuple[Dropped, ...] = ()
    columns: tuple[Column, ...]
    left_out: tuple[LeftOut, ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def grouped_by(self) -> str:
        """What makes the groups, in words that can follow "by" or "of"."""
        if self.group is None:
            return "copies"
        return f"{self.group} and copies" if self.copies else self.group


@dataclass(frozen=True, eq=False)
class Table:
    """A data set's rows, read and validated but not yet encoded."""

    x: Floats  # rows by columns, NaN where missing
    y: Mask
    groups: Codes | None  # numbered in order of first appearance
    summary: Summary


class Surveyed(NamedTuple):
    """A column as it looks before an outcome is chosen."""

    name: str
    kind: str  # a Kind, or identifier, date, text, constant, empty or mixed
    values: tuple[str, ...]  # empty unless there are exactly two


def content_key(x: Floats, y: Mask, groups: Codes | None, columns: tuple[Column, ...]) -> int:
    """Hash everything that results depend on. Names and labels are not part of it."""
    digest = hashlib.sha256(y.tobytes())
    if groups is not None:
        digest.update(groups.astype("<i8").tobytes())
    for start in range(0, len(x), 10_000):
        block = x[start : start + 10_000]
        # NaN and zero each have several bit patterns, and R and Stata use them.
        digest.update(np.where(np.isnan(block), np.inf, block + 0.0).astype("<f8").tobytes())
    return identity(digest.hexdigest(), x.shape, [column.kind for column in columns])
