"""Figures with a point for each scenario and a panel for each setting."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib import ticker
from matplotlib.axes import Axes

from breakeven.engine.publishing.canvas import CHARACTER, COLOURS, GREY, Drawing, Sheet, size_ticks
from breakeven.engine.publishing.result_tables import compared_in, measure_of
from breakeven.engine.publishing.subject import Subject
from breakeven.store.answers import SETTINGS, Driver

Values = dict[str, float | str]  # by scenario
MOST_LEVELS = 8
MOST_AT_FULL_SIZE = 40  # points in a panel
SHARES = ("prevalence", "unexpressed")  # these are measured, so they differ a little by chance
LABELS = {"unexpressed": "share of signal that the formula cannot express"}
LEADERS: dict[str | None, tuple[str, dict[str, Any]]] = {
    "regression": ("regression leads in the end", {"color": COLOURS["regression"][0], "marker": "o"}),
    "ml": ("ML leads in the end", {"color": COLOURS["ml"][0], "marker": "^", "markerfacecolor": "white"}),
    "undecided": ("undecided in the end", {"color": GREY, "marker": "x"}),
    None: ("too few seeds", {"color": GREY, "marker": "s", "markerfacecolor": "white"}),
}
SPREAD_NOTE = "Points that share a level are spread sideways. Settings that vary together are not told apart."


def settings_of(subject: Subject) -> dict[str, Values]:
    """A sweep's factors, the other settings that vary, and always the unexpressed share."""
    found: dict[str, Values] = {}
    for scenario in subject.scenarios:
        for factor, text in scenario.factors.items() if scenario.name in subject.drivers else ():
            found.setdefault(factor, {})[scenario.name] = text
    found = {name: _as_numbers(values) for name, values in found.items() if len(set(values.values())) > 1}
    factors = list(found.values())
    for name in SETTINGS:
        values = {own: value for own, row in subject.drivers.items() if (value := getattr(row, name)) is not None}
        spread = max(values.values()) - min(values.values()) if values else -1
        varies = spread > (0.02 if name == "prevalence" else 0) and not any(_mirrors(values, each) for each in factors)
        if varies or (name == "unexpressed" and values):
            found.setdefault(name, values)
    return found or {"scenario": {name: name for name in subject.drivers}}


def _mirrors(values: Values, factor: Values) -> bool:
    """Whether a setting only renames a factor's levels, as the number of covariates does in a sweep of noise."""
    pairs = {(value, factor.get(name)) for name, value in values.items()}
    return values.keys() == factor.keys() and len(pairs) == len(set(values.values())) == len(set(factor.values()))


def _as_numbers(values: Values) -> Values:
    try:
        return {name: float(value) for name, value in values.items()}
    except ValueError:
        return values


def _positions(sheet: Sheet, axes: Axes, setting: str, values: Values) -> dict[str, float]:
    """Where each scenario goes along the axis. A few levels are evenly spaced, whatever their values."""
    axes.set_xlabel(sheet.wrapped(LABELS.get(setting, setting)))
    levels: list[Any] = list(dict.fromkeys(values.values()))
    is_text = isinstance(levels[0], str)
    is_swept_share = setting == "prevalence" and all(level == round(level, 3) for level in levels if not is_text)
    if not is_text and (len(levels) > MOST_LEVELS or (setting in SHARES and not is_swept_share)):
        if setting in SHARES:
            axes.set_xlim(-0.04, 1.04)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=setting not in SHARES, steps=[1, 2, 5, 10]))
        return {name: float(value) for name, value in values.items()}
    levels = levels if is_text else sorted(levels)
    texts = [sheet.wrapped(level) if is_text else f"{level:g}" for level in levels]
    is_crowded = CHARACTER * (max(map(len, texts)) + 0.5) * len(texts) > sheet.width / sheet.columns - 6
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axes.set_xticks(range(len(levels)), texts, **slant)
    axes.set_xlim(-0.6, len(levels) - 0.4)
    sharing, seen, positions = Counter(values.values()), Counter[float | str](), {}
    for name, value in values.items():
        step = min(0.18, 0.64 / sharing[value])
        positions[name] = levels.index(value) + step * (seen[value] - (sharing[value] - 1) / 2)
        seen[value] += 1
    return positions


