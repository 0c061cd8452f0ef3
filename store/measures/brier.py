"""The Brier score."""

from breakeven.store.measures.contract import Measure, ScoredRows


def compute(rows: ScoredRows) -> float:
    """Give the mean squared error of the risks."""
    ranking = rows.ranking
    return float((ranking.cases @ (1 - ranking.risks) ** 2 + ranking.controls @ ranking.risks**2) / rows.count)


MEASURE = Measure(
    name="brier",
    title="Brier score",
    definition="the mean squared difference between outcome and predicted risk",
    better="lower",
    compute=compute,
)
