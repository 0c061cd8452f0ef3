"""Each in-depth scenario beside the exploratory one with the same settings."""

from itertools import groupby

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from breakeven.store.rows import Pair
from breakeven.tui.patterns.members import Survey
from breakeven.tui.session import OpenResults, Session
from breakeven.tui.tabbed import View
from breakeven.tui.widgets.canvas import press
from breakeven.tui.widgets.grid import Grid


class Pairs(View[Survey]):
    """A row for each pair of scenarios, with a column for each measure."""

    TITLE = "In depth"
    BINDINGS = [Binding("enter", "open", "Open", tooltip="Open the two scenarios side by side")]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._grid = Grid(classes="panel")
        self._grid.border_subtitle = "exploratory → in-depth · = the same · ? provisional"
        self._measure: str | None = None

    def compose(self) -> ComposeResult:
        yield self._grid

    def present(self, shown: Survey) -> None:
        """Show which pairs keep their pattern."""
        self._measure = shown.measure
        measures = shown.census.measures
        rows = []
        for names, group in groupby(shown.census.pairs, key=lambda pair: (pair.exploratory, pair.scenario)):
            pairs = {pair.measure: pair for pair in group}
            rows.append([*names, *(_change(pairs[measure]) for measure in measures)])
        both = [p for p in shown.census.pairs if p.measure == shown.measure and p.pattern and p.exploratory_pattern]
        same = sum(pair.pattern == pair.exploratory_pattern for pair in both)
        self._grid.border_title = f"{same} of {len(both)} keep their pattern for {shown.measure}" if both else ""
        empty = press("No in-depth scenario has been run.", "1", "for the catalog, and c there to find them.")
        self._grid.show(["exploratory", "in-depth", *measures], rows, empty=empty)

    @on(Grid.Opened)
    def action_open(self) -> None:
        """Open the results of the two scenarios side by side."""
        if self._grid.rows:
            exploratory, in_depth, *_ = self._grid.rows[self._grid.row]
            self.post_message(OpenResults(exploratory, self._measure, beside=in_depth))


def _change(pair: Pair) -> Text:
    is_same = pair.pattern is not None and pair.pattern == pair.exploratory_pattern
    text = f"{pair.exploratory_pattern or '·'} {'=' if is_same else '→'} {pair.pattern or '·'}"
    return Text(text if pair.complete else f"{text} ?", "dim" if is_same else "bold")
