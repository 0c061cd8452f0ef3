"""Specificity at the scenario's threshold."""

from breakeven.store.measures.contract import Floats, Measure, ScoredRows, influence_on_mean


def compute(rows: ScoredRows) -> float | None:
    """Give the true negative rate, or None if there is no control."""
    counts = rows.confusion
    return (counts.controls - counts.false_positives) / counts.controls if counts.controls else None


def influence(rows: ScoredRows) -> Floats:
    """Give each row's influence on the true negative rate. A case has none."""
    return influence_on_mean((~rows.labels).astype(float), among=~rows.y)


MEASURE = Measure(
    name="specificity",
    title="specificity",
    definition="the share of controls labelled negative",
    better="higher",
    uses_threshold=True,
    compute=compute,
    influence=influence,
    margin=0.02,
)
