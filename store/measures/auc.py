"""The area under the ROC curve."""

from breakeven.store.measures.contract import Floats, Measure, ScoredRows, influence_on_mean


def compute(rows: ScoredRows) -> float | None:
    """Give the share of pairs that are in the right order, or None if a class is absent."""
    if not rows.pairs:
        return None
    controls_below = rows.ranking.controls.cumsum() - rows.ranking.controls / 2
    return float(rows.ranking.cases @ controls_below / rows.pairs)


def influence(rows: ScoredRows) -> Floats:
    """Give each row's influence on the AUC, through the share of its pairs that are in order."""
    cases = rows.ranking.cases
    controls = rows.ranking.controls
    controls_below = (controls.cumsum() - controls / 2) / max(rows.confusion.controls, 1)
    cases_above = 1 - (cases.cumsum() - cases / 2) / max(rows.confusion.cases, 1)
    of_cases = influence_on_mean(controls_below[rows.places], among=rows.y)
    return of_cases + influence_on_mean(cases_above[rows.places], among=~rows.y)


MEASURE = Measure(
    name="auc",
    title="AUC",
    definition="the chance that a case has a higher predicted risk than a control, with ties counting half",
    better="higher",
    compute=compute,
    influence=influence,
    margin=0.01,
)
