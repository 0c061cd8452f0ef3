"""Tables of counts, pattern by pattern, side by side, with one cursor among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual import events
from textual.message import Message

from breakeven.engine.words import PATTERNS
from breakeven.tui.widgets.canvas import Canvas
from breakeven.tui.widgets.grid import ARROW_KEYS

LETTERS = list(PATTERNS)
# One hue that only darkens or lightens, as (background, text): it reads the same to every kind of colour vision.
_ON_DARK = (("#2b2848", "#dfe1e8"), ("#453d7c", "#ffffff"), ("#6a5cb8", "#ffffff"), ("#b4a1f5", "#000000"))
_ON_LIGHT = (("#ece8fb", "#22242b"), ("#cfc5f4", "#000000"), ("#a08fe3", "#000000"), ("#5b43b8", "#ffffff"))


@dataclass(frozen=True)
class HeatMap:
    """Counts of scenarios by two patterns, with the names of the two labellings."""

    down: str
    across: str
    counts: Mapping[tuple[str, str], int]


class HeatMaps(Canvas, can_focus=True):
    """Heat maps side by side, with one cursor among them."""

    BINDINGS = [*ARROW_KEYS]

    class Moved(Message):
        """The cursor has moved, or the maps under it have changed."""

    maps: Sequence[HeatMap] = ()
    _row = _column = 0  # the column counts on through all the maps

    @property
    def cell(self) -> tuple[HeatMap, str, str]:
        """The map under the cursor, and the letters of the cursor's row and column."""
        place, column = divmod(self._column, len(LETTERS))
        return self.maps[place], LETTERS[self._row], LETTERS[column]

    def set(self, maps: Sequence[HeatMap]) -> None:
        """Show these maps. The cursor starts on the first map's largest count."""
        if not self.maps and maps[0].counts:
            down, across = max(maps[0].counts, key=maps[0].counts.__getitem__)
            self._row = LETTERS.index(down)
            self._column = LETTERS.index(across)
        self.maps = maps
        self.action_move(0, 0)

    def action_move(self, down: int, right: int) -> None:
        """Move the cursor, as far as there are cells."""
        if self.maps:
            self._row = max(min(self._row + down, len(LETTERS) - 1), 0)
            self._column = max(min(self._column + right, len(self.maps) * len(LETTERS) - 1), 0)
            self.show(self._draw)
            self.post_message(self.Moved())

    def on_click(self, event: events.Click) -> None:
        if cell := event.style.meta.get("cell"):
            self.action_move(cell[0] - self._row, cell[1] - self._column)

    def notify_style_update(self) -> None:
        """Draw again in the colours of a new theme."""
        super().notify_style_update()
        if self.maps:
            self.show(self._draw)

    def _draw(self, width: int, _: int) -> Text:
        room = min(width // len(self.maps), 48)
        cell = max((room - 4) // len(LETTERS), 3)
        rows = [Text() for _ in range(len(LETTERS) + 2)]
        for place, table in enumerate(self.maps):
            lines = [Text(f"{table.down}↓ {table.across}→", "bold")]
            lines.append(Text("  " + "".join(f"{letter:^{cell}}" for letter in LETTERS), "dim"))
            for i, letter in enumerate(LETTERS):
                cells = (self._cell(place, i, j, cell) for j in range(len(LETTERS)))
                lines.append(Text.assemble((f"{letter} ", "dim"), *cells))
            for row, line in zip(rows, lines, strict=True):
                line.truncate(room, pad=True)
                row.append_text(line)
        return Text("\n").join(rows)

    def _cell(self, place: int, i: int, j: int, width: int) -> Text:
        counts = self.maps[place].counts
        column = place * len(LETTERS) + j
        count = counts.get((LETTERS[i], LETTERS[j]), 0)
        style = Style(dim=not count, meta={"cell": (i, column)})
        if count:
            ramp = _ON_DARK if self.app.current_theme.dark else _ON_LIGHT
            # The square root keeps small counts apart when one cell holds most scenarios.
            level = min(int(len(ramp) * (count / max(counts.values())) ** 0.5), len(ramp) - 1)
            style += Style(bgcolor=ramp[level][0], color=ramp[level][1], bold=level >= 2)
        text = str(count or "·")
        if (i, column) == (self._row, self._column):
            text = f"[{text}]" if len(text) + 2 <= width else text
            style += Style(color="black", bgcolor="#ffd75f", bold=True, dim=False, reverse=self.app.no_color)
        return Text(f"{text:^{width}}", style)
