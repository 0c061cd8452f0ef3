"""Show every method what a tree can see in a raw column: gaps, spikes and codes. docs/encoding.md has the rules."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from breakeven.scenarios.tables import spikes
from breakeven.scenarios.tables.encode import Encoding, Origin, Role, learn_encoding
from breakeven.scenarios.tables.evidence import codes_needing_indicators, continues_the_trend, is_informative
from breakeven.scenarios.tables.model import Codes, Column, Floats, Mask
from breakeven.scenarios.tables.numbers import spelt
from breakeven.scenarios.tables.rarity import with_rare_levels

EVENTS_PER_COLUMN = 10  # with fewer, an indicator for missing values or a spike must show a link to the outcome
FEWEST_MARKED = 5  # training rows with, and without, a missing value or a spike, for it to get an indicator


class Mark(NamedTuple):
    """The rows in which one of the table's columns has one of some values. NaN stands for a missing value."""

    position: int
    values: Floats
    role: Role = "spike"

    def rows(self, x: Floats) -> Mask:
        """Flag the rows of `x` that have one of the values."""
        column = x[:, self.position]
        return np.isin(column, self.values) | (np.isnan(column) & np.isnan(self.values).any())


class Indicator(NamedTuple):
    """An indicator is an added column of zeros and ones."""

    name: str
    marks: list[Mark]  # any of them makes it 1

    def rows(self, x: Floats) -> Mask:
        """Flag the rows of `x` in which the indicator is 1."""
        return np.logical_or.reduce([mark.rows(x) for mark in self.marks])


@dataclass(frozen=True, eq=False)
class Recoding:
    """The plain encoding of the values that are not set apart, with each indicator after the column that it marks."""

    set_apart: list[Mark]
    limits: Floats  # the least and the greatest value allowed, by the table's columns
    plain: Encoding
    indicators: list[Indicator]

    @property
    def names(self) -> tuple[str, ...]:
        """Name the columns that `apply` gives, in their order."""
        names = [*self.plain.names, *(indicator.name for indicator in self.indicators)]
        return tuple(names[place] for place in self._order)

    @property
    def origins(self) -> tuple[Origin, ...]:
        """Where the columns that `apply` gives come from."""
        origins = list(self.plain.origins)
        for column, indicator in enumerate(self.indicators, start=len(origins)):
            origins += [Origin(column, mark.position, mark.role) for mark in indicator.marks]
        places = np.argsort(self._order)
        return tuple(origin._replace(column=int(places[origin.column])) for origin in origins)

    @property
    def _order(self) -> Codes:
        sources = [*self.plain.source, *(indicator.marks[0].position for indicator in self.indicators)]
        return np.argsort(sources, kind="stable")

    def apply(self, x: Floats) -> Floats:
        """Encode training or test rows by what was learnt from the training rows. `x` is not changed."""
        encoded = self.plain.apply(np.clip(_without(self.set_apart, x), *self.limits))
        with_indicators = np.column_stack([encoded, *(indicator.rows(x) for indicator in self.indicators)])
        return with_indicators.take(self._order, axis=1)


def can_recode(columns: Sequence[Column], as_numbers: Collection[int]) -> bool:
    """Say whether any training sample could get more than the plain encoding."""
    return any(column.missing for column in columns) or bool(searched_columns(columns, as_numbers))


def searched_columns(columns: Sequence[Column], as_numbers: Collection[int]) -> list[int]:
    """Give the positions of the columns in which spikes and codes are looked for."""
    return [at for at, column in enumerate(columns) if column.kind == "numeric" and at not in as_numbers]


def find_spikes(x: Floats, y: Mask) -> tuple[Floats, Floats]:
    """Give the values of one column that are to be set apart, and the spikes that keep their place."""
    values, counts = np.unique(x[~np.isnan(x)], return_counts=True)
    is_isolated = spikes.isolated(values, counts)
    ordinary = values[~is_isolated]
    piles = ordinary[spikes.piled(counts[~is_isolated])]
    if not is_isolated.any():
        return np.empty(0), piles

    # A value that is not absurdly far out may be real, such as the worst score of a scale. The outcomes tell.
    isolated = values[is_isolated]
    reach = spikes.LEAST_GAP_IF_SINGLE * np.ptp(ordinary)
    below = isolated[(ordinary[0] - reach <= isolated) & (isolated < ordinary[0])]
    above = isolated[(ordinary[-1] < isolated) & (isolated <= ordinary[-1] + reach)]
    real = [value for end in (below, above) if continues_the_trend(x, y, ordinary, end) for value in end]
    return np.setdiff1d(isolated, real), np.union1d(piles, real)


