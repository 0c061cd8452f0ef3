"""The calibration slope, which is below 1 when risks are too extreme."""

from breakeven.store.measures.contract import Measure, ScoredRows


def compute(rows: ScoredRows) -> float | None:
    """Give the slope, or None if no finite one exists: the logits are constant, or they separate the classes."""
    if not rows.pairs:
        return None
    logits = rows.logits
    of_cases = logits[rows.ranking.cases > 0]
    of_controls = logits[rows.ranking.controls > 0]
    spread = logits[-1] - logits[0]
    if spread < 1e-9 or of_cases[0] >= of_controls[-1] or of_controls[0] >= of_cases[-1]:
        return None
    scaled = (logits - logits.mean()) / spread
    _, slope = rows.fit_line(scaled, rows.ranking.cases, rows.ranking.controls, True, 0.0)
    return float(slope / spread)


MEASURE = Measure(
    name="calibration_slope",
    title="calibration slope",
    definition="the slope of an unpenalised logistic regression of the outcome on the risk's logit",
    better="nearer",
    ideal=1,
    compute=compute,
    margin=0.05,
)
