"""The confusion tables between measures."""

from itertools import groupby

from textual.app import ComposeResult

from breakeven.tui.patterns.members import Survey, WithMembers
from breakeven.tui.session import Session
from breakeven.tui.widgets.heat_maps import HeatMap, HeatMaps


class Crossed(WithMembers):
    TITLE = "Across measures"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chooser = self._maps = HeatMaps(classes="panel")

    def compose(self) -> ComposeResult:
        yield self._maps
        yield self.members

    def present(self, shown: Survey) -> None:
        self._survey = shown
        cells = [cell for cell in shown.census.confusion if cell.catalog == shown.catalog]
        tables = groupby(cells, key=lambda cell: (cell.measure_a, cell.measure_b))
        self._maps.set(
            [HeatMap(a, b, {(c.pattern_a, c.pattern_b): c.scenarios for c in table}) for (a, b), table in tables]
        )

    def on_heat_maps_moved(self) -> None:
        table, down, across = self._maps.cell
        others = {label.scenario for label in self._survey.labels(table.across) if label.pattern == across}
        labels = [each for each in self._survey.labels(table.down) if each.pattern == down and each.scenario in others]
        self.list_members(f"{table.down} {down}, {table.across} {across}", labels)
