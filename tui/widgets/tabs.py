"""A row of tabs with a note at its right end."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual import events
from textual.message import Message

from breakeven.tui.widgets.canvas import Canvas


class Tabs(Canvas):
    """The row scrolls to keep the active tab in sight. Its owner decides which tab that is."""

    COMPONENT_CLASSES = {"tabs--active"}

    @dataclass
    class Chosen(Message):
        """The user has clicked the tab at this place."""

        tabs: "Tabs"
        place: int

        @property
        def control(self) -> "Tabs":
            return self.tabs

    _shown: tuple[Sequence[str], int, Text] = ((), 0, Text())

    def set(self, titles: Sequence[str], active: int, note: Text | str = "") -> None:
        """Show these tabs and this note. Nothing is redrawn if they are as they were."""
        shown = titles, active, Text.assemble(note)
        if shown != self._shown:
            self._shown = shown
            self.show(self._draw)

    def notify_style_update(self) -> None:
        """Draw the tabs again in the new theme's colours."""
        super().notify_style_update()
        self.show(self._draw)

    def _draw(self, width: int, _: int) -> Text:
        titles, active, note = self._shown
        looks = {active: self.get_component_rich_style("tabs--active")}
        tabs = [
            Text(f" {title} ", looks.get(place, Style()) + Style(meta={"tab": place}))
            for place, title in enumerate(titles)
        ]
        room = width - min(note.cell_len + 2, int(width * 0.35))
        first = 0
        while first < active and sum(tab.cell_len for tab in tabs[first : active + 1]) > room - 2:
            first += 1
        row = Text.assemble("‹" if first else "", *tabs[first:])
        row.truncate(room, overflow="ellipsis")
        if (left := width - row.cell_len - 2) > 3:
            note = note.copy()
            note.truncate(left, overflow="ellipsis")
            row.append(" " * (left + 1 - note.cell_len)).append_text(note)
        return row

    def on_click(self, event: events.Click) -> None:
        if "tab" in event.style.meta:
            self.post_message(self.Chosen(self, event.style.meta["tab"]))
