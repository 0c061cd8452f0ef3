"""Find the column that marks the same patient, from what the rows that share a value have in common."""

from dataclasses import dataclass

import numpy as np

from breakeven.scenarios.tables.likeness import FEW_ROWS, FIXED, STEADY, likeness_in, pairs_by
from breakeven.scenarios.tables.model import Codes, Floats, Mask
from breakeven.scenarios.tables.predictors import without_unit
from breakeven.scenarios.tables.screening import (
    FEW_LEVELS,
    Unusable,
    is_serial,
    names_a_person,
    names_an_identifier,
    unusable,
)
from breakeven.scenarios.tables.sheet import Cells
from breakeven.scenarios.tables.traits import MOST_TRAITS, Trait
from breakeven.scenarios.tables.values import NO_WORD, AmbiguousNumberError, Reading, Values

FEWEST_PATIENTS = 6


@dataclass(frozen=True, eq=False)
class Candidate:
    """A column of labels that repeat."""

    cells: Cells
    trait: Trait
    is_predictor: bool  # whether it would be used if it were not the group
    is_identifier: bool  # whether it is left out as one anyway

    @property
    def filled_rows(self) -> int:
        """Count the usable rows in which the column is not missing."""
        return int(np.count_nonzero(self.trait.codes != self.trait.missing))

    @property
    def rows_per_value(self) -> float:
        """Give the mean number of rows that share a value, not counting missing ones."""
        return self.filled_rows / self.trait.missing


class Search:
    """Look through the usable rows of one sheet."""

    def __init__(self, reading: Reading, rows: Codes, outcome: Cells, y: Mask, unused: set[str]) -> None:
        """`unused` names the columns that the user does not want as predictors."""
        self.y = y
        self.candidates: list[Candidate] = []
        self._numbers: list[tuple[Cells, Floats, bool]] = []
        self._traits: dict[Cells, Trait] = {}
        predictors = 0
        for cells in reading.sheet.columns:
            if cells is outcome:
                continue
            try:
                values = without_unit(reading.values(cells, rows))
            except AmbiguousNumberError:  # reported when the column is considered as a predictor
                continue
            if values.variety > 1 and len(self._numbers) < MOST_TRAITS:
                self._numbers.append((cells, _as_numbers(values), not values.words))
            problem = unusable(values)
            predictors += problem is None and cells.name not in unused
            if candidate := _candidate(cells, values, problem, is_unused=cells.name in unused):
                self.candidates.append(candidate)
        if predictors == 1:  # to make it the group would leave nothing to predict from
            self.candidates = [candidate for candidate in self.candidates if not candidate.is_predictor]

    def shows_patients(self, candidate: Candidate) -> bool:
        """Say whether rows with one value are alike as a patient's are, and not merely as a site's."""
        if not self._traits:
            self._traits = {cells: Trait.of(x, is_ordered=is_ordered) for cells, x, is_ordered in self._numbers}
        within, between = pairs_by(candidate.trait)
        if within.shape[1] < 10:
            return False
        others = [trait for cells, trait in self._traits.items() if cells is not candidate.cells]
        likeness = np.array([likeness_in(trait, within, between) for trait in others])
        fixed = [trait for trait, own in zip(others, likeness, strict=True) if own >= FIXED]
        information = -float(sum(np.log(trait.chance) for trait in fixed))
        outcome = likeness_in(Trait.of(self.y.astype(float), is_ordered=False), within, between)
        mostly_steady = int(np.count_nonzero(likeness >= STEADY)) > max(len(others) / 2, 2)
        if outcome >= FIXED:
            return bool(fixed) or candidate.rows_per_value <= FEW_ROWS or mostly_steady
        if candidate.rows_per_value > FEW_ROWS:
            return mostly_steady and information >= 3 and not _is_site(likeness)
        # A measurement in a file of copies mixes a few patients, so it leaves all columns steady and none fixed.
        if candidate.is_predictor and candidate.trait.is_ordered and not fixed and outcome >= STEADY / 2:
            return False
        # Categories alone may be a hierarchy, such as a diagnosis and its chapter.
        is_personal = any(trait.is_ordered and trait.missing > 2 for trait in fixed) or outcome > 0
        return mostly_steady or (len(fixed) >= 2 and information >= 3 and (is_personal or not candidate.is_predictor))


def _is_site(likeness: Floats) -> bool:
    """A site's columns are either its own or its patients', while a patient's measurements are a little alike too."""
    unrelated = int(np.count_nonzero(likeness < 0.15))
    return unrelated >= max(len(likeness) / 4, 2)


def is_named_for_patients(candidate: Candidate) -> bool:
    """Say whether the name is reason enough. A name such as `site_id` is only if a value has very few rows."""
    name = candidate.cells.name
    if names_a_person(name):
        return True
    return names_an_identifier(name) and candidate.trait.missing > FEW_LEVELS and candidate.rows_per_value <= 5


def _candidate(cells: Cells, values: Values, problem: Unusable | None, *, is_unused: bool) -> Candidate | None:
    if not FEWEST_PATIENTS <= values.variety < values.present.sum():
        return None
    if problem is None and not names_an_identifier(cells.name):
        numbers = values.numbers[~np.isnan(values.numbers)]
        if values.variety <= FEW_LEVELS or not (values.words or is_serial(numbers)):
            return None
    return Candidate(
        cells=cells,
        trait=Trait.of(_as_numbers(values), is_ordered=not values.words),
        is_predictor=problem is None and not is_unused,
        is_identifier=problem is not None and problem.kind == "identifier",
    )


def _as_numbers(values: Values) -> Floats:
    """Number the words, beyond the numbers if the column has both."""
    if values.word_of is None:
        return values.numbers
    places = np.where(values.present, np.searchsorted(values.distinct, values.numbers), np.nan)
    return np.where(values.word_of == NO_WORD, places, len(values.distinct) + values.word_of)
