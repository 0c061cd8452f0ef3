"""Learning curves: each method's value by training size, and the ceiling that the true risks achieve."""

from collections.abc import Iterator, Sequence

from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits.events import with_events
from breakeven.engine.exhibits.exhibit import FAMILY_KEY, SIZE_LABEL, Exhibit, families_of, short_name, size_by_method
from breakeven.engine.exhibits.seeds import explain_fewer_seeds, has_fewer_seeds, most_seeds, seeds_mark, usual_seeds
from breakeven.engine.render.chart import Style, styles_for
from breakeven.engine.render.parts import Axis, Chart, Limits, Mark, Panel, Rule, Series, Table, around, limits_of
from breakeven.engine.words import at_threshold, capital, counted, counted_range, measure_name, prose, range_text
from breakeven.store.measures import MEASURES
from breakeven.store.queries import CALIBRATED_WITHIN
from breakeven.store.rows import Point

_FAMILY_ORDER = ("regression", "ml", "baseline")


def method_styles(shown: Sequence[StudyResults]) -> dict[str, Style]:
    """Give a terminal style to each method that has results, family by family.

    Styles are dealt out over the whole design first, so that a method keeps its own as a run fills in.
    """
    found = {point.method: point.family for study in shown for point in study.curves}
    styles = styles_for(shown[0].families | found)
    names = sorted((name for name in styles if name in found), key=lambda name: _FAMILY_ORDER.index(found[name]))
    return {name: styles[name] for name in names}


def series(study: StudyResults) -> list[Series]:
    """Give a line for each method that has a value."""
    most = most_seeds(study.curves)
    lines = []
    for method in dict.fromkeys(point.method for point in study.curves if point.height is not None):
        own = [point for point in study.curves if point.method == method]
        flagged = [point.n for point in own if has_fewer_seeds(point, most)]
        lines.append(Series(method, [p.n for p in own], [p.height for p in own], [_bar(p) for p in own], flagged))
    return lines


def _bar(point: Point) -> Limits:
    if point.is_calibration:
        return limits_of(point.lower_quartile, point.upper_quartile)
    return around(point.mean, point.se)


def chart(studies: Studies) -> Chart | None:
    """Draw a panel for each study. If each has only one size, its methods stand side by side."""
    drawn = [study for study in studies if series(study)]
    if not drawn:
        return None
    has_one_size = all(len(study.sizes) == 1 for study in drawn)
    points = [point for study in drawn for point in study.curves]
    if points[0].is_calibration:
        bars = "Bars span the middle half of the fits."
        failed = "Failed fits are left out."
    else:
        bars = f"Bars are ± 1 {_error_meaning(drawn)}."
        failed = "Failed fits are scored as the null model."
    caption = prose(
        f"{statistic_name(points)} {studies.measure_text} by {'method' if has_one_size else 'training size'}.",
        bars,
        "Regression has filled markers, and machine learning open ones." if has_one_size else FAMILY_KEY,
        "The ceiling is what the true risks achieve." if any(study.ceiling for study in drawn) else "",
        failed if any(point.failed for point in points) else "",
    )
    panels = [_panel(study, short_name(studies, study.name), has_one_size=has_one_size) for study in drawn]
    x_label = "" if has_one_size else SIZE_LABEL
    return Chart(panels, caption, x_label, capital(studies.measure_text), families_of(studies), same_y=True)


def _panel(study: StudyResults, title: str, *, has_one_size: bool) -> Panel:
    lines = series(study)
    axis = Axis(sizes=study.sizes)
    if has_one_size:
        lines = [line._replace(x=[k], flagged=[k] if line.flagged else []) for k, line in enumerate(lines)]
        axis = Axis(f"n = {study.sizes[0]:,}", limits=(-0.7, len(lines) - 0.3), levels=[])
    marks: list[Mark] = [*lines]
    if study.ceiling:
        marks.append(Rule(study.ceiling.mean, "ceiling (true risks)"))
    return Panel([title], marks, axis)


