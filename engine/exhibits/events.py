"""Events, and events per parameter, as they stand beside a training size."""

from collections.abc import Sequence
from dataclasses import replace

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.render.parts import Table
from breakeven.engine.words import counted, prose
from breakeven.store.rows import Events


def _rounded(value: float) -> str:
    if value < 0.095:
        return f"{value:.1g}"
    return f"{value:.1f}" if value < 9.95 else f"{value:,.0f}"


def _is_majority(row: Events) -> bool:
    return row.events > row.n / 2


def _cell(row: Events | None) -> str:
    if row is None:
        return ""
    if row.events_per_parameter is None:
        return _rounded(row.events)
    return f"{_rounded(row.events)} ({_rounded(row.events_per_parameter)})"


def with_events(table: Table, study: StudyResults, sizes: Sequence[int]) -> Table:
    """Put the events after a table's first column. `sizes` has the training size of each of its rows."""
    if not study.events:
        return table
    first = next(iter(study.events.values()))
    note = "Events are those expected in a training sample."
    if first.parameters:
        what = "non-events, which are fewer," if _is_majority(first) else "events"
        note += f" In brackets are the {what} per parameter of the plain regression, which has {first.parameters:,}."
    return replace(
        table,
        columns=[table.columns[0], "events", *table.columns[1:]],
        rows=[[row[0], _cell(study.events.get(n)), *row[1:]] for row, n in zip(table.rows, sizes, strict=True)],
        note=prose(table.note, note),
        right=[1, *(place + 1 if place else 0 for place in table.right)],
    )


def explain_events(study: StudyResults, n: int) -> str:
    """Say how many events a sample of this size has, and how many per parameter. It is empty if that is unknown."""
    row = study.events.get(n)
    if row is None:
        return ""
    sample = f"A sample of {n:,} rows has about {counted(round(row.events), 'event')}"
    if row.parameters is None or row.events_per_parameter is None:
        return f"{sample}."
    if _is_majority(row):
        sample += f" and {counted(round(n - row.events), 'non-event')}"
    ratio = _rounded(row.events_per_parameter)
    return f"{sample}, which is {ratio} per parameter of the plain regression (it has {row.parameters:,})."
