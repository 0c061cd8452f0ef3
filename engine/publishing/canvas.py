"""How figures look and are saved: journal widths, embedded fonts, and lines that differ without colour."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib
from matplotlib import font_manager, style, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from breakeven.engine.publishing.subject import Subject
from breakeven.engine.render.text import printable
from breakeven.scenarios.errors import ScenarioError

SINGLE_COLUMN, DOUBLE_COLUMN = 85.0, 170.0  # mm
MM = 1 / 25.4  # inches
DPI = 600
CHARACTER = 1.45  # mm, a generous mean at the size of labels
GREY = "#666666"
FEWER_SEEDS_KEY = "fewer seeds"
# From Okabe and Ito's and Tol's palettes for colour-blind readers: cool for regression, warm for machine learning.
COLOURS = {
    "regression": ("#0072B2", "#009E73", "#332288", "#56B4E9", "#117733", "#44AA99"),
    "ml": ("#D55E00", "#882255", "#E69F00", "#CC79A7", "#999933", "#661100", "#AA4499"),
    "baseline": (GREY, "#999999"),
}
_LINES: dict[str, Any] = {"regression": "-", "ml": (0, (4, 1.6)), "baseline": (0, (1, 1.6))}
_MARKERS = {"regression": "osD^vPXp", "ml": "^vosDph<>*", "baseline": "x+12"}
_METADATA: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


class Drawing(NamedTuple):
    figure: Figure
    caption: str


class Image(NamedTuple):
    content: bytes
    caption: str
    width: float  # mm


Draw = Callable[[Subject, float | None], Drawing | None]  # given a width in mm; None if there is nothing to draw


def render(draw: Draw, subject: Subject, form: str, width: float | None = None) -> Image | None:
    """As pdf, svg or png. The user's matplotlibrc is ignored, and the file has no date in it."""
    with style.context("default"), matplotlib.rc_context(_settings()), warnings.catch_warnings():
        # An SVG holds text, and its viewer finds a font. Elsewhere a missing letter would be printed as a box.
        warnings.filterwarnings("ignore" if form == "svg" else "error", "Glyph .* missing")
        if (drawing := draw(subject, width)) is None:
            return None
        content = io.BytesIO()
        try:
            drawing.figure.savefig(content, format=form, dpi=DPI, metadata=_METADATA[form])
        except UserWarning:
            raise ScenarioError("A name in the figure has letters that its font lacks. Export it as .svg.") from None
    return Image(content.getvalue(), drawing.caption, drawing.figure.get_figwidth() / MM)


@cache
def _settings() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    preferred = [name for name in ("Arial", "Liberation Sans") if name in installed][:1]
    return {
        "font.family": [*preferred, "DejaVu Sans", "sans-serif"],
        "font.sans-serif": ["Arial", "Helvetica", "DejaVu Sans"],
        "font.size": 8,
        "axes.titlesize": 8,
        "axes.titlelocation": "left",
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "figure.labelsize": 8,
        "xtick.labelsize": 7,
        "ytick.labelsize": 7,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "legend.fontsize": 7,
        "legend.frameon": False,
        "lines.linewidth": 1.0,
        "lines.markersize": 3.6,
        "lines.markeredgewidth": 0.8,
        "text.parse_math": False,  # a name may have dollar signs
        "pdf.fonttype": 42,  # TrueType; journals refuse the default, Type 3
        "svg.fonttype": "none",
        "svg.hashsalt": "breakeven",
    }


