"""The measures of a fit, taken on the test set. One that is undefined is None."""

from dataclasses import dataclass

import numpy as np

from breakeven.engine.methods.contract import Floats, Outcomes
from breakeven.scenarios.spec import Scoring
from breakeven.store.schema import CALIBRATION_BINS, CURVE_UNIT, ROC_STEPS

SCORING_REVISION = 1  # raise it when the same risks would give other measures


def ceiling_key(scoring: Scoring) -> int:
    """Identify how a population's true risks were scored. Each revision of the scoring has its own key."""
    return scoring.key + SCORING_REVISION - 1


@dataclass(frozen=True)
class Ranking:
    """A test set's distinct risks in rising order, with the cases and controls at each."""

    risks: Floats
    cases: Floats
    controls: Floats


def rank(y: Outcomes, risks: Floats) -> Ranking:
    from breakeven.engine.kernels.scoring import merge_ties

    table = np.zeros((3, len(y)))
    count = merge_ties(np.sort(risks[y]), np.sort(risks[~y]), table)
    return Ranking(*table[:, :count])


def of_labels(y: Outcomes, labels: Outcomes, scoring: Scoring) -> dict[str, float | None]:
    cases, found = np.count_nonzero(y), np.count_nonzero(y & labels)
    controls, alarms = len(y) - cases, np.count_nonzero(labels) - found
    return {
        "accuracy": (found + controls - alarms) / len(y),
        "sensitivity": found / cases if cases else None,
        "specificity": (controls - alarms) / controls if controls else None,
        "net_benefit": (found - alarms * scoring.threshold / (1 - scoring.threshold)) / len(y),
    }


def of_risks(ranking: Ranking, scoring: Scoring) -> dict[str, float | None]:
    risks, cases, controls = ranking.risks, ranking.cases, ranking.controls
    pairs, rows = cases.sum() * controls.sum(), cases.sum() + controls.sum()
    clipped = np.clip(risks, scoring.risk_clip, 1 - scoring.risk_clip)
    log_risks, log_rests = np.log(clipped), np.log(1 - clipped)
    slope, intercept = _calibration(log_risks - log_rests, cases, controls) if pairs else (None, None)
    return {
        "auc": cases @ (controls.cumsum() - controls / 2) / pairs if pairs else None,
        "brier": (cases @ (1 - risks) ** 2 + controls @ risks**2) / rows,
        "log_loss": -(cases @ log_risks + controls @ log_rests) / rows,
        "calibration_slope": slope,
        "calibration_intercept": intercept,
    }


def _calibration(logits: Floats, cases: Floats, controls: Floats) -> tuple[float | None, float]:
    """No finite slope exists if the logits are constant, or if they separate the classes."""
    from breakeven.engine.kernels.scoring import fit_line

    intercept = fit_line(logits, cases, controls, False, 1.0)[0]
    of_cases, of_controls = logits[cases > 0], logits[controls > 0]
    spread = logits[-1] - logits[0]
    if spread < 1e-9 or of_cases[0] >= of_controls[-1] or of_controls[0] >= of_cases[-1]:
        return None, intercept
    return fit_line((logits - logits.mean()) / spread, cases, controls, True, 0.0)[1] / spread, intercept


def curves(ranking: Ranking) -> dict[str, list[int] | None]:
    """The ROC and calibration curves, in whole numbers of 1 / CURVE_UNIT."""
    risks, cases, controls = ranking.risks, ranking.cases, ranking.controls

    def running(values: Floats) -> Floats:
        return np.concatenate([[0], values.cumsum()])

    def whole(values: Floats) -> list[int]:
        return np.rint(values * CURVE_UNIT).astype(int).tolist()

    roc = None
    if cases.any() and controls.any():
        alarms, found = running(controls[::-1]), running(cases[::-1])
        roc = whole(np.interp(np.linspace(0, alarms[-1], ROC_STEPS + 1), alarms, found) / found[-1])
    rows = running(cases + controls)
    edges = np.linspace(0, rows[-1], CALIBRATION_BINS + 1)  # rows with equal risks are shared out among the bins
    predicted, observed = (
        np.diff(np.interp(edges, rows, running(v))) / edges[1] for v in (risks * (cases + controls), cases)
    )
    return {"roc": roc, "predicted": whole(predicted), "observed": whole(observed)}
