"""A view that draws a chart for each scenario, beside a legend in which a method and a size are chosen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from breakeven.engine.exhibits.curves import value_text
from breakeven.engine.exhibits.seeds import most_seeds, seeds_mark
from breakeven.engine.printable import printable
from breakeven.engine.render import chart
from breakeven.store.rows import Point
from breakeven.tui.page import WIDE
from breakeven.tui.results.shown import Adjust, ResultsView, Shown
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Canvas, Caption, Drawing, chart_over, notice, press, wrapped
from breakeven.tui.widgets.grid import Grid

T = TypeVar("T")
Plot = tuple[str, Drawing]  # a title and a chart


class Charted(ResultsView, can_focus=True):
    """A tab that draws a chart, with a legend in which a size and a method can be chosen."""

    BINDINGS = [
        Binding("left", "size(-1)", "Smaller size", show=False),
        Binding("right", "size(1)", "Larger size", show=False),
        Binding("up,k", "method(-1)", "Previous method", show=False),
        Binding("down,j", "method(1)", "Next method", show=False),
        Binding("space", "hide", "Hide", tooltip="Hide or show this method"),
        Binding("b", "best", "Best", show=False, tooltip="Show only each family's best at this size, or all again"),
        Binding("x", "side", "Point at the other of two scenarios", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.shown: Shown | None = None
        self._canvases = [Canvas(classes="plot"), Canvas(classes="plot second")]
        self._legend = Grid(id="legend")
        self._key = Caption(id="key")
        self._legend.can_focus = False

    def plots(self, shown: Shown) -> Sequence[Plot]:
        """Give a plot for each study in sight."""
        raise NotImplementedError

    def references(self, shown: Shown) -> Sequence[tuple[chart.Style, str, Sequence[str]]]:
        """List the lines that are not methods: the style and name of each, and its value in each scenario."""
        return ()

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield from self._canvases
            yield self._legend
        yield self._key

    def present(self, shown: Shown) -> None:
        self.shown = shown
        for canvas, study, (title, drawing) in zip(self._canvases, shown.findings, self.plots(shown), strict=False):
            if not study.curves:
                drawing = notice(press(f"{study.name} has no results yet.", "r", "to run it."))
            elif not shown.visible:
                drawing = notice(press("Every method is hidden.", "b", "to show them all."))
            heading = Text(title, "dim")
            if len(shown.findings) > 1:
                name = f"▸ {study.name}" if study is shown.focused else study.name
                heading = Text.assemble((name, "bold"), " ", heading)
            canvas.show(_titled(heading, chart_over(drawing)))
        self._list(shown)

    def again(self) -> None:
        """Present the same results anew, after a change in how they are drawn."""
        if self.shown:
            self.present(self.shown)

    def on_resize(self) -> None:
        if self.shown:
            self._list(self.shown)

    def _list(self, shown: Shown) -> None:
        n = shown.n
        method = shown.method
        is_wide = self.app.size.width >= WIDE
        at_n = [{point.method: point for point in each.curves if point.n == n} for each in shown.findings]
        most = [most_seeds(each.curves) for each in shown.findings]
        rows: list[list[Any]] = []
        key = Text.assemble((f"n = {n:,}  ", "bold"))
        for name, style in shown.styles.items():
            is_hidden = name in shown.choice.hidden
            swatch = Text("   ") if is_hidden else chart.swatch(style)
            look = "dim strike" if is_hidden else ""
            values = [_value(each.get(name), seeds, is_wide=is_wide) for each, seeds in zip(at_n, most, strict=True)]
            rows.append([Text.assemble(swatch, " ", (printable(name), look)), *values])
            key.append(style.letter, f"bold color({style.colour})").append("\N{NO-BREAK SPACE}")
            key.append(printable(name), f"{look} reverse" if name == method else look).append("  ")
        rows += [[chart.swatch(style).append(f" {name}"), *values] for style, name, values in self.references(shown)]
        if shown.is_calibration:
            heading = "median (calibrated)" if is_wide else "median"
        else:
            heading = f"{shown.measure} ±SE" if is_wide else shown.measure if len(shown.measure) <= 8 else "mean"
        for style, name, _ in self.references(shown):
            key.append_text(chart.swatch(style)).append(name)
        names = [each.name for each in shown.findings] if len(at_n) > 1 else [heading]
        self._legend.show([f"n = {n:,}", *names], rows, right=[] if is_wide else [1, 2])
        self._legend.styles.width = self._legend.virtual_size.width + 1
        self._legend.point_at(list(shown.styles).index(method))
        self._key.say(key)

    def _adjust(self, change: Callable[[Shown], dict[str, Any]]) -> None:
        self.post_message(Adjust(lambda shown: replace(shown.choice, **(change(shown) if shown.styles else {}))))

    def action_size(self, by: int) -> None:
        """Move the chosen size up or down by so many places."""
        self._adjust(lambda shown: {"n": beside(shown.sizes, shown.n, by)})

    def action_method(self, by: int) -> None:
        """Move the chosen method by so many places in the legend."""
        self._adjust(lambda shown: {"method": beside(list(shown.styles), shown.method, by)})

    def on_grid_moved(self) -> None:
        row = self._legend.row
        self._adjust(lambda shown: {"method": list(shown.styles)[min(row, len(shown.styles) - 1)]})

    def action_hide(self) -> None:
        """Hide the chosen method, or show it if it is hidden."""
        self._adjust(lambda shown: {"hidden": shown.choice.hidden ^ {shown.method}})

    def action_best(self) -> None:
        """Show only each family's best at this size or, if any method is hidden, show all again."""

        def change(shown: Shown) -> dict[str, Any]:
            leads = [lead for each in shown.findings for lead in each.leads if lead.n == shown.n]
            best = [name for lead in leads for name in (lead.best_regression, lead.best_ml)]
            if shown.choice.hidden or not best:
                return {"hidden": frozenset()}
            return {"hidden": frozenset(shown.styles) - set(best), "method": best[0]}

        self._adjust(change)

    def action_side(self) -> None:
        """Point at the other of two scenarios that stand side by side."""
        self._adjust(lambda shown: {"side": 1 - shown.choice.side})


def _value(point: Point | None, most: int, *, is_wide: bool) -> str:
    """A narrow legend has room for the first number alone."""
    if point is None:
        return ""
    text = value_text(point)
    return (text if is_wide else text.partition(" ")[0]) + seeds_mark(point, most)


def beside(options: Sequence[T], current: T, by: int) -> T:
    """Give the option that is so many places from the current one, stopping at either end."""
    return options[max(min(options.index(current) + by, len(options) - 1), 0)]


def _titled(title: Text, drawing: Drawing) -> Drawing:
    def both(width: int, height: int) -> Text:
        lines = [Text.assemble(" " * 5, line) for line in wrapped(title, max(width - 5, 1))]
        return Text("\n").join([*lines, drawing(width, height - len(lines))])

    return both
