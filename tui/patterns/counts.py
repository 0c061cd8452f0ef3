"""How many scenarios have each pattern."""

from collections import Counter

from rich.text import Text

from breakeven.engine.words import PATTERNS
from breakeven.tui.page import WIDE
from breakeven.tui.patterns.members import Survey, WithMembers
from breakeven.tui.session import Session
from breakeven.tui.widgets.bars import bar
from breakeven.tui.widgets.grid import Grid

SHORTER = {"machine learning": "ML", " leads": "", " somewhere": "", ", and": ",", " but only": ""}


class Counts(WithMembers):
    """A row for each pattern, with its count here and in the thesis."""

    TITLE = "Counts"

    def __init__(self, session: Session) -> None:
        self._grid = Grid(id="counts", classes="panel")
        super().__init__(session, self._grid)
        self._survey: Survey | None = None

    def present(self, shown: Survey) -> None:
        """Count the patterns. The cursor starts on the commonest."""
        labels = shown.labels()
        here = Counter(label.pattern for label in labels)
        thesis = Counter(label.published_pattern for label in labels)
        commonest = max(PATTERNS, key=here.__getitem__)
        typical = {(row.catalog, row.measure, row.pattern): row.scenario for row in shown.census.typical}
        is_wide = self.app.size.width >= WIDE
        rows = []
        for letter, meaning in PATTERNS.items():
            share = bar(here[letter], here[commonest], 20 if is_wide else 5)
            median = typical.get((shown.catalog, shown.measure, letter), "")
            shape = meaning if is_wide else _shortened(meaning)
            rows.append((Text(letter, "bold"), here[letter], share, thesis[letter], median, shape))
        provisional = sum(not label.complete for label in labels)
        title = f"{len(labels):,} labelled"
        self._grid.border_title = f"{title}, {provisional:,} provisionally" if provisional else title
        self._grid.show(["", "here", "", "thesis", "median", "shape"], rows)
        if self._survey is None:
            self._grid.point_at(list(PATTERNS).index(commonest))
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
    for long, short in SHORTER.items():
        meaning = meaning.replace(long, short)
    return meaning.partition(":")[0]
