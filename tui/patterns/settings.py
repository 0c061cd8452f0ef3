"""A catalog's break-even sizes and final gaps against each of its settings."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from duckdb import DuckDBPyConnection
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from breakeven.engine.display.catalogs import catalog_table, levels_table
from breakeven.engine.render import chart
from breakeven.engine.render.text import Table, printable
from breakeven.store import answers, browsing
from breakeven.store.answers import Driver, Factor, Level
from breakeven.tui.background import Lane
from breakeven.tui.page import step
from breakeven.tui.patterns.members import Survey
from breakeven.tui.session import OpenResults, Session
from breakeven.tui.tabbed import View
from breakeven.tui.widgets.canvas import Canvas, Drawing, chart_over, notice
from breakeven.tui.widgets.grid import Grid

MARKS = {
    "ml": ("ML leads", "▲", chart.Style("ml", 166, " ")),
    "regression": ("regression leads", "▼", chart.Style("regression", 33, " ")),
    "undecided": ("undecided", "○", chart.Style("baseline", 244, " ")),
    None: ("too few seeds", "?", chart.Style("baseline", 244, " ")),
}
ZERO = chart.Style("reference", 244, " ")
ANSWER_COLUMNS = 6  # at the end of a catalog's table


class Answered(NamedTuple):
    of: tuple[str, str]  # catalog and measure
    drivers: Sequence[Driver]
    factors: Sequence[Factor]
    levels: Sequence[Level]
    by_scenario: Table
    by_level: Table

    @property
    def settings(self) -> list[str]:
        """A sweep's own factors come first."""
        swept = {factor.factor for factor in self.factors}
        return sorted({level.setting for level in self.levels}, key=lambda name: (name not in swept, name))

    def values(self, setting: str) -> dict[str, str]:
        """By scenario."""
        own = {row.scenario: getattr(row, setting) for row in self.drivers} if setting in answers.SETTINGS else {}
        swept = {factor.scenario: factor.value for factor in self.factors if factor.factor == setting}
        return {name: str(value) for name, value in own.items() if value is not None} | swept


def _read(db: DuckDBPyConnection, *of: str) -> Answered:
    catalog, measure = of
    with browsing.drivers_once(db, catalog, measure):
        rows = answers.drivers(db, *of), answers.factors(db, catalog), answers.levels(db, *of)
        return Answered((catalog, measure), *rows, catalog_table(db, *of), levels_table(db, *of))


class Settings(View[Survey]):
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
        self._canvas, self._grid = Canvas(classes="plot"), Grid(pinned=1)
        self._grid.add_class("panel")
        self._lane = Lane(self, self._say)
        self._of = "", ""
        self._answered: Answered | None = None
        self._setting: str | None = None
        self._draws_sizes = self._lists_scenarios = False

    def compose(self) -> ComposeResult:
        yield self._canvas
        yield self._grid

    def present(self, shown: Survey) -> None:
        of = self._of = shown.catalog, shown.measure
        self._lane.read(self.session, of, lambda db: _read(db, *of) if db else None, self._arrived)
        self._fill()

    def _arrived(self, answered: Answered | None) -> None:
        self._answered = answered
        self._fill()

    def _say(self, message: str) -> None:
        self._canvas.show(notice(message))
        self._grid.show([], [])
        self._grid.border_title = self._grid.border_subtitle = ""

    def _fill(self) -> None:
        found = self._answered
        if found is None or found.of != self._of:
            self._say("Working out every scenario's answer…")
            return
        if found.settings:
            self._setting = step(found.settings, self._setting, 0)
            self._canvas.show(_chart(found, self._setting, sizes=self._draws_sizes))
        else:
            self._canvas.show(notice("No setting varies among the scenarios that have an answer."))
            self._lists_scenarios = True
        table = found.by_scenario if self._lists_scenarios else found.by_level
        setting, count = printable(self._setting or ""), len(table.columns)
        if self._lists_scenarios:  # the answers come before the other settings, which scroll into sight
            others = sorted(range(1, count - ANSWER_COLUMNS), key=lambda j: table.columns[j] != setting)
            order, rows = [0, *others[:1], *range(count - ANSWER_COLUMNS, count), *others[1:]], table.rows
        else:
            order, rows = list(range(1, count)), [row for row in table.rows if row[0] == setting]
        self._grid.border_title = Text(table.title)
        self._grid.border_subtitle = "a positive gap favours machine learning"
        self._grid.show([table.columns[j] for j in order], [[row[j] for j in order] for row in rows])

    def action_setting(self, by: int) -> None:
        if self._answered and self._answered.settings:
            self._setting = step(self._answered.settings, self._setting, by)
            self._fill()

    def action_quantity(self) -> None:
        self._draws_sizes = not self._draws_sizes
        self._fill()

    def action_table(self) -> None:
        self._lists_scenarios = not self._lists_scenarios
        self._fill()
        self._grid.point_at(0)

    def action_open(self) -> None:
        if not self._lists_scenarios:
            self.action_table()
        elif self._answered and self._grid.rows:
            self.post_message(OpenResults(self._answered.drivers[self._grid.row].scenario, self._of[1]))

    def on_grid_opened(self) -> None:
        self.action_open()


def _chart(found: Answered, setting: str, *, sizes: bool) -> Drawing:
    values, levels = found.values(setting), [level for level in found.levels if level.setting == setting]
    is_numeric = all(chart.is_drawable(level.number) for level in levels)
    names = [] if is_numeric else list(dict.fromkeys([*(level.level for level in levels), *values.values()]))
    place = names.index if names else float
    heights = {row.scenario: row.break_even if sizes else row.gap for row in found.drivers if row.scenario in values}
    lines = []
    for leader, (name, symbol, style) in MARKS.items():
        own = [r.scenario for r in found.drivers if r.leader == leader and chart.is_drawable(heights.get(r.scenario))]
        x, y = [place(values[each]) for each in own], [heights[each] or 0.0 for each in own]
        lines += [chart.Line(name, style, x, y, joined=False, symbol=symbol)] * bool(own)
    title = Text.assemble("     ", (f"{'Break-even size' if sizes else 'Final gap'} by {printable(setting)}", "bold"))
    if not lines:
        return notice(f"The means cross in no scenario that has a value for {printable(setting)}.")
    xs, key = [x for line in lines for x in line.x], chart.legend(lines).append("at the largest size", "dim")
    if sizes:
        title.append(f", where the means cross ({len(xs)} of {len(heights)})", "dim")
    else:
        lines.append(chart.Line("", ZERO, (min(xs), max(xs)), (0, 0)))
    labels = [printable(name) for name in names]
    draw = chart_over(partial(chart.draw, lines, log_y=sizes, round_x=len(set(xs)) > 12, x_names=labels), key)
    return lambda width, height: Text.assemble(title, "\n", draw(width, height - 1))
