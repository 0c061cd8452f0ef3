"""The peers that run in Python. Each tunes on our folds and candidates, and labels the test rows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from engine.methods.contract import Floats, Outcomes, Problem
from engine.methods.tuning import assign_folds, held_out_parts

Labeller = Callable[[Floats, Outcomes, Floats, Sequence[Any]], Sequence[Outcomes]]


def tuned(problem: Problem, candidates: Sequence[Any], labels: Labeller) -> Outcomes:
    x, y = problem.x, problem.y
    accuracy = [
        np.mean(np.equal(labels(x[~out], y[~out], x[out], candidates), y[out]), axis=1)
        for out in held_out_parts(assign_folds(problem, 10, stratified=True))
    ]
    return labels(x, y, problem.x_new, [candidates[np.argmax(np.mean(accuracy, axis=0))]])[0]


def logistic(problem: Problem) -> Outcomes:
    expand = PolynomialFeatures(problem.formula_order, interaction_only=True, include_bias=False).fit(problem.x)
    model = LogisticRegression(C=np.inf, tol=1e-8, max_iter=10_000).fit(expand.transform(problem.x), problem.y)
    return model.predict(expand.transform(problem.x_new))


def knn(problem: Problem) -> Outcomes:
    def labels(x: Floats, y: Outcomes, new: Floats, ks: Sequence[int]) -> list[Outcomes]:
        scaler = StandardScaler().fit(x)
        x, new = scaler.transform(x), scaler.transform(new)
        return [KNeighborsClassifier(k, algorithm="brute").fit(x, y).predict(new) for k in ks]

    return tuned(problem, range(1, min(15, problem.x.shape[1]) + 1), labels)


IN_PYTHON: dict[str, dict[str, Callable[[Problem], Outcomes]]] = {
    "logistic": {"scikit-learn": logistic},
    "knn": {"scikit-learn": knn},
}
IN_R = {"logistic": ["glm"], "lasso": ["glmnet"], "knn": ["caret"], "random_forest": ["ranger"]}
