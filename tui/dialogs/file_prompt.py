"""Asking for a file: a path to type, above the names that complete it."""

import os
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding

from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.dialogs.dialog import Dialog, field
from breakeven.tui.typed_paths import completions, expanded, folder_of
from breakeven.tui.widgets.grid import Grid


class FilePrompt(Dialog[Path]):
    """The prompt closes with the absolute path of a file. Choosing a folder lists what is in it."""

    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("tab", "complete", show=False),
    ]

    def __init__(self, path: str = "") -> None:
        super().__init__()
        self._path = field(path, "The path of a CSV, Excel, SPSS, Stata, SAS, R, Parquet or .toml file")
        self._grid = Grid()
        self._worker = LatestOnlyWorker(self)
        self._grid.can_focus = False
        self._listed_for: str | None = None

    def compose(self) -> ComposeResult:
        with self.frame("Open a data file or a scenario file", "↑↓ move · tab complete · enter open · esc close"):
            yield self._path
            yield self._grid

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        typed = self._typed
        self._worker.run(lambda: completions(typed), lambda names: self._list(typed, names))

    @property
    def _typed(self) -> str:
        """A file that is dragged into a terminal arrives in quotes."""
        return self._path.value.strip().strip("'\"")

    def _list(self, typed: str, names: list[str]) -> None:
        if typed != self._listed_for:
            self._listed_for = typed
            self._grid.show(["name"], [(name,) for name in names], empty="No such file. Check the path.")
            self._grid.point_at(0)

    @property
    def _highlighted(self) -> str | None:
        if not self._grid.rows:
            return None
        return folder_of(self._listed_for or "") + str(self._grid.rows[self._grid.row][0])

    def action_move(self, down: int) -> None:
        """Move the highlight in the list, while the cursor stays in the path."""
        self._grid.action_move(down, 0)

    def action_complete(self) -> None:
        """Put the highlighted name into the path."""
        if path := self._highlighted:
            self._path.value = path
            self._path.action_end()

    def on_input_submitted(self) -> None:
        typed = self._typed

        def choose(names: list[str]) -> None:
            self._list(typed, names)
            if (path := self._highlighted) and not path.endswith(os.sep) and self.is_active:
                self.dismiss(expanded(path).absolute())
            else:
                self.action_complete()

        self._worker.run(lambda: completions(typed), choose)

    def on_grid_opened(self) -> None:
        self.on_input_submitted()
