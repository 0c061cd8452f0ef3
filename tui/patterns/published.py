"""The patterns found here against those in the thesis."""

from collections import Counter

from textual.app import ComposeResult

from breakeven.store.rows import Label
from breakeven.tui.patterns.members import Survey, WithMembers
from breakeven.tui.session import Session
from breakeven.tui.widgets.heat_maps import HeatMap, HeatMaps


class Published(WithMembers):
    TITLE = "Thesis"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chooser = self._maps = HeatMaps(classes="panel")
        self._both: list[Label] = []

    def compose(self) -> ComposeResult:
        yield self._maps
        yield self.members

    def present(self, shown: Survey) -> None:
        self._both = [label for label in shown.labels() if label.published_pattern]
        same = sum(label.pattern == label.published_pattern for label in self._both)
        self._maps.border_title = (
            f"{same:,} of {len(self._both):,} have the published pattern"
            if self._both
            else "No pattern was published for this catalog and measure"
        )
        counts = Counter((label.pattern or "", label.published_pattern or "") for label in self._both)
        self._maps.set([HeatMap("here", "thesis", counts)])

    def on_heat_maps_moved(self) -> None:
        _, here, thesis = self._maps.cell
        labels = [label for label in self._both if (label.pattern, label.published_pattern) == (here, thesis)]
        self.list_members(f"{here} here, {thesis} in the thesis", labels)
