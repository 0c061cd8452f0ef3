"""Line charts drawn by plotext, as Rich text.

Regression is blue and drawn in dots, machine learning is orange and drawn in blocks, and every line carries its
own letter. So families and methods can be told apart without colour. The legend goes below the plot.
"""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

from rich.text import Text

from breakeven.engine.methods import METHODS
from breakeven.engine.render import parts
from breakeven.engine.render.parts import FEWER_SEEDS

# Of the terminal's 256 colours, these have enough contrast on both black and white.
_COLOURS = {
    "regression": (33, 37, 99, 31, 63, 67),
    "ml": (166, 136, 168, 130, 160, 131, 172, 162),
    "baseline": (244,),
}
_STROKES = {
    "regression": ("braille", "⠒⠒"),
    "ml": ("hd", "▄▄"),
    "baseline": ("·", "··"),
    "reference": ("╌", "╌╌"),
}
_GREY = 244
_LEAD_LABEL = "lead"
_FIGURE = threading.Lock()  # plotext has one figure per process


@dataclass(frozen=True)
class Style:
    """How a line looks: its family's stroke, one of 256 colours, and the letter that marks it."""

    family: str
    colour: int
    letter: str


@dataclass(frozen=True)
class Line:
    """One line of a terminal chart, with all that is drawn along it."""

    name: str
    style: Style
    x: Sequence[float]
    y: Sequence[float]
    strands: Sequence[tuple[Sequence[float], Sequence[float]]] = ()  # the x and y of thin lines behind it
    joined: bool = True
    band: Sequence[tuple[float, float]] = ()  # a lower and an upper limit at each x
    symbol: str = ""  # drawn in place of the family's stroke
    flagged: Sequence[float] = ()  # the x of points that rest on fewer seeds than the others


CEILING = Style("reference", 71, " ")
_ZERO = Style("reference", 33, " ")
_DIAGONAL = Style("baseline", 240, " ")
_ESTIMATE = Style("ml", 166, " ")
_BAND = Style("ml", _GREY, " ")
_LEADERS = {
    "ml": ("▲", Style("ml", 166, " ")),
    "regression": ("▼", Style("regression", 33, " ")),
    "undecided": ("○", Style("baseline", _GREY, " ")),
    None: ("?", Style("baseline", _GREY, " ")),
}


def load_plotext() -> Any:
    """Import plotext. That takes a tenth of a second, which the app spends after its first paint."""
    import plotext

    return plotext


def styles_for(families: Mapping[str, str]) -> dict[str, Style]:
    """Give a style to each method, given with its family. A user's method takes a free letter from its name."""
    letters = {name: METHODS[name].letter for name in families if name in METHODS}
    for name in sorted(families.keys() - letters.keys()):
        options = (name.rpartition("_")[2] + name).upper() + "123456789"
        letters[name] = next((c for c in options if c.isascii() and c.isalnum() and c not in letters.values()), "*")
    colours = {family: cycle(options) for family, options in _COLOURS.items()}
    return {name: Style(family, next(colours[family]), letters[name]) for name, family in families.items()}


def series_styles(names: Sequence[str]) -> dict[str, Style]:
    """Give styles to series that are not methods: all in dots, with neighbours in unlike colours."""
    colours = cycle(colour for pair in zip(_COLOURS["regression"], _COLOURS["ml"], strict=False) for colour in pair)
    lettered = styles_for(dict.fromkeys(names, "regression"))
    return {name: Style(style.family, next(colours), style.letter) for name, style in lettered.items()}


def family_colour(family: str) -> str:
    """Give a family's main colour, as a Rich style."""
    return f"color({_COLOURS[family][0]})"


def is_drawable(value: float | None) -> bool:
    """Say whether a value exists, and is small enough for the width of an axis not to overflow."""
    return value is not None and abs(value) < 1e300


def lines_of(marks: Sequence[parts.Mark], styles: Mapping[str, Style], *, bands: bool = False) -> list[Line]:
    """Turn the marks that a terminal can show into lines. A method that has no style is left out."""
    lines = []
    for mark in marks:
        if isinstance(mark, parts.Series) and mark.name in styles:
            lines.append(_line(mark, styles[mark.name], mark.bars if bands else ()))
        elif isinstance(mark, parts.Estimate):
            lines.append(_line(mark, _ESTIMATE, ()))
        elif isinstance(mark, parts.Points):
            symbol, style = _LEADERS[mark.leader]
            lines.append(Line(mark.name, style, mark.x, mark.y, joined=False, symbol=symbol))
    xs = [x for line in lines for x in line.x]
    if not xs:
        return []
    for mark in marks:  # these go behind the others
        if isinstance(mark, parts.Rule) and is_drawable(mark.y):
            style = CEILING if mark.y else _ZERO
            lines.append(Line(mark.name, style, (min(xs), max(xs)), (mark.y, mark.y)))
        elif isinstance(mark, parts.Diagonal):
            lines.append(Line("", _DIAGONAL, (0, mark.end), (0, mark.end)))
        elif isinstance(mark, parts.Estimate):
            heights = [y if limits else None for y, limits in zip(mark.y, mark.band, strict=True)]
            lines.append(_line(parts.Series("", mark.x, heights), _BAND, mark.band))
    return [line for line in lines if line.x]


