"""One contract for every method."""

from dataclasses import replace

import numpy as np
import pytest

from breakeven.engine.fitting.fitting import labels_of
from breakeven.engine.methods import METHODS
from breakeven.engine.methods.contract import Problem
from breakeven.engine.methods.tuning import assign_folds
from breakeven.engine.study.arms import arms_of
from breakeven.scenarios.spec import Design, Scenario, Simulation

OWN = {
    "tree": {"estimator": "sklearn.tree:ExtraTreeClassifier", "family": "ml", "search": {"min_samples_leaf": [3, 9]}},
    "margins": {"estimator": "sklearn.linear_model.RidgeClassifier", "family": "regression", "standardise": True},
}
ARMS = arms_of(Scenario(name="s", catalog="c", data=Simulation(effects=[4]), design=Design(), settings=OWN))
every_method = pytest.mark.parametrize("arm", ARMS.values(), ids=ARMS)


def problem(n=60, covariates=4, cases=None, binary=False, order=1, change=lambda x: x, seed=0):
    random = np.random.default_rng([n, seed])
    x = random.normal(size=(n + 200, covariates))
    x = change(np.sign(x) if binary else x)
    y = x[:n, 0] + random.normal(size=n) / 2 > 0 if cases is None else np.arange(n) < cases
    return Problem(x[:n], y, x[n:], order, key=seed)


PROBLEMS = {
    "continuous": problem(),
    "binary": problem(binary=True, order=2),
    "grouped": replace(problem(), groups=np.arange(60) // 4 * 7),
    "sixteen rows": problem(16),
    "two rows": problem(2, cases=1),
    "one event": problem(30, cases=1),
    "two events": problem(5, cases=2),
    "one covariate": problem(covariates=1),
    "constant and repeated columns": problem(change=lambda x: np.c_[x, x[:, :2], np.full(len(x), 0.1)]),
    "all constant": problem(cases=20, change=np.zeros_like),
    "odd scales": problem(change=lambda x: x * [1, 1e-6, 1e6, 1] + [0, 0, 0, 1e5]),
    "more columns than rows": problem(20, 80),
}
LEARNABLE = ("continuous", "binary", "grouped", "one covariate", "odd scales", "constant and repeated columns")


def test_the_contract_covers_every_method():
    assert set(ARMS) == {*METHODS, *OWN}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", PROBLEMS)
@every_method
def test_contract(arm, name):
    given = PROBLEMS[name]
    copies = [array.copy() for array in (given.x, given.y, given.x_new)]
    first, second = (arm.method.fit(given, arm.settings) for _ in range(2))
    assert first.risks.shape == (200,)
    assert ((first.risks >= 0) & (first.risks <= 1)).all()
    assert (first.risks.tolist(), first.params, first.notes) == (second.risks.tolist(), second.params, second.notes)
    assert all((copy == array).all() for copy, array in zip(copies, (given.x, given.y, given.x_new), strict=True))
    if name in LEARNABLE and arm.family != "baseline" and arm.name != "tree":
        assert np.mean(labels_of(arm, given, first) == (given.x_new[:, 0] > 0)) > 0.7
    if first.margins is not None:
        assert (np.diff(first.risks[np.argsort(first.margins)]) >= 0).all()


@every_method
def test_swapping_the_classes_swaps_sensitivity_and_specificity(arm):
    """Few binary rows in equal classes make ties of every kind, which is where a method can take a side."""
    gaps = []
    for seed in range(24):
        given = problem(12, 3, cases=6, binary=True, seed=seed)
        swapped = replace(given, y=~given.y)
        one, other = (labels_of(arm, each, arm.method.fit(each, arm.settings)) for each in (given, swapped))
        gaps.append(one.mean() - (~other).mean())
    assert abs(np.mean(gaps)) <= 3.5 * np.std(gaps) / len(gaps) ** 0.5 + 0.002


@pytest.mark.parametrize("n", [2, 9, 16, 101])
def test_stratified_folds_are_balanced(n):
    given = problem(n, cases=n // 3 + 1)
    fold = assign_folds(given, 10, stratified=True)
    for rows in (given.y, ~given.y, np.ones(n, bool)):
        assert np.ptp(np.bincount(fold[rows], minlength=min(n, 10))) <= 1


def test_a_group_stays_in_one_fold():
    given = PROBLEMS["grouped"]
    fold = assign_folds(given, 5, stratified=True)
    assert len(set(zip(given.groups, fold, strict=True))) == 15
    assert np.bincount(fold).tolist() == [12] * 5


def test_splines_follow_a_curve_and_the_hybrid_finds_the_interaction():
    random = np.random.default_rng(1)
    x = random.normal(size=(1200, 5))
    for name, logits in (("spline_logistic", 3 * np.abs(x[:, 1]) - 2), ("hybrid", 2 * x[:, 1] * x[:, 3] + x[:, 1])):
        truth = 1 / (1 + np.exp(-logits))
        given = Problem(x[:1000], random.random(1000) < truth[:1000], x[1000:], 1, key=1)
        prediction = ARMS[name].method.fit(given, ARMS[name].settings)
        assert np.abs(prediction.risks - truth[1000:]).mean() < 0.06
    assert prediction.params["pairs"][0] == ["x2", "x4"]


def test_ridge_follows_a_weak_signal_to_the_end_of_its_path():
    random = np.random.default_rng(2)
    x = random.normal(size=(20_000, 1))
    given = Problem(x, random.random(len(x)) < 1 / (1 + np.exp(4 - 0.4 * x[:, 0])), x[:50], 1, key=1)
    ridge, logistic = (ARMS[name].method.fit(given, ARMS[name].settings).risks for name in ("ridge", "logistic"))
    assert ridge == pytest.approx(logistic, rel=0.15)


def test_every_method_has_a_letter_and_a_title_of_its_own():
    assert len({method.letter for method in METHODS.values()}) == len(METHODS)
    assert len({method.title for method in METHODS.values()}) == len(METHODS)
