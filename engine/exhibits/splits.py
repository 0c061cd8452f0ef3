"""Medians and ranges over all fits at one size, as studies of one data set report them."""

from collections.abc import Iterator

from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits.exhibit import Exhibit
from breakeven.engine.exhibits.seeds import explain_fewer_seeds, most_seeds, seeds_mark
from breakeven.engine.render.parts import Code, Table
from breakeven.engine.render.text import table_lines
from breakeven.engine.words import prose
from breakeven.store import queries

HEADINGS = {
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "false_positive_rate": "false positives",
    "false_negative_rate": "false negatives",
    "accuracy": "accuracy",
    "auc": "AUC",
}


def _rows(study: StudyResults, n: int, form: str) -> tuple[dict[str, list[str]], str]:
    """Give each method's row, with its numbers in this form, and the meaning of any mark for fewer seeds."""
    cells = {
        (row.method, row.measure): "undefined" if row.median is None else form.format(**row._asdict())
        for row in study.read(queries.split_summary, n)
    }
    points = [point for point in study.read(queries.curves, "accuracy") if point.n == n]
    marks = {point.method: seeds_mark(point, most_seeds(points)) for point in points}
    rows = {
        method: [method + marks.get(method, ""), *(cells[method, measure] for measure in HEADINGS)]
        for method, _ in cells
    }
    return rows, explain_fewer_seeds(points)


def tables(studies: Studies) -> Iterator[Table]:
    """Give a table for each study, at its largest size."""
    for study in studies:
        n = study.sizes[-1]
        rows, fewer_seeds = _rows(study, n, "{median:.2f} ({lowest:.2f}–{highest:.2f})")
        note = (
            f"A row is labelled positive above a risk of {study.threshold:g}. False positives are a share of the "
            "controls, and false negatives of the cases."
        )
        yield Table(
            f"{study.name}: Median and range over all fits at n = {n:,}",
            ["method", *HEADINGS.values()],
            [rows[row.method] for row in study.methods if row.method in rows],
            prose(note, fewer_seeds),
        )


def narrow_text(study: StudyResults, n: int) -> Code | None:
    """Lay out the same numbers three measures at a time, to fit 80 columns."""
    rows, fewer_seeds = _rows(study, n, "{median:.2f} {lowest:.2f}–{highest:.2f}")
    if not rows:
        return None
    paragraphs = []
    for half in (slice(1, 4), slice(4, None)):
        columns, *cells = ([row[0], *row[half]] for row in (["method", *HEADINGS.values()], *rows.values()))
        paragraphs.append("\n".join(table_lines(columns, cells)))
    if fewer_seeds:
        paragraphs.append(fewer_seeds)
    return Code(f"Median and range at n = {n:,}, with a cut-off of {study.threshold:g}", "\n\n".join(paragraphs))


SPLIT_SUMMARY = Exhibit(
    name="split_summary", tables=tables, about_tables="Medians and ranges over splits at the largest size"
)
