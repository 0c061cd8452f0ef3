"""Sensitivity at the scenario's threshold."""

from breakeven.store.measures.contract import Floats, Measure, ScoredRows, influence_on_mean


def compute(rows: ScoredRows) -> float | None:
    """Give the true positive rate, or None if there is no case."""
    counts = rows.confusion
    return counts.true_positives / counts.cases if counts.cases else None


def influence(rows: ScoredRows) -> Floats:
    """Give each row's influence on the true positive rate. A control has none."""
    return influence_on_mean(rows.labels.astype(float), among=rows.y)


MEASURE = Measure(
    name="sensitivity",
    title="sensitivity",
    definition="the share of cases labelled positive",
    better="higher",
    uses_threshold=True,
    compute=compute,
    influence=influence,
    margin=0.02,
)
