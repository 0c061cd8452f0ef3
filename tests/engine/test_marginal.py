"""Penalties from the marginal likelihood, and spline_logistic, which uses them."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from breakeven.engine.methods import marginal, splines
from breakeven.engine.methods.contract import CannotFit, Problem
from breakeven.engine.study.arms import settings_for


@pytest.mark.parametrize(("rows", "terms"), [(300, 6), (30, 50)])
def test_the_coefficients_are_scikit_learns_at_the_chosen_penalties(rows, terms):
    random = np.random.default_rng(1)
    groups = [random.normal(size=(3, rows)), random.normal(size=(terms, rows))]
    y = random.logistic(size=rows) < groups[0].sum(axis=0)
    fitted = marginal.fit_groups(groups, 1.0 * y, 1.0 * ~y, 1e-12)
    sizes = np.repeat(np.sqrt(fitted.variances), [3, terms])
    theirs = LogisticRegression(C=1, tol=1e-10, max_iter=1000).fit(np.vstack(groups).T * sizes, y)
    assert fitted.converged
    assert np.concatenate(fitted.coefficients) == pytest.approx(theirs.coef_[0] * sizes, abs=1e-4)
    assert fitted.intercept == pytest.approx(theirs.intercept_[0], abs=1e-4)


def test_each_groups_variance_is_found():
    random = np.random.default_rng(2)
    groups = [random.normal(size=(60, 3000)) for _ in range(2)]
    truths = [random.normal(size=60) * size for size in (0.3, 0.1)]
    y = random.logistic(size=3000) < truths[0] @ groups[0] + truths[1] @ groups[1]
    fitted = marginal.fit_groups(groups, 1.0 * y, 1.0 * ~y, 1e-7)
    assert fitted.variances == pytest.approx([np.mean(truth**2) for truth in truths], rel=0.3)


def fit(x, **written):
    y = np.random.default_rng(3).logistic(size=len(x)) < 3 * np.abs(PLAIN[:, 0]) - 2
    return splines.fit(Problem(x, y, x, 1, key=1), settings_for(splines.METHOD, **written))


PLAIN = np.column_stack([np.random.default_rng(4).normal(size=(300, 2)), np.arange(300) % 9 == 0])


def test_units_and_constant_columns_change_nothing():
    other = np.column_stack([PLAIN * [1000, 0.01, 5] + 7, np.full(300, 0.1)])
    assert fit(other).risks == pytest.approx(fit(PLAIN).risks, abs=1e-6)


@pytest.mark.parametrize("rule", ["marginal likelihood", "long path"])
def test_several_numbers_of_knots_are_cross_validated(rule):
    prediction = fit(PLAIN, search={"knots": [2, 4], "lambda": rule})
    assert prediction.params["knots"] == 4 and prediction.tuning.losses is not None


def test_too_few_rows_of_a_class_are_refused_on_request():
    with pytest.raises(CannotFit):
        fit(PLAIN, params={"fewest_per_class": 200})
