"""Fixed samples and folds against R's recorded answers (tests/fixtures/record.R)."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from breakeven.engine.kernels.distinct import distinct_rows
from breakeven.engine.kernels.irls import fit_logistic
from breakeven.engine.kernels.products import formula_terms, linear_predictor, products
from breakeven.engine.kernels.trees import Forest
from breakeven.engine.methods import METHODS, knn, logistic, penalised, random_forest
from breakeven.engine.methods.contract import Problem, Settings
from breakeven.engine.study.arms import settings_for


def recorded(name):
    with gzip.open(Path(__file__).parents[1] / f"fixtures/r-{name}.json.gz") as file:
        cases = json.load(file)
    return pytest.mark.parametrize("case", [{"name": k, **v} for k, v in cases.items()], ids=list(cases))


def problem_of(case):
    x, x_new = np.array(case["x"], float), np.array(case["x_new"], float)
    return Problem(x, np.array(case["y"], bool), x_new, case["order"], key=1)


@recorded("glm")
def test_logistic_takes_the_steps_of_glm(case):
    problem = problem_of(case)
    terms, rows = formula_terms(problem.x.shape[1], case["order"]), distinct_rows(problem.x)
    estimate = fit_logistic(products(rows.x, terms), rows.tally(problem.y), rows.tally(~problem.y))
    assert estimate.kept.tolist() == case["kept"]
    assert (estimate.steps, estimate.converged) == (case["steps"], case["converged"])
    logits = linear_predictor(problem.x_new, terms, estimate.coefficients)
    assert logits == pytest.approx(case["logits"], rel=1e-5, abs=1e-5)

    prediction = logistic.fit(problem, Settings())
    assert prediction.risks == pytest.approx(expit(case["logits"]), abs=1e-5)
    assert ("separation" in prediction.notes) == any(word in case["name"] for word in ("separated", "wide"))


def as_cv_glmnet(name, case, monkeypatch, search=None, **params):
    monkeypatch.setattr(penalised, "folds_of", lambda *_: np.array(case["fold"]))
    protocol = {"tune_on": "accuracy", "stratified": False, "tie_positive": 1, "params": params}
    settings = settings_for(METHODS[name], search=search or {"lambda": "glmnet's path"}, **protocol)
    return METHODS[name].fit(problem_of(case), settings)


def check_path(tuning, expected, rows):
    assert [candidate["lambda"] for candidate in tuning.candidates] == pytest.approx(expected["lambda"], rel=1e-9)
    assert np.rint(tuning.losses * rows).tolist() == expected["errors"]


@recorded("lasso")
def test_lasso_is_cv_glmnet_when_both_converge_tightly(case, monkeypatch):
    prediction = as_cv_glmnet("lasso", case, monkeypatch, tolerance=1e-12)
    check_path(prediction.tuning, case["tight"], len(case["y"]))
    assert prediction.risks == pytest.approx(case["tight"]["risks"], abs=1e-4)


@recorded("lasso")
def test_lasso_chooses_the_lambda_of_cv_glmnet_at_its_defaults(case, monkeypatch):
    prediction, expected = as_cv_glmnet("lasso", case, monkeypatch), case["default"]
    assert prediction.params["lambda"] == pytest.approx(expected["lambda"][expected["best"]], rel=1e-9)
    glmnets_own_error = np.abs(np.subtract(expected["risks"], case["tight"]["risks"])).max()
    assert prediction.risks == pytest.approx(case["tight"]["risks"], abs=max(1e-3, glmnets_own_error))


@recorded("ridge")
def test_ridge_is_cv_glmnet_and_elastic_net_has_the_grid_of_caret(case, monkeypatch):
    check_path(as_cv_glmnet("ridge", case, monkeypatch, tolerance=1e-12).tuning, case, len(case["y"]))
    net = as_cv_glmnet("elastic_net", case, monkeypatch, {"lambda": "caret's grid"}, alpha=0.1)
    assert [candidate["lambda"] for candidate in net.tuning.candidates] == pytest.approx(case["caret_grid"], rel=1e-9)


@recorded("fixed")
def test_fixed_hyperparameters_give_the_answers_of_r(case):
    for answer in case["answers"]:
        method = METHODS[answer["method"]]
        prediction = method.fit(problem_of(case), settings_for(method, params=answer["params"]))
        if prediction.margins is None:
            tolerance = 1e-9 if method.name == "gbm" else 1e-4
            assert prediction.risks == pytest.approx(answer["values"], abs=tolerance), answer["method"]
        else:  # kernlab keeps its kernel matrix in single precision
            assert prediction.margins == pytest.approx(answer["values"], abs=2e-3), answer["params"]


@recorded("knn")
def test_knn_votes_as_knn3(case):
    problem = problem_of(case)
    shares = knn.voter(problem.x, problem.y, 15)(np.ones(len(problem.y), bool), problem.x_new, np.arange(1, 16))
    assert shares == pytest.approx(np.array(case["shares"]), abs=1e-12)


@recorded("forest")
def test_forest_votes_as_random_forest_up_to_monte_carlo_error(case):
    problem, trees = problem_of(case), 20_000
    forest = Forest(1, trees, np.arange(1, 4), np.array([1]), True, 1 / 3, majority_only=False)
    votes = random_forest.grower(problem.x, problem.y, plain=True)(forest, np.arange(len(problem.y)), problem.x_new)
    gaps = votes[:, 0] - np.array(case["shares"])
    assert np.sqrt(np.mean(gaps**2)) < 0.0055  # two runs of R differ by up to 0.005
    assert abs(gaps.mean()) < 0.002
