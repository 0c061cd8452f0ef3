"""Shares as bars and percentages."""

from rich.text import Text


def bar(part: float, whole: float, width: int) -> Text:
    """Thick against thin, so that it reads without colour."""
    filled = min(max(int(width * part / whole), part > 0), width) if whole else 0
    return Text.assemble(("━" * filled, "color(99)"), ("┄" * (width - filled), "dim"))


def percent(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{100 * part // whole or '<1'}%" if part and whole else "0%"
