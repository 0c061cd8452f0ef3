"""The measures. Each is one file and one line here, and the store's columns and views are made from them."""

from breakeven.store.measures import (
    accuracy,
    auc,
    brier,
    calibration_intercept,
    calibration_slope,
    log_loss,
    net_benefit,
    sensitivity,
    specificity,
)
from breakeven.store.measures.contract import Measure

MEASURES: dict[str, Measure] = {
    measure.name: measure
    for measure in (
        accuracy.MEASURE,
        sensitivity.MEASURE,
        specificity.MEASURE,
        auc.MEASURE,
        brier.MEASURE,
        log_loss.MEASURE,
        calibration_slope.MEASURE,
        calibration_intercept.MEASURE,
        net_benefit.MEASURE,
    )
}


def measures_for(outcome: str) -> list[Measure]:
    """List the measures for the kind of outcome with this name."""
    return [measure for measure in MEASURES.values() if outcome in measure.outcomes]


def scoring_revision() -> int:
    """Give one number for all the measures' revisions in a fit's identity. A new measure leaves it alone."""
    return 1 + sum(measure.revision - 1 for measure in MEASURES.values())
