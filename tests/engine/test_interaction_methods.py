import json
import math
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from breakeven.engine.kernels.annealing import Costs, Schedule, anneal
from breakeven.engine.kernels.dichotomize import joint_cuts
from breakeven.engine.methods import METHODS, c_logic, cart, ctree
from breakeven.engine.methods.contract import Problem
from breakeven.engine.study.arms import settings_for

every_method = pytest.mark.parametrize("method", ["ctree", "cart", "c_logic"])


def fit(method, problem, **written):
    return METHODS[method].fit(problem, settings_for(METHODS[method], **written))


def defaults(module, **changes):
    return {name: each.default[0] for name, each in module.PARAMETERS.items()} | changes


def clinic(n=1500, coding=(0, 1)):
    """Risk is raised in smokers whose weight is at most 60."""
    random = np.random.default_rng(1)
    smokes, weight = random.random(n) < 0.5, random.integers(40, 90, n)
    x = np.c_[np.full(n, 3.0), np.take(coding, smokes), random.normal(size=n), weight]
    y = random.random(n) < np.where(smokes & (weight <= 60), 0.98, 0.02)
    return Problem(x, y, x, 1, key=1, names=("site", "smokes", "noise", "weight"))


def test_ctree_grows_partys_trees(shared):
    def described(node):
        counts = {"n": node.rows, "n_positive": node.cases}
        if not node.split:
            return counts
        return counts | {
            "variable": f"X{node.split.column + 1}",
            "cut": pytest.approx(node.split.cut, abs=1e-12, rel=0),
            "p_adjusted": pytest.approx(node.split.p_value, abs=1e-9, rel=0),
            "left": described(node.children[0]),
            "right": described(node.children[1]),
        }

    text = (shared / "reference/ctree/expected.json").read_text()
    expected = json.loads(text, object_hook=lambda it: {key: it[key] for key in it.keys() - {"id", "statistic"}})
    assert len(expected["datasets"]) == 4
    for each in expected["datasets"]:
        table = np.loadtxt(shared / "reference/ctree" / each["file"], delimiter=",", skiprows=1)
        assert each["tree"] == described(ctree.grow(table[:, :-1], table[:, -1] == 1, defaults(ctree)))


@pytest.mark.parametrize(("seed", "cp"), [*product(range(3), (0.0, 0.01, 0.04))])
def test_cart_is_the_best_subtree_of_the_greedy_tree(seed, cp):
    random = np.random.default_rng(seed)
    x = random.normal(size=(150, 3)).round(1)
    y = x[:, 0] * x[:, 1] + random.normal(size=150) > 0

    def best(rows):
        """The least cost, and the leaves that have it."""
        n, m = len(rows), int(y[rows].sum())
        leaf, splits = (min(m, n - m) + cp * min(y.sum(), (~y).sum()), [(n, m)]), []
        for values in x[rows].T if n >= 20 else ():
            for left in (values <= cut for cut in np.unique(values)):
                if 7 <= (w := left.sum()) <= n - 7:
                    splits.append(((n * y[rows[left]].sum() - w * m) ** 2 / (w * (n - w)), left))
        gain, left = max(splits, key=lambda split: split[0], default=(0, None))
        if not gain:
            return leaf
        low, high = best(rows[left]), best(rows[~left])
        return (low[0] + high[0], low[1] + high[1]) if low[0] + high[0] < leaf[0] - 1e-9 else leaf

    root = cart.grow(x, y, defaults(cart, cp=cp))
    assert [(node.rows, node.cases) for node in root.walk() if not node.split] == best(np.arange(150))[1]


