"""Find rows that agree in every predictor more often than chance would have them."""

import numpy as np

from breakeven.scenarios.tables.model import Codes, Mask
from breakeven.scenarios.tables.traits import Trait, first_rows

BEYOND_CHANCE = 12  # log odds against a coincidence anywhere in the file, at which a single copy is believed
LARGEST_COUNTED = 25  # a larger set of equal rows is a common profile, and its pairs would swamp the count
FEWEST_SETS = 3


def exact_copies(traits: list[Trait], evidence: list[Trait], y: Mask, groups: Codes) -> Codes:
    """Label each row with the first row that it is a copy of, or else with itself.

    `evidence` is `traits` without the derived ones. Equal rows in one of the `groups` count as one row.
    """
    rows = np.arange(len(y))
    keys = sum(_hashes(traits), np.zeros(len(y), np.uint64))
    labels = first_rows(keys)
    counted = np.unique(first_rows(labels * len(y) + groups))
    if len(np.unique(labels)) == len(counted):
        return rows
    blanks = sum((trait.codes == trait.missing).astype(int) for trait in evidence)
    is_filled = blanks * 2 <= len(evidence)
    sizes = np.bincount(labels[counted], minlength=len(y))[labels]
    counted = counted[(is_filled & (sizes <= LARGEST_COUNTED))[counted]]
    is_copy = _surprise(evidence) > 2 * np.log(len(y)) + BEYOND_CHANCE
    if _share_outcomes(y, labels, counted) and _are_too_many(evidence, labels, counted):
        is_copy |= is_filled
    return np.where(is_copy, labels, rows) if _share_outcomes(y, labels, np.flatnonzero(is_copy)) else rows


def _hashes(traits: list[Trait]) -> list[np.ndarray]:
    """Give each value of each column 64 random bits. Rows with the same sum over some columns agree in them."""
    random = np.random.default_rng(0)
    return [random.integers(2**64, size=len(trait.shares), dtype=np.uint64)[trait.codes] for trait in traits]


def _surprise(traits: list[Trait]) -> np.ndarray:
    """Minus the log of the chance that another row has each row's values, if the columns were independent.

    Rare categories tend to come together, so none counts for much.
    """
    total = np.zeros(len(traits[0].codes))
    for trait in traits:
        surprise = -np.log(np.append(trait.shares[:-1], 1))
        total += (surprise if trait.is_ordered else np.minimum(surprise, 1))[trait.codes]
    return total


def _share_outcomes(y: Mask, labels: Codes, rows: Codes) -> bool:
    """Say whether equal rows differ in their outcome at most half as often as unrelated ones."""
    sizes = np.bincount(labels[rows])
    events = np.bincount(labels[rows], y[rows])
    return bool(events @ (sizes - events) <= _pairs(labels[rows]) * y.mean() * (1 - y.mean()))


def _are_too_many(traits: list[Trait], labels: Codes, rows: Codes) -> bool:
    """Say whether equal rows are at least twice as common as chance gives.

    Where rows coincide, others miss by one column only. Those near misses tell how many equal pairs to expect, however
    the remaining columns are related. Each column gives an estimate, and the largest is taken.
    """
    sets = np.count_nonzero(np.bincount(labels[rows]) > 1)
    pairs = _pairs(labels[rows])
    if sets < FEWEST_SETS:
        return False
    hashes = [each[rows] for each in _hashes(traits)]
    keys = sum(hashes, np.zeros(len(rows), np.uint64))
    estimates = [
        (_pairs(keys - own) - pairs) * trait.chance / (1 - trait.chance)
        for trait, own in zip(traits, hashes, strict=True)
        if trait.chance < 0.8
    ]
    by_chance = max(estimates, default=pairs) / pairs
    return bool(by_chance < 0.5 and sets * (1 - by_chance) > 5 * np.sqrt(sets * by_chance))


def _pairs(keys: np.ndarray) -> int:
    sizes = np.unique(keys, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2
