"""What was understood of a data file, as the command line and the app show it before a run."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from breakeven.engine.exhibits.recoding import describe_recoding
from breakeven.engine.printable import printable
from breakeven.engine.render.text import table_lines
from breakeven.engine.words import counted
from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.tables.model import Column

MOST_LISTED = 60
MOST_LEVELS = 4


def describe_file(file: DataFile) -> list[str]:
    """Describe what was read. It quotes cells, so it is for the screen and never for the store or a report."""
    summary = file.full_summary()
    lines = [f"{Path(file.path).name}: {counted(summary.rows, 'row')}, {counted(len(summary.columns), 'predictor')}."]
    if summary.outcome:
        share = f"{counted(summary.events, 'event')} ({summary.events / summary.rows:.1%})"
        lines.append(f"Outcome {summary.outcome}: {share}. The event is {summary.event}, against {summary.other}.")
    if summary.groups:
        lines.append(f"Rows are kept together by {summary.grouped_by}: {summary.groups:,} groups.")
    lines += [f"Dropped {counted(each.rows, 'row')}: {each.reason}." for each in summary.dropped]
    rows = [(column.name, describe_column(column), column.missing or "") for column in summary.columns]
    lines += table_lines(["predictor", "type", "missing"], rows[:MOST_LISTED], right=[2])
    if rest := summary.columns[MOST_LISTED:]:
        of_each_kind = Counter(column.kind for column in rest)
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in of_each_kind.items())
        lines.append(f"… and {kinds}, with {counted(sum(column.missing for column in rest), 'missing value')}.")
    lines += [f"Left out {each.name}: {each.reason}." for each in summary.left_out[:MOST_LISTED]]
    if len(summary.left_out) > MOST_LISTED:
        lines.append(f"Left out {len(summary.left_out) - MOST_LISTED:,} more.")
    return [printable(line) for line in (*lines, *summary.remarks, *describe_recoding(file))]


def describe_rare_levels(columns: Sequence[Column]) -> list[str]:
    """Say what the numbers stand for that results have in place of rare levels. This is for the screen alone."""
    return [
        printable(f"{column.name}={label} is {level}. Its name could point to a patient, so it is not stored.")
        for column in columns
        for level, label in zip(column.levels, column.labels, strict=True)
        if label != level
    ]


def describe_column(column: Column) -> str:
    """Give a column's kind and its first levels."""
    levels = ", ".join(column.levels[:MOST_LEVELS])
    if len(column.levels) > MOST_LEVELS:
        levels += f", … ({len(column.levels)})"
    return f"{column.kind}: {levels}" if levels else column.kind
