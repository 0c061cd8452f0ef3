import csv
import gzip
import statistics
from collections import Counter, defaultdict

import numpy as np
import pytest

from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.spec import Design
from breakeven.store.schema import views

[E21] = resolve(["E-21"])


def small(name="S", **design):
    design = {"methods": ["logistic", "knn"], "sizes": [10, 20], "seeds": [1], "replications": 1} | design
    return E21.model_copy(update={"name": name, "design": Design(**design)})


def race(**curves):
    return [
        ("S", method, 10 * (i + 1), 1, 1, {"accuracy": value})
        for method, values in curves.items()
        for i, value in enumerate(values)
        if value is not None
    ]


@pytest.mark.parametrize(
    ("curves", "pattern"),
    [
        ({"logistic": [0.6, 0.6, 0.6], "knn": [0.7, 0.7, 0.7]}, "A"),
        ({"logistic": [0.6, 0.6, 0.6], "knn": [0.5, 0.6, 0.5], "null": [0.9, 0.9, 0.9]}, "B"),
        ({"logistic": [0.5, 0.5, 0.5], "lasso": [0.6, 0.6, 0.6], "knn": [0.7, 0.5, 0.5]}, "C"),
        ({"logistic": [0.5, 0.5, 0.5], "lasso": [0.6, 0.6, 0.6], "knn": [0.5, 0.7, 0.5]}, "C"),
        ({"logistic": [0.6, 0.6, 0.6], "knn": [0.7, 0.5, 0.5], "random_forest": [0.5, 0.5, 0.7]}, "D"),
        ({"logistic": [0.58, 0.58, 0.58], "lasso": [0.6, 0.6, 0.6], "knn": [0.7, 0.5, 0.5]}, "E"),
        ({"logistic": [0.6, 0.6, 0.6], "knn": [0.5, 0.5, 0.7]}, "F"),
        ({"logistic": [0.6, 0.6, 0.6], "knn": [0.5, 0.7, 0.5]}, "G"),
        ({"logistic": [0.3, 0.3], "knn": [0.1 + 0.2, 0.1 + 0.2]}, "B"),
        ({"logistic": [0.6, 0.6, None, 0.6], "knn": [None, 0.7, 0.5, 0.7]}, "A"),
        ({"logistic": [0.6, 0.6, None], "knn": [None, 0.7, 0.7]}, None),
        ({"logistic": [0.6, 0.6]}, None),
    ],
)
def test_pattern_rule(put, rows, curves, pattern):
    put([small()], race(**curves))
    assert rows("SELECT pattern FROM patterns WHERE measure = 'accuracy'") == [(pattern,)]


@pytest.mark.parametrize(
    ("measure", "logistic", "knn", "pattern"),
    [
        ("auc", [0.7, 0.7], [0.6, 0.8], "F"),
        ("brier", [0.2, 0.2], [0.1, 0.3], "E"),
        ("log_loss", [0.5, 0.5], [0.6, 0.7], "B"),
        ("calibration_slope", [0.8, 0.8], [1.3, 0.9], "F"),
        ("calibration_intercept", [-0.2, 0.2], [0.1, -0.1], "A"),
    ],
)
def test_patterns_respect_a_measures_direction(put, rows, measure, logistic, knn, pattern):
    put([small()], [(*fit[:5], {measure: fit[5]["accuracy"]}) for fit in race(logistic=logistic, knn=knn)])
    assert rows("SELECT measure, pattern FROM patterns WHERE pattern NOT NULL") == [(measure, pattern)]


def test_a_method_that_fails_often_cannot_lead(put, rows):
    fits = [("S", "logistic", n, 1, r, {"accuracy": 0.6}) for n in (10, 20) for r in range(1, 11)]
    for n, failures in ((10, 2), (20, 1)):
        fits += [("S", "knn", n, 1, 1, {"accuracy": 0.5})]
        for r in range(1, 11):
            failed = {"status": "error", "cause": "why", "accuracy": 0.5} if r <= failures else {}
            fits.append(("S", "random_forest", n, 1, r, {"accuracy": 0.8} | failed))
    put([small()], fits)
    assert rows("SELECT n, leader FROM leads ORDER BY n") == [(10, "regression"), (20, "ml")]
    assert rows("SELECT method, n, cause, fits FROM failures ORDER BY n") == [
        ("random_forest", 10, "why", 2),
        ("random_forest", 20, "why", 1),
    ]
    point = "FROM curves WHERE (measure, method, n) = ('accuracy', 'random_forest', 10)"
    assert rows(f"SELECT mean, mean_ok, failed {point}") == [(pytest.approx(0.74), pytest.approx(0.8), 2)]


