"""Line charts drawn by plotext, as Rich text.

Regression is blue and drawn in dots, machine learning is orange and drawn in blocks, and every line carries its
own letter. So families and methods can be told apart without colour. The legend goes below the plot.
"""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import plotext
from rich.text import Text

from store.queries import Point

# Of the terminal's 256 colours, these have enough contrast on both black and white.
_COLOURS = {
    "regression": (33, 37, 99, 31, 63, 67),
    "ml": (166, 136, 168, 130, 160, 131, 172, 162),
    "baseline": (244,),
}
_STROKES = {"regression": ("braille", "⠒⠒"), "ml": ("hd", "▄▄"), "baseline": ("·", "··")}
_FIGURE = threading.Lock()  # plotext has one figure per process


@dataclass(frozen=True)
class Style:
    family: str
    colour: int
    letter: str


@dataclass(frozen=True)
class Line:
    name: str
    style: Style
    x: Sequence[float]
    y: Sequence[float]


def styles_for(families: dict[str, str]) -> dict[str, Style]:
    """A style for each method, given as name → family. The letter comes from the name where one is free."""
    colours = {family: cycle(options) for family, options in _COLOURS.items()}
    taken: set[str] = set()
    styles = {}
    for name, family in families.items():
        options = (name.rpartition("_")[2] + name).upper() + "123456789"
        letter = next((c for c in options if c.isascii() and c.isalnum() and c not in taken), "*")
        taken.add(letter)
        styles[name] = Style(family, next(colours[family]), letter)
    return styles


def curve_lines(points: Sequence[Point]) -> list[Line]:
    styles = styles_for({point.method: point.family for point in points})
    lines = []
    for method, style in styles.items():
        own = [(point.n, point.mean) for point in points if point.method == method and point.mean is not None]
        if own:
            lines.append(Line(method, style, [n for n, _ in own], [mean for _, mean in own]))
    return lines


def draw(lines: Sequence[Line], width: int, height: int, *, log_x: bool = False) -> Text:
    place = math.log if log_x else float
    xs = sorted({x for line in lines for x in line.x})
    bottom, top = min(min(line.y) for line in lines), max(max(line.y) for line in lines)
    margin = max(0.02 * (top - bottom), 0.002 * max(abs(top), 1))
    bottom, top = bottom - margin, top + margin
    y_ticks = _round_ticks(bottom, top, height // 2)
    low, high = place(xs[0]), place(xs[-1])
    low, high = (low, high) if low < high else (low - 1, high + 1)
    x_ticks = _spaced(xs, [(place(x) - low) / (high - low) * (width - 8) for x in xs])
    with _FIGURE:
        figure = plotext.figure
        figure.clear()
        plotext.terminal.limit(False, False)
        figure.theme("colorless").plot_size(width, height)
        figure.ruler("x").lim(low, high).ticks([place(x) for x in x_ticks], [f"{x:g}" for x in x_ticks])
        figure.ruler("y").lim(bottom, top).ticks(list(y_ticks), list(y_ticks.values()))
        for line in reversed(lines):
            stroke = plotext.marker(_STROKES[line.style.family][0], line.style.colour)
            figure.draw(figure.signal([place(x) for x in line.x], list(line.y), marker=stroke).lines())
        for turn, line in enumerate(lines):
            # Letters of neighbouring lines stand at different sizes, so that none hides another.
            marked = sorted({(len(line.x) - 1 - turn - k * max(len(lines), 7)) % len(line.x) for k in range(3)})
            letter = plotext.marker(line.style.letter, plotext.pixel(line.style.colour, style="bold"))
            figure.draw(figure.signal([place(line.x[i]) for i in marked], [line.y[i] for i in marked], marker=letter))
        return Text.from_ansi(figure.build().string().rstrip("\n"), no_wrap=True, overflow="crop")


def legend(lines: Sequence[Line]) -> Text:
    text = Text()
    for line in lines:
        colour = f"color({line.style.colour})"
        text.append(_STROKES[line.style.family][1], colour).append(line.style.letter, f"bold {colour}")
        text.append(f"\N{NO-BREAK SPACE}{line.name}  ")
    return text


def _round_ticks(low: float, high: float, most: int) -> dict[float, str]:
    """Round numbers within the range, with their labels."""
    rough = (high - low) / max(most, 5)
    power = math.floor(math.log10(rough))
    step = next(factor * 10.0**power for factor in (1, 2, 5, 10) if factor * 10.0**power >= rough)
    digits = max(0, -math.floor(math.log10(step) + 1e-9))
    ticks = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return {tick: f"{tick:.{digits}f}" if abs(tick) < 1e7 and digits < 7 else f"{tick:.3g}" for tick in ticks}


def _spaced(values: Sequence[float], columns: Sequence[float]) -> list[float]:
    """The values whose labels have room, the first and the last among them."""
    room = len(f"{values[-1]:g}") + 3
    kept = [0]
    for i in range(1, len(values)):
        if columns[i] - columns[kept[-1]] >= room and (columns[-1] - columns[i] >= room or i == len(values) - 1):
            kept.append(i)
    return [values[i] for i in kept]
