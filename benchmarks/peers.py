"""The peers that run in Python. Each tunes on our folds and candidates, and labels the test rows."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import xgboost
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC

from breakeven.engine.methods import hybrid, search
from breakeven.engine.methods.contract import Candidate, Floats, Outcomes, Problem
from breakeven.engine.methods.tuning import folds_of, held_out_parts
from breakeven.engine.study.arms import Arm

Labeller = Callable[[Floats, Outcomes, Floats, Sequence[Candidate]], Sequence[Outcomes]]
Peer = Callable[[Arm, Problem], Outcomes]


def tuned(arm: Arm, problem: Problem, labels: Labeller) -> Outcomes:
    x, y, candidates = problem.x, problem.y, search.candidates(problem, arm.settings, arm.method.parameters)
    accuracy = [
        np.mean(np.equal(labels(x[~out], y[~out], x[out], candidates), y[out]), axis=1)
        for out in held_out_parts(folds_of(problem, arm.settings))
    ]
    return labels(x, y, problem.x_new, [candidates[np.argmax(np.mean(accuracy, axis=0))]])[0]


def standardised(model: Callable[[Candidate], Any]) -> Peer:
    def labels(x: Floats, y: Outcomes, new: Floats, candidates: Sequence[Candidate]) -> list[Outcomes]:
        scaler = StandardScaler().fit(x)
        x, new = scaler.transform(x), scaler.transform(new)
        fitting = [each | {"k": min(each["k"], len(y))} if "k" in each else each for each in candidates]
        return [model(candidate).fit(x, y).predict(new) for candidate in fitting]

    return partial(tuned, labels=labels)


def logistic(_: Arm, problem: Problem) -> Outcomes:
    expand = PolynomialFeatures(problem.formula_order, interaction_only=True, include_bias=False).fit(problem.x)
    model = LogisticRegression(C=np.inf, tol=1e-8, max_iter=10_000).fit(expand.transform(problem.x), problem.y)
    return model.predict(expand.transform(problem.x_new))


def boosted(x: Floats, y: Outcomes, new: Floats, candidates: Sequence[Candidate]) -> list[Outcomes]:
    sample, rows = xgboost.DMatrix(x, y, nthread=1), xgboost.DMatrix(new, nthread=1)
    common = {"objective": "binary:logistic", "tree_method": "exact", "base_score": 0.5, "nthread": 1}
    return [
        xgboost.train(common | {k: v for k, v in each.items() if k != "rounds"}, sample, each["rounds"]).predict(rows)
        > 0.5
        for each in candidates
    ]


def gbm_by_xgboost(x: Floats, y: Outcomes, new: Floats, candidates: Sequence[Candidate]) -> list[Outcomes]:
    sample, rows = xgboost.DMatrix(x, y, nthread=1), xgboost.DMatrix(new, nthread=1)
    common = {
        "objective": "binary:logistic",
        "grow_policy": "lossguide",
        "max_depth": 0,
        "subsample": 0.5,
        "nthread": 1,
    }
    values = {name: sorted({each[name] for each in candidates}) for name in ("depth", "shrinkage", "trees")}
    models = {
        (depth, rate): xgboost.train(common | {"max_leaves": depth + 1, "eta": rate}, sample, values["trees"][-1])
        for depth, rate in product(values["depth"], values["shrinkage"])
    }
    return [models[c["depth"], c["shrinkage"]].predict(rows, iteration_range=(0, c["trees"])) > 0.5 for c in candidates]


def hybrid_by_libraries(arm: Arm, problem: Problem) -> Outcomes:
    def labels(x: Floats, y: Outcomes, new: Floats, candidates: Sequence[Candidate]) -> list[Outcomes]:
        pairs = hybrid.ranked_pairs(x, y, arm.settings, problem.stream("peer"))  # nothing but calls to xgboost
        x, new = (np.column_stack([rows, *(rows[:, a] * rows[:, b] for a, b in pairs[:20])]) for rows in (x, new))
        widths = [problem.x.shape[1] + each["interactions"] for each in candidates]
        return [LogisticRegression(C=np.inf, tol=1e-8).fit(x[:, :k], y).predict(new[:, :k]) for k in widths]

    return tuned(arm, problem, labels)


_svm = partial(SVC, max_iter=100_000, cache_size=500)
SKLEARN = "scikit-learn"
IN_PYTHON: dict[str, dict[str, Peer]] = {
    "null": {SKLEARN: lambda _, problem: DummyClassifier().fit(problem.x, problem.y).predict(problem.x_new)},
    "logistic": {SKLEARN: logistic},
    "knn": {SKLEARN: standardised(lambda c: KNeighborsClassifier(c["k"], algorithm="brute"))},
    "gbm": {"xgboost": partial(tuned, labels=gbm_by_xgboost)},
    "xgboost": {"xgboost.train": partial(tuned, labels=boosted)},
    "svm_linear": {SKLEARN: standardised(lambda c: _svm(kernel="linear", C=c["C"]))},
    "svm_poly": {
        SKLEARN: standardised(lambda c: _svm(kernel="poly", C=c["C"], degree=c["degree"], gamma=c["scale"], coef0=1))
    },
    "svm_radial": {SKLEARN: standardised(lambda c: _svm(C=c["C"], gamma=c["sigma"]))},
    "neural_net": {
        SKLEARN: standardised(
            lambda c: MLPClassifier(c["layers"], "logistic", solver="lbfgs", alpha=c["decay"], random_state=1)
        )
    },
    "hybrid": {"xgboost and scikit-learn": hybrid_by_libraries},
}
IN_R = {
    "logistic": "glm",
    "firth": "brglm2",
    "lasso": "glmnet",
    "ridge": "glmnet",
    "elastic_net": "caret",
    "spline_logistic": "glmnet",
    "knn": "caret",
    "random_forest": "ranger",
    "gbm": "gbm",
    "svm_linear": "kernlab",
    "svm_poly": "kernlab",
    "svm_radial": "kernlab",
}
