"""Fits that failed, by method, size and cause."""

from dataclasses import replace

from duckdb import DuckDBPyConnection
from textual.app import ComposeResult

from breakeven.store import old_queries as queries
from breakeven.tui.background import Lane
from breakeven.tui.results.shown import Adjust, ResultsView, Shown
from breakeven.tui.session import Session
from breakeven.tui.widgets.grid import Grid

Row = tuple[str, str, int, int, str]


class Failures(ResultsView):
    TITLE = "Failures"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._grid, self._lane = Grid(), Lane(self)
        self._grid.add_class("panel").border_subtitle = "a failed fit is scored as the null model"
        self._names: tuple[str, ...] = ()

    def compose(self) -> ComposeResult:
        yield self._grid

    def present(self, shown: Shown) -> None:
        names = self._names = tuple(each.scenario.name for each in shown.findings)

        def query(db: DuckDBPyConnection | None) -> list[Row]:
            found = [(name, each) for name in names if db for each in queries.failures(db, name)]
            return [(name, each.method, each.n, each.fits, each.cause) for name, each in found]

        self._lane.read(self.session, names, query, self._arrived)

    def _arrived(self, rows: list[Row]) -> None:
        self._grid.show(["scenario", "method", "n", "fits", "cause"], rows, empty="No fit has failed.")
        if rows and self.display:
            self.on_grid_moved()

    def on_grid_moved(self) -> None:
        name, method, n, *_ = self._grid.rows[self._grid.row]
        side = int(name != self._names[0])
        self.post_message(Adjust(lambda shown: replace(shown.choice, n=n, method=method, side=side)))
