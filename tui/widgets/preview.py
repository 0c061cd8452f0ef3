"""A scenario's curves, small, with nothing to adjust."""

from collections.abc import Callable, Hashable
from functools import partial

from duckdb import DuckDBPyConnection
from rich.text import Text

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.exhibits.curves import method_styles
from breakeven.engine.render import chart
from breakeven.engine.words import at_threshold
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.findings import curve_lines, leaders
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Canvas, Drawing, chart_over, notice


class Preview(Canvas):
    """A small chart of one study's learning curves."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.findings: StudyResults | None = None
        self._session = session
        self._drawing = notice("Reading…")
        self._worker = LatestOnlyWorker(self, lambda problem: self.show(notice(problem)))

    def follow(
        self, key: Hashable, read: Callable[[DuckDBPyConnection | None], StudyResults | None], empty: str | Text = ""
    ) -> None:
        """Draw the study that `read` gives, reading it in the background. `empty` is shown if it has no curves."""

        def query(db: DuckDBPyConnection | None) -> tuple[StudyResults | None, Drawing]:
            if (study := read(db)) is None:
                return None, notice(empty)
            styles = method_styles([study])
            if not (lines := curve_lines(study, styles)):
                return study, notice(empty)
            draw = partial(chart.draw, lines, log_x=True, leaders=leaders(study, styles))
            return study, chart_over(draw, chart.legend(lines))

        self._worker.read(self._session, key, query, self._arrived)

    def _arrived(self, result: tuple[StudyResults | None, Drawing]) -> None:
        self.findings, drawing = result
        self.border_title = Text(_title(self.findings) if self.findings else "")
        self.show(drawing)


def _title(study: StudyResults) -> str:
    threshold = at_threshold(study.measure, [study.threshold])
    return f"{study.name}: {study.measure}{threshold} by training size"