def _against_settings(
    subject: Subject,
    width: float | None,
    height: Callable[[Driver], float],
    intervals: Callable[[Axes, Sequence[tuple[float, Driver]], dict[str, Any]], None],
) -> Sheet:
    settings = settings_of(subject)
    sheet, is_dense = Sheet(len(settings), width, same_y=True), len(subject.drivers) > MOST_AT_FULL_SIZE
    for axes, (setting, values) in zip(sheet.panels, settings.items(), strict=True):
        positions = _positions(sheet, axes, setting, values)
        for leader, (label, style) in LEADERS.items():
            own = [(x, row) for name, x in positions.items() if (row := subject.drivers[name]).leader == leader]
            if own:
                intervals(axes, own, {"color": style["color"], "linewidth": 0.35 if is_dense else 0.7})
                x, y = [x for x, _ in own], [height(row) for _, row in own]
                size = 2.6 if is_dense else 4
                (sheet.legend[label],) = axes.plot(x, y, linestyle="none", markersize=size, zorder=3, **style)
    return sheet


def gaps(subject: Subject, width: float | None) -> Drawing | None:
    if len(subject.drivers) < 2:
        return None

    def intervals(axes: Axes, points: Sequence[tuple[float, Driver]], style: dict[str, Any]) -> None:
        if known := [(x, row.gap_lower, row.gap_upper) for x, row in points if row.gap_lower is not None]:
            axes.vlines(*zip(*known, strict=True), **style)

    sheet = _against_settings(subject, width, lambda row: row.gap, intervals)
    for axes in sheet.panels:
        axes.axhline(0, color=GREY, linewidth=0.6)
    sheet.label(None, sheet.wrapped(f"Final gap in {measure_of(subject)}"))
    return sheet.finish(
        f"The advantage of machine learning in {compared_in(subject)} at each scenario's largest size, with "
        f"its 95% interval, against each setting. Above zero, machine learning is better. {SPREAD_NOTE}"
    )


def break_even(subject: Subject, width: float | None) -> Drawing | None:
    if len(subject.drivers) < 2:
        return None
    sizes = sorted({n for name in subject.drivers for n in subject.sizes(name)})
    step = max(sizes[-1] / sizes[0], 4) ** 0.08
    none = sizes[-1] * step**2.5  # scenarios without a break-even size get a strip of their own, so none is hidden

    def intervals(axes: Axes, points: Sequence[tuple[float, Driver]], style: dict[str, Any]) -> None:
        sides = [
            (x, row.break_even, limit or edge, limit is None)
            for x, row in points
            for limit, edge in ((row.lower, subject.sizes(row.scenario)[0]), (row.upper, row.largest_n))
            if row.break_even
        ]
        for is_open in (False, True):
            if own := [side[:3] for side in sides if side[3] == is_open]:
                x, starts, ends = zip(*own, strict=True)
                axes.vlines(x, starts, ends, linestyles="dotted" if is_open else "solid", **style)

    sheet = _against_settings(subject, width, lambda row: row.break_even or none, intervals)
    first = sheet.panels[0]
    first.set(yscale="log", ylim=(sizes[0] / math.sqrt(step), none * step))
    size_ticks(first.yaxis, sizes, 7)
    ticks = list(first.get_yticks())
    first.set_yticks([*ticks, none], [*(f"{tick:,.0f}" for tick in ticks), "none"])
    for axes in sheet.panels:
        axes.axhspan(none / step, none * step, color="#EEEEEE", linewidth=0, zorder=0)
    sheet.label(None, "Break-even size (log scale)")
    return sheet.finish(
        f"The break-even size in {measure_of(subject)}, with its 95% interval (dotted where it is open), "
        "against each setting. In the grey strip are scenarios without one: within the sizes run, the means never "
        f"cross or no size is decided. {SPREAD_NOTE}"
    )
