"""What a view of the Patterns screen is given, and the list of scenarios under whatever it points at."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget

from breakeven.engine import words
from breakeven.store.census import Census
from breakeven.store.rows import Label
from breakeven.tui.session import OpenResults, Session
from breakeven.tui.tabbed import View
from breakeven.tui.widgets.grid import Grid


@dataclass(frozen=True)
class Survey:
    """The census, with the catalog and the measure that the user has chosen."""

    census: Census
    catalog: str
    measure: str

    def labels(self, measure: str | None = None) -> list[Label]:
        """List the labels of the catalog's scenarios that have a pattern, with E-2 before E-10."""
        wanted = self.catalog, measure or self.measure
        found = [label for label in self.census.labels if (label.catalog, label.measure) == wanted and label.pattern]
        return sorted(found, key=lambda label: (len(label.scenario), label.scenario))


class WithMembers(View[Survey]):
    """A view with a `chooser` above, and below it the scenarios of the row or cell that is chosen there."""

    BINDINGS = [
        Binding("enter", "open", "Open", tooltip="Go to the scenarios, then to one's results"),
        Binding("escape", "back", "Back to the table", show=False),
    ]

    def __init__(self, session: Session, chooser: Widget) -> None:
        super().__init__(session)
        self.chooser = chooser
        self.members = Grid(id="members", classes="panel")
        self._labels: Sequence[Label] = ()

    def compose(self) -> ComposeResult:
        yield self.chooser
        yield self.members

    def list_members(self, title: str, labels: Sequence[Label]) -> None:
        """List these scenarios under the chooser."""
        known = self.session.scenarios
        rows = [
            (
                label.scenario,
                words.pattern_text(label),
                label.published_pattern or "",
                Text(words.describe(known[label.scenario]) if label.scenario in known else "", "dim"),
            )
            for label in labels
        ]
        self.members.border_title = Text(f"{title}: {words.counted(len(labels), 'scenario')}")
        self.members.show(["scenario", "pattern", "thesis", "settings"], rows, empty="None.")
        if [label.scenario for label in labels] != [label.scenario for label in self._labels]:
            self.members.point_at(0)
        self._labels = labels

    @on(Grid.Opened)
    def action_open(self) -> None:
        """Go from the chooser to the scenarios, or from a scenario to its results."""
        if self._labels and self.screen.focused is self.members:
            label = self._labels[self.members.row]
            self.post_message(OpenResults(label.scenario, label.measure))
        elif self._labels:
            self.screen.set_focus(self.members)

    def action_back(self) -> None:
        """Go back to the chooser."""
        self.screen.set_focus(self.chooser)
