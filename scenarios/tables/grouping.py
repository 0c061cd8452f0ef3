"""Decide which rows belong to one patient, so that no patient is on both sides of a split."""

from dataclasses import dataclass, replace
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.outcomes.binary import BINARY
from breakeven.scenarios.tables.copies import exact_copies
from breakeven.scenarios.tables.likeness import FEW_ROWS
from breakeven.scenarios.tables.model import Codes, Column, Dropped, Floats, Mask, TableOptions
from breakeven.scenarios.tables.near_copies import near_copies
from breakeven.scenarios.tables.patient_column import Candidate, Search, is_named_for_patients
from breakeven.scenarios.tables.runs import runs_of_one_patient
from breakeven.scenarios.tables.sheet import Cells
from breakeven.scenarios.tables.traits import MOST_TRAITS, Trait, first_rows, linked, underived
from breakeven.scenarios.tables.values import Reading

UNDO = "If they are unrelated, give --grouping off."


@dataclass(frozen=True, eq=False)
class Grouping:
    """A grouping says which rows of a sheet are usable, and which of them are kept together."""

    rows: Codes  # positions in the sheet
    groups: Codes | None = None  # one for each of `rows`, numbered in order of first appearance
    column: Cells | None = None  # the patient's identifier, given or found; it is no predictor
    copies: int = 0  # how many rows or groups were joined to an earlier one because they are copies of it
    dropped: tuple[Dropped, ...] = ()
    remarks: tuple[str, ...] = ()


def group_by_column(
    reading: Reading, options: TableOptions, outcome: Cells | None, given: Cells | None, has_outcome: Mask
) -> Grouping:
    """Group the rows by the patient's identifier, if there is one. This comes before the predictors are read."""
    rows = np.flatnonzero(has_outcome)
    lost = {f"{outcome.name} is missing": len(has_outcome) - len(rows)} if outcome else {}
    grouping = Grouping(rows)
    if given:
        groups = _groups_of(reading, given, rows)
        if groups.max() < 1:
            raise ScenarioError(f"--group {given.name} has fewer than two values. Name the patient's identifier.")
        lost[f"{given.name} is missing"] = int((groups < 0).sum())
        grouping = Grouping(rows[groups >= 0], groups[groups >= 0], given)
    elif outcome and options.grouping == "auto":
        grouping = _by_found_column(reading, options, outcome, rows)
    dropped = tuple(Dropped(rows=count, reason=reason) for reason, count in lost.items() if count)
    return replace(grouping, dropped=dropped)


def join_copies(grouping: Grouping, options: TableOptions, x: Floats, y: Mask, columns: tuple[Column, ...]) -> Grouping:
    """Join the groups whose rows are copies, once the predictors are read. `rows` and `column` stay as they are."""
    if options.grouping == "off" or options.outcome is None:
        return grouping
    rows = np.arange(len(y))
    before = rows if grouping.groups is None else first_rows(grouping.groups)
    traits = [
        Trait.of(x[:, index], is_ordered=column.kind == "numeric") for index, column in enumerate(columns[:MOST_TRAITS])
    ]
    if not (evidence := underived(traits)):
        return grouping
    exact = linked(before, rows, exact_copies(traits, evidence, y, before))
    near = _alike(evidence, y)
    # Where the groups already hold most of the matches, the rest are patients who happen to be alike.
    is_explained = _sets(linked(before, rows, near)) >= _sets(before) - 0.15 * (len(y) - _sets(near))
    after = exact if is_explained else linked(exact, rows, near)
    if _sets(after) == _sets(before):
        return grouping
    joined = np.bincount(after[np.unique(before)], minlength=len(y))[after] > 1
    kind = "copies" if _sets(after) == _sets(exact) else "copies or near copies"
    found = f"{np.count_nonzero(joined):,} rows are {kind} of one another"
    if grouping.column:
        found = f"Some rows with different values of {grouping.column.name} are {kind} of one another"
    if not _can_be_split(after, y):
        remark = f"{found}, but kept together they would leave too few groups to split. Results may be too good."
        return replace(grouping, remarks=(*grouping.remarks, remark))
    return replace(
        grouping,
        groups=np.unique(after, return_inverse=True)[1],
        copies=_sets(before) - _sets(after),
        remarks=(*grouping.remarks, f"{found}, so they are kept together. {UNDO}"),
    )


