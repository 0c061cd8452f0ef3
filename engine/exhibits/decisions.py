"""Decision curves: net benefit over a range of thresholds, beside treating everyone and treating no one."""

from collections.abc import Iterator

from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits.exhibit import FAMILY_KEY, Exhibit, Need, families_of, short_name
from breakeven.engine.render.parts import Axis, Chart, Mark, Panel, Rule, Series, Table
from breakeven.engine.words import prose, some_of
from breakeven.store import queries
from breakeven.store.rows import DecisionPoint

TREAT_ALL = "treat all"
TREAT_NONE = "treat none"
USEFUL_SHARE = 0.02  # of the highest net benefit; thresholds end where no method gains this much any more
FEWEST_THRESHOLDS = 10
ROOM_BELOW_ZERO = 0.15  # as a share of the highest net benefit
MOST_ROWS = 12
Curves = dict[str, list[DecisionPoint]]  # each method's points, by rising threshold


def _largest_size(study: StudyResults) -> int | None:
    return max((row.n for row in study.read(queries.with_decision_curves)), default=None)


def _useful_curves(study: StudyResults, n: int) -> Curves:
    """Give the curves up to the last threshold at which some method clearly beats treating no one."""
    points = study.read(queries.decision_curves, n)
    least = USEFUL_SHARE * max(point.net_benefit for point in points)
    end = max([FEWEST_THRESHOLDS / 100, *(point.threshold for point in points if point.net_benefit > least)])
    curves: Curves = {}
    for point in points:
        if point.threshold <= end:
            curves.setdefault(point.method, []).append(point)
    return curves


def _with_most_fits(curves: Curves) -> list[DecisionPoint]:
    """Choose the curve from which treating all is read. Methods with the same seeds agree on it."""
    return max(curves.values(), key=lambda own: own[0].fits)


def _panel(study: StudyResults, n: int, title: str) -> Panel:
    curves = _useful_curves(study, n)
    reference = _with_most_fits(curves)
    thresholds = [point.threshold for point in reference]
    heights = {method: [point.net_benefit for point in own] for method, own in curves.items()}
    heights[TREAT_ALL] = [point.treat_all for point in reference]
    top = max(0.001, *map(max, heights.values()))
    bottom = -ROOM_BELOW_ZERO * top
    marks: list[Mark] = [
        Series(name, thresholds, [height if height >= bottom else None for height in own])
        for name, own in heights.items()
    ]
    marks.append(Rule(0, TREAT_NONE))
    return Panel([title, f"n = {n:,}"], marks, Axis(limits=(0, thresholds[-1])), Axis(limits=(bottom, 1.05 * top)))


def _explain_gaps(study: StudyResults, n: int) -> str:
    """Say which methods have no curve, and whether the others rest on different numbers of fits."""
    fits = {row.method: row.fits for row in study.read(queries.with_decision_curves) if row.n == n}
    without = [point.method for point in study.curves if point.n == n and point.method not in fits]
    older = f"{study.name} has no curve for {some_of(without)}: fits from release 0.1.0 have none." if without else ""
    fewest = min(fits.values())
    most = max(fits.values())
    return prose(older, f"The curves of {study.name} cover {fewest:,} to {most:,} seeds." if fewest < most else "")


def chart(studies: Studies) -> Chart | None:
    """Draw a panel for each study, at its largest size that has curves."""
    drawn = [(study, n) for study in studies if (n := _largest_size(study))]
    if not drawn:
        return None
    where = f"n = {drawn[0][1]:,}" if len(drawn) == 1 else "each scenario's largest size"
    caption = prose(
        f"Mean decision curves at {where}, over the first replication of each seed.",
        "A model helps where it is above both treating all and treating none. Lines are left out well below zero.",
        FAMILY_KEY,
        *(_explain_gaps(study, n) for study, n in drawn),
    )
    panels = [_panel(study, n, short_name(studies, study.name)) for study, n in drawn]
    return Chart(panels, caption, "Threshold risk", "Net benefit", families_of(studies) | {TREAT_ALL: "baseline"})


def tables(studies: Studies) -> Iterator[Table]:
    """Give a table for each study, with evenly spaced thresholds down and methods across."""
    for study in studies:
        if n := _largest_size(study):
            curves = _useful_curves(study, n)
            reference = _with_most_fits(curves)
            step = next(step for step in (1, 2, 5, 10) if len(reference) // step <= MOST_ROWS)
            rows = [
                [
                    f"{reference[place].threshold:.2f}",
                    f"{reference[place].treat_all:z.3f}",
                    *(f"{own[place].net_benefit:z.3f}" for own in curves.values()),
                ]
                for place in range(step - 1, len(reference), step)
            ]
            columns = ["threshold", TREAT_ALL, *curves]
            note = prose(
                "Means over the first replication of each seed. Treating none has a net benefit of 0.",
                _explain_gaps(study, n),
            )
            title = f"Net benefit by threshold at n = {n:,}"
            yield Table(title, columns, rows, note, right=range(len(columns))).about(study.name)


DECISION_CURVES = Exhibit(
    name="decision_curves",
    needs=Need(
        "fits with decision curves. Those from release 0.1.0 have none, so run the study into a new --store",
        lambda studies: any(map(_largest_size, studies)),
    ),
    chart=chart,
    about_chart="Mean decision curves at the largest size",
    tables=tables,
    about_tables="Net benefit by threshold and method at the largest size",
)
