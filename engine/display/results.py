"""One scenario's results, as `engine show` and the end of a run print them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from duckdb import DuckDBPyConnection
from rich.text import Text

from engine.display import answers, chart, words
from engine.display.tables import printable, table_lines
from scenarios.spec import Scenario
from store import queries
from store.queries import Failure, Point

MOST_CAUSES = 5


def heading(scenario: Scenario) -> Text:
    return Text.assemble((scenario.name, "bold"), f" ({scenario.catalog}): ", words.describe(scenario))


def report(
    db: DuckDBPyConnection, scenario: Scenario, measure: str, width: int, *, log_sizes: bool, table: bool
) -> Iterator[Text]:
    yield heading(scenario)
    answer = answers.answer_of(db, scenario.name, measure)
    yield Text("\n" + answers.headline(answer), "bold")
    yield from map(Text, answers.explain_sizes(answer))
    if answer.break_even and answer.break_even.leader:
        yield Text(answers.estimand(answer))
    progress = queries.progress(db, scenario.name)[scenario.name]
    yield Text(
        f"\nDesign: {words.describe_design(scenario.design)}. {progress.stored:,} of {progress.planned:,} fits stored."
    )
    points = queries.curves(db, scenario.name, measure)
    if lines := chart.curve_lines(points):
        yield Text(f"\nMean {measure} by training size{' (log scale)' * log_sizes}", "bold")
        yield chart.draw(lines, min(max(width, 40), 120), 20, log_x=log_sizes)
        yield chart.legend(lines)
    if points and (table or len({point.n for point in points}) == 1):
        yield Text("\n" + "\n".join(curve_table(points)), no_wrap=True, overflow="ignore")
    for each in (answers.differences_table(answer), answers.sizes_table(answer)):
        if table and each.rows:
            yield from table_parts(each)
    if ceiling := queries.ceiling(db, scenario.name, measure):
        yield Text(f"The true risks achieve {ceiling.mean:.3f} (the ceiling).")
    labels = {label.measure: label for label in queries.labels(db, scenario.name)}
    yield Text("\n" + words.explain_pattern(labels.pop(measure)), "bold")
    if sentence := answers.explain_firmness(answer.firmness):
        yield Text(sentence)
    if others := [
        f"{label.measure} {label.pattern}" + f" (thesis {label.published_pattern})" * bool(label.published_pattern)
        for label in labels.values()
        if label.pattern
    ]:
        yield Text(f"Other measures: {', '.join(others)}.")
    yield from map(Text, _failure_lines(queries.failures(db, scenario.name)))


def table_parts(table: answers.Table) -> Iterator[Text]:
    yield Text("\n" + table.title, "bold")
    yield Text("\n".join(table.lines()), no_wrap=True, overflow="ignore")
    yield Text(table.note)


def curve_table(points: Sequence[Point]) -> list[str]:
    """Sizes down, methods across, mean ± standard error."""
    methods = list(dict.fromkeys(point.method for point in points))
    cells = {(point.n, point.method): mean_text(point) for point in points}
    rows = [[n, *(cells.get((n, method), "") for method in methods)] for n in sorted({n for n, _ in cells})]
    return table_lines(["n", *methods], rows)


def mean_text(point: Point) -> str:
    if point.mean is None:
        return "undefined"
    return f"{point.mean:.3f}" + (f" ±{point.se:.3f}" if point.se is not None else "")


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
