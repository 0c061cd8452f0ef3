"""The area under the ROC curve."""

from breakeven.store.measures.contract import Measure, ScoredRows


def compute(rows: ScoredRows) -> float | None:
    """Give the share of pairs that are in the right order, or None if a class is absent."""
    if not rows.pairs:
        return None
    controls_below = rows.ranking.controls.cumsum() - rows.ranking.controls / 2
    return float(rows.ranking.cases @ controls_below / rows.pairs)


MEASURE = Measure(
    name="auc",
    title="AUC",
    definition="the chance that a case has a higher predicted risk than a control, with ties counting half",
    better="higher",
    compute=compute,
)
