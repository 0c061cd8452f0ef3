"""One contract for every method."""

import numpy as np
import pytest

from engine.methods import METHODS
from engine.methods.contract import CannotFit, Problem
from engine.methods.tuning import assign_folds


def problem(n=60, covariates=4, cases=None, binary=False, order=1, change=lambda x: x):
    random = np.random.default_rng(n)
    x = random.normal(size=(n + 200, covariates))
    x = change(np.sign(x) if binary else x)
    y = x[:n, 0] + random.normal(size=n) / 2 > 0 if cases is None else np.arange(n) < cases
    return Problem(x[:n], y, x[n:], order, key=1)


PROBLEMS = {
    "continuous": problem(),
    "binary": problem(binary=True, order=2),
    "sixteen rows": problem(16),
    "two rows": problem(2, cases=1),
    "one event": problem(30, cases=1),
    "one covariate": problem(covariates=1),
    "constant and repeated columns": problem(change=lambda x: np.c_[x, x[:, :2], np.full(len(x), 0.1)]),
    "all constant": problem(cases=20, change=np.zeros_like),
    "more columns than rows": problem(20, 80),
}
TOO_FEW_EVENTS = ("two rows", "one event")


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_contract(method, name):
    given = PROBLEMS[name]
    copies = [array.copy() for array in (given.x, given.y, given.x_new)]
    try:
        first, second = (method.fit(given, method.settings()) for _ in range(2))
    except CannotFit:
        assert name in TOO_FEW_EVENTS
        return
    assert first.risks.shape == (200,)
    assert ((first.risks >= 0) & (first.risks <= 1)).all()
    assert (first.risks.tolist(), first.params, first.notes) == (second.risks.tolist(), second.params, second.notes)
    assert all((copy == array).all() for copy, array in zip(copies, (given.x, given.y, given.x_new), strict=True))
    if name in ("continuous", "binary", "one covariate") and method.family != "baseline":
        assert np.mean((first.risks > 0.5) == (given.x_new[:, 0] > 0)) > 0.7


@pytest.mark.parametrize("n", [2, 9, 16, 101])
def test_stratified_folds_are_balanced(n):
    given = problem(n, cases=n // 3 + 1)
    fold = assign_folds(given, 10, stratified=True)
    for rows in (given.y, ~given.y, np.ones(n, bool)):
        assert np.ptp(np.bincount(fold[rows], minlength=min(n, 10))) <= 1