def line_styles(families: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """For each method, given as name → family. Regression is solid with filled markers, ML dashed with open ones."""
    colours = {family: cycle(options) for family, options in COLOURS.items()}
    markers = {family: cycle(options) for family, options in _MARKERS.items()}
    return {
        name: {"color": next(colours[family]), "linestyle": _LINES[family], "marker": next(markers[family])}
        | ({"markerfacecolor": "white"} if family == "ml" else {})
        for name, family in families.items()
    }


class Sheet:
    """Panels in rows, with one legend below them."""

    def __init__(
        self, panels: int, width: float | None, *, columns: int | None = None, aspect: float = 0.8, same_y: bool = False
    ) -> None:
        self.width = width or (SINGLE_COLUMN if panels == 1 else DOUBLE_COLUMN)
        most = max(int(self.width // 40), 1)
        self.columns = min(columns or (2 if panels == 4 else 3 if panels <= 9 else 4), most, panels)
        self._height = math.ceil(panels / self.columns) * (aspect * self.width / self.columns + 6 * (panels > 1))
        self.figure = Figure(layout="constrained")
        self.panels: list[Axes] = []
        for place in range(panels):
            first = self.panels[0] if same_y and place else None
            axes = self.figure.add_subplot(math.ceil(panels / self.columns), self.columns, place + 1, sharey=first)
            axes.tick_params(labelleft=not same_y or place % self.columns == 0)
            self.panels.append(axes)
        self.legend: dict[str, Artist] = {}

    def wrapped(self, text: str) -> str:
        room = int((self.width / self.columns - 8) / CHARACTER)
        return "\n".join(textwrap.wrap(printable(text), room, break_on_hyphens=False))

    def title(self, axes: Axes, *lines: str) -> None:
        if len(self.panels) > 1:
            axes.set_title("\n".join(map(self.wrapped, lines)))

    def label(self, x: str | None, y: str | None) -> None:
        """Along the bottom and the left edge alone."""
        for place, axes in enumerate(self.panels):
            if x and place >= len(self.panels) - self.columns:
                axes.set_xlabel(x)
            if y and place % self.columns == 0:
                axes.set_ylabel(y)

    def ring(self, axes: Axes, x: Sequence[float], y: Sequence[float]) -> None:
        """Mark points that rest on fewer seeds than the others."""
        if x:
            look: dict[str, Any] = {"marker": "o", "markersize": 7.5, "markerfacecolor": "none", "markeredgewidth": 0.5}
            (self.legend[FEWER_SEEDS_KEY],) = axes.plot(x, y, linestyle="none", color=GREY, zorder=4, **look)

    def finish(self, caption: str) -> Drawing:
        if FEWER_SEEDS_KEY in self.legend:
            self.legend[FEWER_SEEDS_KEY] = self.legend.pop(FEWER_SEEDS_KEY)  # after the methods
            caption += " A ring marks a point that rests on fewer seeds than the others of its scenario."
        room = int((self.width - 16) / CHARACTER)
        labels = [textwrap.fill(printable(name), room) for name in self.legend]
        longest = min(max(map(len, labels), default=0), room)
        most = max(int(self.width // (13 + 0.9 * CHARACTER * longest)), 1)
        rows = math.ceil(len(labels) / most)
        if labels:
            self.figure.legend(
                list(self.legend.values()),
                labels,
                loc="outside lower center",
                ncols=math.ceil(len(labels) / rows),
                handlelength=3.2,
                columnspacing=1.2,
            )
        lines = rows + sum(label.count("\n") for label in labels)
        self.figure.set_size_inches(self.width * MM, (self._height + 3.8 * lines + 3) * MM)
        return Drawing(self.figure, caption)

    def size_axis(self, axes: Axes, sizes: Sequence[int]) -> None:
        axes.set_xscale("log")
        margin = max(sizes[-1] / sizes[0], 4) ** 0.05
        axes.set_xlim(sizes[0] / margin, sizes[-1] * margin)
        size_ticks(axes.xaxis, sizes, 0.72 * self.width / self.columns / (1.5 + 1.25 * len(f"{sizes[-1]:,}")))


def size_ticks(axis: Axis, sizes: Sequence[int], most: float) -> None:
    """The sizes that were run or else round numbers, spaced as if there were room for `most` labels."""
    low, high = sizes[0], sizes[-1]
    choices: list[Sequence[float]] = [sizes]
    for steps in ((1, 2, 5), (1, 3), (1,)):
        choices.append([n for power in range(7) for step in steps if low <= (n := step * 10**power) <= high])
    fitting = (ticks for ticks in choices if len(ticks) > 2 and _least_step(ticks) * most >= math.log(high / low))
    middle = [n for n in sizes if 0.35 <= math.log(n / low) / (math.log(high / low) or 1) <= 0.65]
    axis.set_major_locator(ticker.FixedLocator(next(fitting, sorted({low, *middle[:1], high}))))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    axis.set_minor_locator(ticker.NullLocator())


def _least_step(ticks: Sequence[float]) -> float:
    return min(math.log(ticks[k + 1] / ticks[k]) for k in range(len(ticks) - 1))


def gaps_kept(values: Iterable[float | None]) -> list[float]:
    """A line breaks where a value is missing."""
    return [math.nan if value is None else value for value in values]


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
