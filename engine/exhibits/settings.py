"""Break-even sizes and final gaps, with a point for each scenario and a panel for each setting."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from breakeven.engine.analysis.results import Studies
from breakeven.engine.exhibits.exhibit import SEVERAL, Exhibit
from breakeven.engine.render.parts import Axis, Chart, Mark, Panel, Points, Rule, Span, Strip
from breakeven.engine.words import compared_text
from breakeven.store.rows import SETTINGS, Driver

Values = dict[str, float | str]  # by scenario
MOST_LEVELS = 8
SHARES = ("prevalence", "unexpressed")  # these are measured, so they differ a little by chance
LABELS = {"unexpressed": "share of signal that the formula cannot express"}
SPREAD_NOTE = "Points that share a level are spread sideways. Settings that vary together are not told apart."
LEADERS = {
    "regression": "regression leads in the end",
    "ml": "ML leads in the end",
    "undecided": "undecided in the end",
    None: "too few seeds",
}


def _drivers(studies: Studies) -> dict[str, Driver]:
    return {study.name: study.driver for study in studies if study.driver}


def _settings(studies: Studies) -> dict[str, Values]:
    """Give a sweep's factors, the other settings that vary, and always the unexpressed share."""
    drivers = _drivers(studies)
    found: dict[str, Values] = {}
    for study in studies:
        if study.driver:
            for factor, text in study.scenario.factors.items():
                found.setdefault(factor, {})[study.name] = text
    found = {name: _as_numbers(values) for name, values in found.items() if len(set(values.values())) > 1}
    factors = list(found.values())
    for name in SETTINGS:
        values = {own: value for own, row in drivers.items() if (value := getattr(row, name)) is not None}
        spread = max(values.values()) - min(values.values()) if values else -1
        varies = spread > (0.02 if name == "prevalence" else 0) and not any(_mirrors(values, each) for each in factors)
        if varies or (name == "unexpressed" and values):
            found.setdefault(name, values)
    return found or {"scenario": {name: name for name in drivers}}


def _mirrors(values: Values, factor: Values) -> bool:
    """Whether a setting only renames a factor's levels, as the number of covariates does in a sweep of noise."""
    pairs = {(value, factor.get(name)) for name, value in values.items()}
    return values.keys() == factor.keys() and len(pairs) == len(set(values.values())) == len(set(factor.values()))


def _as_numbers(values: Values) -> Values:
    try:
        return {name: float(value) for name, value in values.items()}
    except ValueError:
        return values


def _positions(setting: str, values: Values) -> tuple[Axis, dict[str, float]]:
    """Place each scenario along an axis. A few levels are evenly spaced, whatever their values."""
    label = LABELS.get(setting, setting)
    levels: list[Any] = list(dict.fromkeys(values.values()))
    if isinstance(levels[0], str):
        texts = levels
    else:
        is_swept_share = setting == "prevalence" and all(level == round(level, 3) for level in levels)
        if len(levels) > MOST_LEVELS or (setting in SHARES and not is_swept_share):
            axis = Axis(label, limits=(-0.04, 1.04)) if setting in SHARES else Axis(label, is_whole=True)
            return axis, {name: float(value) for name, value in values.items()}
        levels.sort()
        texts = [f"{level:g}" for level in levels]
    sharing = Counter(values.values())
    seen = Counter[float | str]()
    positions = {}
    for name, value in values.items():
        step = min(0.18, 0.64 / sharing[value])
        positions[name] = levels.index(value) + step * (seen[value] - (sharing[value] - 1) / 2)
        seen[value] += 1
    return Axis(label, limits=(-0.6, len(levels) - 0.4), levels=texts), positions


def _panels(
    studies: Studies,
    height: Callable[[Driver], float],
    spans: Callable[[float, Driver], Sequence[Span]],
    background: Mark,
    y_axis: Axis,
) -> list[Panel]:
    drivers = _drivers(studies)
    panels = []
    for setting, values in _settings(studies).items():
        x_axis, positions = _positions(setting, values)
        marks = []
        for leader, label in LEADERS.items():
            if own := [(x, drivers[name]) for name, x in positions.items() if drivers[name].leader == leader]:
                intervals = [span for x, row in own for span in spans(x, row)]
                marks.append(Points(label, leader, [x for x, _ in own], [height(row) for _, row in own], intervals))
        panels.append(Panel([], [*marks, background], x_axis, y_axis))
    return panels


def gaps_chart(studies: Studies) -> Chart | None:
    """Draw the gap at each scenario's largest size."""
    if len(_drivers(studies)) < 2:
        return None

    def spans(x: float, row: Driver) -> list[Span]:
        return [] if row.gap_lower is None or row.gap_upper is None else [Span(x, row.gap_lower, row.gap_upper)]

    caption = (
        f"The advantage of machine learning in {compared_text(studies.measure, studies.thresholds)} at each scenario's "
        f"largest size, with its 95% interval, against each setting. Above zero, machine learning is better. "
        f"{SPREAD_NOTE}"
    )
    panels = _panels(studies, lambda row: row.gap, spans, Rule(0), Axis())
    return Chart(panels, caption, y_label=f"Final gap in {studies.measure_text}", same_y=True)


def break_even_chart(studies: Studies) -> Chart | None:
    """Draw each scenario's break-even size. Those without one get a strip of their own, so that none is hidden."""
    sizes_of = {study.name: study.sizes for study in studies if study.driver}
    if len(sizes_of) < 2:
        return None
    sizes = sorted({n for own in sizes_of.values() for n in own})
    step = max(sizes[-1] / sizes[0], 4) ** 0.08
    none = sizes[-1] * step**2.5

    def spans(x: float, row: Driver) -> list[Span]:
        if not row.break_even or not (row.lower or row.upper):
            return []
        sides = (row.lower, sizes_of[row.scenario][0]), (row.upper, row.largest_n)
        return [Span(x, row.break_even, limit or edge, is_open=limit is None) for limit, edge in sides]

    def height(row: Driver) -> float:
        return row.break_even if row.break_even and (row.lower or row.upper) else none

    caption = (
        f"The break-even size in {studies.measure_text}, with its 95% interval (dotted where it is open), "
        "against each setting. In the grey strip are scenarios without one: within the sizes run, the means never "
        f"cross or the interval is open at both ends. {SPREAD_NOTE}"
    )
    strip = Strip("none", none / step, none, none * step)
    y_axis = Axis(sizes=sizes, limits=(sizes[0] / math.sqrt(step), strip.high))
    panels = _panels(studies, height, spans, strip, y_axis)
    return Chart(panels, caption, y_label="Break-even size (log scale)", same_y=True)


BREAK_EVEN = Exhibit(
    name="break_even",
    needs=SEVERAL,
    chart=break_even_chart,
    about_chart="Break-even sizes against each setting",
    most_charted=None,
)
GAPS = Exhibit(
    name="gaps", needs=SEVERAL, chart=gaps_chart, about_chart="Final gaps against each setting", most_charted=None
)
