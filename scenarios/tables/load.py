"""From a file and the user's options to a table, with an account of every decision."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scenarios.errors import ScenarioError
from scenarios.tables.formats import read_sheet
from scenarios.tables.grouping import group_by_column, join_copies
from scenarios.tables.leaks import filled_for_one_outcome, separation
from scenarios.tables.levels import events_of
from scenarios.tables.model import (
    Codes,
    Kind,
    LeftOut,
    Mask,
    Summary,
    Surveyed,
    Table,
    TableOptions,
    content_key,
)
from scenarios.tables.predictors import Predictor, predictor_of, without_unit
from scenarios.tables.rarity import with_rare_levels
from scenarios.tables.screening import unusable
from scenarios.tables.sheet import Cells, Sheet, listed
from scenarios.tables.values import AmbiguousNumberError, Reading

COLUMN_LISTS = ("predictors", "exclude", "keep", "numeric", "categorical")
CONTRADICTIONS = (("predictors", "exclude"), ("keep", "exclude"), ("numeric", "categorical"))


@dataclass(frozen=True)
class Roles:
    """The options, with each name found among the file's columns."""

    outcome: Cells | None
    group: Cells | None
    lists: dict[str, set[str]]

    def kind_asked(self, name: str) -> Kind | None:
        return (
            "numeric" if name in self.lists["numeric"] else "categorical" if name in self.lists["categorical"] else None
        )


def load_table(path: str | Path, options: TableOptions) -> Table:
    path = Path(os.path.expanduser(path))
    with _naming(path):
        sheet = read_sheet(
            path, sheet=options.sheet, outcome=options.outcome, encoding=options.encoding, separator=options.separator
        )
        return _table(sheet, options)


def survey(
    path: str | Path,
    sheet: str | None = None,
    *,
    missing: tuple[str, ...] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> list[Surveyed]:
    """Every column's likely kind. One that `load_table` would ask about is `mixed`."""
    path = Path(os.path.expanduser(path))
    with _naming(path):
        reading = Reading(read_sheet(path, sheet=sheet, encoding=encoding, separator=separator), missing, decimal)
        return [_surveyed(reading, cells) for cells in reading.sheet.columns]


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ScenarioError as error:
        raise ScenarioError(f"{path.name}: {error}") from error


def _surveyed(reading: Reading, cells: Cells) -> Surveyed:
    try:
        values = without_unit(reading.values(cells, np.arange(len(reading.sheet.lines))))
        if problem := unusable(values):
            return Surveyed(cells.name, problem.kind, ())
        column = predictor_of(values, None, reading.sheet.place).column
    except ScenarioError:
        return Surveyed(cells.name, "mixed", ())
    return Surveyed(cells.name, column.kind, column.levels if column.kind == "binary" else ())


def _roles(sheet: Sheet, options: TableOptions) -> Roles:
    outcome = None if options.outcome is None else sheet.find(options.outcome, "outcome")
    group = None if options.group is None else sheet.find(options.group, "group")
    lists = {flag: {sheet.find(name, flag).name for name in getattr(options, flag)} for flag in COLUMN_LISTS}
    if outcome and group is outcome:
        raise ScenarioError(f"{outcome.name} is both --outcome and --group. Group by the patient's identifier.")
    for one, other in CONTRADICTIONS:
        if both := lists[one] & lists[other]:
            raise ScenarioError(f"{listed(sorted(both))} is in both --{one} and --{other}. Remove it from one.")
    for role, cells in (("outcome", outcome), ("group", group)):
        if cells and cells.name in lists["predictors"] | lists["keep"]:
            raise ScenarioError(f"{cells.name} is the {role}, so it cannot be a predictor. Remove it from the list.")
    return Roles(outcome, group, lists)


def _table(sheet: Sheet, options: TableOptions) -> Table:
    roles = _roles(sheet, options)
    reading = Reading(sheet, options.missing, options.decimal)
    y, has_outcome, event, other = np.zeros(len(sheet.lines), bool), np.ones(len(sheet.lines), bool), "", ""
    if roles.outcome:
        outcome = reading.values(roles.outcome, np.arange(len(sheet.lines)))
        (y, event, other), has_outcome = events_of(outcome, options.positive), outcome.present
    grouping = group_by_column(reading, options, roles.outcome, roles.group, has_outcome)
    roles = replace(roles, group=grouping.column)
    rows = grouping.rows
    remarks = list(sheet.remarks)
    y = y[rows]
    if roles.outcome and (y.all() or not y.any()):
        raise ScenarioError(f"the rows that have a {options.group} all have one outcome. Fill in {options.group}.")

    candidates = [cells for cells in sheet.columns if cells is not roles.outcome and cells is not roles.group]
    predictors, left_out = [], []
    for cells in candidates:
        found = _considered(cells, reading, roles, rows, y, len(roles.lists["predictors"] or candidates), remarks)
        if isinstance(found, Predictor):
            predictors.append(found)
        else:
            left_out.append(LeftOut(name=cells.name, reason=found))
    if not predictors:
        reasons = "; ".join(f"{left.name}: {left.reason}" for left in left_out[:4]) or "there is no other column"
        raise ScenarioError(f"no predictor is left ({reasons}). Add one, or use one anyway with --keep.")

    x = np.stack([predictor.x for predictor in predictors], axis=1)
    grouping = join_copies(grouping, options, x, y, tuple(predictor.column for predictor in predictors))
    groups = grouping.groups
    columns = tuple(with_rare_levels(predictor.column, predictor.x, groups) for predictor in predictors)
    summary = Summary(
        key=content_key(x, y, groups, columns),
        rows=len(y),
        events=int(y.sum()),
        outcome=roles.outcome.name if roles.outcome else "",
        event=event,
        other=other,
        group=roles.group.name if roles.group else None,
        groups=None if groups is None else int(groups.max()) + 1,
        copies=grouping.copies,
        dropped=grouping.dropped,
        columns=columns,
        left_out=tuple(left_out),
        remarks=(*grouping.remarks, *remarks),
    )
    return Table(x, y, groups, summary)


def _considered(
    cells: Cells, reading: Reading, roles: Roles, rows: Codes, y: Mask, tries: int, remarks: list[str]
) -> Predictor | str:
    """The column as a predictor, or the reason to leave it out."""
    name, lists = cells.name, roles.lists
    kept, asked = name in lists["keep"], roles.kind_asked(name)
    unwanted = None
    if name in lists["exclude"]:
        unwanted = "named in --exclude"
    elif lists["predictors"] and name not in lists["predictors"] and not kept:
        unwanted = "not in --predictors"
    elif not cells.named and not kept:
        unwanted = "has no name"
    try:
        values = reading.values(cells, rows)
    except AmbiguousNumberError:
        if unwanted:
            return unwanted
        raise
    values = values if asked == "categorical" else without_unit(values)
    problem = unusable(values)
    if unwanted:
        return unwanted
    if roles.outcome and not kept and filled_for_one_outcome(values.present, y, tries):
        return "gives the outcome away: it is filled in for one outcome only"
    if problem and (problem.kind == "empty" or not (kept or (asked and problem.kind != "constant"))):
        return problem.reason
    predictor = predictor_of(values, asked, lambda row: reading.sheet.place(rows[row]))
    verdict = separation(predictor.column, predictor.x, y, tries)
    if verdict == "leak" and not kept:
        return "gives the outcome away: it separates the two values perfectly"
    remarks.extend(predictor.remarks)
    if verdict:
        remarks.append(f"{name} alone all but decides the outcome. If it is known only afterwards, give --exclude.")
    return predictor
