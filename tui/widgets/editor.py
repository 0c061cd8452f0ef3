"""A text area that colours SQL."""

from rich.text import Text
from textual.widgets import TextArea

_KEYWORDS = (
    "all|and|as|asc|between|by|case|cross|desc|describe|distinct|else|end|except|filter|first|from|full|group|having|"
    "ilike|in|inner|is|join|last|left|like|limit|not|null|nulls|on|or|order|over|partition|pivot|qualify|select|"
    "summarize|then|union|using|when|where|with"
)


class Editor(TextArea):
    """The editor colours SQL by patterns, one line at a time, and so needs no parser."""

    def __init__(self) -> None:
        super().__init__(placeholder="SELECT * FROM patterns", highlight_cursor_line=False, compact=True)
        self.cursor_blink = False

    def get_line(self, line_index: int) -> Text:
        """Return a line with its keywords, numbers, strings and comment coloured."""
        line = super().get_line(line_index)
        line.highlight_regex(rf"(?i)\b(?:{_KEYWORDS})\b", "bold color(99)")
        line.highlight_regex(r"\b\d+(?:\.\d+)?\b", "color(166)")
        line.highlight_regex(r"'[^']*'", "not bold color(36)")
        line.highlight_regex(r"--[^']*$", "not bold italic color(244)")
        return line