def _line(mark: parts.Series | parts.Estimate, style: Style, limits: Sequence[parts.Limits]) -> Line:
    kept = [k for k, y in enumerate(mark.y) if is_drawable(y) and is_drawable(mark.x[k])]
    x = [mark.x[k] for k in kept]
    y = [mark.y[k] or 0.0 for k in kept]
    band = []
    if any(limits):
        for k, height in zip(kept, y, strict=True):
            pair = limits[k]
            band.append(pair if pair and all(map(is_drawable, pair)) else (height, height))
    return Line(mark.name, style, x, y, band=band, flagged=[each for each in mark.flagged if each in x])


def y_range(lines: Sequence[Line]) -> tuple[float, float]:
    """Find the lowest and the highest value that the lines draw."""
    values = [y for line in lines for y in line.y]
    for line in lines:
        values += [y for limits in line.band for y in limits]
        values += [y for _, strand in line.strands for y in strand]
    return min(values), max(values)


def draw(
    lines: Sequence[Line],
    width: int,
    height: int,
    *,
    log_x: bool = False,
    log_y: bool = False,
    round_x: bool = False,
    x_names: Sequence[str] = (),
    y_limits: tuple[float, float] | None = None,
    cursor: float | None = None,
    leaders: Mapping[int, Style] | None = None,
) -> Text:
    """Draw the lines, the earlier ones over the later.

    Ticks stand at the lines' own x values, or at round numbers with `round_x`. `cursor` is the x of a vertical rule.
    `leaders` takes the last row for a strip that shows the given style at each x. `x_names` label x = 0, 1, 2…
    `log_y` is for lines without bands or strands.
    """
    if log_y:
        lines = [replace(line, y=[math.log10(y) for y in line.y]) for line in lines]
    place: Callable[[float], float] = math.log if log_x else float
    xs = sorted({x for line in lines for x in line.x} | set(leaders or ()))
    bottom, top = y_limits or y_range(lines)
    margin = 0.02 * (top - bottom) if top - bottom > 1e-9 * abs(top) else 0.002 * max(abs(top), 1)
    bottom, top = bottom - margin, top + margin
    y_ticks = (_log_ticks if log_y else _round_ticks)(bottom, top, height // 2)
    low, high = place(xs[0]), place(xs[-1])
    if high - low <= 1e-12 * abs(high):
        low -= max(1, abs(low) / 100)
        high += max(1, abs(high) / 100)
    if x_names:
        low = -0.5
        high = len(x_names) - 0.5
        x_ticks = {float(x): name for x, name in enumerate(x_names)}
    elif round_x and not log_x:
        x_ticks = _round_ticks(low, high, width // 10)
    else:
        x_ticks = {x: f"{x:g}" for x in _spaced(xs, [(place(x) - low) / (high - low) * (width - 8) for x in xs])}
    plotext = load_plotext()
    with _FIGURE:
        figure = plotext.figure
        figure.clear()
        plotext.terminal.limit(False, False)
        figure.theme("colorless").plot_size(width, height - bool(leaders))
        figure.ruler("x").lim(low, high).ticks([place(x) for x in x_ticks], list(x_ticks.values()))
        figure.ruler("y").lim(bottom, top).ticks(list(y_ticks), [y.rjust(len(_LEAD_LABEL)) for y in y_ticks.values()])
        if cursor is not None and xs[0] <= cursor <= xs[-1]:
            figure.draw(figure.signal([place(cursor)] * 2, [bottom, top], marker=plotext.marker("┊", _GREY)).lines())
        _plot(figure, lines, place)
        text = Text.from_ansi(figure.build().string().rstrip("\n"), no_wrap=True, overflow="crop")
    if leaders and (left := text.plain.find("┌") + 1):
        columns = width - left - 1
        at = {round((place(x) - low) / (high - low) * (columns - 1)): style for x, style in sorted(leaders.items())}
        text.append("\n" + _LEAD_LABEL.rjust(left - 1) + " ", "dim").append_text(_strip(at))
    return text


def _plot(figure: Any, lines: Sequence[Line], place: Callable[[float], float]) -> None:
    plotext = load_plotext()

    def signal(x: Sequence[float], y: Sequence[float], symbol: str, colour: int, look: str | None = None) -> Any:
        marker = plotext.marker(symbol, plotext.pixel(colour, style=look))
        return figure.signal([place(each) for each in x], list(y), marker=marker)

    for line in reversed(lines):
        if line.band:
            edges = zip(*line.band, strict=True)
            lower, upper = (signal(line.x, edge, "░", line.style.colour) for edge in edges)
            figure.draw(upper.lines().fill(lower).density("full"))
    for line in lines:
        for x, y in line.strands:
            figure.draw(signal(x, y, "braille", _GREY).lines())
    for line in reversed(lines):
        stroke = line.symbol or _STROKES[line.style.family][0]
        figure.draw(signal(line.x, line.y, stroke, line.style.colour).lines(line.joined))
    for turn, line in reversed(list(enumerate(lines))):
        # Letters of neighbouring lines stand at different sizes, so that none hides another.
        step = max(len(lines), 7, len(line.x) // 3)
        marked = sorted({(len(line.x) - 1 - turn - k * step) % len(line.x) for k in range(3 if len(lines) < 9 else 1)})
        if line.style.letter.strip():
            x = [line.x[i] for i in marked]
            y = [line.y[i] for i in marked]
            figure.draw(signal(x, y, line.style.letter, line.style.colour, "bold"))
    for line in reversed(lines):
        if line.flagged:
            y = [line.y[line.x.index(x)] for x in line.flagged]
            figure.draw(signal(line.flagged, y, FEWER_SEEDS, line.style.colour, "bold"))


def _strip(at: Mapping[int, Style]) -> Text:
    """Put each style's letter in its column, with its family's stroke as far as halfway to the next."""
    text = Text(" " * min(at))
    for column in range(min(at), max(at) + 1):
        style = at[min(at, key=lambda other: abs(other - column))]
        colour = family_colour(style.family)
        if column in at:
            text.append(style.letter, f"bold {colour}")
        else:
            text.append(_STROKES[style.family][1][0], colour)
    return text


def swatch(style: Style) -> Text:
    """Draw a piece of a line with its letter, for a legend."""
    colour = f"color({style.colour})"
    return Text.assemble((_STROKES[style.family][1], colour), (style.letter, f"bold {colour}"))


def legend(lines: Sequence[Line]) -> Text:
    """List the lines that have a name."""
    text = Text()
    for line in lines:
        if not line.name:
            continue
        mark = Text(line.symbol, f"color({line.style.colour})") if line.symbol else swatch(line.style)
        mark.rstrip()
        text.append_text(mark).append(f"\N{NO-BREAK SPACE}{line.name}  ")
    if any(line.flagged for line in lines):
        text.append(f"{FEWER_SEEDS}\N{NO-BREAK SPACE}fewer\N{NO-BREAK SPACE}seeds  ")
    return text


def _round_ticks(low: float, high: float, most: int) -> dict[float, str]:
    """Choose round numbers within the range, with their labels."""
    rough = (high - low) / max(most, 5)
    power = math.floor(math.log10(rough))
    step = next(factor * 10.0**power for factor in (1, 2, 5, 10) if factor * 10.0**power >= rough)
    digits = max(0, -math.floor(math.log10(step) + 1e-9))
    ticks = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return {tick: f"{tick:.{digits}f}" if abs(tick) < 1e7 and digits < 7 else f"{tick:.3g}" for tick in ticks}


def _log_ticks(low: float, high: float, most: int) -> dict[float, str]:
    """The range and the ticks' places are logarithms to base 10."""
    if high - low < 1:
        return {math.log10(y): label for y, label in _round_ticks(10**low, 10**high, most).items()}
    values = [factor * 10.0**power for power in range(math.floor(low), math.ceil(high) + 1) for factor in (1, 3)]
    return {math.log10(y): f"{y:,.7g}" for y in values if low <= math.log10(y) <= high}


def _spaced(values: Sequence[float], columns: Sequence[float]) -> list[float]:
    """Keep the values whose labels have room, the first and the last among them."""
    room = len(f"{values[-1]:g}") + 3
    kept = [0]
    for i in range(1, len(values)):
        if columns[i] - columns[kept[-1]] >= room and (columns[-1] - columns[i] >= room or i == len(values) - 1):
            kept.append(i)
    return [values[i] for i in kept]
