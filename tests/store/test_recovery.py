import json
import statistics

import pytest

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.exhibits import found as found_terms
from breakeven.engine.exhibits import recovery
from breakeven.engine.publishing import summary
from breakeven.engine.study import definitions
from breakeven.scenarios.catalog import resolve
from breakeven.store import queries, reading

STUDY = ["A B", "C D", "E F"]


def study_of(db, name="S"):
    return StudyResults(db, resolve(["E-21"])[0].model_copy(update={"name": name}))


def conditions(term):
    """From "A -B:3", which is A high and B low at a cut of 3."""
    parts = [word.partition(":") for word in term.split()]
    return [
        {"covariate": name.lstrip("-"), "high": name[0] != "-", "cut": float(cut) if cut else None}
        for name, _, cut in parts
    ]


def fit(*found, method="ctree", n=10, seed=1, replication=1, **columns):
    return ("S", method, n, seed, replication, {"terms": [conditions(term) for term in found]} | columns)


FAILED = {"terms": None, "status": "error", "cause": "why"}


@pytest.fixture
def stored(request, store, monkeypatch):
    """Store fits of a scenario with those true terms, and open the store."""

    def stored(truth, fits):
        terms = truth and [[{key: c[key] for key in ("covariate", "high")} for c in conditions(term)] for term in truth]
        original = definitions.definition_of
        monkeypatch.setattr(definitions, "definition_of", lambda *given: original(*given) | {"true_terms": terms})
        request.getfixturevalue("put")([resolve(["E-21"])[0].model_copy(update={"name": "S"})], fits)
        return reading.connect(store)

    return stored


@pytest.mark.parametrize(
    ("truth", "cases"),
    [
        (
            STUDY,
            [  # found terms; the true terms recovered strictly and fairly; stray terms
                ([], [], [], 0),
                (["A B", "C D:0.5"], [1, 2], [1, 2], 0),
                (["A B", "-A C D", "-A -C E F"], [1], [1, 2, 3], 0),
                (["-A C D", "-B C D"], [], [2], 1),
                (["A B noise", "C D -noise"], [], [], 2),
                (["A C D", "A", "A -B"], [], [], 3),
                (["C D:0 -D:2"], [], [], 1),
            ],
        ),
        (
            ["A -B C", "-A D", "E"],
            [
                (["A -B C", "E"], [1, 3], [1, 3], 0),
                (["A -B C -D -E", "-A B D", "A E", "-A E"], [], [1, 2, 3], 1),
                (["A B C", "A -B", "-A -B D"], [], [], 3),
            ],
        ),
        (["A", "B", "-A -B C"], [(["A B"], [], [1, 2], 0)]),
    ],
)
def test_scoring_rules(stored, truth, cases):
    with stored(truth, [fit(*case[0], n=n) for n, case in enumerate(cases, 1)]) as db:
        rates = study_of(db).recovery
    assert len(rates) == 6 * len(cases)
    for n, (_, strict, fair, stray) in enumerate(cases, 1):
        for rule, expected in (("strict", strict), ("fair", fair)):
            own = [rate for rate in rates if (rate.n, rate.rule) == (n, rule)]
            assert [(rate.rate, rate.stray, rate.se) for rate in own] == [
                (k in expected, stray, None) for k in (1, 2, 3)
            ]


def test_standard_errors_in_every_design(stored):
    designs = {  # by size: for each seed, whether each replication recovers the term
        1: [[1], [0], [1], [1], [0]],
        2: [[1, 0, 0, 0]],
        3: [[1, 1, 1, 1], [0, 0], [1, 0, 0]],
        4: [[1, 0], [1, 0, 1, 0]],
    }
    fits = [
        fit(*["A B"] * hit, n=n, seed=seed, replication=replication)
        for n, seeds in designs.items()
        for seed, hits in enumerate(seeds, 1)
        for replication, hit in enumerate(hits, 1)
    ]
    with stored(["A B"], fits) as db:
        found = [(rate.rate, rate.se) for rate in study_of(db).recovery if rate.rule == "fair"]
    assert found == [
        pytest.approx((0.6, (0.6 * 0.4 / 4) ** 0.5)),
        pytest.approx((0.25, (0.25 * 0.75 / 4) ** 0.5)),
        pytest.approx((4 / 9, statistics.stdev([1, 0, 1 / 3]) / 3**0.5)),
        pytest.approx((0.5, (0.25 / 2 + 0.25 / 4) ** 0.5 / 2)),
    ]


def test_a_failed_fit_recovers_nothing(stored):
    others = [fit(method="cart", **FAILED), fit(method="knn", terms=None)]
    with stored(["A B"], [fit("A B", "C"), fit(seed=2, **FAILED), *others]) as db:
        rates = [rate for rate in study_of(db).recovery if rate.rule == "fair"]
    assert [(rate.method, rate.rate, rate.stray, rate.fits, rate.failed) for rate in rates] == [
        ("cart", 0, 0, 1, 1),
        ("ctree", 0.5, 0.5, 2, 1),
    ]


def test_found_terms_recur_whatever_their_cuts(stored):
    fits = [fit(f"[b]'s -age:{cut}", replication=r) for r, cut in enumerate((50, 40, 70, 45), 1)]
    fits += [fit("[b]'s -age:60", "-age:9 age:2", seed=2, model="if [b]\x1b\nthen"), fit(seed=3), fit(seed=4, **FAILED)]
    with stored(None, fits) as db:
        study = study_of(db)
        found, table = study.read(queries.found_terms, None), found_terms.table(study)
        text = "\n".join(part.plain for part in summary.interaction_texts(study_of(db), 80))
        assert json.loads(json.dumps(summary.as_json(study)))["found"][0]["share"] == pytest.approx(5 / 7)
    assert [term.covariates for term in found] == [2, 1]
    assert table.rows == [
        ["ctree", 10, "5 of 7", "[b]'s high and age low", "age ≤ 50 (45 to 60)"],
        ["ctree", 10, "1 of 7", "age low and age high", "age ≤ 9, age > 2"],
    ]
    assert "[b]'s high and age low" in text
    assert "seed 2)\nif [b]\\x1b\nthen" in text


def test_the_report_draws_each_true_term_and_shows_a_model(stored):
    fits = [fit("A B", "-A C D", "G", n=20, model="big"), fit(n=10, model="small"), fit("E F", method="c_logic")]
    with stored(STUDY, fits) as db:
        lines = recovery.series(study_of(db).recovery, "C high and D high")
        text = "\n".join(part.plain for part in summary.interaction_texts(study_of(db), 70))
        assert [row.model for row in study_of(db).read(queries.models) if row.n == 10] == ["small"]
        assert list(summary.interaction_texts(study_of(db, "another"), 70)) == []
    assert [(line.name, line.x, line.y) for line in lines] == [("c_logic", [10], [0]), ("ctree", [10, 20], [0, 1])]
    assert text.count("by training size") == 3
    assert "term 2: C high and D high" in text
    assert "ctree 20 1 100.0 (100.0) 100.0 (0.0) 0.0 (0.0) 1.0" in " ".join(text.split())
    assert text.endswith("One fit of ctree (n = 20, seed 1)\nbig")
