"""Figures with a panel for each scenario."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from breakeven.engine.display.points import has_fewer_seeds, most_seeds, statistic_name
from breakeven.engine.publishing.canvas import GREY, Drawing, Sheet, capital, gaps_kept, line_styles
from breakeven.engine.publishing.result_tables import compared_in, error_meaning, measure_of
from breakeven.engine.publishing.subject import Subject
from breakeven.engine.words import size_text
from breakeven.store import exporting
from breakeven.store import old_queries as queries
from breakeven.store import recovery as stored_recovery
from breakeven.store.answers import BreakEven, Difference, directions
from breakeven.store.old_queries import Point

SIZE_LABEL = "Training size (log scale)"
FAMILY_KEY = "Regression has solid lines and filled markers, machine learning dashed lines and open markers."


def _styles(subject: Subject) -> dict[str, dict[str, Any]]:
    """A method looks the same in every figure of a subject."""
    return line_styles({row.method: row.family for rows in subject.methods.values() for row in rows})


def _with_errors(axes: Axes, x: Sequence[float], y: Sequence[float], bars: ArrayLike, style: dict[str, Any]) -> Any:
    axes.errorbar(x, y, bars, fmt="none", ecolor=style["color"], elinewidth=0.6, capsize=1.2, capthick=0.6)
    return axes.plot(x, y, zorder=3, **style)[0]


def _bars(points: Sequence[Point]) -> ArrayLike:
    """A standard error either side of each mean, or from each median down and up to the quartiles."""
    if not points[0].is_calibration:
        return gaps_kept(point.se for point in points)
    medians = np.array(gaps_kept(point.median for point in points))
    quartiles = [gaps_kept(p.lower_quartile for p in points), gaps_kept(p.upper_quartile for p in points)]
    return np.abs(quartiles - medians)


def curves(subject: Subject, width: float | None) -> Drawing | None:
    drawn = {name: own for name, own in subject.curves.items() if any(point.height is not None for point in own)}
    if not drawn:
        return None
    sheet, styles = Sheet(len(drawn), width, same_y=True), _styles(subject)
    ceilings = exporting.ceilings(subject.db, drawn, subject.measure)
    is_single = all(len(subject.sizes(name)) == 1 for name in drawn)
    for axes, (name, points) in zip(sheet.panels, drawn.items(), strict=True):
        methods = list(dict.fromkeys(point.method for point in points if point.height is not None))
        most = most_seeds(points)
        for place, method in enumerate(methods):
            own = [point for point in points if point.method == method]
            heights = gaps_kept(point.height for point in own)
            x, style = ([place], {"linestyle": "none"}) if is_single else ([point.n for point in own], {})
            sheet.legend[method] = _with_errors(axes, x, heights, _bars(own), styles[method] | style)
            fewer = [k for k, point in enumerate(own) if has_fewer_seeds(point, most)]
            sheet.ring(axes, [x[k] for k in fewer], [heights[k] for k in fewer])
        if name in ceilings:
            line = axes.axhline(ceilings[name].mean, color="black", linewidth=0.7, linestyle=(0, (7, 2, 1, 2)))
            sheet.legend["ceiling (true risks)"] = line
        if is_single:
            axes.set(xticks=[], xlim=(-0.7, len(methods) - 0.3), xlabel=f"n = {points[0].n:,}")
        else:
            sheet.size_axis(axes, subject.sizes(name))
        sheet.title(axes, subject.short_name(name))
    sheet.label(None if is_single else SIZE_LABEL, sheet.wrapped(capital(measure_of(subject))))
    every = [point for own in drawn.values() for point in own]
    if every[0].is_calibration:
        bars, failed = "span the middle half of the fits", " Failed fits are left out."
    else:
        bars, failed = f"are ± 1 {error_meaning(subject)}", " Failed fits are scored as the null model."
    return sheet.finish(
        f"{capital(statistic_name(every))} {measure_of(subject)} by {'method' if is_single else 'training size'}. "
        f"Bars {bars}. "
        + ("Regression has filled markers, and machine learning open ones." if is_single else FAMILY_KEY)
        + " The ceiling is what the true risks achieve." * bool(ceilings)
        + (failed if any(point.failed for point in every) else "")
    )


def differences(subject: Subject, width: float | None) -> Drawing | None:
    drawn = {name: rows for name, rows in subject.differences.items() if rows}
    if not drawn:
        return None
    sheet = Sheet(len(drawn), width, same_y=True)
    line_name = "mean difference" if directions(subject.db)[subject.measure].ideal is None else "difference"
    for axes, (name, rows) in zip(sheet.panels, drawn.items(), strict=True):
        axes.axhline(0, color=GREY, linewidth=0.6)
        _draw_differences(sheet, axes, rows, line_name)
        sheet.size_axis(axes, [row.n for row in rows])
        if (even := subject.break_evens.get(name)) and even.n:
            _draw_break_even(sheet, axes, even, even.n)
        sheet.title(axes, subject.short_name(name))
    low, high = sheet.panels[0].get_ylim()
    room = 0.1 * (high - low)
    sheet.panels[0].set_ylim(min(low, 0) - room, max(high, 0) + room)
    for text, height, side in (("Machine learning better", 0.99, "top"), ("Regression better", 0.015, "bottom")):
        first = sheet.panels[0]
        first.text(0.025, height, text, transform=first.transAxes, va=side, fontsize=7, color=GREY, style="italic")
    sheet.label(SIZE_LABEL, sheet.wrapped(f"Advantage of ML in {measure_of(subject)}"))
    judged = [row.leader is not None for rows in drawn.values() for row in rows]
    return sheet.finish(
        f"Advantage in {compared_in(subject)} of the best machine-learning method over the best regression, "
        "paired by sample."
        + " Bars are 95% intervals for one size; the shaded 95% band holds over all sizes at once." * any(judged)
        + " Sizes with too few seeds have no interval." * (not all(judged))
        + " The diamond is the break-even size, with its 95% interval; an arrow means that it is open."
        * any(even.n for even in subject.break_evens.values())
    )


def _draw_differences(sheet: Sheet, axes: Axes, rows: Sequence[Difference], name: str) -> None:
    sizes = [row.n for row in rows]
    lower, upper = gaps_kept(row.band_lower for row in rows), gaps_kept(row.band_upper for row in rows)
    (line,) = axes.plot(sizes, [row.difference for row in rows], color="black", marker="o", markersize=2.6, zorder=3)
    sheet.legend[name] = line
    most = most_seeds(rows)
    fewer = [row for row in rows if has_fewer_seeds(row, most)]
    sheet.ring(axes, [row.n for row in fewer], [row.difference for row in fewer])
    if any(row.leader for row in rows):
        sheet.legend["95% band"] = axes.fill_between(sizes, lower, upper, color="#CFE0EE", linewidth=0)
        axes.vlines(sizes, lower, upper, color="#CFE0EE", linewidth=2, zorder=1)  # a lone size has no area to fill
        limits = gaps_kept(row.lower for row in rows), gaps_kept(row.upper for row in rows)
        axes.vlines(sizes, *limits, color="black", linewidth=0.6)


def _draw_break_even(sheet: Sheet, axes: Axes, even: BreakEven, n: float) -> None:
    style: dict[str, Any] = {"color": "#D55E00", "zorder": 4}
    ends = even.lower or even.smallest_n, even.upper or even.largest_n
    axes.plot(ends, (0, 0), linewidth=1.6, solid_capstyle="butt", **style)
    for end, limit, arrow in zip(ends, (even.lower, even.upper), "<>", strict=True):
        axes.plot(end, 0, marker="|" if limit else arrow, markersize=5, markeredgewidth=1.2, **style)
    (diamond,) = axes.plot(n, 0, marker="D", markersize=4.5, markerfacecolor="white", markeredgewidth=1.2, **style)
    sheet.legend["break-even" + f", n ≈ {size_text(n)}" * (len(sheet.panels) == 1)] = diamond


def roc(subject: Subject, width: float | None) -> Drawing | None:
    labels = "1 − specificity", "Sensitivity"
    return _risk_figure(subject, width, 0, labels, "Mean ROC curves")


def calibration(subject: Subject, width: float | None) -> Drawing | None:
    labels = "Predicted risk", "Observed share of cases"
    return _risk_figure(subject, width, 1, labels, "Mean calibration by tenths of predicted risk")


def _risk_figure(
    subject: Subject, width: float | None, which: int, labels: tuple[str, str], what: str
) -> Drawing | None:
    largest = {name: subject.sizes(name)[-1] for name in subject.names}
    drawn = {name: own for name, n in largest.items() if (own := queries.risk_curves(subject.db, name, n)[which])}
    if not drawn:
        return None
    sheet, styles = Sheet(len(drawn), width, aspect=0.92 if len(drawn) == 1 else 1), _styles(subject)
    for axes, (name, points) in zip(sheet.panels, drawn.items(), strict=True):
        top = min(1.1 * max(max(point[2:]) for point in points), 1) or 1
        axes.plot((0, top), (0, top), color="#BBBBBB", linewidth=0.6)
        for place, (method, group) in enumerate(groupby(points, lambda point: point[0])):
            x, y = zip(*(point[2:] for point in group), strict=True)
            every = 1 if which else (1 + place % 6, 6)
            (sheet.legend[method],) = axes.plot(x, y, markevery=every, clip_on=False, **styles[method])
        axes.set(xlim=(0, top), ylim=(0, top))
        sheet.title(axes, subject.short_name(name), f"n = {largest[name]:,}")
    sheet.label(*labels)
    where = f"n = {largest[next(iter(drawn))]:,}" if len(drawn) == 1 else "each scenario's largest size"
    return sheet.finish(f"{what} at {where}, over the first replication of each seed. {FAMILY_KEY}")


def recovery(subject: Subject, width: float | None, rule: str = "fair") -> Drawing | None:
    """A row of panels for each scenario: one for each true term, and one for the stray terms."""
    rates = {name: [r for r in stored_recovery.rates(subject.db, name) if r.rule == rule] for name in subject.names}
    terms = {name: list(dict.fromkeys(rate.term for rate in own)) for name, own in rates.items() if own}
    panels = [(name, term) for name, own in terms.items() for term in (*own, None)]
    if not panels:
        return None
    sheet = Sheet(len(panels), width, columns=max(map(len, terms.values())) + 1, aspect=0.95)
    styles, strays = _styles(subject), max(rate.stray for own in rates.values() for rate in own)
    for axes, (name, term) in zip(sheet.panels, panels, strict=True):
        shown = (rate for rate in rates[name] if rate.term == (term or terms[name][0]))
        for method, group in groupby(shown, lambda rate: rate.method):
            own = list(group)
            values = [100 * rate.rate if term else rate.stray for rate in own]
            errors = gaps_kept(100 * rate.se if term and rate.se is not None else None for rate in own)
            sheet.legend[method] = _with_errors(axes, [rate.n for rate in own], values, errors, styles[method])
        top = 100 if term else max(strays, 1)
        axes.set_ylim(-0.04 * top, 1.04 * top)
        if not term or term == terms[name][0] or sheet.panels.index(axes) % sheet.columns == 0:
            axes.set_ylabel("Recovered (% of fits)" if term else "Terms per fit")
        sheet.size_axis(axes, sorted({rate.n for rate in rates[name]}))
        sheet.title(axes, *[subject.short_name(name)] * (len(terms) > 1), term or "Stray terms")
    sheet.label(SIZE_LABEL, None)
    meaning = "exactly that term" if rule == "strict" else "that term, alone or with exclusions of other true terms"
    return sheet.finish(
        f"Recovery of each true term by training size under the {rule} rule: the fit has {meaning}. Bars are ± 1 "
        "standard error. Stray terms are the others in a fit; a method can recover more by guessing more."
    )


def recovery_strict(subject: Subject, width: float | None) -> Drawing | None:
    return recovery(subject, width, "strict")
