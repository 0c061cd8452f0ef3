"""A screen whose body is one of several views, under a row of tabs."""

from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual import on
from textual.binding import Binding
from textual.containers import Vertical
from textual.widget import Widget

from breakeven.tui.page import Page
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Canvas, notice
from breakeven.tui.widgets.tabs import Tabs

Shown = TypeVar("Shown")


class View(Vertical, Generic[Shown]):
    """One tab. It sets TITLE, yields its widgets from `compose` and fills them in `present`."""

    TITLE: ClassVar[str]

    def __init__(self, session: Session) -> None:
        super().__init__(classes="view")
        self.session = session

    def present(self, shown: Shown) -> None:
        """Called while the tab is in view, whenever what it should show has changed."""
        raise NotImplementedError


class TabbedPage(Page, Generic[Shown]):
    """A page that shows the same results in several views, one to a tab."""

    VIEWS: Sequence[type[View[Shown]]]
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("v,right_square_bracket", "turn(1)", "View", tooltip="Next view"),
        Binding("V,left_square_bracket", "turn(-1)", "Previous view", show=False),
    ]

    def __init__(self, session: Session, titles: Sequence[str]) -> None:
        super().__init__(session, titles)
        self.tabs = Tabs(id="views")
        self.placeholder = Canvas(classes="view")
        self.views = [view(session) for view in self.VIEWS]
        for view in self.views:
            view.display = False
        self._place = 0

    @property
    def view(self) -> View[Shown]:
        """The view whose tab is chosen."""
        return self.views[self._place]

    def redraw(self) -> None:
        """Call `present` or `explain`."""
        raise NotImplementedError

    def present(self, shown: Shown, note: Text) -> None:
        """Show the results in the chosen view, and move the focus into it."""
        self._reveal(self.view, note)
        self.view.present(shown)
        if self.focused is None or self.view not in self.focused.ancestors_with_self:
            widgets = self.view.walk_children(Widget, with_self=True)
            self.set_focus(next((each for each in widgets if each.can_focus), None))

    def explain(self, message: str | Text, note: Text) -> None:
        """Say why there is nothing to show."""
        self._reveal(None, note)
        self.placeholder.show(notice(message))
        self.set_focus(None)

    def _reveal(self, chosen: View[Shown] | None, note: Text) -> None:
        self.tabs.set([view.TITLE for view in self.views], self._place, note)
        self.placeholder.display = chosen is None
        for view in self.views:
            view.display = view is chosen

    def action_turn(self, by: int) -> None:
        """Move on by so many tabs, going round at either end."""
        self._place = (self._place + by) % len(self.views)
        self.redraw()

    @on(Tabs.Chosen, "#views")
    def _chosen(self, event: Tabs.Chosen) -> None:
        self.action_turn(event.place - self._place)
