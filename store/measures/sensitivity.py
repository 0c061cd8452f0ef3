"""Sensitivity at the scenario's threshold."""

from breakeven.store.measures.contract import Measure, ScoredRows


def compute(rows: ScoredRows) -> float | None:
    """Give the true positive rate, or None if there is no case."""
    counts = rows.confusion
    return counts.true_positives / counts.cases if counts.cases else None


MEASURE = Measure(
    name="sensitivity",
    title="sensitivity",
    definition="the share of cases labelled positive",
    better="higher",
    uses_threshold=True,
    compute=compute,
)
