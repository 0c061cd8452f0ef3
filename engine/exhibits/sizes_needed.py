"""The training size at which each method reaches each target."""

from itertools import groupby

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.exhibits.exhibit import Exhibit
from breakeven.engine.render.parts import Table
from breakeven.engine.words import (
    at_threshold,
    is_calibration,
    measure_name,
    range_text,
    rough_size,
    rows_needed,
    size_interval,
    size_text,
)
from breakeven.store.measures import MEASURES
from breakeven.store.rows import SizeNeeded, Target


def _target_text(target: Target, threshold: float) -> str:
    measure = MEASURES[target.measure]
    name = measure_name(target.measure)
    where = at_threshold(target.measure, [threshold])
    if target.of_ceiling:
        return f"{name} within {target.value:g} of the ceiling{where}"
    if measure.ideal is not None:
        return f"{name} {range_text(measure.ideal, abs(target.value - measure.ideal))}"
    return f"{name} {'≥' if measure.better == 'higher' else '≤'} {target.value:g}{where}"


def needed_text(row: SizeNeeded) -> str:
    """Write a size with its interval, or the side on which it lies outside the sizes run."""
    if row.verdict == "too few seeds":
        return row.verdict
    if row.upper == row.smallest_n:
        return f"≤ {row.smallest_n:,}"
    if row.lower == row.largest_n:
        return f"> {row.largest_n:,}"
    if row.lower is None and row.upper is None:
        return "cannot tell"
    if row.n is None:
        size = f"> {row.largest_n:,}"
    else:
        size = f"≤ {row.smallest_n:,}" if row.verdict == "from the start" else size_text(row.n)
    return f"{size} ({size_interval(row.lower, row.upper, row.smallest_n, row.largest_n)})"


def needed_words(row: SizeNeeded) -> str:
    """Put a size into words that follow "needs". There are none if its interval is open at both ends."""
    if row.verdict == "too few seeds":
        return ""
    if row.upper == row.smallest_n:
        return f"at most {row.smallest_n:,} rows"
    if row.lower == row.largest_n:
        return f"more than {row.largest_n:,} rows"
    if row.n is None:
        return f"at least {size_text(row.lower)} rows, probably over {row.largest_n:,}" if row.lower else ""
    if row.verdict == "from the start":
        return f"at most {rough_size(row.upper)} rows" if row.upper else ""
    return rows_needed(row.n, row.lower, row.upper)


def by_target(study: StudyResults) -> dict[str, list[SizeNeeded]]:
    """Group the sizes under the words for their target."""
    groups: dict[str, list[SizeNeeded]] = {}
    first_asked: dict[str, Target] = {}  # a slope of 0.9 and one of 1.1 name the same range
    for row in study.sizes_needed:
        target = Target(row.measure, row.target, row.of_ceiling)
        text = _target_text(target, study.threshold)
        if first_asked.setdefault(text, target) == target:
            groups.setdefault(text, []).append(row)
    return groups


def table(study: StudyResults) -> Table:
    """Give a row for each target and method."""
    rows = [
        [target, method, *map(needed_text, both)]
        for target, group in by_target(study).items()
        for method, both in groupby(group, key=lambda row: row.method)
    ]
    note = "The size from which the target stays met. ≤ and > point outside the sizes run: nothing is extrapolated."
    usually = "on average"
    if any(is_calibration(row.measure) for row in study.sizes_needed):
        usually = "typically"
        note += " A calibration target is typically met if most fits meet it, and any other if the mean does."
    return Table("Training size needed (95% interval)", ["target", "method", usually, "with 80% assurance"], rows, note)


SIZES_NEEDED = Exhibit(
    name="sizes_needed",
    tables=lambda studies: (table(study).about(study.name) for study in studies),
    about_tables="The size at which each method reaches each target",
)
