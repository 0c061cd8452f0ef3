"""Seeded property tests of the kernels, against plain definitions and scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from engine.kernels import forest_bits, forest_ranks
from engine.kernels.distinct import distinct_rows
from engine.kernels.irls import fit_logistic
from engine.kernels.penalised import fit_path
from engine.kernels.products import formula_terms, products
from engine.kernels.trees import Forest
from engine.methods import knn, random_forest


def made_up(seed, n, binary, continuous=0):
    random = np.random.default_rng(seed)
    x = np.hstack([random.normal(size=(n, continuous)), random.choice([-1.0, 1.0], (n, binary))])
    return x, random.random(n) < 1 / (1 + np.exp(-x[:, 0] - x[:, 0] * x[:, -1]))


@pytest.mark.parametrize("seed", range(5))
def test_distinct_rows_are_those_of_numpy(seed):
    x = np.random.default_rng(seed).choice([-1, -0.0, 0.0, 1], (300, seed + 1))
    rows = distinct_rows(x)
    assert (rows.x[rows.index] == x).all()
    assert len(rows.x) == len(np.unique(x + 0.0, axis=0))


@pytest.mark.parametrize(("n", "covariates"), [(2, 1), (17, 3), (512, 9), (513, 62), (200, 63), (700, 150)])
def test_both_growers_give_the_same_votes(n, covariates):
    x, y = made_up(n, n + 600, covariates)
    forest = Forest(n, 20, np.unique([1, covariates // 2 + 1, covariates]), 1 / 3, majority_only=False)
    sample, queries = forest_bits.pack_rows(x[:n] > 0, y[:n]), forest_bits.pack_rows(x[n:] > 0, y[n:])
    by_bits = forest_bits.count_votes(forest, sample, queries, covariates)
    assert (by_bits == forest_ranks.count_votes(forest, forest_ranks.rank(x[:n]), y[:n], np.arange(n), x[n:])).all()


@pytest.mark.parametrize("continuous", [0, 3])
def test_the_forests_short_cuts_change_no_vote(continuous):
    x, y = made_up(3, 400, 5, continuous)
    grow, rows = random_forest.grower(x[:300], y[:300]), np.arange(300)
    forest = Forest(7, 100, np.array([1, 2]), 0.5, majority_only=False)
    votes = grow(forest, rows, x[300:])
    assert (grow(forest, rows, x[390:]) == votes[:, 90:]).all()
    assert (grow(forest._replace(mtry=np.array([2])), rows, x[300:]) == votes[1]).all()
    settled = grow(forest._replace(majority_only=True), rows, x[300:])
    assert (np.sign(settled - 50) == np.sign(votes - 50)).all()
    assert settled.sum() < votes.sum()


@pytest.mark.parametrize("chance", [0.0, 1 / 3, 1.0])
def test_a_tied_leaf_votes_positive_with_the_given_chance(chance):
    # Two equal rows: a bootstrap sample is two cases, two controls or, half the time, a tie.
    x, y = np.zeros((2, 1)), np.array([True, False])
    votes = random_forest.grower(x, y)(Forest(1, 40_000, np.array([1]), chance, False), np.arange(2), x[:1])
    assert votes[0, 0] / 40_000 == pytest.approx(0.25 + chance / 2, abs=0.008)


@pytest.mark.parametrize(("n", "binary", "continuous"), [(3, 2, 0), (33, 0, 1), (500, 4, 0), (500, 70, 0), (400, 3, 2)])
def test_knn_follows_its_definition(n, binary, continuous):
    x, y = made_up(n, n + 50, binary, continuous)
    ks = np.array([1, 2, 7, 16, 17, 90])
    spread = x[:n].std(axis=0)
    squared = (((x[n:, None] - x[:n]) / np.where(spread > 0, spread, np.inf)) ** 2).sum(axis=2)
    for k, shares in zip(ks, knn.vote_shares(x[:n], y[:n], x[n:], ks), strict=True):
        voters = squared <= np.sort(squared)[:, [min(k, n) - 1]] * (1 + 1e-4)
        assert shares == pytest.approx((voters & y[:n]).sum(axis=1) / voters.sum(axis=1))


@pytest.mark.parametrize("seed", range(3))
def test_logistic_agrees_with_scikit_learn(seed):
    x, y = made_up(seed, 300, 3, 2)
    columns = products(x, formula_terms(5, 2))
    reference = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(columns[1:].T, y)
    estimate = fit_logistic(columns, y * 1.0, 1.0 - y)
    assert estimate.coefficients == pytest.approx([*reference.intercept_, *reference.coef_[0]], abs=1e-6)


@pytest.mark.parametrize(("n", "order", "alpha"), [(200, 1, 1), (200, 2, 0.5), (30, 3, 1), (30, 3, 0)])
def test_every_point_of_a_penalised_path_is_a_minimum(n, order, alpha):
    x, y = made_up(n, n, 4, 3)
    columns = products(x * [1e4, 1, 1e-3, 1, 1, 1, 1] + [0, 50, 0, 0, 0, 0, 0], formula_terms(7, order))
    path = fit_path(columns, y * 1.0, 1.0 - y, alpha, tolerance=1e-12)
    spread = columns[1:].std(axis=1)
    standardised = (columns[1:] - columns[1:].mean(axis=1, keepdims=True)) / spread[:, None]
    assert len(path.penalties) > 20
    for penalty, coefficients in zip(path.penalties[1:], path.coefficients[1:], strict=True):
        residuals, beta = y - 1 / (1 + np.exp(-coefficients @ columns)), coefficients[1:] * spread
        slopes = standardised @ residuals / n - (1 - alpha) * penalty * beta
        assert abs(residuals.mean()) < 1e-5
        assert (np.abs(slopes) < alpha * penalty + 1e-5).all()
        assert slopes[beta != 0] == pytest.approx(alpha * penalty * np.sign(beta[beta != 0]), abs=1e-5)
