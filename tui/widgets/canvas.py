"""A widget that is drawn anew for whatever size it has."""

from collections.abc import Callable, Sequence

from rich.console import Console
from rich.style import Style
from rich.text import Text
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

Drawing = Callable[[int, int], Text]
SMALLEST_CHART = Size(24, 6)
_CONSOLE = Console()  # only to turn text into segments


def strip_of(text: Text, base: Style) -> Strip:
    """Turn one line of text into a strip, over a base style."""
    text = Text.assemble(text, end="")
    return Strip(text.render(_CONSOLE)).apply_style(base)


def line_of(lines: Sequence[Text], y: int, width: int, base: Style) -> Strip:
    """Give line `y` at the full width. Below the last line it is blank."""
    return strip_of(lines[y] if y < len(lines) else Text(), base).adjust_cell_length(width, base)


def wrapped(text: Text, width: int) -> list[Text]:
    """Rich would break at a no-break space, so a blank that it takes for a letter stands in meanwhile."""
    text = text.copy()
    text.plain = text.plain.replace("\N{NO-BREAK SPACE}", "\N{BRAILLE PATTERN BLANK}")
    lines = list(text.wrap(_CONSOLE, max(width, 1))) if text else []
    for line in lines:
        line.plain = line.plain.replace("\N{BRAILLE PATTERN BLANK}", " ")
    return lines


def notice(message: str | Text) -> Drawing:
    """A message in the middle of the space: what an empty screen says."""

    def draw(width: int, height: int) -> Text:
        lines = wrapped(Text.assemble(message), min(width - 2, 68))
        for line in lines:
            line.rstrip()
            line.align("center", width)
        return Text("\n" * max((height - len(lines)) // 2, 0)) + Text("\n").join(lines)

    return draw


def press(before: str, key: str, after: str) -> Text:
    """Write advice to press a key, between two pieces of text."""
    return Text.assemble(before, " Press ", (f" {key} ", "bold reverse"), " ", after)


def chart_over(draw: Drawing, below: Text | None = None) -> Drawing:
    """A chart with its legend under it, or a request for more room."""

    def both(width: int, height: int) -> Text:
        legend = wrapped(below or Text(), width)
        if height - len(legend) < SMALLEST_CHART.height:
            legend = []
        if width < SMALLEST_CHART.width or height < SMALLEST_CHART.height:
            return notice("Too small for a chart.")(width, height)
        return Text("\n").join([draw(width, height - len(legend)), *legend])

    return both


class Canvas(Widget):
    """A widget that shows a drawing, and keeps its lines until the size changes."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._drawing: Drawing = notice("")
        self._drawn: tuple[Size, list[Text]] | None = None

    def show(self, drawing: Drawing) -> None:
        """Replace the drawing with this one."""
        self._drawing = drawing
        self._drawn = None
        self.refresh()

    def render_line(self, y: int) -> Strip:
        """Give one line of the drawing."""
        if self._drawn is None or self._drawn[0] != self.size:
            self._drawn = self.size, list(self._drawing(*self.size).split())
        return line_of(self._drawn[1], y, self.size.width, self.rich_style)


class Caption(Canvas):
    """Text that wraps within a height set by the style sheet, so that a change never moves the layout."""

    _texts: tuple[Text, ...] = ()

    def say(self, *parts: Text | str) -> None:
        """Several parts share the height equally."""
        texts = tuple(Text.assemble(part) for part in parts)
        if texts != self._texts:
            self._texts = texts
            self.show(self._draw)

    def _draw(self, width: int, height: int) -> Text:
        share = max(height // max(len(self._texts), 1), 1)
        return Text("\n").join(line for text in self._texts for line in _fitted(text, width, share))


def _fitted(text: Text, width: int, height: int) -> list[Text]:
    lines = wrapped(text, width)
    if len(lines) > height:
        last = lines[height - 1]
        last.rstrip()
        last.append(" ").append_text(lines[height])
        last.truncate(width, overflow="ellipsis")
    return lines[:height]
