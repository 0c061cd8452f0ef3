"""Scoring: prepare a fit's predictions for the measures in store/measures/, and take them."""

from typing import Any

import numpy as np

from breakeven.engine.methods.contract import Floats, Outcomes
from breakeven.scenarios.outcomes.binary import BINARY
from breakeven.scenarios.outcomes.contract import Outcome
from breakeven.scenarios.spec import Scoring
from breakeven.store.measures import measures_for, scoring_revision
from breakeven.store.measures.contract import Confusion, Ranking, ScoredRows
from breakeven.store.schema import CALIBRATION_BINS, CURVE_UNIT, ROC_STEPS, THRESHOLD_STEPS


def ceiling_key(scoring: Scoring) -> int:
    """Identify how a population's true risks were scored. Each revision of the scoring has its own key."""
    return scoring.key + scoring_revision() - 1


def rank(y: Outcomes, risks: Floats) -> Ranking:
    """Sort the risks, and count the cases and controls at each distinct one."""
    from breakeven.engine.kernels.scoring import merge_ties

    table = np.zeros((3, len(y)))
    count = merge_ties(np.sort(risks[y]), np.sort(risks[~y]), table)
    return Ranking(*table[:, :count])


def prepare(y: Outcomes, risks: Floats, labels: Outcomes, scoring: Scoring) -> ScoredRows:
    """Do once the counting, sorting and logarithms that the measures share."""
    from breakeven.engine.kernels.scoring import fit_line

    cases = int(np.count_nonzero(y))
    true_positives = int(np.count_nonzero(y & labels))
    false_positives = int(np.count_nonzero(labels)) - true_positives
    ranking = rank(y, risks)
    clipped = np.clip(ranking.risks, scoring.risk_clip, 1 - scoring.risk_clip)
    return ScoredRows(
        y=y,
        risks=risks,
        labels=labels,
        threshold=scoring.threshold,
        confusion=Confusion(cases, len(y) - cases, true_positives, false_positives),
        ranking=ranking,
        log_risks=np.log(clipped),
        log_complements=np.log(1 - clipped),
        fit_line=fit_line,
    )


def take(rows: ScoredRows, outcome: Outcome = BINARY) -> dict[str, float | None]:
    """Take every measure for this kind of outcome. One that is undefined is None."""
    return {measure.name: measure.compute(rows) for measure in measures_for(outcome.name)}


def influences(rows: ScoredRows, signs: Floats, outcome: Outcome = BINARY) -> list[dict[str, Any]]:
    """Give the signed sums of the test rows' influences on each measure that has them."""
    return [
        {"measure": measure.name, "sums": (measure.influence(rows) @ signs).round(6).tolist()}
        for measure in measures_for(outcome.name)
        if measure.influence
    ]


def curves(ranking: Ranking) -> dict[str, list[int] | None]:
    """Give the ROC, calibration and decision curves, in whole numbers of 1 / CURVE_UNIT."""
    risks = ranking.risks
    cases = ranking.cases
    controls = ranking.controls

    def running(values: Floats) -> Floats:
        return np.concatenate([[0], values.cumsum()])

    def whole(values: Floats) -> list[int]:
        return np.rint(values * CURVE_UNIT).astype(int).tolist()

    roc = None
    if cases.any() and controls.any():
        alarms = running(controls[::-1])
        found = running(cases[::-1])
        roc = whole(np.interp(np.linspace(0, alarms[-1], ROC_STEPS + 1), alarms, found) / found[-1])
    rows = running(cases + controls)
    edges = np.linspace(0, rows[-1], CALIBRATION_BINS + 1)  # rows with equal risks are shared out among the bins
    predicted, observed = (
        np.diff(np.interp(edges, rows, running(v))) / edges[1] for v in (risks * (cases + controls), cases)
    )
    return {
        "roc": roc,
        "predicted": whole(predicted),
        "observed": whole(observed),
        "net_benefits": whole(net_benefits(ranking)),
    }


def net_benefits(ranking: Ranking) -> Floats:
    """Give the net benefit at each threshold from 0.01 to 0.99. A row whose risk is the threshold counts one half."""
    thresholds = np.arange(1, THRESHOLD_STEPS) / THRESHOLD_STEPS
    first_at = np.searchsorted(ranking.risks, thresholds, side="left")
    first_above = np.searchsorted(ranking.risks, thresholds, side="right")

    def treated(counts: Floats) -> Floats:
        below = np.concatenate([[0], counts.cumsum()])
        return below[-1] - (below[first_at] + below[first_above]) / 2

    harms = treated(ranking.controls) * thresholds / (1 - thresholds)
    return (treated(ranking.cases) - harms) / (ranking.cases.sum() + ranking.controls.sum())
