"""Shares as bars and percentages."""

from rich.text import Text


def bar(part: float, whole: float, width: int) -> Text:
    """Draw a share as thick against thin, so that it reads without colour. Any share above zero fills a cell."""
    least = 1 if part > 0 else 0
    filled = min(max(int(width * part / whole), least), width) if whole else 0
    return Text.assemble(("━" * filled, "color(99)"), ("┄" * (width - filled), "dim"))


def percent(part: int, whole: int) -> str:
    """Write a share as a percentage, rounded down so that 100% means all."""
    if not part or not whole:
        return "0%"
    rounded = 100 * part // whole
    return f"{rounded}%" if rounded else "<1%"
