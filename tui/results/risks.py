"""ROC and calibration curves at the chosen size."""

from collections.abc import Sequence
from functools import partial

from duckdb import DuckDBPyConnection

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.exhibits import risks
from breakeven.engine.render import chart
from breakeven.engine.render.parts import Diagonal, Series
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.results.charted import Charted, Plot
from breakeven.tui.results.shown import Shown
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Drawing, notice


class RiskView(Charted):
    """A chart of each method's predicted risks at the chosen size. A subclass gives the series."""

    AXES: str

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._risks: dict[str, list[Series]] = {}
        self._n = 0
        self._worker = LatestOnlyWorker(self)

    def series(self, study: StudyResults, n: int) -> list[Series]:
        """Read each method's curve at one size."""
        raise NotImplementedError

    def plots(self, shown: Shown) -> Sequence[Plot]:
        names = tuple(each.name for each in shown.findings)
        n = shown.n

        def query(db: DuckDBPyConnection | None) -> tuple[int, dict[str, list[Series]]]:
            return n, {study.name: self.series(study.through(db), n) for study in shown.findings}

        self._worker.read(self.session, (n, *shown.findings), query, self._arrived)
        return [(f"{self.AXES}, n = {self._n or n:,}", self._drawing(shown, name)) for name in names]

    def _arrived(self, result: tuple[int, dict[str, list[Series]]]) -> None:
        self._n, self._risks = result
        self.again()

    def _drawing(self, shown: Shown, name: str) -> Drawing:
        if name not in self._risks:
            return notice("Reading…")
        series = {line.name: line for line in self._risks[name]}
        marks = [series[method] for method in shown.visible if method in series]
        lines = chart.lines_of([*marks, Diagonal(1)], shown.visible)
        if not lines:
            return notice("No such curve is stored at this size.")
        return partial(chart.draw, lines, round_x=True)


class Roc(RiskView):
    """The tab with each method's mean ROC curve."""

    TITLE = "ROC"
    AXES = "sensitivity by 1 − specificity"

    def series(self, study: StudyResults, n: int) -> list[Series]:
        return risks.roc_series(study, n)


class Calibration(RiskView):
    """The tab that sets observed against predicted risk."""

    TITLE = "Calibration"
    AXES = "observed by predicted risk"

    def series(self, study: StudyResults, n: int) -> list[Series]:
        return risks.calibration_series(study, n)
