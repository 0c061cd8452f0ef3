"""A page of prose, tables and charts that scrolls. Prose wraps, and tables do not."""

from collections.abc import Iterable, Sequence

from rich.text import Text
from textual.binding import Binding
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from breakeven.tui.widgets.canvas import Drawing, strip_of, wrapped

Part = Text | Drawing  # a drawing is given the size of the window


def unwrapped(lines: Iterable[str]) -> Text:
    """Join lines, such as a table's, into a part that scrolls sideways and is never wrapped."""
    return Text("\n".join(lines), no_wrap=True)


class Document(ScrollView, can_focus=True, inherit_bindings=False):
    """The document lays out its parts one below another, and does so again whenever its size changes."""

    ALLOW_SELECT = False
    BINDINGS = [
        Binding("up,k", "move(-1, 0)", show=False),
        Binding("down,j", "move(1, 0)", show=False),
        Binding("left", "move(0, -12)", show=False),
        Binding("right", "move(0, 12)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home,g", "page(-10000)", show=False),
        Binding("end,G", "page(10000)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._parts: Sequence[Part] = ()
        self._lines: list[Text] = []

    def show(self, parts: Iterable[Part]) -> None:
        """Replace the contents, and keep the place to which the user has scrolled."""
        self._parts = list(parts)
        self._lay_out()

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        if not self.size:
            return
        # The scroll bars' room is always left, so that their coming and going changes no chart.
        width = self.outer_size.width - 2
        height = self.outer_size.height - 1
        self._lines = []
        for part in self._parts:
            if not isinstance(part, Text):
                self._lines += part(width, height).split()
            elif part.no_wrap:
                self._lines += part.split(allow_blank=True) or [Text()]
            else:
                self._lines += wrapped(part, width) or [Text()]
        self.virtual_size = Size(max((line.cell_len for line in self._lines), default=0), len(self._lines))
        self.refresh()

    def action_move(self, down: int, right: int) -> None:
        """Scroll by so many lines and cells."""
        self.scroll_relative(x=right, y=down, animate=False, immediate=True)

    def action_page(self, pages: int) -> None:
        """Scroll down by so many screenfuls, or up if that is negative."""
        self.action_move(pages * max(self.size.height - 2, 1), 0)

    def render_line(self, y: int) -> Strip:
        """Draw the part of one line that is in sight."""
        (left, top), base = self.scroll_offset, self.rich_style
        line = self._lines[top + y] if top + y < len(self._lines) else Text()
        return strip_of(line, base).crop_extend(left, left + self.size.width, base)