def learn_recoding(
    x: Floats, y: Mask, groups: Codes | None, columns: Sequence[Column], as_numbers: Collection[int] = ()
) -> Recoding:
    """Learn from training rows alone. In the columns at `as_numbers`, no spikes or codes are looked for."""
    searched = set(searched_columns(columns, as_numbers))
    limits = np.tile([[-np.inf], [np.inf]], len(columns))
    set_apart: list[Mark] = []
    of_gaps_and_spikes: list[Indicator] = []
    of_codes: list[Indicator] = []
    for position, column in enumerate(columns):
        own = x[:, position]
        filled_in = [np.nan]
        if position in searched:
            isolated, piles = find_spikes(own, y)
            if len(isolated):
                set_apart.append(Mark(position, isolated))
            in_range = ~np.isnan(own) & ~np.isin(own, isolated)
            limits[:, position] = _limits(own[in_range])
            common = [value for value in (*isolated, *piles) if _can_be_marked(own == value)]
            filled_in += [value for value in isolated if value not in common]

            rest = in_range & ~np.isin(own, piles)
            codes = codes_needing_indicators(own[rest], y[rest], None if groups is None else groups[rest])
            of_value = _indicators(column, position, own, common, codes, groups)
            of_gaps_and_spikes += [of_value[value] for value in common]
            of_codes += [of_value[value] for value in codes]
        missing = Mark(position, np.array(filled_in), "gap")
        if _can_be_marked(missing.rows(x)):
            of_gaps_and_spikes.append(Indicator(f"{column.name}=(missing)", [missing]))

    plain = learn_encoding(_without(set_apart, x), columns)
    kept = _merged(of_gaps_and_spikes, x)
    events = min(np.count_nonzero(y), np.count_nonzero(~y))
    if events < EVENTS_PER_COLUMN * (len(plain.names) + len(kept) + len(of_codes)):
        kept = [indicator for indicator in kept if is_informative(indicator.rows(x), y, groups)]
    return Recoding(set_apart, limits, plain, _merged([*kept, *of_codes], x))


def _without(marks: list[Mark], x: Floats) -> Floats:
    x = x.copy()
    for mark in marks:
        x[mark.rows(x), mark.position] = np.nan
    return x


def _limits(x: Floats) -> tuple[float, float]:
    """Allow one range beyond either end, so that a code which the training rows lacked cannot swamp a prediction."""
    if not len(x) or not (span := np.ptp(x)):
        return -np.inf, np.inf
    return x.min() - span, x.max() + span


def _can_be_marked(rows: Mask) -> bool:
    return FEWEST_MARKED <= int(np.count_nonzero(rows)) <= len(rows) - FEWEST_MARKED


def _indicators(
    column: Column, position: int, x: Floats, common_spikes: list[float], code_values: Floats, groups: Codes | None
) -> dict[float, Indicator]:
    """Give each value an indicator. It is named as a level is, so a value that few rows have gets a number instead."""
    values = np.sort([*common_spikes, *code_values])
    if not len(values):
        return {}
    levels = Column(name=column.name, kind="categorical", levels=tuple(spelt(value) for value in values))
    codes = np.where(np.isin(x, values), np.searchsorted(values, x), np.nan)
    labels = with_rare_levels(levels, codes, groups).labels
    return {
        value: Indicator(
            f"{column.name}={label}", [Mark(position, np.array([value]), "code" if value in code_values else "spike")]
        )
        for value, label in zip(values, labels, strict=True)
    }


def _merged(indicators: list[Indicator], x: Floats) -> list[Indicator]:
    """Make one indicator of those that the training rows cannot tell apart, as when a panel of tests is missing."""
    alike: dict[bytes, list[Indicator]] = {}
    for indicator in indicators:
        alike.setdefault(indicator.rows(x).tobytes(), []).append(indicator)
    merged = []
    for first, *others in alike.values():
        name = f"{first.name} (and {len(others)} alike)" if others else first.name
        merged.append(Indicator(name, [mark for each in (first, *others) for mark in each.marks]))
    return merged
