"""Decide whether a column is numeric, binary or categorical, and refuse to guess where it could be either."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.capped import limit_readings
from breakeven.scenarios.tables.levels import TRUTH, levels_of
from breakeven.scenarios.tables.model import Column, Floats, Kind
from breakeven.scenarios.tables.numbers import canonical, readings, spelt
from breakeven.scenarios.tables.questions import Key, Proposal, ask
from breakeven.scenarios.tables.screening import FEW_LEVELS, ID_NAME, MEASUREMENT, is_date, is_measurement, words_of
from breakeven.scenarios.tables.sheet import fold, listed
from breakeven.scenarios.tables.values import NO_WORD, Values

WITH_UNIT = re.compile(r"([$€£]?) ?([-−]?\d[\d.,]*)( ?[%$€£]| ?[^\W\d]\D*|)")
MISSING_CODES = {sign * value for sign in (1, -1) for value in (99, 888, 999, 9999, 99999, 99.9, 999.9)} | {-9}
EXCEL_DAYS = (32_874, 51_136)  # 1990 to 2039
MANY_LEVELS = 50
MOST_ROWS_PER_PATIENT = 50


class Predictor(NamedTuple):
    """This is one column as the methods get it, with remarks for the user on how it was read."""

    column: Column
    x: Floats
    remarks: tuple[str, ...]


def predictor_of(values: Values, asked: Kind | None, place: Callable[[int], str]) -> Predictor:
    """Read a column as numbers or as levels, or raise an open question if it could be either.

    `asked` is the kind that the user has set, if any. `place` names a row in a message.
    """
    if asked == "categorical":
        return _with_levels(values)
    if is_date(values) and values.words:
        return _numeric(_as_days(values, place))
    if asked == "numeric":
        return _numeric(_without_words(values))
    if values.variety == 1 and not values.present.all():  # a box that is ticked or left blank
        column = Column(name=values.name, kind="binary", levels=("(blank)", *levels_of(values).names))
        return Predictor(column, values.present.astype(float), values.remarks)
    if values.declared_categorical and len(values.distinct) <= FEW_LEVELS:
        return _with_levels(values)
    if values.words and len(values.distinct):
        return _mixed(values, place)
    if is_measurement(values):
        text = (
            f"{values.name} has numbers with units or signs, such as {listed(map(repr, values.words[:3]))}. "
            "Make them plain numbers, or give --exclude or --categorical."
        )
        raise ask("words", values.name, text, Proposal("exclude", values.name))
    if values.words or values.fully_labelled or values.variety == 2:
        return _with_levels(values)
    return _numeric(values)


def without_unit(values: Values) -> Values:
    """A column of 12%, $12 or 12 mg is numeric if every cell has the same unit."""
    if values.word_of is None or values.declared_categorical or len(values.distinct) or len(values.words) <= 2:
        return values
    units = set()
    found = []
    for word in values.words:
        if not (match := WITH_UNIT.fullmatch(word)) or not (match[1] or match[3]):
            return values
        units.add(fold(f"{match[1]} {match[3]}"))
        found.append(readings(match[2]))
    marks = [mark for mark in ".," if all(mark in reading for reading in found)]
    options = {tuple(reading[mark] for reading in found) for mark in marks}
    if len(units) > 1 or len(options) != 1:
        return values
    numbers = canonical(np.array([*options.pop(), np.nan]))[values.word_of]
    return Values(values.name, numbers, remarks=(f"{values.name} is read as numbers, without its {units.pop()}.",))


def _numeric(values: Values) -> Predictor:
    remarks = list(values.remarks)
    distinct = values.distinct
    name = values.name
    if labelled := [f"{spelt(code)} = {label}" for code, label in values.labels.items() if code in distinct]:
        remarks.append(f"{name} is read as numbers, also {listed(labelled)}. See --missing and --categorical.")
    elif len(distinct) > 2:
        for end, rest in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
            gap = min(abs(end - rest[0]), abs(end - rest[-1]))
            if end in MISSING_CODES and (gap > rest[-1] - rest[0] or end < 0 <= rest[0]):
                code = spelt(end)
                remarks.append(f'{name} has the outlier {code}. If it means missing, give --missing "{name}={code}".')
    if len(distinct) > 10 and EXCEL_DAYS[0] <= distinct[0] and distinct[-1] <= EXCEL_DAYS[1]:
        remarks.append(f"{name} is read as numbers. If they are Excel's dates, give --exclude.")
    if len(distinct) <= FEW_LEVELS and ID_NAME.fullmatch(words_of(name)):
        remarks.append(f"{name} is read as numbers. If they are codes, give --categorical.")
    column = Column(name=name, kind="numeric", missing=int(np.isnan(values.numbers).sum()))
    return Predictor(column, values.numbers, tuple(remarks))


def _with_levels(values: Values) -> Predictor:
    codes, names = levels_of(values)
    remarks = list(values.remarks)
    if len(names) < values.variety:
        remarks.append(f"{values.name} has several spellings of a value; they are read as {listed(names)}.")
    if len(names) > max(MANY_LEVELS, len(codes) / MOST_ROWS_PER_PATIENT):
        remarks.append(f"{values.name} has {len(names):,} levels. If they are patients, give --group.")
    kind: Kind = "binary" if len(names) == 2 else "categorical"
    column = Column(name=values.name, kind=kind, levels=names, missing=int(np.isnan(codes).sum()))
    return Predictor(column, codes, tuple(remarks))


def _mixed(values: Values, place: Callable[[int], str]) -> Predictor:
    assert values.word_of is not None
    name, words = values.name, values.words
    if set(values.distinct) <= {0, 1} and all(fold(word) in TRUTH for word in words):
        return _with_levels(values)
    with_word = np.flatnonzero(values.word_of != NO_WORD)
    mostly_words = len(with_word) * 2 > values.present.sum() and len(words) >= len(values.distinct)
    if mostly_words and len(values.distinct) <= 10 and not any(map(MEASUREMENT.fullmatch, words)):
        remark = f"{name} has both numbers and words, and is read as categories."
        return _with_levels(replace(values, remarks=(*values.remarks, remark)))
    found = f"{name} has numbers, but also {listed(map(repr, words), 4)} (first in {place(with_word[0])})."
    keys, advice = _advice_on_words(values)
    raise ask("words", name, f"{found} {advice}", *(Proposal(key, name) for key in keys))


def _advice_on_words(values: Values) -> tuple[list[Key], str]:
    """Give the options that lose least of a column with both numbers and words, and the advice in words."""
    assert values.word_of is not None
    capped = [word for word in values.words if limit_readings(word)]
    others = [code for code, word in enumerate(values.words) if not limit_readings(word)]
    is_mostly_numbers = np.isin(values.word_of, others).sum() * 2 < values.present.sum()
    if capped and not others:
        return ["limits"], f"Give --limits to read {capped[0]} as its limit, or else --categorical or --exclude."
    if values.variety <= FEW_LEVELS // 2:
        return ["categorical"], "Give --categorical to make each value a level, or else --missing or --exclude."
    if not is_mostly_numbers:
        return ["exclude"], "Correct the file, or give --exclude, --numeric or --categorical."
    if capped:
        advice = f"Give --limits to read {capped[0]} as its limit and --numeric to read other words as missing"
        return ["limits", "numeric"], f"{advice}, or else --exclude."
    return ["numeric"], "Correct the file, or give --numeric to read the words as missing, --categorical or --exclude."


def _without_words(values: Values) -> Values:
    if not values.words:
        return replace(values, labels={})
    if not len(values.distinct):
        raise ScenarioError(f"--numeric: {values.name} has no numbers, only {listed(values.words, 4)}. Leave it out.")
    lost = int(values.present.sum() - np.isfinite(values.numbers).sum())
    remark = f"In {values.name}, cells that are not numbers are read as missing: {lost:,} of them."
    return Values(values.name, values.numbers, remarks=(*values.remarks, remark))


def _as_days(values: Values, place: Callable[[int], str]) -> Values:
    assert values.word_of is not None
    days = []
    for code, word in enumerate(values.words):
        try:
            days.append((date.fromisoformat(word[:10]) - date(1970, 1, 1)).days)
        except ValueError:
            text = (
                f"{values.name} has {word!r} in {place(int(np.argmax(values.word_of == code)))}. "
                "To use a date as a predictor, write it as 2024-01-31 or as a number. Otherwise give --exclude."
            )
            raise ask("words", values.name, text, Proposal("exclude", values.name)) from None
    remark = f"{values.name} is read as days since 1970."
    return Values(values.name, np.array([*days, np.nan])[values.word_of], remarks=(remark,))
