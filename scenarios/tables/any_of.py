"""Columns that give the outcome away by marking rows: a near copy, or several of which any one means the event.

A mark is a set of rows that one column picks out: a ticked box, a filled cell, some levels, or all values past a cut.
Marks that have (almost) one outcome only are joined greedily. They count if they cover that outcome, and if luck
cannot explain it, allowing for all the marks that had a try.
"""

from collections.abc import Iterator, Mapping
from math import log
from typing import Literal, NamedTuple

import numpy as np

from breakeven.scenarios.tables.leaks import SUSPICIOUS_AUC, auc_of, log_luck
from breakeven.scenarios.tables.model import Codes, Floats, Mask

LUCK = log(1e-8)
MOST_CODES = 12  # a numeric column with no more values may be a list of codes
WRONG_PER_HIT = 0.04
SLIPS = 2  # wrong rows that a box may have besides, one for each dozen right ones
COPY_ERRORS = 0.12  # the shares of both outcomes that a near copy gets wrong, added up
COVERED = {"box": 0.9, "levels": 0.9, "cut": 0.97}
EVENTS_COVERED_BY_BOXES = 0.25
MOST_MARKS = 40


class Mark(NamedTuple):
    """A mark is a set of rows that one column picks out, nearly all of which have the same outcome."""

    column: str
    kind: Literal["box", "levels", "cut"]
    rows: Mask
    choices: float  # the log of the number of such marks that the column offers


def is_near_copy(x: Floats, y: Mask, *, has_levels: bool, tries: int) -> bool:
    """Say whether a column's values, with blank as one of them, sort nearly all rows into the two outcomes."""
    if (codes := _codes(x, has_levels=has_levels)) is None:
        return False
    events = np.bincount(codes, weights=y)
    others = np.bincount(codes, weights=~y)
    means_event = events / events.sum() > others / others.sum()
    hits = int(events[means_event].sum())
    wrong = int(others[means_event].sum())
    if 1 - hits / events.sum() + wrong / others.sum() > COPY_ERRORS:
        return False
    return log_luck(hits, wrong, int(y.sum()), int((~y).sum())) + len(events) * log(2) + log(tries) < LUCK


def any_of(columns: Mapping[str, Floats], with_levels: set[str], y: Mask) -> list[str]:
    """Name the columns whose marks together are one of the outcomes, or none."""
    for target, enough_for_boxes in ((y, EVENTS_COVERED_BY_BOXES), (~y, COVERED["box"])):
        marks = [mark for name, x in columns.items() for mark in _marks(name, x, target, name in with_levels)]
        # The simplest marks come first, so that an honest column is not named for a few rows at its extreme.
        for kinds, enough in (
            (("box",), enough_for_boxes),
            (("box", "levels"), COVERED["levels"]),
            (("box", "levels", "cut"), COVERED["cut"]),
        ):
            if names := _cover([mark for mark in marks if mark.kind in kinds], target, enough, len(columns)):
                return [name for name in columns if name in names]
    return []


def _codes(x: Floats, *, has_levels: bool) -> Codes | None:
    if not has_levels and len(np.unique(x[:200])) > MOST_CODES + 1:
        return None
    values, codes = np.unique(x, return_inverse=True)
    return codes if has_levels or len(values) <= MOST_CODES + 1 else None


def _marks(name: str, x: Floats, target: Mask, has_levels: bool) -> Iterator[Mark]:
    alike, others = int(target.sum()), int((~target).sum())
    allowed = WRONG_PER_HIT * min(1, others / alike)
    blank = np.isnan(x)
    if blank.all():
        return
    lowest, highest = np.nanmin(x), np.nanmax(x)
    is_box = bool((blank | (x == lowest) | (x == highest)).all())
    boxes = [blank, ~blank]
    if is_box:
        boxes += [x == lowest, x == highest]
    elif not has_levels and np.mean(x == 0) > 0.25:  # a count or an amount that is zero unless something happened
        boxes.append(x > 0)
    for rows in boxes:
        hits = int(np.count_nonzero(rows & target))
        if hits and np.count_nonzero(rows) - hits <= allowed * hits + min(hits // 12, SLIPS):
            yield Mark(name, "box", rows, log(2))
    if is_box:
        return
    if (codes := _codes(x, has_levels=has_levels)) is not None:
        is_pure = np.bincount(codes, weights=~target) <= allowed * np.bincount(codes, weights=target)
        if is_pure.any():
            yield Mark(name, "levels", is_pure[codes], len(is_pure) * log(2))
    if not has_levels:
        yield from _cuts(name, x[~blank], target[~blank], x)


def _cuts(name: str, known: Floats, target: Mask, x: Floats) -> Iterator[Mark]:
    """Both ends of a measurement. One that nearly decides the outcome alone needs no help, and may well be honest."""
    if target.all() or not target.any() or abs(auc_of(known, target) - 0.5) > SUSPICIOUS_AUC - 0.5:
        return
    for rows in (x > known[~target].max(), x < known[~target].min()):
        if rows.any():
            yield Mark(name, "cut", rows, log(2 * len(known)))


def _cover(marks: list[Mark], target: Mask, enough: float, tries: int) -> set[str]:
    open_rows = np.ones(len(target), bool)
    names: set[str] = set()
    luck = 0.0
    for _ in range(min(MOST_MARKS, len(marks))):
        lucks = [_luck_among(open_rows, mark, target) for mark in marks]
        best = marks[int(np.argmin(lucks))]
        # A box may be ticked just once or twice. The others have so many ways to fit that each must earn its place.
        if min(lucks) > (log(0.1) if best.kind == "box" else log(0.1 / tries)):
            break
        luck += min(0, min(lucks) + log(tries))
        names.add(best.column)
        open_rows &= ~best.rows
    covered = 1 - np.count_nonzero(open_rows & target) / np.count_nonzero(target)
    return names if covered >= enough and luck < LUCK else set()


def _luck_among(open_rows: Mask, mark: Mark, target: Mask) -> float:
    alike, others = open_rows & target, open_rows & ~target
    hits = np.count_nonzero(mark.rows & alike)
    wrong = np.count_nonzero(mark.rows & others)
    if not hits:
        return 0.0
    return log_luck(int(hits), int(wrong), int(np.count_nonzero(alike)), int(np.count_nonzero(others))) + mark.choices
