"""Choosing one of many by typing part of it."""

from collections.abc import Mapping

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from breakeven.engine.printable import printable
from breakeven.tui.dialogs.dialog import Dialog, field
from breakeven.tui.widgets.grid import Grid


class Picker(Dialog[str]):
    """The picker narrows its list to the options that hold every typed word, and closes with the chosen one."""

    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "move(-10)", show=False),
        Binding("pagedown", "move(10)", show=False),
    ]

    def __init__(self, title: str, noun: str, options: Mapping[str, str], current: str | None = None) -> None:
        """`options` maps each choice to a note on it."""
        super().__init__()
        self._heading = title
        self._noun = noun
        self._options = options
        self._current = current
        self._matches = list(options)
        self._grid = Grid()
        self._grid.can_focus = False

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "↑↓ move · enter choose · esc close"):
            yield field(placeholder="Type to narrow the list")
            yield self._grid

    def on_mount(self) -> None:
        self._list()
        if self._current and self._current in self._options:
            self._grid.point_at(self._matches.index(self._current))

    def on_input_changed(self, event: Input.Changed) -> None:
        typed = event.value.casefold().strip()
        texts = {name: f"{name} {note}".casefold() for name, note in self._options.items()}
        matches = [name for name, text in texts.items() if all(word in text for word in typed.split())]

        def closest_first(name: str) -> int:
            if name.casefold() == typed:
                return 0
            return 1 if typed in name.casefold() else 2

        self._matches = sorted(matches, key=closest_first)
        self._list()
        self._grid.point_at(0)

    def _list(self) -> None:
        rows = [(" ".join(name.split()), Text(printable(self._options[name]), "dim")) for name in self._matches]
        columns = [self._noun, ""] if any(self._options.values()) else [self._noun]
        self._grid.show(columns, rows, empty="Nothing matches.")

    def action_move(self, down: int) -> None:
        """Move the highlight in the list, while the cursor stays in the field."""
        self._grid.action_move(down, 0)

    def on_input_submitted(self) -> None:
        if self._matches:
            self.dismiss(self._matches[self._grid.row])

    def on_grid_opened(self) -> None:
        self.on_input_submitted()
