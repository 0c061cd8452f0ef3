"""How precise the differences are, and how many seeds would make them more so. Neither looks at who leads."""

import math
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from breakeven.store import queries
from breakeven.store.queries import FEWEST_SEEDS


class Precision(NamedTuple):
    seeds: int
    half_width: float | None  # None while no size has an interval


def precision(db: DuckDBPyConnection, scenario: str, measure: str) -> Precision:
    """Give the widest half-width of the differences' 95% intervals, and the seeds behind that interval."""
    rows = queries.differences(db, [scenario], measure)[scenario]
    widths = [((r.upper - r.lower) / 2, r.seeds) for r in rows if r.lower is not None and r.upper is not None]
    if not widths:
        return Precision(max((row.seeds for row in rows), default=0), None)
    half_width, seeds = max(widths)
    return Precision(seeds, half_width)


def seeds_for(wanted: float, now: Precision, overlap: float = 0.0) -> int | None:
    """Choose how many seeds to have next: `now.seeds` once that is enough, and None if no number would be.

    `overlap` is that of `store.queries.basis`. Above 0 it sets a floor that more splits of the same rows cannot lower.
    A step at most doubles the seeds, because a spread from few seeds is rough and t shrinks as they grow.
    """
    if not wanted > 0:
        raise ValueError(f"A half-width must be above 0, not {wanted}.")
    if now.half_width is None:
        return FEWEST_SEEDS if now.seeds < FEWEST_SEEDS else None
    if now.half_width <= wanted:
        return now.seeds
    variance_now = 1 / now.seeds + overlap
    room = variance_now * (wanted / now.half_width) ** 2 - overlap
    if room > 0:
        return max(math.ceil(min(1 / room, 2 * now.seeds)), now.seeds + 1)
    # While the seeds still account for a good part of the width, it is too early to say that the floor is too high.
    return 2 * now.seeds if overlap > 0 and 1 / now.seeds > overlap / 10 else None