def _error_meaning(studies: Sequence[StudyResults]) -> str:
    if any(study.is_real for study in studies):
        return "standard error over seeds, which on real data understates the uncertainty because splits share rows"
    return "Monte Carlo standard error over seeds"


def statistic_name(points: Sequence[Point]) -> str:
    """Say what the heights of these points are."""
    return "Median" if any(point.is_calibration for point in points) else "Mean"


def _number(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def mean_text(point: Point) -> str:
    """Give the mean, with its standard error if it has one."""
    return _number(point.mean) if point.mean is None or point.se is None else f"{point.mean:.3f} ±{point.se:.3f}"


def value_text(point: Point) -> str:
    """Give the mean and its standard error or, for calibration, the median and the number of fits in range."""
    if point.in_range is None:
        return mean_text(point)
    if point.median is None:
        return "undefined"
    return f"{point.median:.3f} ({point.in_range:,}/{point.fits:,})"


def tables(studies: Studies) -> Iterator[Table]:
    """Give a table for each study."""
    for study in studies:
        table = calibration_table(study) if study.curves[0].is_calibration else _means_table(study)
        yield table.about(study.name)


def _means_table(study: StudyResults) -> Table:
    most = most_seeds(study.curves)
    cells = {}
    for point in study.curves:
        seeds = f" ({counted(point.seeds, 'seed')})" if has_fewer_seeds(point, most) else ""
        cells[point.n, point.method] = mean_text(point) + seeds
    note = prose(
        f"Mean ± {_error_meaning([study])}.",
        f"Means cover {counted_range(usual_seeds(study.curves), 'seed')} unless the cell says otherwise.",
        "Failed fits are scored as the null model.",
        f"The true risks achieve {study.ceiling.mean:.3f}." if study.ceiling else "",
    )
    return with_events(size_by_method(f"Mean {study.measure_text} by training size", cells, note), study, study.sizes)


def narrow_table(study: StudyResults) -> Table:
    """Give the means for a terminal, which has room only for a mark where seeds are fewer."""
    most = most_seeds(study.curves)
    cells = {(point.n, point.method): mean_text(point) + seeds_mark(point, most) for point in study.curves}
    title = f"Mean {study.measure}{at_threshold(study.measure, [study.threshold])} ± standard error"
    return with_events(size_by_method(title, cells, explain_fewer_seeds(study.curves)), study, study.sizes)


def calibration_table(study: StudyResults) -> Table:
    """Give the median beside the mean for each size and method. The null model has no slope, and so no rows."""
    ideal = MEASURES[study.measure].ideal or 0
    most = most_seeds(study.curves)
    with_values = {point.method for point in study.curves if point.mean is not None}
    points = [point for point in sorted(study.curves, key=lambda point: point.n) if point.method in with_values]
    rows = [
        [
            f"{point.n:,}",
            point.method,
            _number(point.median) + seeds_mark(point, most),
            mean_text(point),
            _number(point.distance),
            f"{point.in_range:,} of {point.fits:,}",
        ]
        for point in points
    ]
    note = prose(
        f"A method is calibrated where most of its fits are {range_text(ideal, CALIBRATED_WITHIN)}.",
        f"Methods are ranked by distance, the median of how far a fit is from {ideal:g}.",
        "A failed or undefined fit is out of range, and the farthest.",
        "In the mean, errors on either side cancel and a few wild fits can outweigh the rest.",
        explain_fewer_seeds(study.curves),
    )
    columns = ["n", "method", "median", "mean ±SE", "distance", "fits in range"]
    table = Table(f"{capital(measure_name(study.measure))} by training size", columns, rows, note)
    return with_events(table, study, [point.n for point in points])


CURVES = Exhibit(
    name="curves",
    chart=chart,
    about_chart="Learning curves with standard errors and the ceiling",
    tables=tables,
    about_tables="Means and standard errors by size and method",
)
