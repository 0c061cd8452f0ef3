"""Charts as matplotlib figures: journal widths, embedded fonts, and lines that differ without colour."""

import io
import math
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import cycle, pairwise
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib import font_manager, style, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from numpy.typing import NDArray

from breakeven.engine.printable import printable
from breakeven.engine.render import parts
from breakeven.engine.render.parts import Chart, Limits
from breakeven.scenarios.errors import ScenarioError

SINGLE_COLUMN = 85.0  # mm
DOUBLE_COLUMN = 170.0
MOST_AT_FULL_SIZE = 40  # points in a panel
MOST_MARKED = 20  # a longer line has a marker at only every sixth point
BAND = "#CFE0EE"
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
_LEADERS: dict[str | None, dict[str, Any]] = {
    "regression": {"color": COLOURS["regression"][0], "marker": "o"},
    "ml": {"color": COLOURS["ml"][0], "marker": "^", "markerfacecolor": "white"},
    "undecided": {"color": GREY, "marker": "x"},
    None: {"color": GREY, "marker": "s", "markerfacecolor": "white"},
}


class Image(NamedTuple):
    """A figure's file, with its caption and width."""

    content: bytes
    caption: str
    width: float  # mm


def figure_of(chart: Chart, width: float | None = None) -> Figure:
    """Draw a chart, `width` mm wide. The user's matplotlibrc is ignored."""
    with style.context("default"), matplotlib.rc_context(_settings()):
        return _Drawing(chart, width).finish()


def caption_of(chart: Chart) -> str:
    """Give the chart's caption, with the meaning of the rings if its figure has any."""
    marks = [mark for panel in chart.panels for mark in panel.marks]
    if any(mark.flagged for mark in marks if isinstance(mark, parts.Series | parts.Estimate)):
        return f"{chart.caption} A ring marks a point that rests on fewer seeds than the others of its scenario."
    return chart.caption


def image_of(chart: Chart, form: str, width: float | None = None) -> Image:
    """Draw a chart as pdf, svg or png. The file has no date in it."""
    with style.context("default"), matplotlib.rc_context(_settings()), warnings.catch_warnings():
        # An SVG holds text, and its viewer finds a font. Elsewhere a missing letter would be printed as a box.
        warnings.filterwarnings("ignore" if form == "svg" else "error", "Glyph .* missing")
        figure = _Drawing(chart, width).finish()
        content = io.BytesIO()
        try:
            figure.savefig(content, format=form, dpi=DPI, metadata=_METADATA[form])
        except UserWarning:
            raise ScenarioError("A name in the figure has letters that its font lacks. Export it as .svg.") from None
    return Image(content.getvalue(), caption_of(chart), figure.get_figwidth() / MM)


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
    """Style each method by its family: regression is solid with filled markers, and ML dashed with open ones."""
    colours = {family: cycle(options) for family, options in COLOURS.items()}
    markers = {family: cycle(options) for family, options in _MARKERS.items()}
    return {
        name: {"color": next(colours[family]), "linestyle": _LINES[family], "marker": next(markers[family])}
        | ({"markerfacecolor": "white"} if family == "ml" else {})
        for name, family in families.items()
    }


