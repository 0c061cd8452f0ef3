import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from breakeven.engine import measures
from breakeven.scenarios.spec import Scoring

SHAPES = {
    "calibrated": lambda z: expit(z),
    "tied": lambda z: expit(z).round(1),
    "overconfident": lambda z: expit(40 * z),
    "only zeros and ones": lambda z: 1.0 * (z > 0),
    "timid": lambda z: expit(z / 300 + 2),
    "reversed": lambda z: expit(-3 * z),
    "far too low": lambda z: expit(z - 7),
}


@pytest.mark.parametrize("shift", [0, -4])
@pytest.mark.parametrize("shape", SHAPES)
def test_measures_match_scikit_learn(shape, shift):
    random = np.random.default_rng(1)
    z = random.normal(shift, 2, 1500)
    y, risks, scoring = random.random(1500) < expit(z), SHAPES[shape](z), Scoring(threshold=0.2)
    logits = logit(np.clip(risks, 1e-4, 1 - 1e-4))
    line = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-14).fit(logits[:, None] - logits.mean(), y)
    (_, alarms), (_, found) = metrics.confusion_matrix(y, risks > 0.2)
    expected = {
        "accuracy": metrics.accuracy_score(y, risks > 0.2),
        "sensitivity": metrics.recall_score(y, risks > 0.2),
        "specificity": metrics.recall_score(y, risks > 0.2, pos_label=False),
        "net_benefit": found / 1500 - alarms / 1500 * 0.25,
        "auc": metrics.roc_auc_score(y, risks),
        "brier": metrics.brier_score_loss(y, risks),
        "log_loss": metrics.log_loss(y, expit(logits)),
        "calibration_slope": line.coef_[0, 0],
        "calibration_intercept": brentq(lambda a: (y - expit(a + logits)).sum(), -30, 30, xtol=1e-12),
    }
    ours = measures.take(measures.prepare(y, risks, risks > 0.2, scoring))
    assert ours == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("y", "risks", "undefined"),
    [
        ([0, 1, 0, 1], [0.3] * 4, {"calibration_slope"}),
        ([0, 1, 0, 1], [0, 1e-5, 1e-6, 0], {"calibration_slope"}),
        ([0, 0, 1, 1], [0.1, 0.5, 0.5, 0.9], {"calibration_slope"}),
        ([0, 0, 0], [0.1, 0.2, 0.3], {"sensitivity", "auc", "calibration_slope", "calibration_intercept"}),
    ],
)
def test_an_undefined_measure_is_none(y, risks, undefined):
    y, risks = np.array(y, bool), np.array(risks, float)
    ours = measures.take(measures.prepare(y, risks, risks > 0.5, Scoring()))
    assert {name for name, value in ours.items() if value is None} == undefined


def test_stored_curves_match_scikit_learn():
    random = np.random.default_rng(2)
    risks = random.random(2000)
    y = random.random(2000) < risks**2
    ours = {name: np.array(values) / 1e4 for name, values in measures.curves(measures.rank(y, risks)).items()}
    alarms, found, _ = metrics.roc_curve(y, risks)
    assert ours["roc"] == pytest.approx(np.interp(np.linspace(0, 1, 41), alarms, found), abs=1e-4)
    observed, predicted = calibration_curve(y, risks, n_bins=10, strategy="quantile")
    assert (ours["observed"], ours["predicted"]) == (
        pytest.approx(observed, abs=1e-4),
        pytest.approx(predicted, abs=1e-4),
    )
