"""The answer in full: the difference with its band, the sizes needed and what was estimated."""

from collections.abc import Iterator

from rich.text import Text

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.exhibits import answer, course, differences, sizes_needed
from breakeven.engine.render import chart
from breakeven.engine.render.parts import Rule
from breakeven.engine.render.terminal import table_texts
from breakeven.tui.results.shown import Shown
from breakeven.tui.results.verdict import pattern_sentences
from breakeven.tui.results.written import Written
from breakeven.tui.widgets.canvas import Drawing, chart_over
from breakeven.tui.widgets.document import Part


class AnswerView(Written):
    """The tab with the answer in full, for a study of both families."""

    TITLE = "Answer"

    def applies(self, study: StudyResults) -> bool:
        return study.is_race

    def parts(self, study: StudyResults, shown: Shown) -> Iterator[Part]:
        table = differences.table(study)
        yield Text(answer.verdict(study), "bold")
        if len(study.differences) > 1:
            yield Text(f"     {table.title}, by log n", "dim")
            yield _drawing(study)
        if details := answer.details(study):
            yield Text(details)
        yield from table_texts(table)
        yield from table_texts(sizes_needed.table(study))
        for sentence in (
            *map(Text, answer.explain_sizes(study)),
            pattern_sentences(study),
            Text(answer.small_print(study)),
        ):
            if sentence:
                yield Text()
                yield sentence


def _drawing(study: StudyResults) -> Drawing:
    estimate = differences.estimate(study)
    lines = chart.lines_of([Rule(0, "zero"), differences.margin_rule(study), estimate], {})
    key = chart.legend(lines)
    if any(estimate.band):
        key.append("░░ 95% band  ")
    even = course.break_even_estimate(study.break_even)
    if even:
        key.append("┊ break-even")
    draw = chart_over(lambda width, height: chart.draw(lines, width, height, log_x=True, cursor=even), key)
    return lambda width, height: draw(width, min(height - 4, 22))
