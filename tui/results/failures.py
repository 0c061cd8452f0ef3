"""Fits that failed, by method, size and cause."""

from dataclasses import replace

from duckdb import DuckDBPyConnection
from textual.app import ComposeResult

from breakeven.store import queries
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.results.shown import Adjust, ResultsView, Shown
from breakeven.tui.session import Session
from breakeven.tui.widgets.grid import Grid

Row = tuple[str, str, int, int, str]


class Failures(ResultsView):
    """The tab that counts failed fits by method, size and cause."""

    TITLE = "Failures"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._grid = Grid()
        self._worker = LatestOnlyWorker(self)
        self._grid.add_class("panel").border_subtitle = "a failed fit is scored as the null model"
        self._names: tuple[str, ...] = ()

    def compose(self) -> ComposeResult:
        yield self._grid

    def present(self, shown: Shown) -> None:
        names = self._names = tuple(each.name for each in shown.findings)

        def query(db: DuckDBPyConnection | None) -> list[Row]:
            found = queries.failures(db, names) if db else {}
            return [(name, row.method, row.n, row.fits, row.cause) for name, own in found.items() for row in own]

        self._worker.read(self.session, names, query, self._arrived)

    def _arrived(self, rows: list[Row]) -> None:
        self._grid.show(["scenario", "method", "n", "fits", "cause"], rows, empty="No fit has failed.")
        if rows and self.display:
            self.on_grid_moved()

    def on_grid_moved(self) -> None:
        name, method, n, *_ = self._grid.rows[self._grid.row]
        side = int(name != self._names[0])
        self.post_message(Adjust(lambda shown: replace(shown.choice, n=n, method=method, side=side)))
