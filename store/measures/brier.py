"""The Brier score."""

from breakeven.store.measures.contract import Floats, Measure, ScoredRows, influence_on_mean


def compute(rows: ScoredRows) -> float:
    """Give the mean squared error of the risks."""
    ranking = rows.ranking
    return float((ranking.cases @ (1 - ranking.risks) ** 2 + ranking.controls @ ranking.risks**2) / rows.count)


def influence(rows: ScoredRows) -> Floats:
    """Give each row's influence on the mean squared error."""
    return influence_on_mean((rows.y - rows.risks) ** 2)


MEASURE = Measure(
    name="brier",
    title="Brier score",
    definition="the mean squared difference between outcome and predicted risk",
    better="lower",
    compute=compute,
    influence=influence,
    margin=0.002,
)
