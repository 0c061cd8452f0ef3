"""Which of a study's values rest on fewer seeds than the others, and how that is marked."""

from collections.abc import Iterable, Sequence

from breakeven.engine.render.parts import FEWER_SEEDS
from breakeven.engine.words import counted_range
from breakeven.store.rows import Difference, Point

Seeded = Point | Difference
PLENTY = 20  # a run adds seeds to some sizes and not to others, so this many need no mark


def most_seeds(rows: Iterable[Seeded]) -> int:
    """Give the largest number of seeds behind any of the rows, or 0 if there are none."""
    return max((row.seeds for row in rows), default=0)


def has_fewer_seeds(row: Seeded, most: int) -> bool:
    """Say whether a point gets the mark. One with no seeds has no value to mark."""
    return 0 < row.seeds < min(most, PLENTY)


def usual_seeds(rows: Sequence[Seeded]) -> list[int]:
    """Give the numbers of seeds behind the values that have no mark."""
    most = most_seeds(rows)
    return [row.seeds for row in rows if row.seeds >= min(most, PLENTY)]


def seeds_mark(row: Seeded, most: int) -> str:
    """Give the mark for a value that rests on fewer seeds than the others, or else an empty string."""
    return FEWER_SEEDS if has_fewer_seeds(row, most) else ""


def explain_fewer_seeds(rows: Sequence[Seeded]) -> str:
    """Say what the mark means among one study's rows, if any of them has it."""
    most = most_seeds(rows)
    counts = [row.seeds for row in rows if has_fewer_seeds(row, most)]
    if not counts:
        return ""
    others = counted_range(usual_seeds(rows), "seed").rpartition(" ")[0]
    return f"{FEWER_SEEDS} marks a value from only {counted_range(counts, 'seed')}; the others have {others}."