@pytest.mark.parametrize(("seed", "any_corner"), [*product(range(4), (False, True))])
def test_joint_cuts_are_those_of_an_exhaustive_search(seed, any_corner):
    random, n = np.random.default_rng(seed), (30, 130)[seed % 2]
    columns = random.normal(size=(5, n))
    columns[1], columns[2], columns[3] = columns[1] > 0, columns[2].round(), columns[3].clip(0)
    y = (columns[0] > 0) & (columns[4] < 0.5) | (random.random(n) < 0.3)
    cuts = [
        sorted({values[values < at].max(initial=values.min()) for at in np.sort(values)[np.arange(5, 96) * n // 100]})
        for values in columns
    ]
    best = [(0, own[0]) for own in cuts]
    for a, b in combinations(range(5), 2):
        first, second = (columns[j] > np.array(cuts[j])[:, None] for j in (a, b))
        scores = np.zeros((len(first), len(second)))
        for one, other in product((first, ~first), (second, ~second)) if any_corner else [(first, second)]:
            w = one.astype(int) @ other.T
            surplus = n * ((one & y).astype(int) @ other.T) - w * y.sum()
            scores = np.maximum(scores, (surplus if any_corner else surplus.clip(0)) ** 2 / (w * (n - w)).clip(1))
        for j, place in zip((a, b), np.unravel_index(scores.argmax(), scores.shape), strict=True):
            best[j] = max(best[j], (scores.max(), cuts[j][place]), key=lambda found: found[0])
    assert joint_cuts(columns, y, any_corner=any_corner).tolist() == [cut for _, cut in best]


@pytest.mark.parametrize(("predictors", "leaves"), [(1, 8), (2, 3), (4, 1), (4, 2), (3, 4)])
def test_annealing_finds_the_best_small_tree(predictors, leaves):
    random = np.random.default_rng(leaves)
    x = random.random((predictors, 1100)) < 0.5
    y = random.random(1100) < 0.1 + 0.8 * (x[0] & ~x[-1] | x[predictors // 2] & x[1 % predictors])
    truths = {1: np.r_[x, ~x]}
    for size in range(2, min(leaves, 4) + 1):
        pairs = [(truths[part][:, None], truths[size - part]) for part in range(1, size // 2 + 1)]
        truths[size] = np.concatenate([joined.reshape(-1, 1100) for a, b in pairs for joined in (a & b, a | b)])

    def errors(truth):
        return 1.5 * (y & ~truth).sum(axis=-1) + (truth & ~y).sum(axis=-1)

    tree = anneal(x, y, Costs(1.5, 1.0, 0.001), Schedule(50_000, 100.0, 0.1), leaves, key=1)
    met = np.any([np.all([x[j] == high for j, high in term], axis=0) for term in c_logic.terms_of(*tree)], axis=0)
    assert errors(met) == min(errors(each).min() for each in truths.values())


def test_a_logic_trees_terms_include_those_that_no_branch_spells_out():
    leaves = [(3, True)] * 2 + [(5, True)] * 2 + [(3, False)] * 2 + [(9, True)] * 2
    assert c_logic.terms_of(leaves, [False, True, *[False] * 6]) == [
        [(3, False), (9, True)],
        [(3, True), (5, True)],
        [(5, True), (9, True)],
    ]


@pytest.mark.parametrize("coding", [(0, 1), (-1, 1), (1, 2)])
@every_method
def test_terms_are_in_the_covariates_own_units(method, coding):
    problem, cut = clinic(coding=coding), 60.5 if method == "cart" else 60
    found, inside = fit(method, problem), (problem.x[:, 1] == coding[1]) & (problem.x[:, 3] <= 60)
    assert found.terms == [[("smokes", True, None), ("weight", False, cut)]]
    assert found.risks[inside] == pytest.approx(problem.y[inside].mean())
    for text in (f"smokes = {coding[1]}", f"weight ≤ {cut}", f"({problem.y[inside].sum()} of {inside.sum()})"):
        assert text in found.model


@every_method
def test_nothing_to_find_gives_no_terms(method):
    problem = clinic(100)
    found = fit(method, replace(problem, x=np.ones((100, 4))))
    assert (found.terms, set(found.risks)) == ([], {problem.y.mean()})
    assert found.model.startswith("all rows: risk")


def test_an_interval_gives_both_sides_with_the_tightest_cuts():
    x = np.arange(200.0)[:, None]
    found = fit("cart", Problem(x, (x[:, 0] >= 50) & (x[:, 0] < 120), x, 1, key=1))
    assert found.terms == [[("x1", False, 119.5), ("x1", True, 49.5)]]


def test_a_rare_outcome_needs_more_than_counts_of_errors():
    problem = clinic(4000)
    rare = replace(problem, y=problem.y & (np.arange(4000) % 4 == 0))
    assert fit("cart", rare).terms == fit("c_logic", rare, params={"errors": "counted"}).terms == []
    for found in (fit("cart", rare, params={"prune_on": "brier"}), fit("c_logic", rare)):
        assert [("smokes", True), ("weight", False)] in [[each[:2] for each in term] for term in found.terms]


@pytest.mark.parametrize(
    ("method", "name", "best"), [("ctree", "depth", 2), ("cart", "depth", 2), ("c_logic", "leaves", 2)]
)
def test_parameters_can_be_tuned(method, name, best):
    assert fit(method, clinic(600), search={name: [1, 2]}).params[name] == best


def test_p_values_keep_their_digits_in_the_far_tail():
    assert ctree.adjusted_p(0, 20) == 1
    assert ctree.adjusted_p(200, 20) == pytest.approx(20 * math.erfc(10), rel=1e-12, abs=0)
