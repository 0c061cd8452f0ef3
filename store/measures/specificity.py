"""Specificity at the scenario's threshold."""

from breakeven.store.measures.contract import Measure, ScoredRows


def compute(rows: ScoredRows) -> float | None:
    """Give the true negative rate, or None if there is no control."""
    counts = rows.confusion
    return (counts.controls - counts.false_positives) / counts.controls if counts.controls else None


MEASURE = Measure(
    name="specificity",
    title="specificity",
    definition="the share of controls labelled negative",
    better="higher",
    uses_threshold=True,
    compute=compute,
)
