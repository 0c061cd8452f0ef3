"""The app's looks. Blue and orange belong to the two families, so the frame around them is violet and grey."""

import os

from textual.theme import Theme

_PLAIN = "ansi_default"
_WHITES = ("7", "15")  # the ANSI colours white and bright white


def _painted(name: str, ink: str, paper: str, surface: str, panel: str, accent: str, cursor: str) -> Theme:
    return Theme(
        name=name,
        dark=name == "dark",
        primary=accent,
        accent=accent,
        foreground=ink,
        background=paper,
        surface=surface,
        panel=panel,
        error="#ff8787" if name == "dark" else "#b3261e",
        variables={
            "border": accent,
            "border-blurred": f"{ink} 25%",
            "block-cursor-background": cursor,
            "block-cursor-foreground": ink,
            "block-cursor-text-style": "bold",
            "block-cursor-blurred-background": panel,
            "footer-background": surface,
            "footer-key-foreground": accent,
            "scrollbar": cursor,
            "scrollbar-background": paper,
            "scrollbar-corner-color": paper,
        },
    )


THEMES = (
    _painted(
        "dark", ink="#dfe1e8", paper="#14161c", surface="#1c1f28", panel="#272b37", accent="#b4a1f5", cursor="#3b3762"
    ),
    _painted(
        "light", ink="#22242b", paper="#fdfdfb", surface="#f0f0f3", panel="#e4e4ea", accent="#5b43b8", cursor="#d9d2f6"
    ),
    # The terminal's own background and text, with reverse video for cursors: right on any terminal, and without colour.
    Theme(
        name="terminal",
        ansi=True,
        primary="ansi_magenta",
        secondary="ansi_cyan",
        accent="ansi_magenta",
        warning="ansi_yellow",
        error="ansi_red",
        success="ansi_green",
        foreground=_PLAIN,
        background=_PLAIN,
        surface=_PLAIN,
        panel=_PLAIN,
        boost=_PLAIN,
        variables={
            "ansi-background": _PLAIN,
            "ansi-foreground": _PLAIN,
            "border-blurred": _PLAIN,
            "block-cursor-text-style": "reverse",
            "block-cursor-blurred-text-style": "bold",
            "input-cursor-text-style": "reverse",
            "scrollbar": "ansi_bright_black",
            "scrollbar-background": _PLAIN,
            "footer-key-foreground": "ansi_magenta",
        }
        | {
            f"{part}-{layer}": _PLAIN
            for part in ("block-cursor", "block-cursor-blurred", "input-cursor")
            for layer in ("foreground", "background")
        },
    ),
)


def theme_for(choice: str) -> str:
    """Name the theme for a value of `--theme`. NO_COLOR overrules it, and `auto` goes by COLORFGBG."""
    if "NO_COLOR" in os.environ:
        return "terminal"
    if choice != "auto":
        return choice
    background = os.environ.get("COLORFGBG", "").rpartition(";")[2]
    return "light" if background in _WHITES else "dark"