class _Drawing:
    """Panels in rows, with one legend below them."""

    def __init__(self, chart: Chart, width: float | None) -> None:
        count = len(chart.panels)
        self.chart = chart
        self.width = width or (SINGLE_COLUMN if count == 1 else DOUBLE_COLUMN)
        usual_columns = 2 if count == 4 else 3 if count <= 9 else 4
        self.columns = min(chart.columns or usual_columns, max(int(self.width // 40), 1), count)
        self.rows = math.ceil(count / self.columns)
        self.panel_width = self.width / self.columns
        self.styles = line_styles(chart.families)
        self.legend: dict[str, Artist] = {}
        self.figure = Figure(layout="constrained")
        for place, panel in enumerate(chart.panels):
            self._panel(place, panel)
        if chart.sides:
            _name_sides(self.figure.axes[0], *chart.sides)

    def _wrapped(self, text: str, share: float = 1) -> str:
        """Wrap text to this share of a panel's width."""
        room = int((share * self.panel_width - 8) / CHARACTER)
        return "\n".join(textwrap.wrap(printable(text), room, break_on_hyphens=False))

    def _panel(self, place: int, panel: parts.Panel) -> None:
        chart = self.chart
        first = self.figure.axes[0] if chart.same_y and place else None
        axes = self.figure.add_subplot(self.rows, self.columns, place + 1, sharey=first)
        is_left = place % self.columns == 0
        is_bottom = place >= len(chart.panels) - self.columns
        axes.tick_params(labelleft=is_left or not chart.same_y)
        if panel.y.sizes:
            axes.set_yscale("log")
            _size_ticks(axes.yaxis, panel.y.sizes, 7)
        for order, mark in enumerate(panel.marks):
            self._mark(axes, panel, mark, order)
        self._x_axis(axes, panel.x)
        if panel.y.limits:
            axes.set_ylim(panel.y.limits)
        if len(chart.panels) > 1:
            axes.set_title("\n".join(map(self._wrapped, panel.title)))
        axes.set_xlabel(self._wrapped(panel.x.label) or (chart.x_label if is_bottom else ""))
        axes.set_ylabel(panel.y.label or (self._wrapped(chart.y_label, chart.aspect) if is_left else ""))

    def _x_axis(self, axes: Axes, axis: parts.Axis) -> None:
        if sizes := axis.sizes:
            axes.set_xscale("log")
            margin = max(sizes[-1] / sizes[0], 4) ** 0.05
            axes.set_xlim(sizes[0] / margin, sizes[-1] * margin)
            _size_ticks(axes.xaxis, sizes, 0.72 * self.panel_width / (1.5 + 1.25 * len(f"{sizes[-1]:,}")))
        elif axis.levels is not None:
            texts = [self._wrapped(level) for level in axis.levels]
            is_crowded = CHARACTER * (max(map(len, texts), default=0) + 0.5) * len(texts) > self.panel_width - 6
            slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
            axes.set_xticks(range(len(texts)), texts, **slant)
        else:
            axes.xaxis.set_major_locator(ticker.MaxNLocator(6, integer=axis.is_whole, steps=[1, 2, 5, 10]))
        if axis.limits:
            axes.set_xlim(axis.limits)

    def _mark(self, axes: Axes, panel: parts.Panel, mark: parts.Mark, order: int) -> None:
        match mark:
            case parts.Series():
                self._series(axes, mark, order, is_joined=panel.x.levels is None)
            case parts.Estimate():
                self._estimate(axes, mark)
            case parts.Points():
                count = sum(len(each.x) for each in panel.marks if isinstance(each, parts.Points))
                self._points(axes, mark, is_dense=count > MOST_AT_FULL_SIZE)
            case parts.Crossing():
                self._crossing(axes, mark)
            case parts.Rule(y, ""):
                axes.axhline(y, color=GREY, linewidth=0.6)
            case parts.Rule(y, name):
                self.legend[name] = axes.axhline(y, color="black", linewidth=0.7, linestyle=(0, (7, 2, 1, 2)))
            case parts.Diagonal(end):
                axes.plot((0, end), (0, end), color="#BBBBBB", linewidth=0.6)
            case parts.Strip(name, low, middle, high):
                axes.axhspan(low, high, color="#EEEEEE", linewidth=0, zorder=0)
                ticks = list(axes.get_yticks())
                axes.set_yticks([*ticks, middle], [*(f"{tick:,.0f}" for tick in ticks), name])

    def _series(self, axes: Axes, series: parts.Series, order: int, *, is_joined: bool) -> None:
        look = dict(self.styles[series.name])
        heights = np.array(series.y, dtype=float)  # None becomes NaN, at which a line breaks
        if series.bars:
            lengths = np.abs(_edges(series.bars) - heights)
            axes.errorbar(
                series.x, heights, lengths, fmt="none", ecolor=look["color"], elinewidth=0.6, capsize=1.2, capthick=0.6
            )
        elif len(heights) > MOST_MARKED:
            look["markevery"] = (1 + order % 6, 6)
        if not is_joined:
            look["linestyle"] = "none"
        (self.legend[series.name],) = axes.plot(series.x, heights, zorder=3, clip_on=bool(series.bars), **look)
        self._ring(axes, series)

    def _estimate(self, axes: Axes, line: parts.Estimate) -> None:
        (self.legend[line.name],) = axes.plot(line.x, line.y, color="black", marker="o", markersize=2.6, zorder=3)
        self._ring(axes, line)
        if any(line.band):
            self.legend["95% band"] = axes.fill_between(line.x, *_edges(line.band), color=BAND, linewidth=0)
            axes.vlines(line.x, *_edges(line.band), color=BAND, linewidth=2, zorder=1)  # a lone size has no area
            axes.vlines(line.x, *_edges(line.bars), color="black", linewidth=0.6)

    def _ring(self, axes: Axes, line: parts.Series | parts.Estimate) -> None:
        if line.flagged:
            y = np.array([line.y[line.x.index(x)] for x in line.flagged], dtype=float)
            look: dict[str, Any] = {"marker": "o", "markersize": 7.5, "markerfacecolor": "none", "markeredgewidth": 0.5}
            (self.legend[FEWER_SEEDS_KEY],) = axes.plot(line.flagged, y, linestyle="none", color=GREY, zorder=4, **look)

    def _points(self, axes: Axes, points: parts.Points, *, is_dense: bool) -> None:
        look = _LEADERS[points.leader]
        if points.spans:
            x, starts, ends, _ = zip(*points.spans, strict=True)
            dashes: Any = ["dotted" if span.is_open else "solid" for span in points.spans]
            axes.vlines(x, starts, ends, linestyles=dashes, color=look["color"], linewidth=0.35 if is_dense else 0.7)
        size = 2.6 if is_dense else 4
        (self.legend[points.name],) = axes.plot(points.x, points.y, linestyle="none", markersize=size, zorder=3, **look)

    def _crossing(self, axes: Axes, crossing: parts.Crossing) -> None:
        look: dict[str, Any] = {"color": COLOURS["ml"][0], "zorder": 4, "markeredgewidth": 1.2}
        ends = [limit or edge for limit, edge in zip(crossing.limits, crossing.edges, strict=True)]
        axes.plot(ends, (0, 0), linewidth=1.6, solid_capstyle="butt", **look)
        for end, limit, arrow in zip(ends, crossing.limits, "<>", strict=True):
            axes.plot(end, 0, marker="|" if limit else arrow, markersize=5, **look)
        (diamond,) = axes.plot(crossing.x, 0, marker="D", markersize=4.5, markerfacecolor="white", **look)
        self.legend[crossing.name] = diamond

    def finish(self) -> Figure:
        """Add the legend, and make the figure as tall as it then needs to be."""
        if FEWER_SEEDS_KEY in self.legend:
            self.legend[FEWER_SEEDS_KEY] = self.legend.pop(FEWER_SEEDS_KEY)  # after the methods
        room = int((self.width - 16) / CHARACTER)
        labels = [textwrap.fill(printable(name), room) for name in self.legend]
        longest = min(max(map(len, labels), default=0), room)
        most_in_a_row = max(int(self.width // (13 + 0.9 * CHARACTER * longest)), 1)
        rows = math.ceil(len(labels) / most_in_a_row)
        if labels:
            handles = list(self.legend.values())
            columns = math.ceil(len(labels) / rows)
            self.figure.legend(
                handles, labels, loc="outside lower center", ncols=columns, handlelength=3.2, columnspacing=1.2
            )
        legend_height = 3.8 * (rows + sum(label.count("\n") for label in labels))
        title_height = 6 if len(self.chart.panels) > 1 else 0
        height = self.rows * (self.chart.aspect * self.panel_width + title_height) + legend_height + 3
        self.figure.set_size_inches(self.width * MM, height * MM)
        return self.figure


def _name_sides(axes: Axes, above: str, below: str) -> None:
    low, high = axes.get_ylim()
    room = 0.1 * (high - low)
    axes.set_ylim(min(low, 0) - room, max(high, 0) + room)
    for text, height, side in ((above, 0.99, "top"), (below, 0.015, "bottom")):
        axes.text(0.025, height, text, transform=axes.transAxes, va=side, fontsize=7, color=GREY, style="italic")


def _size_ticks(axis: Axis, sizes: Sequence[int], most: float) -> None:
    """Mark the sizes that were run or else round numbers, spaced as if there were room for `most` labels."""
    low, high = sizes[0], sizes[-1]
    choices: list[Sequence[float]] = [sizes]
    for steps in ((1, 2, 5), (1, 3), (1,)):
        round_numbers = [step * 10**power for power in range(7) for step in steps]
        choices.append([n for n in round_numbers if low <= n <= high])
    fitting = (ticks for ticks in choices if len(ticks) > 2 and _least_step(ticks) * most >= math.log(high / low))
    middle = [n for n in sizes if 0.35 <= math.log(n / low) / (math.log(high / low) or 1) <= 0.65]
    axis.set_major_locator(ticker.FixedLocator(next(fitting, sorted({low, *middle[:1], high}))))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    axis.set_minor_locator(ticker.NullLocator())


def _least_step(ticks: Sequence[float]) -> float:
    return min(math.log(larger / smaller) for smaller, larger in pairwise(ticks))


def _edges(limits: Sequence[Limits]) -> NDArray[np.float64]:
    """Give a row of lower limits and a row of upper limits, with NaN where there are none."""
    return np.array([pair or (math.nan, math.nan) for pair in limits]).T
