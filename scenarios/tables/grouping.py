"""Decide which rows belong to one patient, so that no patient is on both sides of a split."""

from dataclasses import dataclass

import numpy as np

from scenarios.errors import ScenarioError
from scenarios.tables.model import Codes, Column, Dropped, Floats, Mask, TableOptions
from scenarios.tables.screening import FEW_LEVELS, names_a_person, names_an_identifier, unusable
from scenarios.tables.sheet import Cells
from scenarios.tables.values import AmbiguousNumberError, Reading

FEWEST_GROUPS = 5


@dataclass(frozen=True, eq=False)
class Grouping:
    """The usable rows of a sheet, and which of them are kept together."""

    rows: Codes  # positions in the sheet
    groups: Codes | None = None  # one for each of `rows`, numbered in order of first appearance
    column: Cells | None = None  # the patient's identifier, given or found; it is no predictor
    copies: int = 0  # how many rows or groups were joined to an earlier one because they are copies of it
    dropped: tuple[Dropped, ...] = ()
    remarks: tuple[str, ...] = ()


def group_by_column(
    reading: Reading, options: TableOptions, outcome: Cells | None, given: Cells | None, has_outcome: Mask
) -> Grouping:
    """The first step, before the predictors are considered: group by the patient's identifier, if there is one."""
    rows = np.flatnonzero(has_outcome)
    lost = {f"{outcome.name} is missing": len(has_outcome) - len(rows)} if outcome else {}
    column, groups, remarks = given, None, []
    if outcome and not given and options.grouping == "auto" and (column := _repeated(reading, options, outcome)):
        remarks.append(
            f"{column.name} is an identifier that repeats, so its rows are kept together. "
            f'If they are unrelated, give --exclude "{column.name}".'
        )
    if column:
        identifiers = reading.identifiers(column)
        codes = {"": -1}
        groups = np.array([codes.setdefault(identifiers[row], len(codes) - 1) for row in rows.tolist()], dtype=np.int64)
        if len(codes) <= 2:
            raise ScenarioError(f"--group {column.name} has fewer than two values. Name the patient's identifier.")
        if not given:
            groups[groups < 0] = groups.max() + 1 + np.arange(np.count_nonzero(groups < 0))
        lost[f"{column.name} is missing"] = int((groups < 0).sum())
        rows, groups = rows[groups >= 0], groups[groups >= 0]
    elif options.grouping == "auto":
        for cells in reading.sheet.columns:
            if cells is not outcome and (remark := _repeat_remark(reading, cells, rows)):
                remarks.append(remark)
    dropped = tuple(Dropped(rows=count, reason=reason) for reason, count in lost.items() if count)
    return Grouping(rows=rows, groups=groups, column=column, dropped=dropped, remarks=tuple(remarks))


def join_copies(grouping: Grouping, options: TableOptions, x: Floats, y: Mask, columns: tuple[Column, ...]) -> Grouping:
    """The second step, once the predictors are read. It changes neither `rows` nor `column`."""
    return grouping


def _repeated(reading: Reading, options: TableOptions, outcome: Cells) -> Cells | None:
    flags = ("exclude", "keep", "numeric", "categorical")
    named = {reading.sheet.find(name, flag).name for flag in flags for name in getattr(options, flag)}
    for cells in reading.sheet.columns:
        if cells is not outcome and cells.name not in named and names_an_identifier(cells.name):
            identifiers = [identifier for identifier in reading.identifiers(cells) if identifier]
            fewest = FEWEST_GROUPS if names_a_person(cells.name) else max(FEW_LEVELS, len(identifiers) // 20)
            if fewest < len(set(identifiers)) < len(identifiers):
                return cells
    return None


def _repeat_remark(reading: Reading, cells: Cells, rows: Codes) -> str | None:
    try:
        values = reading.values(cells, rows)
    except AmbiguousNumberError:
        return None
    problem = unusable(values)
    if problem and problem.kind == "identifier" and values.variety < values.present.sum():
        identifiers = [identifier for identifier in map(reading.identifiers(cells).__getitem__, rows) if identifier]
        if (distinct := len(set(identifiers))) < len(identifiers):
            return (
                f"{cells.name} repeats: {distinct:,} values in {len(identifiers):,} rows. If it identifies patients, "
                f'give --group "{cells.name}", or results will be too good.'
            )
    return None
