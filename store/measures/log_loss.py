"""The log loss."""

from breakeven.store.measures.contract import Floats, Measure, ScoredRows, influence_on_mean


def compute(rows: ScoredRows) -> float:
    """Give the mean negative log likelihood of the clipped risks."""
    return float(-(rows.ranking.cases @ rows.log_risks + rows.ranking.controls @ rows.log_complements) / rows.count)


def influence(rows: ScoredRows) -> Floats:
    """Give each row's influence on the mean negative log likelihood."""
    log_likelihoods = rows.log_complements[rows.places] + rows.y * rows.logits[rows.places]
    return influence_on_mean(-log_likelihoods)


MEASURE = Measure(
    name="log_loss",
    title="log loss",
    definition="the mean negative log likelihood",
    better="lower",
    compute=compute,
    influence=influence,
    margin=0.005,
)
