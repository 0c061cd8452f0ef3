"""Accuracy at the scenario's threshold."""

from breakeven.store.measures.contract import Measure, ScoredRows


def compute(rows: ScoredRows) -> float:
    """Give the share of rows whose label is their outcome."""
    counts = rows.confusion
    return (counts.true_positives + counts.controls - counts.false_positives) / rows.count


MEASURE = Measure(
    name="accuracy",
    title="accuracy",
    definition="the share of test rows labelled correctly",
    better="higher",
    uses_threshold=True,
    compute=compute,
)
