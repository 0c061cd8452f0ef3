"""ROC and calibration curves at the chosen size."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from breakeven.engine.render import chart
from breakeven.store import old_queries as queries
from breakeven.store.old_queries import CalibrationPoint, RocPoint
from breakeven.tui.background import Lane
from breakeven.tui.results.charted import Charted, Plot
from breakeven.tui.results.shown import Shown
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Drawing, notice

DIAGONAL = chart.Line("", chart.Style("baseline", 240, " "), (0, 1), (0, 1))


class Risks(NamedTuple):
    roc: list[RocPoint]
    calibration: list[CalibrationPoint]


class RiskView(Charted):
    AXES: str

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._risks: dict[str, Risks] = {}
        self._n = 0
        self._lane = Lane(self)

    def points(self, risks: Risks) -> Sequence[tuple[str, str, float, float]]:
        """Method, family, x and y."""
        raise NotImplementedError

    def plots(self, shown: Shown) -> Sequence[Plot]:
        names, n = tuple(each.scenario.name for each in shown.findings), shown.n

        def query(db: DuckDBPyConnection | None) -> tuple[int, dict[str, Risks]]:
            return n, {name: Risks(*queries.risk_curves(db, name, n)) for name in names if db}

        self._lane.read(self.session, (names, n), query, self._arrived)
        return [(f"{self.AXES}, n = {self._n or n:,}", self._drawing(shown, name)) for name in names]

    def _arrived(self, result: tuple[int, dict[str, Risks]]) -> None:
        self._n, self._risks = result
        self.again()

    def _drawing(self, shown: Shown, name: str) -> Drawing:
        if name not in self._risks:
            return notice("Reading…")
        points = [each for each in self.points(self._risks[name]) if all(map(chart.is_drawable, each[2:]))]
        lines = []
        for method, style in shown.visible.items():
            if own := [point for point in points if point[0] == method]:
                lines.append(chart.Line(method, style, [point[2] for point in own], [point[3] for point in own]))
        if not lines:
            return notice("No such curve is stored at this size.")
        return partial(chart.draw, [*lines, DIAGONAL], round_x=True)


class Roc(RiskView):
    TITLE, AXES = "ROC", "sensitivity by 1 − specificity"

    def points(self, risks: Risks) -> Sequence[RocPoint]:
        return risks.roc


class Calibration(RiskView):
    TITLE, AXES = "Calibration", "observed by predicted risk"

    def points(self, risks: Risks) -> Sequence[CalibrationPoint]:
        return risks.calibration
