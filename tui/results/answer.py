"""The answer in full: the difference with its band, the sizes needed and what was estimated."""

from collections.abc import Iterator

from duckdb import DuckDBPyConnection
from rich.text import Text

from breakeven.engine.display import answers
from breakeven.engine.display.answers import Answer
from breakeven.engine.display.points import has_fewer_seeds, most_seeds
from breakeven.engine.render import chart
from breakeven.engine.render.text import Table
from breakeven.tui.findings import Findings
from breakeven.tui.results.shown import Shown
from breakeven.tui.results.verdict import pattern_sentences
from breakeven.tui.results.written import Written
from breakeven.tui.widgets.canvas import Drawing, chart_over
from breakeven.tui.widgets.sheet import Part, unwrapped

DIFFERENCE, BAND, ZERO = chart.Style("ml", 166, " "), chart.Style("ml", 244, " "), chart.Style("reference", 33, " ")


class AnswerView(Written[Answer]):
    TITLE = "Answer"

    def applies(self, findings: Findings) -> bool:
        return findings.is_race

    def read(self, db: DuckDBPyConnection, findings: Findings, shown: Shown) -> Answer:
        return answers.answer_of(db, findings.scenario.name, findings.measure)

    def parts(self, findings: Findings, read: Answer) -> Iterator[Part]:
        differences = answers.differences_table(read)
        yield Text(answers.headline(read), "bold")
        if drawing := _chart(read):
            yield Text(f"     {differences.title}, by log n", "dim")
            yield drawing
        yield from _table(differences)
        yield from _table(answers.sizes_table(read))
        sizes = map(Text, answers.explain_sizes(read))
        for sentence in filter(None, [*sizes, pattern_sentences(read, findings), Text(answers.estimand(read))]):
            yield Text()
            yield sentence


def _table(table: Table) -> Iterator[Text]:
    if table.rows:
        yield Text(f"\n{table.title}", "bold")
        yield unwrapped(table.lines())
        yield Text(table.note, "dim")


def _chart(answer: Answer) -> Drawing | None:
    rows = [row for row in answer.differences if chart.is_drawable(row.difference)]
    if len(rows) < 2:
        return None
    most = most_seeds(rows)
    flagged = [row.n for row in rows if has_fewer_seeds(row, most)]
    lines = [
        chart.Line("difference", DIFFERENCE, [r.n for r in rows], [r.difference for r in rows], flagged=flagged),
        chart.Line("zero", ZERO, (rows[0].n, rows[-1].n), (0, 0)),
    ]
    key = chart.legend(lines)
    if banded := [row for row in rows if chart.is_drawable(row.band_lower) and chart.is_drawable(row.band_upper)]:
        band = [(row.band_lower or 0.0, row.band_upper or 0.0) for row in banded]
        lines.append(chart.Line("", BAND, [r.n for r in banded], [r.difference for r in banded], band=band))
        key.append("░░ 95% band  ")
    even = answer.break_even.n if answer.break_even and banded else None
    if even:
        key.append(f"┊ the {answer.curves_name} last cross")
    draw = chart_over(lambda width, height: chart.draw(lines, width, height, log_x=True, cursor=even), key)
    return lambda width, height: draw(width, min(height - 4, 22))
