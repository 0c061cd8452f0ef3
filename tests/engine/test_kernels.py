"""Seeded property tests of the kernels, against plain definitions and scikit-learn."""

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from breakeven.engine.kernels import nearly_square
from breakeven.engine.kernels.boosting import boost
from breakeven.engine.kernels.distinct import distinct_rows
from breakeven.engine.kernels.irls import fit_firth, fit_logistic
from breakeven.engine.kernels.penalised import fit_path
from breakeven.engine.kernels.products import formula_terms, products
from breakeven.engine.kernels.smo import Machine
from breakeven.engine.kernels.trees import Forest
from breakeven.engine.methods import knn, random_forest, svm
from breakeven.engine.methods.contract import Problem
from breakeven.engine.study.arms import arms_of
from breakeven.scenarios.catalog import resolve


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


def forest_of(trees, mtry, node_sizes=(1,), by_class=True, tied=0.5):
    return Forest(7, trees, np.unique(mtry), np.array(node_sizes), by_class, tied, majority_only=False)


@pytest.mark.parametrize(("n", "covariates"), [(2, 1), (17, 3), (512, 9), (513, 62), (200, 63), (700, 150)])
def test_both_growers_give_the_same_votes(n, covariates):
    x, y = made_up(n, n + 600, covariates)
    forest = forest_of(20, [1, covariates // 2 + 1, covariates], tied=1 / 3)
    by_bits, by_ranks = (random_forest.grower(x[:n], y[:n], plain=plain) for plain in (True, False))
    assert (by_bits(forest, np.arange(n), x[n:]) == by_ranks(forest, np.arange(n), x[n:])).all()


@pytest.mark.parametrize("continuous", [0, 3])
def test_the_forests_short_cuts_change_no_vote(continuous):
    x, y = made_up(3, 400, 5, continuous)
    grow, rows, forest = random_forest.grower(x[:300], y[:300], plain=True), np.arange(300), forest_of(100, [1, 2])
    votes = grow(forest, rows, x[300:])
    assert (grow(forest, rows, x[390:]) == votes[..., 90:]).all()
    assert (grow(forest_of(100, [2]), rows, x[300:]) == votes[1]).all()
    settled = grow(forest._replace(majority_only=True), rows, x[300:])
    assert (np.sign(settled - 0.5) == np.sign(votes - 0.5)).all()
    assert settled.sum() < votes.sum()


def test_one_tree_serves_all_node_sizes_and_out_of_bag_risks_are_those_of_scikit_learn():
    x, y = made_up(4, 150, 0, 3)
    grow = random_forest.grower(x, y, plain=False)
    together = grow(forest_of(3000, [3], [1, 30], by_class=False), np.arange(150), None)[0]
    assert (grow(forest_of(3000, [3], [30], by_class=False), np.arange(150), None)[0, 0] == together[1]).all()
    reference = RandomForestClassifier(1000, max_features=None, oob_score=True, random_state=0).fit(x, y)
    assert np.abs(together[0] - reference.oob_decision_function_[:, 1]).mean() < 0.025


@pytest.mark.parametrize("chance", [0.0, 1 / 3, 1.0])
def test_a_tied_leaf_votes_positive_with_the_given_chance(chance):
    # Two equal rows: a bootstrap sample is two cases, two controls or, half the time, a tie.
    x, y = np.zeros((2, 1)), np.array([True, False])
    share = random_forest.grower(x, y, plain=True)(forest_of(40_000, [1], tied=chance), np.arange(2), x[:1])
    assert share.item() == pytest.approx(0.25 + chance / 2, abs=0.008)


@pytest.mark.parametrize("seed", range(4))
def test_boosting_agrees_with_scikit_learn_on_repeated_rows_and_heaped_values(seed):
    random = np.random.default_rng(seed)
    spread = random.normal(size=(300, 3)).round(1) * (random.random((300, 3)) < 0.3)
    x = np.column_stack([spread[:, 0], abs(spread[:, 1]), -abs(spread[:, 2]), random.random((300, 2)) < (0.1, 0.9)])
    y = random.random(300) < 1 / (1 + np.exp(-x @ (2, 2, 2, 1, -1)))
    risks = boost(x, y, x, np.array([[3, 0.1, 5]]), np.array([30]), 1, 0)[0, 0]
    settings = {"max_depth": None, "max_leaf_nodes": 4, "min_samples_leaf": 5, "random_state": 0}
    assert risks == pytest.approx(
        GradientBoostingClassifier(n_estimators=30, **settings).fit(x, y).predict_proba(x)[:, 1]
    )


def test_a_boosted_model_does_not_depend_on_its_neighbours_in_the_lanes():
    x, y = made_up(5, 150, 3, 2)
    models = np.array([(depth, rate, leaf) for depth in (1, 2, 5) for rate in (0.01, 0.1, 1) for leaf in (1, 8)], float)
    together = boost(x[:100], y[:100], x[100:], models, np.array([5, 40]), 0.5, 9)
    for model, risks in zip(models, together, strict=True):
        assert (boost(x[:100], y[:100], x[100:], model[None], np.array([40]), 0.5, 9)[0, 0] == risks[1]).all()


@pytest.mark.parametrize("cost", [0.01, 1, 300])
def test_smo_agrees_with_libsvm_and_leaves_held_out_rows_out(cost):
    x, y = made_up(6, 500, 3, 3)
    machine, matrix = Machine(2.0 * y - 1, 10**7, 1e-6), svm.radial(x, x, {"sigma": 0.05})
    machine.set_kernel(lambda rows: matrix[rows])
    solution = machine.solve(cost * (np.arange(500) < 400))
    reference = SVC(C=cost, gamma=0.05, tol=1e-6).fit(x[:400], y[:400])
    assert solution.converged
    assert solution.margins == pytest.approx(reference.decision_function(x), abs=5e-3)


def test_smo_stops_at_its_cap():
    x, y = made_up(7, 300, 0, 5)
    machine = Machine(2.0 * y - 1, 2000, 1e-3)
    machine.set_kernel(lambda rows: x[rows] @ x.T)
    solution = machine.solve(np.full(300, 1e9))
    assert (solution.converged, np.isfinite(solution.margins).all()) == (False, True)


@pytest.mark.parametrize("dependent", [None, 1, 30, 59])
def test_a_saturated_model_keeps_the_first_independent_columns(dependent):
    random = np.random.default_rng(0)
    columns, cases = random.normal(size=(80, 60)) * 10.0 ** random.integers(-6, 7, (80, 1)), random.random(60) < 0.5
    if dependent:
        columns[dependent] = random.normal(size=dependent) @ columns[:dependent]
    estimate = fit_logistic(columns, 1.0 * cases, 1.0 * ~cases)
    assert estimate.kept.tolist() == [j for j in range(80) if j != dependent][:60]
    assert ((estimate.coefficients @ columns > 0) == cases).all()


@pytest.mark.parametrize("rows", [101, 150, 199])
def test_nearly_square_least_squares_are_numpy_s_as_weights_drift_apart(rows):
    random = np.random.default_rng(rows)
    design, weights = random.choice([-1.0, 1.0], (100, rows)), np.ones(rows)
    shortcut, rates = nearly_square.NearlySquare(design, weights), random.uniform(0, 3, rows)
    for _ in range(12):
        weights, target = weights * np.exp(-rates), random.normal(size=rows)
        expected = np.linalg.lstsq((design * weights**0.5).T, target * weights**0.5, rcond=0)[0]
        assert shortcut.solve(weights, target) == pytest.approx(expected, abs=1e-6 * abs(expected).max())


def test_a_nearly_square_logistic_fit_takes_the_same_steps(monkeypatch):
    x, y = made_up(3, 260, 10, 10)
    given = products(x, formula_terms(20, 2)), 1.0 * y, 1.0 - y
    assert nearly_square.suits(given[0])
    quick = fit_logistic(*given)
    monkeypatch.setattr(nearly_square, "suits", lambda _: False)
    plain = fit_logistic(*given)
    assert (quick.steps, quick.notes) == (plain.steps, plain.notes)
    assert quick.coefficients == pytest.approx(plain.coefficients, abs=1e-3)


def test_firth_adds_a_half_to_each_cell_of_a_separated_table():
    estimate = fit_firth(np.array([[1.0, 1], [0, 1]]), np.array([0.0, 7]), np.array([5.0, 2]))
    assert estimate.coefficients == pytest.approx([np.log(0.5 / 5.5), np.log(7.5 / 2.5 * 5.5 / 0.5)])


@pytest.mark.parametrize(("n", "binary", "continuous"), [(3, 2, 0), (33, 0, 1), (500, 4, 0), (500, 70, 0), (400, 3, 2)])
def test_knn_follows_its_definition(n, binary, continuous):
    x, y = made_up(n, n + 50, binary, continuous)
    x[-1, 0] = x[n, -1] = 1e7  # far out: one is a query alone, and the other is also a held-out point
    x[:, 0] += 1e5
    ks = np.array([7, 1, 2, 16, 17, 90])
    found = knn.voter(x[: n + 20], y[: n + 20], 90)(np.arange(n + 20) < n, x[n:], ks)
    spread = x[:n].std(axis=0)
    squared = (((x[n:, None] - x[:n]) / np.where(spread > 0, spread, np.inf)) ** 2).sum(axis=2)
    for k, shares in zip(ks, found, strict=True):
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


@pytest.mark.parametrize("alpha", [1, 0.5, 0, None])
@pytest.mark.parametrize("far", [10, 40])
def test_rows_far_on_the_wrong_side_do_not_stop_a_fit_short(alpha, far):
    random = np.random.default_rng(1)
    x = random.normal(size=(2000, 2))
    y = random.random(2000) < 1 / (1 + np.exp(-4 * x[:, 0]))
    x[:3, 0], y[:3] = far, False
    given = products(x, formula_terms(2, 1)), y * 1.0, 1.0 - y
    fitted = fit_firth(*given) if alpha is None else fit_path(*given, alpha, np.array([1e-6]))
    slopes = LogisticRegression(C=np.inf, tol=1e-9).fit(x, y).coef_[0]
    assert fitted.converged
    assert fitted.coefficients.ravel()[1:] == pytest.approx(slopes, abs=0.02 if alpha is None else 0.001)


def test_the_lasso_path_converges_where_the_classes_are_nearly_separated():
    for name in ("E-41", "E-51"):
        [scenario] = resolve([name])
        arm, population = arms_of(scenario)["lasso"], scenario.data.population(1)
        for replication in range(1, 9):
            sample = population.sample(196, replication)
            assert arm.method.fit(Problem(sample.x, sample.y, sample.x, 3, replication), arm.settings).notes == ()
