"""The SQL screen: an editor, the views and their columns, and the result as a grid or a chart."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from breakeven.engine import words
from breakeven.engine.printable import printable
from breakeven.engine.render import chart
from breakeven.engine.render.text import cell_text
from breakeven.tui import console, history
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.console import Axes, Result
from breakeven.tui.dialogs.picker import Picker
from breakeven.tui.dialogs.prompt import Prompt
from breakeven.tui.page import Page
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Canvas, Caption, chart_over, notice, press
from breakeven.tui.widgets.editor import Editor
from breakeven.tui.widgets.grid import Grid
from breakeven.tui.widgets.schema_tree import SchemaTree

T = TypeVar("T")
LONGEST_VALUE = 500


class ResultChart(Canvas, can_focus=True):
    """This chart takes the grid's place, and its keys choose the columns that it draws."""

    BINDINGS = [
        Binding("x", "screen.axis('x')", "X", tooltip="Next column across"),
        Binding("y", "screen.axis('y')", "Y", tooltip="Next column up"),
        Binding("b", "screen.axis('series')", "By", tooltip="Next column to split the lines by"),
        Binding("l", "screen.log", "Log", show=False, tooltip="Log or linear x axis"),
    ]


class SqlPage(Page):
    """The screen runs one query or export at a time, in a thread, and keeps the last result."""

    TITLE = "SQL"
    HELP = (
        "Queries are DuckDB SQL. They can read the store and nothing else, and they change nothing.\n\n"
        "In the list, Enter runs an example, shows a view's rows or puts a column's name in the editor. Right opens a "
        "view's columns, and the line at the bottom says what each one means.\n\n"
        f"The grid keeps up to the first {console.MOST_ROWS:,} rows; an export writes them all. While the editor has "
        "the cursor, letters and digits are typed: Escape leaves it."
    )
    AUTO_FOCUS = "SchemaTree"
    BINDINGS = [
        Binding("ctrl+r,f5,ctrl+enter,ctrl+j", "run", "Run", priority=True, tooltip="Run the query, or the selection"),
        Binding("escape", "escape", "Stop", tooltip="Cancel the running query, or leave the editor"),
        Binding("e", "edit", "Edit", tooltip="Go to the editor"),
        Binding("ctrl+o", "history", "History", priority=True, tooltip="Recall an earlier query"),
        Binding("ctrl+g", "chart", "Chart", priority=True, tooltip="Show the result as a chart or as a grid"),
        Binding("ctrl+s", "export", "CSV", priority=True, tooltip="Export every row of the result to CSV"),
    ]

    def __init__(self, session: Session, titles: Sequence[str]) -> None:
        super().__init__(session, titles)
        self._result: Result | None = None
        self._axes: Axes | None = None
        self._log_x = False
        self._cancel = threading.Event()
        self._worker = LatestOnlyWorker(self)
        self._chart_worker = LatestOnlyWorker(self)
        self._tree = SchemaTree()
        self._editor = Editor()
        self._note = Caption()
        self._grid = Grid(cells=True)
        self._chart = ResultChart()

    def body(self) -> ComposeResult:
        """Yield the tree on the left, the editor above the result on the right, and a line for notes."""
        for widget, title in ((self._tree, "Store"), (self._editor, "Query"), (self._grid, "Result")):
            widget.add_class("panel").border_title = title
        self._chart.add_class("panel").display = False
        self._grid.show([], [], empty=press("Choose an example, or e to write a query.", "ctrl+r", "to run it."))
        with Horizontal():
            yield self._tree
            with Vertical():
                yield self._editor
                yield self._grid
                yield self._chart
        yield self._note

    def update(self) -> None:
        """A result stays as it was when its query ran."""

    def on_unmount(self) -> None:
        self._cancel.set()

    @on(SchemaTree.Explained)
    def _explain(self, event: SchemaTree.Explained) -> None:
        self._note.say(event.text)

    @on(SchemaTree.Picked)
    def _picked(self, event: SchemaTree.Picked) -> None:
        if event.is_query:
            self._write(event.text)
            self.action_run()
        else:
            self._editor.insert(event.text)
            self._editor.focus()

    def _write(self, query: str) -> None:
        """Replace the editor's text as an edit, so that undo brings back what was there."""
        self._editor.replace(query, (0, 0), self._editor.document.end)
        self._editor.move_cursor((0, 0))

    def _start(
        self,
        doing: str,
        work: Callable[[threading.Event], T],
        then: Callable[[T], object],
        failed: Callable[[str], object],
    ) -> None:
        """New work cancels and replaces whatever is running."""
        self._cancel.set()
        cancel = self._cancel = threading.Event()

        def refused(problem: str) -> None:
            if not cancel.is_set():
                failed(problem)
            elif cancel is self._cancel:
                self._note.say("Cancelled.")

        def finished(result: T) -> None:
            if cancel is self._cancel:  # otherwise newer work has replaced this
                then(result)

        self._note.say(press(f"{doing}…", "esc", "to cancel."))
        self._worker = LatestOnlyWorker(self, refused)
        self._worker.run(partial(work, cancel), finished)

    def action_run(self) -> None:
        """Run the selected text, or else all of it, and add it to the history."""
        query = (self._editor.selected_text or self._editor.text).strip()

        def work(cancel: threading.Event) -> Result:
            if query:
                history.remember(query)
            return console.run_query(self.session.store, query, cancel)

        self._start("Running", work, self._arrived, self._failed)

    def _arrived(self, result: Result) -> None:
        self._result = result
        self._axes = None
        self._grid.show(result.columns, result.rows, empty="No rows.")
        self._grid.point_at(0, 0)
        count = words.counted(len(result.rows), "row")
        more = ""
        if result.is_cut:
            count = f"First {count}"
            more = " There are more: ctrl+s exports them all."
        self._grid.border_title = Text(count)
        self._note.say(f"{count} in {result.seconds:.2f} s.{more}")
        if self._chart.display:
            self._plot()

    def _failed(self, problem: str) -> None:
        self._result = None
        self._grid.border_title = "Error"
        self._grid.show([], [], empty=problem[:LONGEST_VALUE])
        self._show_chart(False)
        self._note.say(Text.assemble(("✗ ", "bold red"), "That did not work. The reason is above."))

    def on_grid_moved(self) -> None:
        grid = self._grid
        value = grid.rows[grid.row][grid.column]
        text = repr(value) if isinstance(value, float) else cell_text(value)[:LONGEST_VALUE]
        self._note.say(Text.assemble((f"Row {grid.row + 1:,}, {grid.columns[grid.column]}: ", "dim"), text))

    def action_escape(self) -> None:
        """Cancel what is running. If nothing is, move the focus to the result or to the tree."""
        if self._worker.is_busy:
            self._cancel.set()
        elif self._editor.has_focus and self._result:
            self.set_focus(self._chart if self._chart.display else self._grid)
        else:
            self.set_focus(self._tree)

    def action_edit(self) -> None:
        """Put the cursor in the editor."""
        self.set_focus(self._editor)

    def action_history(self) -> None:
        """Offer the earlier queries, and put the chosen one in the editor without running it."""

        def offer(queries: list[str]) -> None:
            if queries:
                self.pick(Picker("History", "query", dict.fromkeys(queries, "")), recall)
            else:
                self._note.say("No query has been run yet.")

        def recall(query: str) -> None:
            self._write(query)
            self.action_edit()

        LatestOnlyWorker(self).run(history.past_queries, offer)

    def action_export(self) -> None:
        """Ask for a file name, then run the last result's query again to write all its rows."""
        if not (result := self._result):
            self._note.say(press("There is no result to export.", "ctrl+r", "to run a query."))
            return

        def write(name: str | None) -> None:
            if name:
                path = Path.home() / name[2:] if name.startswith("~/") else Path(name)
                work = partial(console.export, self.session.store, result.query, path)
                self._start(
                    "Exporting", work, lambda _: self._note.say(printable(f"Wrote {path.absolute()}.")), self._note.say
                )

        self.app.push_screen(Prompt("Export every row to a new CSV file", "result.csv"), write)

    def _show_chart(self, is_chart: bool) -> None:
        had_focus = self._chart.has_focus
        self._chart.display = is_chart
        self._grid.display = not is_chart
        if is_chart or had_focus:
            self.set_focus(self._chart if is_chart else self._grid)

    def action_chart(self) -> None:
        """Change between the grid and the chart."""
        self._show_chart(not self._chart.display)
        if self._chart.display:
            self._plot()

    def action_axis(self, name: str) -> None:
        """Give `x`, `y` or `series` the next column that it can take."""
        if self._result and self._axes:
            options: list[int | None] = [*self._result.numeric]
            if name == "series":
                options = [None, *range(len(self._result.columns))]
            following = options[(options.index(getattr(self._axes, name)) + 1) % len(options)]
            self._axes = replace(self._axes, **{name: following})  # type: ignore[arg-type]
            self._plot()

    def action_log(self) -> None:
        """Change the x axis between linear and logarithmic. It stays linear unless every x is positive."""
        self._log_x = not self._log_x
        self._plot()

    def _plot(self) -> None:
        result = self._result
        axes = self._axes = self._axes or (console.guess_axes(result) if result else None)
        if not (result and axes):
            self._chart.border_title = "Chart"
            self._chart.show(notice(press("A chart takes two columns of numbers.", "ctrl+g", "for the grid.")))
            return

        def show(drawn: tuple[list[chart.Line], int]) -> None:
            lines, left_out = drawn
            log_x = self._log_x and all(line.x[0] > 0 for line in lines)
            title = f"{result.columns[axes.y]} against {result.columns[axes.x]}"
            if log_x:
                title += " (log)"
            if axes.series is not None:
                title += f" by {result.columns[axes.series]}"
            self._chart.border_title = Text(printable(title))
            self._chart.border_subtitle = f"{words.counted(left_out, 'row')} not drawn" if left_out else ""
            draw = chart_over(partial(chart.draw, lines, log_x=log_x, round_x=True), chart.legend(lines))
            self._chart.show(draw if lines else notice("No row has a finite number in both columns."))

        self._chart_worker.run(partial(console.lines_of, result, axes), show)
