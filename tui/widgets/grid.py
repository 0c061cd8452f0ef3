"""A table that draws only the rows in sight, so that its length costs nothing."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from rich.cells import cell_len
from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size, Spacing
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from breakeven.engine.printable import printable
from breakeven.engine.render.text import cell_text, is_number
from breakeven.tui.widgets.canvas import line_of, notice, strip_of

ROWS_MEASURED = 160  # from the top, and as many again from the rest
WIDEST_COLUMN = 48
WIDEST_LAST_COLUMN = 240
ARROW_KEYS = (
    Binding("up,k", "move(-1, 0)", show=False),
    Binding("down,j", "move(1, 0)", show=False),
    Binding("left", "move(0, -1)", show=False),
    Binding("right", "move(0, 1)", show=False),
)


def _text(value: Any) -> Text:
    if isinstance(value, Text):
        return value.copy()
    return Text(_plain(value), "dim" if value is None else "")


def _plain(value: Any) -> str:
    if isinstance(value, Text):
        return value.plain
    return cell_text(value[:WIDEST_LAST_COLUMN] if isinstance(value, str) else value)[: WIDEST_LAST_COLUMN + 1]


class Grid(ScrollView, can_focus=True, inherit_bindings=False):
    """The cursor is on a row, or with `cells` on one cell.

    The first `pinned` columns stay in sight as others scroll.
    """

    ALLOW_SELECT = False
    COMPONENT_CLASSES = {"grid--header", "grid--cursor"}
    BINDINGS = [
        *ARROW_KEYS,
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home,g", "end(-1)", show=False),
        Binding("end,G", "end(1)", show=False),
    ]

    @dataclass
    class Moved(Message):
        """The user has moved the cursor."""

        grid: "Grid"

    @dataclass
    class Opened(Message):
        """A double click, which does what Enter does."""

        grid: "Grid"

    def __init__(self, *, id: str | None = None, classes: str = "", cells: bool = False, pinned: int = 0) -> None:
        super().__init__(id=id, classes=classes)
        self.columns: Sequence[str] = ()
        self.rows: Sequence[Sequence[Any]] = ()
        self.row = 0
        self.column = pinned
        self._cells = cells
        self._pinned = pinned
        self._widths: list[int] = []
        self._edges = [0]
        self._right: set[int] = set()
        self._empty = notice("")

    def show(
        self,
        columns: Sequence[str],
        rows: Sequence[Sequence[Any]],
        *,
        right: Collection[int] = (),
        empty: str | Text = "",
    ) -> None:
        """Numbers, and the columns listed in `right`, are aligned on the right. `empty` is shown for no rows."""
        self.columns = [printable(name) for name in columns]
        self.rows = rows
        self._empty = notice(empty)
        step = max(len(rows) // ROWS_MEASURED, 1)
        sample = [*rows[:ROWS_MEASURED], *rows[: ROWS_MEASURED - 1 : -step]]
        self._widths = []
        for j, name in enumerate(self.columns):
            texts = [name, *(_plain(row[j]) for row in sample)]
            widest_allowed = WIDEST_LAST_COLUMN if j == len(columns) - 1 else WIDEST_COLUMN
            self._widths.append(min(max(map(cell_len, texts)), widest_allowed))
        self._right = {j for j in range(len(columns)) if j in right or any(is_number(row[j]) for row in sample)}
        self._edges = [0, *accumulate(width + 2 for width in self._widths)]
        self.virtual_size = Size(self._edges[-1], len(rows) + 1) if rows else Size(0, 0)
        self.row = max(min(self.row, len(rows) - 1), 0)
        self.column = max(min(self.column, len(columns) - 1), self._pinned)
        self.refresh()

    def point_at(self, row: int, column: int | None = None) -> None:
        """Move the cursor as near to this place as there are cells, and scroll to it. No message is posted."""
        before = self.row
        self.row = max(min(row, len(self.rows) - 1), 0)
        if column is not None:
            self.column = max(min(column, len(self.columns) - 1), self._pinned)
        self._reveal()
        for changed in (before, self.row):
            self.refresh_line(changed + 1)

    def _reveal(self) -> None:
        if not self.rows or not self.size:
            return
        left = self.scroll_offset.x
        width = 1
        if self._cells and self.column < len(self._widths):
            left = self._edges[self.column]
            width = self._widths[self.column] + 2
        margin = Spacing(1, 0, 0, self._edges[self._pinned] if self._cells else 0)
        self.scroll_to_region(
            Region(left, self.row + 1, width, 1), spacing=margin, animate=False, force=True, immediate=True
        )

    def on_resize(self) -> None:
        self.call_after_refresh(self._reveal)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Left and right are the screen's, where this has no use for them."""
        is_sideways = action == "move" and parameters[1] != 0
        return not is_sideways or self._cells or self.max_scroll_x > 0

    def action_move(self, down: int, right: int) -> None:
        """Move the cursor. Where it covers a whole row, left and right scroll instead."""
        if right and not self._cells:
            self.scroll_relative(x=12 * right, animate=False)
        elif self.rows:
            self.point_at(self.row + down, self.column + right)
            self.post_message(self.Moved(self))

    def action_page(self, direction: int) -> None:
        """Move the cursor a screenful down (1) or up (-1)."""
        self.action_move(direction * max(self.size.height - 2, 1), 0)

    def action_end(self, direction: int) -> None:
        """Move the cursor to the last row (1) or the first (-1)."""
        self.action_move(direction * len(self.rows), 0)

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at and at.y > 0 and (row := at.y - 1 + self.scroll_offset.y) < len(self.rows):
            self.point_at(row, bisect_right(self._edges, at.x + self.scroll_offset.x) - 1)
            self.post_message(self.Moved(self))
            if event.chain == 2:
                self.post_message(self.Opened(self))

    def render_line(self, y: int) -> Strip:
        """Draw one line of the window. Line 0 is the header, however far the rows have scrolled."""
        base, width = self.rich_style, self.size.width
        if not self.rows:
            return line_of(list(self._empty(*self.size).split()), y, width, base)
        row = y - 1 + self.scroll_offset.y
        left = self.scroll_offset.x
        is_header = y == 0
        if is_header:
            base += self.get_component_rich_style("grid--header")
        elif row >= len(self.rows):
            return Strip.blank(width, base)
        has_cursor = not is_header and row == self.row
        cursor = self.get_component_rich_style("grid--cursor") if has_cursor else None
        values = self.columns if is_header else self.rows[row]
        segments: list[Segment] = []
        for j, room in enumerate(self._widths):
            if j >= self._pinned and (self._edges[j + 1] <= left or self._edges[j] >= left + width):
                segments.append(Segment(" " * (room + 2), base))
                continue
            text = _text(values[j])
            text.truncate(room, overflow="ellipsis")
            text.align("right" if j in self._right else "left", room)
            text.pad(1)
            segments += strip_of(text, base + cursor if not self._cells or j == self.column else base)
        whole = Strip(segments)
        pinned = self._edges[self._pinned]
        visible = Strip.join([whole.crop(0, pinned), whole.crop(left + pinned, left + width)])
        return visible.adjust_cell_length(width, base if self._cells else base + cursor)
