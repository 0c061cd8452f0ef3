"""Accuracy at the scenario's threshold."""

from breakeven.store.measures.contract import Floats, Measure, ScoredRows, influence_on_mean


def compute(rows: ScoredRows) -> float:
    """Give the share of rows whose label is their outcome."""
    counts = rows.confusion
    return (counts.true_positives + counts.controls - counts.false_positives) / rows.count


def influence(rows: ScoredRows) -> Floats:
    """Give each row's influence on the share that is labelled correctly."""
    return influence_on_mean((rows.labels == rows.y).astype(float))


MEASURE = Measure(
    name="accuracy",
    title="accuracy",
    definition="the share of test rows labelled correctly",
    better="higher",
    uses_threshold=True,
    compute=compute,
    influence=influence,
    margin=0.01,
)
