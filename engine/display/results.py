"""One scenario's results, as `engine show` and the end of a run print them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from duckdb import DuckDBPyConnection
from rich.text import Text

from breakeven.engine import words
from breakeven.engine.display import answers, recovery
from breakeven.engine.display.points import (
    calibration_table,
    explain_fewer_seeds,
    mean_text,
    most_seeds,
    seeds_mark,
    statistic_name,
)
from breakeven.engine.display.splits import HEADINGS, split_table
from breakeven.engine.render import chart
from breakeven.engine.render.text import Table, printable, table_lines
from breakeven.engine.words import at_threshold
from breakeven.scenarios.spec import Scenario
from breakeven.store import old_queries as queries
from breakeven.store.answers import Target
from breakeven.store.old_queries import Failure, Point

MOST_CAUSES = 5


def heading(scenario: Scenario) -> Text:
    return Text.assemble((scenario.name, "bold"), f" ({scenario.catalog}): ", words.describe(scenario))


def report(
    db: DuckDBPyConnection,
    scenario: Scenario,
    measure: str,
    width: int,
    targets: Sequence[Target] = (),
    *,
    log_sizes: bool,
    table: bool,
) -> Iterator[Text]:
    yield heading(scenario)
    progress = queries.progress(db, scenario.name)[scenario.name]
    design = words.describe_design(scenario.design)
    yield Text(f"Design: {design}. {progress.made:,} of {progress.asked:,} fits stored.")
    points, found = queries.curves(db, scenario.name, measure), list(recovery.report(db, scenario, width))
    # A study of interactions alone has no race between the families to report.
    if not found or table or any(point.family == "regression" for point in points):
        answer = answers.answer_of(db, scenario.name, measure, targets)
        yield from _figures(db, scenario, answer, points, width, log_sizes=log_sizes, table=table)
        yield from _verdict(db, answer, scenario.published, has_curve=len({point.n for point in points}) > 1)
    yield from found
    yield from map(Text, _failure_lines(queries.failures(db, scenario.name)))


def _figures(
    db: DuckDBPyConnection,
    scenario: Scenario,
    answer: answers.Answer,
    points: Sequence[Point],
    width: int,
    *,
    log_sizes: bool,
    table: bool,
) -> Iterator[Text]:
    sizes, lines = {point.n for point in points}, chart.curve_lines(points)
    measure = answer.measure + at_threshold(answer.measure, answer.thresholds)
    fewer_seeds = explain_fewer_seeds(points)
    if len(sizes) > 1 and lines:
        scale = " (log scale)" if log_sizes else ""
        yield Text(f"\n{statistic_name(points).capitalize()} {measure} by training size{scale}", "bold")
        yield chart.draw(lines, min(max(width, 40), 120), 20, log_x=log_sizes)
        yield chart.legend(lines)
        if fewer_seeds:
            yield Text(fewer_seeds)
    if len(sizes) == 1:
        yield Text("\n" + "\n".join(split_table(db, scenario, *sizes)), no_wrap=True, overflow="ignore")
    if points and points[0].is_calibration:  # a median near the ideal does not show how far single fits are from it
        yield from table_parts(calibration_table(points, answer.directions[answer.measure]))
    elif points and (table or (len(sizes) == 1 and answer.measure not in HEADINGS)):
        yield Text(f"\nMean {measure} ± standard error", "bold")
        yield Text("\n".join(curve_table(points)), no_wrap=True, overflow="ignore")
        if fewer_seeds:
            yield Text(fewer_seeds)
    if ceiling := queries.ceiling(db, scenario.name, answer.measure):
        yield Text(f"The true risks achieve {ceiling.mean:.3f} in {answer.measure_text} (the ceiling).")
    for each in (answers.differences_table(answer), answers.sizes_table(answer)):
        if table and each.rows:
            yield from table_parts(each)


def _verdict(
    db: DuckDBPyConnection, answer: answers.Answer, published: Iterable[str], *, has_curve: bool
) -> Iterator[Text]:
    """It comes last, where a terminal leaves it in sight."""
    if has_curve and answer.label:
        yield Text(
            "\n"
            + " ".join(filter(None, [words.explain_pattern(answer.label), answers.explain_firmness(answer.firmness)]))
        )
        others = [queries.labels(db, answer.scenario, other)[0] for other in published if other != answer.measure]
        if shown := [
            f"{label.measure} {label.pattern} (thesis {label.published_pattern})" for label in others if label.pattern
        ]:
            threshold = next(filter(None, (at_threshold(label.measure, answer.thresholds) for label in others)), "")
            yield Text(f"Other measures{threshold}: {', '.join(shown)}.")
        yield from map(Text, answers.explain_sizes(answer))
    yield Text("\n" + answers.headline(answer), "bold")
    if answer.break_even and answer.break_even.leader:
        yield Text(answers.estimand(answer))


def table_parts(table: Table) -> Iterator[Text]:
    yield Text("\n" + table.title, "bold")
    yield Text("\n".join(table.lines()), no_wrap=True, overflow="ignore")
    yield Text(table.note)


def curve_table(points: Sequence[Point]) -> list[str]:
    """Sizes down, methods across, mean ± standard error."""
    methods = list(dict.fromkeys(point.method for point in points))
    most = most_seeds(points)
    cells = {(point.n, point.method): mean_text(point) + seeds_mark(point, most) for point in points}
    rows = [[n, *(cells.get((n, method), "") for method in methods)] for n in sorted({n for n, _ in cells})]
    return table_lines(["n", *methods], rows)


def _failure_lines(failures: Sequence[Failure]) -> Iterator[str]:
    by_cause = sorted(failures, key=lambda failure: (failure.method, failure.cause))
    groups = [list(group) for _, group in groupby(by_cause, key=lambda failure: (failure.method, failure.cause))]
    for group in groups[:MOST_CAUSES]:
        sizes = ", ".join(str(failure.n) for failure in group)
        fits = words.counted(sum(failure.fits for failure in group), "fit")
        cause = printable(group[0].cause)
        yield f"{group[0].method} failed on {fits} at n = {sizes}, scored as the null model: {cause}."
    if len(groups) > MOST_CAUSES:
        yield f"The view `failures` has {words.counted(len(groups) - MOST_CAUSES, 'more cause')}."
