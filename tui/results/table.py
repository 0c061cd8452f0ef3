"""The curves as numbers."""

from dataclasses import replace

from rich.text import Text
from textual.app import ComposeResult

from breakeven.engine.exhibits.curves import value_text
from breakeven.engine.exhibits.seeds import explain_fewer_seeds, most_seeds, seeds_mark
from breakeven.engine.render import chart
from breakeven.engine.render.parts import FEWER_SEEDS
from breakeven.store.rows import Lead, Point
from breakeven.tui.results.shown import Adjust, ResultsView, Shown
from breakeven.tui.session import Session
from breakeven.tui.widgets.grid import Grid


class Table(ResultsView):
    """The tab with the curves' values as a grid of sizes and methods."""

    TITLE = "Table"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._grid = Grid(cells=True, pinned=1)
        self._grid.add_class("panel")
        self._sizes: list[int] = []
        self._columns: list[tuple[str, int]] = []  # method and side
        self._filled_from: object = None

    def compose(self) -> ComposeResult:
        yield self._grid

    def present(self, shown: Shown) -> None:
        if shown.findings is not self._filled_from:
            self._fill(shown)
        column = self._columns.index((shown.method, shown.choice.side % len(shown.findings)))
        self._grid.point_at(self._sizes.index(shown.n), column + 1)

    def _fill(self, shown: Shown) -> None:
        sides = self._filled_from = shown.findings
        self._sizes = shown.sizes
        self._columns = [(method, side) for method in shown.styles for side in range(len(sides))]
        points = [{(point.method, point.n): point for point in each.curves} for each in sides]
        leads = [{lead.n: lead for lead in each.leads} for each in sides]
        most = [most_seeds(each.curves) for each in sides]
        rows = [
            [n, *(_cell(points[k].get((method, n)), leads[k].get(n), most[k]) for method, k in self._columns)]
            for n in self._sizes
        ]
        self._grid.border_title = Text(shown.measure + shown.at_threshold) if shown.at_threshold else ""
        self._grid.border_subtitle = _key(shown)
        names = [f"{method} {sides[side].name}" if len(sides) > 1 else method for method, side in self._columns]
        self._grid.show(["n", *names], rows)

    def on_grid_moved(self) -> None:
        n = self._sizes[self._grid.row]
        method, side = self._columns[self._grid.column - 1]
        self.post_message(Adjust(lambda shown: replace(shown.choice, n=n, method=method, side=side)))


def _key(shown: Shown) -> str:
    values = "median (calibrated fits) mean" if shown.is_calibration else "mean ±SE"
    if any(explain_fewer_seeds(each.curves) for each in shown.findings):
        return f"{values} · * best · ! failed fits · {FEWER_SEEDS} fewer seeds"
    return f"{values} · * best of all · ! has failed fits"


def _cell(point: Point | None, lead: Lead | None, most: int) -> Text:
    if point is None:
        return Text()
    is_best = lead is not None and point.method == lead.best
    value, space, detail = value_text(point).partition(" ")
    if point.median is not None:
        detail += f" {point.mean:.3f}"
    marks = ("*" if is_best else "") + ("!" if point.failed else "") + seeds_mark(point, most)
    look = f"bold {chart.family_colour(point.family)}" if is_best else ""
    return Text.assemble((value, look), (space + detail, "dim"), (marks, look))
