"""One labelling of the scenarios against another: of two measures, or of this study and the thesis."""

from collections import Counter
from itertools import groupby

from breakeven.tui.patterns.members import Survey, WithMembers
from breakeven.tui.session import Session
from breakeven.tui.widgets.heat_maps import HeatMap, HeatMaps


class WithHeatMaps(WithMembers):
    """A view whose chooser is a row of heat maps."""

    def __init__(self, session: Session) -> None:
        self.maps = HeatMaps(classes="panel")
        super().__init__(session, self.maps)


class Crossed(WithHeatMaps):
    """The confusion tables between measures."""

    TITLE = "Across measures"

    def present(self, shown: Survey) -> None:
        """Draw a heat map for each pair of measures."""
        self._survey = shown
        cells = [cell for cell in shown.census.confusion if cell.catalog == shown.catalog]
        tables = groupby(cells, key=lambda cell: (cell.measure_a, cell.measure_b))
        self.maps.set(
            [HeatMap(a, b, {(c.pattern_a, c.pattern_b): c.scenarios for c in table}) for (a, b), table in tables]
        )

    def on_heat_maps_moved(self) -> None:
        table, down, across = self.maps.cell
        others = {label.scenario for label in self._survey.labels(table.across) if label.pattern == across}
        labels = [each for each in self._survey.labels(table.down) if each.pattern == down and each.scenario in others]
        self.list_members(f"{table.down} {down}, {table.across} {across}", labels)


class Published(WithHeatMaps):
    """The patterns found here against those in the thesis."""

    TITLE = "Thesis"

    def present(self, shown: Survey) -> None:
        """Count the scenarios that have both patterns."""
        self._both = [label for label in shown.labels() if label.published_pattern]
        same = sum(label.pattern == label.published_pattern for label in self._both)
        title = f"{same:,} of {len(self._both):,} have the published pattern"
        self.maps.border_title = title if self._both else "No pattern was published for this catalog and measure"
        counts = Counter((label.pattern or "", label.published_pattern or "") for label in self._both)
        self.maps.set([HeatMap("here", "thesis", counts)])

    def on_heat_maps_moved(self) -> None:
        _, here, thesis = self.maps.cell
        labels = [label for label in self._both if (label.pattern, label.published_pattern) == (here, thesis)]
        self.list_members(f"{here} here, {thesis} in the thesis", labels)
