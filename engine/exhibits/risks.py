"""ROC and calibration curves."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits.exhibit import FAMILY_KEY, Exhibit, families_of, short_name
from breakeven.engine.render.parts import Axis, Chart, Diagonal, Panel, Series
from breakeven.store import queries

RiskSeries = Callable[[StudyResults, int], list[Series]]


def roc_series(study: StudyResults, n: int) -> list[Series]:
    """Give each method's mean ROC curve at one size."""
    return _series([(p.method, p.false_positive_rate, p.sensitivity) for p in study.read(queries.roc_curves, n)])


def calibration_series(study: StudyResults, n: int) -> list[Series]:
    """Give each method's mean calibration curve at one size."""
    return _series([(p.method, p.predicted, p.observed) for p in study.read(queries.calibration_curves, n)])


def _series(points: list[tuple[str, float, float]]) -> list[Series]:
    lines = []
    for method, own in groupby(points, key=lambda point: point[0]):
        _, x, y = zip(*own, strict=True)
        lines.append(Series(method, x, y))
    return lines


def _chart(series: RiskSeries, what: str, x_label: str, y_label: str, studies: Studies) -> Chart | None:
    drawn = [study for study in studies if series(study, study.sizes[-1])]
    if not drawn:
        return None
    panels = []
    for study in drawn:
        lines = series(study, study.sizes[-1])
        highest = max(value or 0 for line in lines for value in (*line.x, *line.y))
        top = min(1.1 * highest, 1) or 1
        title = [short_name(studies, study.name), f"n = {study.sizes[-1]:,}"]
        panels.append(Panel(title, [Diagonal(top), *lines], Axis(limits=(0, top)), Axis(limits=(0, top))))
    where = f"n = {drawn[0].sizes[-1]:,}" if len(drawn) == 1 else "each scenario's largest size"
    caption = f"{what} at {where}, over the first replication of each seed. {FAMILY_KEY}"
    return Chart(panels, caption, x_label, y_label, families_of(studies), aspect=0.92 if len(drawn) == 1 else 1)


ROC = Exhibit(
    name="roc",
    chart=partial(_chart, roc_series, "Mean ROC curves", "1 − specificity", "Sensitivity"),
    about_chart="Mean ROC curves at the largest size",
)
_CALIBRATION = "Mean calibration by tenths of predicted risk"
CALIBRATION = Exhibit(
    name="calibration",
    chart=partial(_chart, calibration_series, _CALIBRATION, "Predicted risk", "Observed share of cases"),
    about_chart="Mean calibration curves at the largest size",
)
