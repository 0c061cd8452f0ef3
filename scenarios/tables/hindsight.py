"""The questions about predictors that seem to have been recorded with the outcome, or after it."""

from collections.abc import Mapping, Sequence

import numpy as np

from breakeven.scenarios.tables.any_of import any_of, is_near_copy
from breakeven.scenarios.tables.follow_up import is_follow_up
from breakeven.scenarios.tables.model import Floats, Mask
from breakeven.scenarios.tables.pairs import defining_pair
from breakeven.scenarios.tables.predictors import Predictor
from breakeven.scenarios.tables.questions import Question, to_exclude
from breakeven.scenarios.tables.sheet import listed

CHOICE = "Give --exclude, or --keep if {} known at the moment of prediction."
MOST_ROUNDS = 10


def hindsight_questions(
    predictors: Sequence[Predictor], outcome: str, y: Mask, kept: set[str], filled_for_one: Mapping[str, Mask]
) -> list[Question]:
    """Ask about follow-up time and about columns that give the outcome away, unless the user has kept them.

    `filled_for_one` has the filled rows of the columns that were left out for having one outcome only.
    """
    columns = {predictor.column.name: predictor.x for predictor in predictors}
    with_levels = {predictor.column.name for predictor in predictors if predictor.column.kind != "numeric"}
    questions = []
    for name, x in list(columns.items()):
        if question := _about_one(name, outcome, x, y, has_levels=name in with_levels, tries=len(predictors)):
            del columns[name]  # kept or not, it would draw honest columns into a set with it
            if name not in kept:
                questions.append(question)
    blanks = {name: np.where(filled, 1.0, np.nan) for name, filled in filled_for_one.items()}
    for _ in range(MOST_ROUNDS):
        names, how = _giving_away(columns, with_levels, blanks, y)
        if not names:
            break
        if asked := [name for name in names if name in columns and name not in kept]:
            verb, subject = ("gives", "it is") if len(names) == 1 else ("together give", "they are")
            text = f"{listed(names, 12)} {verb} the outcome away: {how}. {CHOICE.format(subject)}"
            questions.append(to_exclude("gives away", asked, text))
        columns = {name: x for name, x in columns.items() if name not in names}
        blanks = {name: x for name, x in blanks.items() if name not in names}
    return questions


def _about_one(name: str, outcome: str, x: Floats, y: Mask, *, has_levels: bool, tries: int) -> Question | None:
    if not has_levels and is_follow_up(name, outcome, x, y):
        cause = "looks like censored follow-up time, which ends at the event and so would make every result too good"
        return to_exclude("follow-up", [name], f"{name} {cause}. {CHOICE.format('it is')}")
    if is_near_copy(x, y, has_levels=has_levels, tries=tries):
        cause = "gives the outcome away: it is a copy of it in nearly every row"
        return to_exclude("gives away", [name], f"{name} {cause}. {CHOICE.format('it is')}")
    return None


def _giving_away(
    columns: dict[str, Floats], with_levels: set[str], blanks: dict[str, Floats], y: Mask
) -> tuple[list[str], str]:
    """Give the names of one set of columns that gives the outcome away, and how it does."""
    names = any_of(columns, with_levels, y)
    if not names and blanks:
        names = any_of(columns | blanks, with_levels, y)
    if names:
        return names, "certain values or blanks go with one outcome only"
    numeric = {name: x for name, x in columns.items() if name not in with_levels}
    return defining_pair(numeric, y), "their difference, ratio or sum decides it"
