"""How many scenarios have each pattern."""

from rich.text import Text
from textual.app import ComposeResult

from breakeven.engine.words import PATTERNS
from breakeven.tui.page import WIDE
from breakeven.tui.patterns.members import Survey, WithMembers
from breakeven.tui.session import Session
from breakeven.tui.widgets.bars import bar
from breakeven.tui.widgets.grid import Grid


class Counts(WithMembers):
    TITLE = "Counts"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chooser = self._grid = Grid(id="counts")
        self._grid.add_class("panel")
        self._survey: Survey | None = None

    def compose(self) -> ComposeResult:
        yield self._grid
        yield self.members

    def present(self, shown: Survey) -> None:
        labels = shown.labels()
        counts = {letter: sum(label.pattern == letter for label in labels) for letter in PATTERNS}
        typical = {
            each.pattern: each.scenario
            for each in shown.census.typical
            if (each.catalog, each.measure) == (shown.catalog, shown.measure)
        }
        rows = [
            (
                Text(letter, "bold"),
                counts[letter],
                bar(counts[letter], max(counts.values()), 20 if self.app.size.width >= WIDE else 5),
                sum(label.published_pattern == letter for label in labels),
                typical.get(letter, ""),
                meaning if self.app.size.width >= WIDE else _shortened(meaning),
            )
            for letter, meaning in PATTERNS.items()
        ]
        provisional = sum(not label.complete for label in labels)
        title = f"{len(labels):,} labelled"
        self._grid.border_title = f"{title}, {provisional:,} provisionally" if provisional else title
        self._grid.show(["", "here", "", "thesis", "median", "shape"], rows)
        if self._survey is None:
            self._grid.point_at(list(counts.values()).index(max(counts.values())))
        self._survey = shown
        self._list()

    def on_grid_moved(self, event: Grid.Moved) -> None:
        if event.grid is self._grid:
            self._list()

    def _list(self) -> None:
        if self._survey:
            letter = list(PATTERNS)[self._grid.row]
            self.list_members(f"Pattern {letter}", [each for each in self._survey.labels() if each.pattern == letter])


def _shortened(meaning: str) -> str:
    for long, short in (
        ("machine learning", "ML"),
        (" leads", ""),
        (" somewhere", ""),
        (", and", ","),
        (" but only", ""),
    ):
        meaning = meaning.replace(long, short)
    return meaning.partition(":")[0]
