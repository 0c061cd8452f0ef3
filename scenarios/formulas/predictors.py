"""A sample's predictors by name, as a formula sees them."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.sources.rows import Sample
from breakeven.scenarios.tables.encode import Role, origins_of
from breakeven.scenarios.tables.levels import TRUTH
from breakeven.scenarios.tables.model import Codes, Floats, Mask
from breakeven.scenarios.tables.numbers import readings
from breakeven.scenarios.tables.sheet import fold

Named = list[tuple[str, Floats]]  # columns with their names


class Predictors:
    """Every column that it gives has the training rows first, and then the test rows."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._raw = sample.as_raw()
        self.names = self._raw.names or tuple(f"x{position + 1}" for position in range(sample.x.shape[1]))
        self.positions = {name: position for position, name in enumerate(self.names)}
        if len(self.positions) < len(self.names):
            raise ScenarioError("two columns of the data have the same name. Rename one.")
        self.rows = len(sample.x) + len(sample.test.x)
        self.is_training = np.arange(self.rows) < len(sample.x)
        self._encoded: dict[tuple[str, Role], list[int]] = defaultdict(list)
        for origin in self._raw.origins or origins_of(range(len(self.names))):
            self._encoded[self.names[origin.predictor], origin.role].append(origin.column)

    def has_levels(self, name: str) -> bool:
        """Say whether a predictor is a category, and not a number."""
        return self.positions[name] in self._raw.levels

    def has_numbers(self, name: str) -> bool:
        """Say whether one can compute with a predictor."""
        return not self.has_levels(name) or self._numbers_behind(name) is not None

    def _numbers_behind(self, name: str) -> list[float] | None:
        """A file's column with two values has levels, even if they are no and yes, or numbers such as 10 and 20."""
        levels = self._raw.levels[self.positions[name]]
        answers = [TRUTH.get(fold(level)) for level in levels]
        if set(answers) == {True, False}:
            return [1.0 if answer else 0.0 for answer in answers]
        numbers = [found["."] for level in levels if "." in (found := readings(level, "."))]
        return numbers if len(numbers) == len(levels) == 2 else None

    def encoded(self, name: str, role: Role) -> list[int]:
        """Give the positions of those of a predictor's encoded columns that have this role."""
        return self._encoded[name, role]

    def encoded_columns(self, positions: Iterable[int]) -> Named:
        """Give encoded columns, with the names that results may use for them."""
        names = self._sample.names or self.names
        return [(names[position], _whole_column(self._sample, position)) for position in positions]

    def raw(self, name: str) -> Floats:
        """Give a predictor as it is in the data, with a code for each level and NaN for a missing value."""
        return _whole_column(self._raw, self.positions[name])

    def numbers(self, name: str) -> Floats:
        """Give a numeric predictor as every method gets it, with its gaps and isolated spikes filled in."""
        if self.has_levels(name):
            if stand_for := self._numbers_behind(name):
                return np.array(stand_for)[self._codes(name)]
            raise ScenarioError(
                f'{name} is a category, not a number. Use it as it is, or compare it, as in I({name} == "LEVEL").'
            )
        return _whole_column(self._sample, self.encoded(name, "own")[0])

    def is_observed(self, names: Iterable[str]) -> Mask:
        """Flag the rows in which none of these predictors was filled in."""
        observed = np.ones(self.rows, bool)
        for name in names:
            observed &= ~np.isnan(self.raw(name)) if self.has_levels(name) else self.raw(name) == self.numbers(name)
        return observed

    def has_level_among(self, name: str, wanted: list[str]) -> Mask:
        """Flag the rows that have one of these levels."""
        levels = self._raw.levels[self.positions[name]]
        for level in wanted:
            if level not in levels:  # no level is suggested, since the nearest may be a rare one
                raise ScenarioError(f'{name} has no level "{level}". Spell it as the data do, in the same letter case.')
        return np.isin(self._codes(name), [levels.index(level) for level in wanted])

    def _codes(self, name: str) -> Codes:
        """A missing level counts as the commonest in the training rows."""
        codes = self.raw(name)
        is_present = ~np.isnan(codes)
        commonest = np.bincount(codes[is_present & self.is_training].astype(int), minlength=1).argmax()
        return np.where(is_present, codes, commonest).astype(np.int64)


def _whole_column(sample: Sample, position: int) -> Floats:
    return np.concatenate([sample.x[:, position], sample.test.x[:, position]])
