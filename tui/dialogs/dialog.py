"""What dialogs have in common: a titled frame, a line of keys, and Escape."""

from typing import TypeVar

from rich.text import Text
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    BINDINGS = [Binding("escape", "close", "Close")]

    def frame(self, title: str, keys: str) -> Vertical:
        frame = Vertical(classes="frame")
        frame.border_title, frame.border_subtitle = Text(title), Text(keys)
        return frame

    def action_close(self) -> None:
        self.dismiss(None)


def field(value: str = "", placeholder: str = "", id: str | None = None) -> Input:
    """One line to type in. Its cursor is steady, since a blink is a redraw."""
    line = Input(value, placeholder=placeholder, id=id, compact=True)
    line.cursor_blink = False
    return line
