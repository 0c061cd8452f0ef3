"""Counts and lists in English, for the sentences in which a scenario describes itself."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """Write a number with its noun, as "1 row" or "2,000 rows"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(items: Sequence[str]) -> str:
    """Join items as "a, b and c"."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"
