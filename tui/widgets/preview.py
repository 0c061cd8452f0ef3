"""A scenario's curves, small, with nothing to adjust."""

from collections.abc import Callable, Hashable
from functools import partial

from duckdb import DuckDBPyConnection
from rich.text import Text

from breakeven.engine.render import chart
from breakeven.engine.words import at_threshold
from breakeven.tui.background import Lane
from breakeven.tui.findings import Findings, styles_of
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Canvas, Drawing, chart_over, notice


class Preview(Canvas):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.findings: Findings | None = None
        self._session = session
        self._drawing = notice("Reading…")
        self._lane = Lane(self, lambda problem: self.show(notice(problem)))

    def follow(
        self, key: Hashable, read: Callable[[DuckDBPyConnection | None], Findings | None], empty: str | Text = ""
    ) -> None:
        def query(db: DuckDBPyConnection | None) -> tuple[Findings | None, Drawing]:
            if (findings := read(db)) is None:
                return None, notice(empty)
            styles = styles_of([findings])
            if not (lines := findings.lines(styles)):
                return findings, notice(empty)
            draw = partial(chart.draw, lines, log_x=True, leaders=findings.leaders(styles))
            return findings, chart_over(draw, chart.legend(lines))

        self._lane.read(self._session, key, query, self._arrived)

    def _arrived(self, result: tuple[Findings | None, Drawing]) -> None:
        self.findings, drawing = result
        self.border_title = Text(_title(self.findings) if self.findings else "")
        self.show(drawing)


def _title(findings: Findings) -> str:
    threshold = at_threshold(findings.measure, [findings.scenario.scoring.threshold])
    return f"{findings.scenario.name}: {findings.measure}{threshold} by training size"
