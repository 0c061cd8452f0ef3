"""From a file and the user's options to a table, with an account of every decision."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.outcomes.binary import BINARY
from breakeven.scenarios.tables.capped import at_limits
from breakeven.scenarios.tables.formats import read_sheet
from breakeven.scenarios.tables.grouping import group_by_column, join_copies
from breakeven.scenarios.tables.hindsight import hindsight_questions
from breakeven.scenarios.tables.leaks import filled_for_one_outcome, separation
from breakeven.scenarios.tables.model import (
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
from breakeven.scenarios.tables.other_rows import other_rows_question
from breakeven.scenarios.tables.predictors import Predictor, predictor_of, without_unit
from breakeven.scenarios.tables.questions import OpenQuestions, Proposal, Question, ask
from breakeven.scenarios.tables.rarity import with_rare_levels
from breakeven.scenarios.tables.screening import unusable
from breakeven.scenarios.tables.sheet import Cells, Sheet, listed
from breakeven.scenarios.tables.values import AmbiguousNumberError, Reading

COLUMN_LISTS = ("predictors", "exclude", "keep", "numeric", "categorical", "limits")
FILLED_FOR_ONE = "gives the outcome away: it is filled in for one outcome only"
CONTRADICTIONS = (("predictors", "exclude"), ("keep", "exclude"), ("numeric", "categorical"))


@dataclass(frozen=True)
class Roles:
    """These are the options that name columns, with each name found among the file's columns."""

    outcome: Cells | None
    group: Cells | None
    lists: dict[str, set[str]]

    def why_unwanted(self, cells: Cells) -> str | None:
        """Give the reason for leaving out a column that the options exclude or that has no name, or else None."""
        if cells.name in self.lists["exclude"]:
            return "named in --exclude"
        if cells.name in self.lists["keep"]:
            return None
        if self.lists["predictors"] and cells.name not in self.lists["predictors"]:
            return "not in --predictors"
        return None if cells.named else "has no name"

    def kind_asked(self, name: str) -> Kind | None:
        """Give the kind that --numeric or --categorical sets for a column, or None if it is to be worked out."""
        if name in self.lists["numeric"]:
            return "numeric"
        if name in self.lists["categorical"]:
            return "categorical"
        return None


def load_table(path: str | Path, options: TableOptions) -> Table:
    """Read a data file into numbers. What cannot be settled safely is raised all at once, as OpenQuestions."""
    path = Path(os.path.expanduser(path))
    with _naming(path):
        sheet = read_sheet(
            path, sheet=options.sheet, outcome=options.outcome, encoding=options.encoding, separator=options.separator
        )
        return _table_or_all_questions(sheet, options)


