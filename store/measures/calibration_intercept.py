"""The calibration intercept, which is below 0 when risks are too high."""

from breakeven.store.measures.contract import Measure, ScoredRows


def compute(rows: ScoredRows) -> float | None:
    """Give the intercept with the slope held at 1, or None if a class is absent."""
    if not rows.pairs:
        return None
    intercept, _ = rows.fit_line(rows.logits, rows.ranking.cases, rows.ranking.controls, False, 1.0)
    return intercept


MEASURE = Measure(
    name="calibration_intercept",
    title="calibration intercept",
    definition="the intercept of a logistic regression with the risk's logit as an offset",
    better="nearer",
    ideal=0,
    compute=compute,
    margin=0.05,
)
