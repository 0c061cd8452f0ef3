"""The advantage of machine learning at each size, with its band and the break-even size."""

from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits.course import break_even_estimate
from breakeven.engine.exhibits.events import with_events
from breakeven.engine.exhibits.exhibit import BOTH_FAMILIES, SIZE_LABEL, Exhibit, short_name
from breakeven.engine.exhibits.seeds import explain_fewer_seeds, has_fewer_seeds, most_seeds, seeds_mark
from breakeven.engine.render.parts import Axis, Chart, Crossing, Estimate, Mark, Panel, Rule, Table, limits_of
from breakeven.engine.words import compared_text, is_calibration, prose, rough_size, with_interval


def table(study: StudyResults) -> Table:
    """Give a row for each size."""
    most = most_seeds(study.differences)
    rows = [
        [
            f"{row.n:,}{seeds_mark(row, most)}",
            row.best_regression,
            row.best_ml,
            *with_interval(row.difference, row.lower, row.upper),
            with_interval(row.difference, row.band_lower, row.band_upper)[1],
            {None: "too few seeds", "ml": "ML", "undecided": "neither"}.get(row.leader, str(row.leader)),
        ]
        for row in study.differences
    ]
    note = "Both allow for choosing each family's best. The band holds over all sizes at once, so it is wider."
    made = Table(
        f"Advantage of machine learning in {compared_text(study.measure, [study.threshold])}",
        ["n", "regression", "ML", "difference", "95% interval", "95% band", "band favours"],
        rows,
        prose(note, explain_fewer_seeds(study.differences)),
    )
    return with_events(made, study, [row.n for row in study.differences])


def estimate(study: StudyResults, name: str = "difference") -> Estimate:
    """Give the differences as a line."""
    rows = study.differences
    most = most_seeds(rows)
    return Estimate(
        name,
        x=[row.n for row in rows],
        y=[row.difference for row in rows],
        bars=[limits_of(row.lower, row.upper) for row in rows],
        band=[limits_of(row.band_lower, row.band_upper) for row in rows],
        flagged=[row.n for row in rows if has_fewer_seeds(row, most)],
    )


def margin_rule(study: StudyResults) -> Rule:
    """Give the margin as a line."""
    return Rule(study.margin, "margin")


def chart(studies: Studies) -> Chart | None:
    """Draw a panel for each study."""
    drawn = [study for study in studies if study.differences]
    if not drawn:
        return None
    line_name = "difference" if is_calibration(studies.measure) else "mean difference"
    panels = []
    for study in drawn:
        marks: list[Mark] = [Rule(0), margin_rule(study), estimate(study, line_name)]
        if (even := study.break_even) and (n := break_even_estimate(even)):
            name = f"break-even, n ≈ {rough_size(n)}" if len(drawn) == 1 else "break-even"
            marks.append(Crossing(name, n, (even.lower, even.upper), (even.smallest_n, even.largest_n)))
        panels.append(Panel([short_name(studies, study.name)], marks, Axis(sizes=[r.n for r in study.differences])))
    leaders = [row.leader for study in drawn for row in study.differences]
    caption = [
        f"Advantage in {compared_text(studies.measure, studies.thresholds)} of the best machine-learning method over "
        "the best regression, paired by sample. The margin is the smallest gain that would justify machine learning."
    ]
    if any(leaders):
        caption.append("Bars are 95% intervals for one size; the shaded 95% band holds over all sizes at once.")
    if not all(leaders):
        caption.append("Sizes with too few seeds have no interval.")
    if any(break_even_estimate(study.break_even) for study in drawn):
        caption.append("The diamond is the break-even size, with its 95% interval; an arrow means that it is open.")
    y_label = f"Advantage of ML in {studies.measure_text}"
    sides = "Machine learning better", "Regression better"
    return Chart(panels, prose(*caption), SIZE_LABEL, y_label, same_y=True, sides=sides)


DIFFERENCES = Exhibit(
    name="differences",
    needs=BOTH_FAMILIES,
    chart=chart,
    about_chart="The advantage of machine learning, its band and the break-even size",
    tables=lambda studies: (table(study).about(study.name) for study in studies),
    about_tables="The advantage of machine learning at each size",
)
