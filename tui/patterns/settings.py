"""A catalog's break-even sizes and final gaps against each of its settings."""

from dataclasses import replace
from functools import partial

from duckdb import DuckDBPyConnection
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from breakeven.engine.analysis.results import CatalogResults
from breakeven.engine.exhibits.catalog import answers_table, levels_table, varying_settings
from breakeven.engine.printable import printable
from breakeven.engine.render import chart
from breakeven.engine.render.parts import Mark, Points, Rule
from breakeven.store.rows import SETTINGS
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.page import step
from breakeven.tui.patterns.members import Survey
from breakeven.tui.session import OpenResults, Session
from breakeven.tui.tabbed import View
from breakeven.tui.widgets.canvas import Canvas, Drawing, chart_over, notice
from breakeven.tui.widgets.grid import Grid

LEADERS = {"ml": "ML leads", "regression": "regression leads", "undecided": "undecided", None: "too few seeds"}


def _read(db: DuckDBPyConnection, name: str, measure: str) -> tuple[CatalogResults, list[str]]:
    """Read a catalog's answers, and name the settings that vary, a sweep's own factors first."""
    catalog = CatalogResults(db, name, measure)
    settings = {level.setting for level in catalog.levels} if catalog.drivers else set()
    factors = set(catalog.factors)
    return catalog, sorted(settings & factors) + sorted(settings - factors)


class Settings(View[Survey]):
    """A chart of the scenarios against one setting, over a table of its levels or of the scenarios."""

    TITLE = "Settings"
    BINDINGS = [
        Binding("s", "setting(1)", "Setting", tooltip="Next setting"),
        Binding("S", "setting(-1)", "Previous setting", show=False),
        Binding("y", "quantity", "Gap/size", tooltip="Draw the final gap or the break-even size"),
        Binding("t", "table", "Table", tooltip="List the setting's levels or the scenarios"),
        Binding("enter", "open", "Open", show=False, tooltip="Go to the scenarios, then to one's results"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._canvas = Canvas(classes="plot")
        self._grid = Grid(classes="panel", pinned=1)
        self._worker = LatestOnlyWorker(self, self._say)
        self._of = "", ""
        self._catalog: CatalogResults | None = None
        self._settings: list[str] = []
        self._setting: str | None = None
        self._draws_sizes = self._lists_scenarios = False

    def compose(self) -> ComposeResult:
        yield self._canvas
        yield self._grid

    def present(self, shown: Survey) -> None:
        """Read the catalog's answers in the background, and show them."""
        of = self._of = shown.catalog, shown.measure
        self._worker.read(self.session, of, lambda db: _read(db, *of) if db else None, self._arrived)
        self._fill()

    def _arrived(self, read: tuple[CatalogResults, list[str]] | None) -> None:
        self._catalog, self._settings = read or (None, [])
        self._fill()

    def _say(self, message: str) -> None:
        self._canvas.show(notice(message))
        self._grid.show([], [])
        self._grid.border_title = self._grid.border_subtitle = ""

    def _fill(self) -> None:
        found = self._catalog
        if found is None or (found.name, found.measure) != self._of:
            self._say("Working out every scenario's answer…")
            return
        if self._settings:
            self._setting = step(self._settings, self._setting, 0)
            self._canvas.show(_chart(found, self._setting, sizes=self._draws_sizes))
        else:
            self._canvas.show(notice("No setting varies among the scenarios that have an answer."))
            self._lists_scenarios = True
        if self._lists_scenarios:  # the answers come before the other settings, which scroll into sight
            varying = list(varying_settings(found))
            first = [self._setting] if self._setting in varying else varying[:1]
            table = answers_table(found, before=first, after=[name for name in varying if name not in first])
        else:
            table = levels_table(found)
            table = replace(table, rows=[row for row in table.rows if row[0] == self._setting]).without("setting")
        self._grid.border_title = Text(printable(table.title))
        self._grid.border_subtitle = "a positive gap favours machine learning"
        self._grid.show(table.columns, table.cells())

    def action_setting(self, by: int) -> None:
        """Turn to the next setting (1) or the previous one (-1)."""
        if self._settings:
            self._setting = step(self._settings, self._setting, by)
            self._fill()

    def action_quantity(self) -> None:
        """Switch the chart between the final gap and the break-even size."""
        self._draws_sizes = not self._draws_sizes
        self._fill()

    def action_table(self) -> None:
        """Switch the table between the setting's levels and the scenarios."""
        self._lists_scenarios = not self._lists_scenarios
        self._fill()
        self._grid.point_at(0)

    @on(Grid.Opened)
    def action_open(self) -> None:
        """Go from the levels to the scenarios, or from a scenario to its results."""
        if not self._lists_scenarios:
            self.action_table()
        elif self._catalog and self._grid.rows:
            self.post_message(OpenResults(self._catalog.drivers[self._grid.row].scenario, self._of[1]))


def _chart(found: CatalogResults, setting: str, *, sizes: bool) -> Drawing:
    known = {row.scenario: getattr(row, setting) for row in found.drivers} if setting in SETTINGS else {}
    values = {name: str(value) for name, value in known.items() if value is not None} | found.factors.get(setting, {})
    levels = [level for level in found.levels if level.setting == setting]
    is_numeric = all(chart.is_drawable(level.number) for level in levels)
    names = [] if is_numeric else list(dict.fromkeys([*(level.level for level in levels), *values.values()]))
    place = names.index if names else float
    shown = [row for row in found.drivers if row.scenario in values]
    heights: dict[str, float | None] = {row.scenario: row.gap for row in shown}
    if sizes:  # a size whose interval is open at both ends says nothing
        heights = {row.scenario: row.break_even if row.lower or row.upper else None for row in shown}
    marks: list[Mark] = [] if sizes else [Rule(0)]
    for leader, name in LEADERS.items():
        own = [r.scenario for r in found.drivers if r.leader == leader and chart.is_drawable(heights.get(r.scenario))]
        marks.append(Points(name, leader, [place(values[each]) for each in own], [heights[e] or 0 for e in own], ()))
    lines = chart.lines_of(marks, {})
    title = Text.assemble("     ", (f"{'Break-even size' if sizes else 'Final gap'} by {printable(setting)}", "bold"))
    if not lines:
        return notice(f"The means cross in no scenario that has a value for {printable(setting)}.")
    xs = [x for line in lines for x in line.x]
    key = chart.legend(lines).append("at the largest size", "dim")
    if sizes:
        title.append(f", where the means cross ({len(xs)} of {len(heights)})", "dim")
    labels = [printable(name) for name in names]
    draw = chart_over(partial(chart.draw, lines, log_y=sizes, round_x=len(set(xs)) > 12, x_names=labels), key)
    return lambda width, height: Text.assemble(title, "\n", draw(width, height - 1))
