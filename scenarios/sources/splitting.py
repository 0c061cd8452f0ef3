"""Dividing one data set into a test set and a pool to draw training samples from."""

import numpy as np

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.outcomes.contract import Ints, Mask, Outcome, Outcomes
from breakeven.scenarios.tables.model import Table

MOST_TRIES = 200  # at a split of groups


def split(
    table: Table, outcome: Outcome, test_size: int, random: np.random.Generator, per_stratum: int | None
) -> tuple[Ints, Ints]:
    """Give the row numbers of the pool and of the test set. `per_stratum` keeps only that many rows of each."""
    strata = outcome.strata(table.y)
    rows = random.permutation(len(strata))
    if per_stratum:
        first = rows[strata[rows]]
        second = rows[~strata[rows]]
        rows = random.permutation(np.concatenate([first[:per_stratum], second[:per_stratum]]))
    if table.groups is None:
        in_test = _test_rows(strata[rows], test_size)
    else:
        in_test = _test_groups(outcome, table.y[rows], table.groups[rows], test_size, random)
    return rows[~in_test], rows[in_test]


def _test_rows(strata: Mask, size: int) -> Mask:
    """Take the first rows of each stratum, in proportion, leaving both strata on both sides."""
    fewest = max(1, size - (~strata).sum() + 1)
    most = min(strata.sum(), size) - 1
    from_first = int(np.clip(round(size * strata.mean()), fewest, most))
    return np.where(strata, strata.cumsum() <= from_first, (~strata).cumsum() <= size - from_first)


def _test_groups(outcome: Outcome, y: Outcomes, groups: Ints, size: int, random: np.random.Generator) -> Mask:
    """Take whole groups, up to the size, with and without a row of the first stratum in proportion."""
    sizes = np.bincount(groups)
    has_first = np.bincount(groups, outcome.strata(y)) > 0
    for _ in range(MOST_TRIES):
        order = random.permutation(len(sizes))
        place = np.empty(len(sizes))
        for kind in (has_first[order], ~has_first[order]):
            place[order[kind]] = (np.arange(kind.sum()) + random.random()) / max(kind.sum(), 1)
        order = np.argsort(place)
        order = order[sizes[order] <= size]
        in_test = np.isin(groups, order[sizes[order].cumsum() <= size])
        if outcome.is_learnable(y[in_test]) and outcome.is_learnable(y[~in_test]):
            return in_test
    raise ScenarioError(
        f"The groups cannot be split so that both sides have {outcome.when_learnable}. Check the group column."
    )
