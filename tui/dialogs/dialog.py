"""What dialogs have in common: a titled frame, a line of keys, and Escape."""

from typing import TypeVar

from rich.text import Text
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """A dialog closes with a value of type T, or with None if the user backs out."""

    BINDINGS = [Binding("escape", "close", "Close")]

    def frame(self, title: str, keys: str) -> Vertical:
        """Make the container for the dialog's widgets, with the title above and the line of keys below."""
        frame = Vertical(classes="frame")
        frame.border_title = Text(title)
        frame.border_subtitle = Text(keys)
        return frame

    def action_close(self) -> None:
        """Close the dialog with no result."""
        self.dismiss(None)


def field(value: str = "", placeholder: str = "", id: str | None = None) -> Input:
    """Make one line to type in. Its cursor is steady, since a blink is a redraw."""
    line = Input(value, placeholder=placeholder, id=id, compact=True)
    line.cursor_blink = False
    return line
