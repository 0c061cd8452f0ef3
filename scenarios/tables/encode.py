"""From a table's columns to a complete numeric matrix, by rules learnt from training rows alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from breakeven.scenarios.tables.model import Codes, Column, Floats, Mask

RARE_BELOW = 3  # training rows
MOST_INDICATORS = 100  # for one column, besides the one that its rare levels share
NO_INDICATOR = -1

Role = Literal["own", "gap", "spike", "code"]  # a predictor's value or levels, or an indicator that was added for it


class Origin(NamedTuple):
    """What an encoded column holds, and of which predictor. An indicator that was merged has several origins."""

    column: int
    predictor: int
    role: Role


def origins_of(predictors: Iterable[int]) -> tuple[Origin, ...]:
    """Give the origins of columns that hold the values or levels of these predictors, in this order."""
    return tuple(Origin(column, int(predictor), "own") for column, predictor in enumerate(predictors))


@dataclass(frozen=True, eq=False)
class Encoding:
    """The rules that turn a table's columns into complete numeric ones."""

    names: tuple[str, ...]
    source: Codes  # for each encoded column, the table's column that it comes from
    is_indicator: Mask
    fill: Floats  # for each of the table's columns, what stands in for a missing value
    slots: dict[int, Codes]  # for a column that is not copied: the encoded column of each level

    @property
    def origins(self) -> tuple[Origin, ...]:
        """Where the columns that `apply` gives come from."""
        return origins_of(self.source)

    def apply(self, x: Floats) -> Floats:
        """Encode any rows of the table."""
        encoded = np.zeros((len(x), len(self.names)))
        filled = np.where(np.isnan(x), self.fill, x)
        copied = ~np.isin(self.source, list(self.slots))
        encoded[:, copied] = filled[:, self.source[copied]]
        for position, slots in self.slots.items():
            if (slots != NO_INDICATOR).any():
                slot = slots[filled[:, position].astype(np.intp)]
                rows = np.flatnonzero(slot != NO_INDICATOR)
                encoded[rows, slot[rows]] = 1.0
        return encoded


Indicators = list[tuple[str, list[int]]]  # a label, and the levels for which the indicator is 1


def learn_encoding(x_train: Floats, columns: Sequence[Column]) -> Encoding:
    """Impute the median or the commonest level. The commonest level is also the reference.

    Rare and unseen levels share one indicator, or count as the reference if they are rare even together.
    A column with no value or no indicator in the training rows becomes one column of zeros.
    """
    present = np.count_nonzero(~np.isnan(x_train), axis=0)
    fill = _medians(x_train, present)
    indicators: dict[int, Indicators] = {}
    for position, column in enumerate(columns):
        if not present[position]:
            indicators[position] = []
        elif column.kind == "binary":
            fill[position] = np.floor(fill[position])
        elif column.kind == "categorical":
            codes = x_train[:, position]
            counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(column.levels))
            fill[position] = counts.argmax()
            indicators[position] = _by_frequency(counts, column.labels)
    return _lay_out(columns, fill, indicators)


def fixed_encoding(columns: Sequence[Column]) -> Encoding:
    """Give R's treatment contrasts, for complete data: every level but the first gets an indicator."""
    if incomplete := [column.name for column in columns if column.missing]:
        raise ValueError(f"a fixed encoding cannot impute {', '.join(incomplete)}")
    indicators = {
        position: [(level, [code]) for code, level in enumerate(column.labels) if code]
        for position, column in enumerate(columns)
        if column.kind == "categorical"
    }
    return _lay_out(columns, np.zeros(len(columns)), indicators)


def _medians(x: Floats, present: Codes) -> Floats:
    ordered = np.sort(x, axis=0)  # NaN sorts last
    each = np.arange(x.shape[1])
    return np.where(present > 0, (ordered[(present - 1) // 2, each] + ordered[present // 2, each]) / 2, 0.0)


def _by_frequency(counts: Codes, levels: tuple[str, ...]) -> Indicators:
    others = np.argsort(-counts, kind="stable")[1:]
    common = min(MOST_INDICATORS, int(np.count_nonzero(counts[others] >= RARE_BELOW)))
    indicators = [(levels[code], [code]) for code in sorted(others[:common].tolist())]
    if counts[others[common:]].sum() >= RARE_BELOW:
        indicators.append(("(rare)", others[common:].tolist()))
    return indicators


def _lay_out(columns: Sequence[Column], fill: Floats, indicators: dict[int, Indicators]) -> Encoding:
    names: list[str] = []
    source: list[int] = []
    slots: dict[int, Codes] = {}
    for position, column in enumerate(columns):
        if position in indicators:
            slots[position] = np.full(len(column.levels), NO_INDICATOR)
            for slot, (_, codes) in enumerate(indicators[position], start=len(names)):
                slots[position][codes] = slot
            labels = [label for label, _ in indicators[position]]
        else:
            labels = [column.labels[1]] if column.has_named_levels else []
        own = [f"{column.name}={label}" for label in labels] or [column.name]
        names += own
        source += [position] * len(own)
    is_indicator = np.array([columns[position].kind != "numeric" for position in source], dtype=bool)
    return Encoding(tuple(names), np.array(source, dtype=np.int64), is_indicator, fill, slots)
