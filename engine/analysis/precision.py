"""How precise the differences are, and how many seeds would make them more so. Neither looks at who leads."""

import math
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from breakeven.store import queries
from breakeven.store.queries import FEWEST_SEEDS
from breakeven.store.rows import Difference

# On real data, splits stop once what they add to the variance is this share of what the rows leave. Endless splits
# would then narrow the interval by a tenth more, or by a twentieth where a precision was asked for.
SHARE_LEFT_BY_DEFAULT = 0.25
SHARE_LEFT_WHEN_ASKED = 0.1
ROUGH_BELOW = 20  # seeds; a spread from fewer is so rough that a step at most doubles them
STEP = 20  # seeds are added in such steps by default, so that sizes tend to have the same seeds


class Precision(NamedTuple):
    """The widest half-width of a study's 95% intervals, and the seeds behind that interval."""

    seeds: int
    half_width: float | None  # None while no size has an interval


def precision(db: DuckDBPyConnection, scenario: str, measure: str) -> Precision:
    """Find the widest interval of a study's differences."""
    rows = queries.differences(db, [scenario], measure)[scenario]
    widths = [(row.half_width, row.seeds) for row in rows if row.half_width is not None]
    if not widths:
        return Precision(max((row.seeds for row in rows), default=0), None)
    half_width, seeds = max(widths)
    return Precision(seeds, half_width)


def seeds_for_precision(row: Difference, half_width: float) -> int:
    """Give the seeds that a size should have next in order to reach a half-width that was asked for."""
    if row.half_width is None:
        return max(row.seeds, FEWEST_SEEDS)
    needed = math.ceil(_seeds_needed(row, half_width, SHARE_LEFT_WHEN_ASKED))
    if needed <= row.seeds:
        return row.seeds
    needed = max(needed, math.ceil(1.1 * row.seeds))
    return min(needed, 2 * row.seeds) if row.seeds < ROUGH_BELOW else needed


def seeds_by_default(row: Difference, margin: float, *, is_largest: bool) -> int:
    """Give the seeds that a size should have, to be known to ± the margin, or ± half of it at the largest size.

    The largest size decides the answer. A step that would hardly narrow the interval is not worth a round of fits.
    """
    if row.half_width is None:
        return row.seeds
    needed = _seeds_needed(row, margin / 2 if is_largest else margin, SHARE_LEFT_BY_DEFAULT)
    return STEP * math.ceil(needed / STEP) if needed > 1.25 * row.seeds else row.seeds


def _seeds_needed(row: Difference, half_width: float, share_left: float) -> float:
    """Give the seeds at which the half-width is reached or, if that comes first, the rows set the floor."""
    assert row.half_width is not None and row.se_seeds is not None and row.se_rows is not None
    if row.half_width <= half_width:
        return row.seeds
    of_seeds = row.se_seeds**2
    of_rows = row.se_rows**2
    room = max((of_seeds + of_rows) * (half_width / row.half_width) ** 2 - of_rows, share_left * of_rows)
    return row.seeds * of_seeds / room if room > 0 else row.seeds
