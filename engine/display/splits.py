"""A design with one size, as a table of medians and ranges over its splits."""

from duckdb import DuckDBPyConnection

from breakeven.engine.display.points import explain_fewer_seeds, most_seeds, seeds_mark
from breakeven.engine.render.text import table_lines
from breakeven.scenarios.spec import Scenario
from breakeven.store import old_queries as queries

HEADINGS = {
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "false_positive_rate": "false positives",
    "false_negative_rate": "false negatives",
    "accuracy": "accuracy",
    "auc": "AUC",
}


def split_table(db: DuckDBPyConnection, scenario: Scenario, n: int) -> list[str]:
    """Three measures at a time, to fit 80 columns."""
    found = {(row.method, row.measure): row for row in queries.split_summary(db, scenario.name, n)}
    methods = dict.fromkeys(method for method, _ in found)

    points = [point for point in queries.curves(db, scenario.name, "accuracy") if point.n == n]
    marks = {point.method: seeds_mark(point, most_seeds(points)) for point in points}

    def cell(method: str, measure: str) -> str:
        row = found[method, measure]
        return "undefined" if row.median is None else f"{row.median:.2f} {row.lowest:.2f}–{row.highest:.2f}"

    lines = [f"Median and range at n = {n:,}, with a cut-off of {scenario.scoring.threshold:g}"]
    for measures in ([*HEADINGS][:3], [*HEADINGS][3:]):
        rows = [
            [method + marks.get(method, ""), *(cell(method, measure) for measure in measures)] for method in methods
        ]
        lines += [*table_lines(["method", *(HEADINGS[measure] for measure in measures)], rows), ""]
    if not found:
        return []
    fewer_seeds = explain_fewer_seeds(points)
    return [*lines, fewer_seeds] if fewer_seeds else lines[:-1]
