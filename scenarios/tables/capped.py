"""Values that are written as a limit: a capped count (3+), a top-coded age (> 89), a level below detection (<5)."""

import re
from dataclasses import replace

import numpy as np

from breakeven.scenarios.tables.numbers import canonical, readings
from breakeven.scenarios.tables.sheet import listed
from breakeven.scenarios.tables.values import NO_WORD, AmbiguousNumberError, Values

NUMBER = r"([-−]?[.,]?\d[\d.,]*(?:e[-+]?\d+)?)"
BEFORE = r"[<>≤≥]=?|=[<>]|(?:less|more|fewer|greater) than|under|over|below|above|at (?:least|most)|up to"
AFTER = r"\+|(?:or|and|&) (?:more|over|above|older|higher|greater|up|less|fewer|under|below|younger|lower)"
LIMIT = re.compile(rf"(?:{BEFORE}) ?{NUMBER}|{NUMBER} ?(?:{AFTER})", re.IGNORECASE)


def limit_readings(word: str, marks: str = ".,") -> set[float]:
    """Give the numbers that the word could have as its limit. There are none if it is no capped value."""
    match = LIMIT.fullmatch(word)
    return set(readings(match[1] or match[2], marks).values()) if match else set()


def at_limits(values: Values, decimal: str | None) -> Values:
    """Read each capped value as its limit. Other words stay as they are."""
    limits = [_limit(values.name, word, decimal) for word in values.words]
    is_capped = ~np.isnan(limits)
    if values.word_of is None or not is_capped.any():
        return values
    capped = [word for word, flag in zip(values.words, is_capped, strict=True) if flag]
    words = tuple(word for word, flag in zip(values.words, is_capped, strict=True) if not flag)
    limit_of_row = canonical(np.array([*limits, np.nan]))[values.word_of]
    new_places = np.where(is_capped, NO_WORD, np.cumsum(~is_capped) - 1)
    count = np.count_nonzero(~np.isnan(limit_of_row))
    remark = f"In {values.name}, {listed(capped, 4)} is read as its limit: {count:,} of the cells."
    return replace(
        values,
        numbers=np.where(np.isnan(limit_of_row), values.numbers, limit_of_row),
        word_of=np.append(new_places, NO_WORD)[values.word_of] if words else None,
        words=words,
        remarks=(*values.remarks, remark),
    )


def _limit(name: str, word: str, decimal: str | None) -> float:
    found = limit_readings(word, decimal or ".,")
    if len(found) > 1:
        raise AmbiguousNumberError(
            f"{name} has {word}, which can be read in two ways. Give the decimal mark: --decimal . or --decimal ,"
        )
    return found.pop() if found else np.nan