def survey(
    path: str | Path,
    sheet: str | None = None,
    *,
    missing: tuple[str, ...] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> list[Surveyed]:
    """Give every column's likely kind, with no need of an outcome. One that `load_table` would ask about is `mixed`."""
    path = Path(os.path.expanduser(path))
    with _naming(path):
        reading = Reading(read_sheet(path, sheet=sheet, encoding=encoding, separator=separator), missing, decimal)
        return [_surveyed(reading, cells) for cells in reading.sheet.columns]


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ScenarioError as error:
        raise error.at(path.name) from error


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


def _table_or_all_questions(sheet: Sheet, options: TableOptions) -> Table:
    """One answer can uncover another question, so the proposed answers are tried until the table loads."""
    questions: list[Question] = []
    answers: list[Proposal] = []
    while True:
        try:
            settled = _answered(sheet, options, answers)
            table = _table(sheet, settled)
        except OpenQuestions as stop:
            if all(answer in answers for question in stop.questions for answer in question.answers):
                raise OpenQuestions(tuple(questions), obstacle="it would be asked again. Correct the file.") from None
            questions += stop.questions
            answers += [answer for question in stop.questions for answer in question.answers]
            continue
        except ScenarioError as error:
            if not questions:
                raise
            raise OpenQuestions(tuple(questions), obstacle=str(error)) from None
        if not questions:
            return table
        raise OpenQuestions(tuple(questions), {key: value for key, value in settled if value != getattr(options, key)})


def _answered(sheet: Sheet, options: TableOptions, answers: list[Proposal]) -> TableOptions:
    keys = options.model_dump()
    for key, value in answers:
        keys[key] = (*keys[key], value) if key in COLUMN_LISTS else value
        if key == "exclude":
            for flag in ("predictors", "keep"):
                keys[flag] = tuple(name for name in keys[flag] if sheet.find(name, flag).name != value)
    if options.predictors and not keys["predictors"]:  # an empty list would mean every column
        raise ScenarioError("no column of --predictors is left. Name others.")
    return TableOptions.model_validate(keys)


def _table(sheet: Sheet, options: TableOptions) -> Table:
    roles = _roles(sheet, options)
    reading = Reading(sheet, options.missing, options.decimal)
    y = np.zeros(len(sheet.lines), bool)
    has_outcome = np.ones(len(sheet.lines), bool)
    event = ""
    other = ""
    if roles.outcome:
        with _asking_the_decimal_mark(sheet, roles.outcome):
            outcome = reading.values(roles.outcome, np.arange(len(sheet.lines)))
        (y, event, other) = BINARY.read_column(outcome, options.positive)
        has_outcome = outcome.present
    grouping = group_by_column(reading, options, roles.outcome, roles.group, has_outcome)
    roles = replace(roles, group=grouping.column)
    rows = grouping.rows
    remarks = list(sheet.remarks)
    if unmatched := reading.unmatched_missing():
        remarks.append(f"--missing {listed(unmatched, 12)} matches no cell. Check the spelling.")
    y = y[rows]
    if roles.outcome and (y.all() or not y.any()):
        raise ScenarioError(f"the rows that have a {options.group} all have one outcome. Fill in {options.group}.")

    candidates = [cells for cells in sheet.columns if cells is not roles.outcome and cells is not roles.group]
    wanted = [cells for cells in candidates if not roles.why_unwanted(cells) and cells.name not in roles.lists["keep"]]
    if question := other_rows_question(reading, wanted, has_outcome, roles.group):
        raise OpenQuestions((question,))
    predictors, left_out = _predictors(candidates, reading, roles, rows, y, remarks)
    if not predictors:
        reasons = "; ".join(f"{left.name}: {left.reason}" for left in left_out[:4]) or "there is no other column"
        raise ScenarioError(f"no predictor is left ({reasons}). Add one, or use one anyway with --keep.")

    if roles.outcome:
        blanked = (sheet.find(left.name, "exclude") for left in left_out if left.reason == FILLED_FOR_ONE)
        filled = {cells.name: reading.values(cells, rows).present for cells in blanked}
        if questions := hindsight_questions(predictors, roles.outcome.name, y, roles.lists["keep"], filled):
            raise OpenQuestions(tuple(questions))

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


def _predictors(
    candidates: list[Cells], reading: Reading, roles: Roles, rows: Codes, y: Mask, remarks: list[str]
) -> tuple[list[Predictor], list[LeftOut]]:
    """Consider every column before asking about any."""
    predictors, left_out = [], []
    questions: list[Question] = []
    tries = len(roles.lists["predictors"] or candidates)
    for cells in candidates:
        try:
            with _asking_the_decimal_mark(reading.sheet, cells):
                found = roles.why_unwanted(cells) or _considered(cells, reading, roles, rows, y, tries, remarks)
        except OpenQuestions as stop:
            if stop.questions[0].topic == "decimal":  # one answer holds for all columns, and changes their numbers
                raise
            questions += stop.questions
            continue
        if isinstance(found, Predictor):
            predictors.append(found)
        else:
            left_out.append(LeftOut(name=cells.name, reason=found))
    if questions:
        raise OpenQuestions(tuple(questions))
    return predictors, left_out


@contextmanager
def _asking_the_decimal_mark(sheet: Sheet, cells: Cells) -> Iterator[None]:
    try:
        yield
    except AmbiguousNumberError as error:
        mark, name = (",", "a comma") if sheet.separator == ";" else (".", "a point")
        raise ask("decimal", cells.name, f"{error} (proposed: {name}).", Proposal("decimal", mark)) from None


def _considered(
    cells: Cells, reading: Reading, roles: Roles, rows: Codes, y: Mask, tries: int, remarks: list[str]
) -> Predictor | str:
    """The column as a predictor, or the reason to leave it out."""
    name, lists = cells.name, roles.lists
    kept = name in lists["keep"]
    asked = roles.kind_asked(name)
    values = reading.values(cells, rows)
    if name in lists["limits"]:
        values = at_limits(values, reading.decimal)
    values = values if asked == "categorical" else without_unit(values)
    problem = unusable(values)
    if roles.outcome and not kept and filled_for_one_outcome(values.present, y, tries):
        return FILLED_FOR_ONE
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
