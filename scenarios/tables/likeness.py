"""Measure how alike the rows are that share a label."""

import numpy as np

from breakeven.scenarios.tables.model import Codes, Floats
from breakeven.scenarios.tables.traits import Trait, evidence_of_fewer

MOST_PAIRS = 2000
STEADY, FIXED = 0.5, 0.85  # on the scale of `likeness_in`
FEW_ROWS = 10  # for each label, on average; with more, the labels are as likely to be sites as patients


def pairs_by(trait: Trait) -> tuple[Codes, Codes]:
    """Draw pairs of rows with the same value, and pairs to compare them with. Each result has two rows.

    For numbers the second kind have neighbouring values, so that a column which merely rises with this one is no more
    alike in the first kind than in the second.
    """
    random = np.random.default_rng(0)
    rows = random.permutation(np.flatnonzero(trait.codes != trait.missing))
    codes = trait.codes if trait.is_ordered else random.permutation(trait.missing + 1)[trait.codes]
    rows = rows[np.argsort(codes[rows], kind="stable")]
    places = random.permutation(np.flatnonzero(np.diff(codes[rows]) == 0))[:MOST_PAIRS]
    next_value = np.searchsorted(codes[rows], codes[rows[places]], side="right") % len(rows)
    return np.stack([rows[places], rows[places + 1]]), np.stack([rows[places], rows[next_value]])


def likeness_in(trait: Trait, within: Codes, between: Codes) -> float:
    """Give 1 if the pairs `within` never differ in this column, and 0 if they are no closer than chance explains."""
    near = _distances(trait, within)
    far = _distances(trait, between)
    at_random = (1 - np.sum(trait.shares**3)) / 3 if trait.is_ordered else 1 - trait.chance
    if not len(near) or not far.any() or far.mean() < at_random / 4:  # it follows the label, as age does birth year
        return 0.0
    # The distances are counted in a unit that makes their sum about as uncertain as a Poisson count.
    unit = far @ far / far.sum()
    if evidence_of_fewer(near.sum() / unit, far.mean() * len(near) / unit) < 6:
        return 0.0
    return float(1 - near.mean() / far.mean())


def _distances(trait: Trait, pairs: Codes) -> Floats:
    codes = trait.codes[pairs]
    one, other = codes[:, (codes != trait.missing).all(axis=0)]
    return np.abs(trait.ranks[one] - trait.ranks[other]) if trait.is_ordered else (one != other).astype(float)
