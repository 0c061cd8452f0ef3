"""Which of a study's values rest on fewer seeds than the others, and how that is marked."""

from collections.abc import Iterable, Sequence

from breakeven.engine.render.parts import FEWER_SEEDS
from breakeven.engine.words import counted
from breakeven.store.rows import Difference, Point

Seeded = Point | Difference


def most_seeds(rows: Iterable[Seeded]) -> int:
    return max((row.seeds for row in rows), default=0)


def has_fewer_seeds(row: Seeded, most: int) -> bool:
    """Say whether a point gets the mark. One with no seeds has no value to mark."""
    return 0 < row.seeds < most


def seeds_mark(row: Seeded, most: int) -> str:
    return FEWER_SEEDS if has_fewer_seeds(row, most) else ""


def explain_fewer_seeds(rows: Sequence[Seeded]) -> str:
    """Say what the mark means among one study's rows, if any of them has it."""
    most = most_seeds(rows)
    counts = [row.seeds for row in rows if has_fewer_seeds(row, most)]
    if not counts:
        return ""
    fewer = counted(max(counts), "seed")
    if min(counts) < max(counts):
        fewer = f"{min(counts):,} to {fewer}"
    return f"{FEWER_SEEDS} marks a value from only {fewer}; the others have {most:,}."