def _alike(traits: list[Trait], y: Mask) -> Codes:
    """Join near copies and runs. Near copies that break up many runs are too uncertain to add anything to them."""
    near = near_copies(traits, y)
    runs = runs_of_one_patient(traits, y)
    both = linked(near, np.arange(len(y)), runs)
    return both if _sets(both) >= 0.8 * _sets(near) else runs


def _sets(labels: Codes) -> int:
    return int(np.count_nonzero(labels == np.arange(len(labels))))


def _can_be_split(groups: Codes, y: Mask) -> bool:
    """Say whether a quarter of the rows can hold a group with each outcome, and leave another of each to train on."""
    sizes = np.bincount(groups)
    having = [np.unique(groups[rows]) for rows in (y, ~y)]
    if min(len(own) for own in having) < 2:
        return False
    return bool(sum(np.median(sizes[own]) for own in having) <= len(y) // 4)


def _groups_of(reading: Reading, cells: Cells, rows: Codes) -> Codes:
    """Number the column's values in order of first appearance. A row with none gets -1."""
    identifiers = reading.identifiers(cells)
    codes = {"": -1}
    return np.array([codes.setdefault(identifiers[row], len(codes) - 1) for row in rows.tolist()], dtype=np.int64)


class _Rank(NamedTuple):
    """Columns that may identify patients are tried from the lowest rank up. An earlier field counts for more."""

    is_unlikely: bool
    groups: int
    is_not_named_for_patients: bool
    is_predictor: bool


def _by_found_column(reading: Reading, options: TableOptions, outcome: Cells, rows: Codes) -> Grouping:
    def named_in(*flags: str) -> set[str]:
        return {reading.sheet.find(name, flag).name for flag in flags for name in getattr(options, flag)}

    y = BINARY.read_column(reading.values(outcome, rows), options.positive)[0]
    excluded = named_in("exclude")
    wanted = named_in("predictors", "keep", "numeric", "categorical")
    unlisted = {cells.name for cells in reading.sheet.columns} - wanted if options.predictors else set()
    search = Search(reading, rows, outcome, y, excluded | unlisted)
    ranked = []
    for candidate in search.candidates:
        name = candidate.cells.name
        is_named = is_named_for_patients(candidate) and name not in excluded
        if name in wanted:
            continue
        is_shown = search.shows_patients(candidate)
        if is_shown or is_named:
            # Of nested identifiers the patient's has the fewest values, but a study's or a site's has fewer still.
            is_likely = is_shown or candidate.rows_per_value <= FEW_ROWS
            count = candidate.trait.missing + len(rows) - candidate.filled_rows
            rank = _Rank(not is_likely, count, not is_named, candidate.is_predictor)
            ranked.append((rank, candidate.cells))
    for _rank, cells in sorted(ranked, key=itemgetter(0)):
        groups = _groups_of(reading, cells, rows)
        groups[groups < 0] = groups.max() + 1 + np.arange(np.count_nonzero(groups < 0))
        if groups.max() + 1 < len(rows) and _can_be_split(groups, y):
            remark = f"{cells.name} is an identifier that repeats, so its rows are kept together. {UNDO}"
            return Grouping(rows, groups, cells, remarks=(remark,))
    return Grouping(rows, remarks=tuple(_doubt(each) for each in search.candidates if each.is_identifier))


def _doubt(candidate: Candidate) -> str:
    name = candidate.cells.name
    return (
        f"{name} repeats: {candidate.trait.missing:,} values in {candidate.filled_rows:,} rows. "
        f'If it identifies patients, give --group "{name}", or results will be too good.'
    )
