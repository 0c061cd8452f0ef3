"""The log loss."""

from breakeven.store.measures.contract import Measure, ScoredRows


def compute(rows: ScoredRows) -> float:
    """Give the mean negative log likelihood of the clipped risks."""
    return float(-(rows.ranking.cases @ rows.log_risks + rows.ranking.controls @ rows.log_complements) / rows.count)


MEASURE = Measure(
    name="log_loss",
    title="log loss",
    definition="the mean negative log likelihood",
    better="lower",
    compute=compute,
)