def test_ragged_curves_average_within_seeds_first(put, rows):
    random = np.random.default_rng(1)
    by_seed = {seed: random.random(count).tolist() for seed, count in ((1, 7), (2, 1), (5, 3))}
    fits = [
        ("S", "knn", 10, seed, r + 1, {"accuracy": value, "sensitivity": value if seed == 1 else None})
        for seed, values in by_seed.items()
        for r, value in enumerate(values)
    ]
    put([small()], fits)
    means = [statistics.mean(values) for values in by_seed.values()]
    assert rows("SELECT mean, se, seeds, defined FROM curves WHERE n = 10 ORDER BY measure")[0] == pytest.approx(
        (statistics.mean(means), statistics.stdev(means) / 3**0.5, 3, 11)
    )
    assert rows("SELECT mean, se, seeds, defined FROM curves WHERE measure = 'sensitivity'") == [
        (pytest.approx(means[0]), None, 1, 7)
    ]


def test_only_the_scenarios_own_design_completes_it(put, rows):
    others = [("S", "lasso", 10, 1, 1, {}), ("S", "knn", 30, 1, 1, {}), ("S", "knn", 20, 2, 1, {})]
    put([small()], [*race(logistic=[0.6, 0.6], knn=[0.7]), *others, ("S", "knn", 20, 1, 2, {})])
    assert rows("SELECT planned, stored, complete FROM progress") == [(4, 3, False)]
    put([small()], race(knn=[None, 0.7]))
    assert rows("SELECT DISTINCT complete FROM patterns") == [(True,)]


def test_every_column_of_every_view_is_described(put, rows):
    put([small()], [])
    for view in views().values():
        if view.columns:
            assert [name for name, *_ in rows(f"DESCRIBE {view.name}")] == list(view.columns)


def test_published_curves_give_the_published_labels(shared, put, rows):
    drawn, methods = {}, defaultdict(set)
    with gzip.open(shared / "reference/curves.csv.gz", "rt") as file:
        for row in csv.DictReader(file):
            drawn[row["scenario"], row["measure"], row["method"], int(row["n"])] = float(row["value"])
            methods[row["scenario"]].add(row["method"])
    covered = {key[:2] for key in drawn}
    scenarios = [
        # Scenarios on the same data share fits, so give each its own data here.
        each.model_copy(update={"data": type(each.data)(**each.data.model_dump() | {"test_rows": 100 + i})})
        for i, each in enumerate(resolve(["exploratory", "in-depth"]))
        if each.name in methods
    ]
    measures = ("accuracy", "sensitivity", "specificity")
    put(
        scenarios,
        [
            (s.name, method, n, 1, 1, {m: drawn.get((s.name, m, method, n), 0.49) for m in measures})
            for s in scenarios
            for method in s.design.methods
            for n in s.design.sizes
        ],
    )
    labels = rows("SELECT scenario, measure, pattern, published_pattern FROM patterns WHERE published_pattern NOT NULL")
    labels = [label for label in labels if label[:2] in covered]
    assert len(labels) == 317
    assert [label for label in labels if label[2] != label[3]] == []

    ours = {
        (s, m): p
        for s, m, p in rows(
            "SELECT scenario, measure, pattern FROM patterns WHERE catalog = 'exploratory' AND pattern NOT NULL"
        )
    }
    expected = Counter((ours[s, "accuracy"], ours[s, "specificity"]) for s, m in ours if m == "accuracy")
    table = rows("""
        SELECT pattern_a, pattern_b, scenarios FROM pattern_confusion
        WHERE (catalog, measure_a, measure_b) = ('exploratory', 'accuracy', 'specificity')
    """)
    assert len(table) == 49
    assert {(a, b): count for a, b, count in table if count} == expected
    assert rows(
        "SELECT exploratory, exploratory_pattern FROM pattern_pairs WHERE (scenario, measure) = ('D-1', 'accuracy')"
    ) == [("E-84", ours["E-84", "accuracy"])]
    depth = {s.name: (s.data.interaction_depth, int(s.name[2:])) for s in scenarios}
    typical = rows("SELECT measure, pattern, scenario FROM typical_scenarios WHERE catalog = 'exploratory'")
    assert len(typical) == len({(m, p) for (_, m), p in ours.items()})
    for measure, pattern, scenario in typical:
        alike = sorted((s for (s, m), p in ours.items() if (m, p) == (measure, pattern)), key=depth.get)
        assert scenario == alike[(len(alike) - 1) // 2]
