import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, chi2_contingency
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.flaws.__main__ import shares
from benchmarks.flaws.codes import FLAWS
from breakeven.engine.exhibits.recoding import describe_recoding
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.tables.encode import learn_encoding
from breakeven.scenarios.tables.evidence import lack_of_fit_p_value
from breakeven.scenarios.tables.model import Column
from breakeven.scenarios.tables.recode import find_spikes, learn_recoding

ROWS = 400
A, B = Column(name="a", kind="numeric"), Column(name="b", kind="numeric")
nan = np.nan


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def y():
    return np.arange(ROWS) % 2 == 0


def learnt(y, *values, columns=(A, B), groups=None, as_numbers=()):
    return learn_recoding(np.column_stack(values).astype(float), y, groups, columns[: len(values)], as_numbers)


@pytest.mark.parametrize(
    ("low", "high", "codes"),
    [
        (30, 90, [777, 999]),
        (0, 30, [98, 99]),
        (80, 180, [-99, -98, -97]),
        (80, 180, [0]),
        (1, 2, [9]),
        (0, 1, [-2147483648]),
        (30, 90, [-999, 999]),
        (30, 90, []),
    ],
)
def test_isolated_codes_are_found_from_the_values(random, y, low, high, codes):
    x = np.sort(random.integers(low, high + 1, ROWS)).astype(float)
    for start, code in enumerate(codes):
        x[start::20] = code
    assert find_spikes(x, np.arange(ROWS) >= ROWS / 2)[0].tolist() == codes


def test_a_spike_is_filled_in_and_marked_and_an_unseen_one_is_held_back(y):
    x = np.resize(np.arange(40.0, 61), ROWS)
    x[:20] = 999
    recoding = learnt(y, x)
    assert recoding.names == ("a", "a=999")
    assert recoding.apply(np.array([[999], [55], [7777], [nan]])).tolist() == [[50, 1], [55, 0], [80, 0], [50, 0]]
    assert learnt(y, x, as_numbers=[0]).apply(np.array([[999.0], [7777]])).tolist() == [[999], [7777]]


def test_the_worst_score_of_a_scale_stays_where_it_is(random):
    score = np.where(np.arange(ROWS) < 20, 100, random.integers(0, 50, ROWS))
    recoding = learnt(random.random(ROWS) < score / 100, score)
    assert recoding.apply(np.array([[100.0]]))[0, 0] == 100


def test_a_pile_next_to_the_real_values_keeps_its_place(random, y):
    x = np.where(np.arange(ROWS) < 40, -1, random.uniform(0, 50, ROWS).round(1))
    assert learnt(y, x).apply(np.array([[-1.0], [3]])).tolist() == [[-1, 1], [3, 0]]


def test_gaps_in_the_same_rows_share_an_indicator_and_a_missing_category_is_a_level(random, y):
    site = Column(name="site", kind="categorical", levels=tuple("pqr"))
    row = np.arange(ROWS)
    a, b = np.where(row < 50, nan, random.normal(size=(2, ROWS)))
    recoding = learnt(y, a, b, np.where(row >= 370, nan, row % 4 % 3), columns=(A, B, site))
    assert recoding.names == ("a", "a=(missing) (and 1 alike)", "b", "site=q", "site=r", "site=(missing)")
    assert recoding.apply(np.array([[0, nan, 0], [0, 0, nan]]))[:, [1, 3, 4, 5]].tolist() == [
        [1, 0, 0, 0],
        [0, 0, 0, 1],
    ]


def test_a_small_sample_keeps_only_the_gaps_that_predict(random):
    row = np.arange(60)
    a, b = np.where([row % 3 == 0, (row % 2 == 0) & (row < 40)], nan, random.normal(size=(2, 60)))
    assert learnt(row % 2 == 0, a, b).names == ("a", "b", "b=(missing)")


def test_codes_are_fitted_one_by_one_and_a_count_is_not(random):
    place, count = random.integers(0, 5, 1000), random.poisson(2, 1000)
    logits = np.array([1, -1, 1.5, -1.5, 0.5])[place] + 0.4 * (count - 2)
    y = random.random(1000) < 1 / (1 + np.exp(-logits))
    x = np.column_stack([np.array([101.0, 205, 310, 320, 480])[place], count])
    recoding = learn_recoding(x, y, None, (A, B))
    assert recoding.names == ("a", "a=205", "a=310", "a=320", "b")
    fitted = LogisticRegression(C=1e6, solver="newton-cholesky").fit(recoding.apply(x), y)
    assert roc_auc_score(y, fitted.decision_function(recoding.apply(x))) > roc_auc_score(y, logits) - 0.01


def test_the_p_values_are_those_of_other_libraries(random):
    x = random.integers(0, 5, ROWS).astype(float)
    y = random.random(ROWS) < 0.3 + 0.1 * (x % 2)
    tests = (chi2_contingency(pd.crosstab(x, y), lambda_=each).pvalue for each in ("pearson", "log-likelihood"))
    assert lack_of_fit_p_value(x, y, None, 0) == pytest.approx(max(tests))
    line = LogisticRegression(C=1e9, tol=1e-10).fit(x[:, None], y).predict_proba(x[:, None])[:, 1]
    deviance = 2 * ROWS * (log_loss(y, line) - log_loss(y, pd.Series(y).groupby(x).transform("mean")))
    assert lack_of_fit_p_value(x, y, None, 1) == pytest.approx(chi2.sf(deviance, 3), rel=0.05)


def test_copies_of_a_patient_are_no_evidence(random):
    x, y = random.integers(0, 6, 100).astype(float), random.random(100) < 0.5
    copies = np.repeat(np.arange(100), 10)
    assert lack_of_fit_p_value(x[copies], y[copies], copies, 1) == pytest.approx(lack_of_fit_p_value(x, y, None, 1))


def test_a_value_that_few_rows_or_patients_have_is_not_named(random, y):
    row = np.arange(ROWS)
    x = np.select([row < 9, row < 29], [7777, 9999], random.normal(size=ROWS))
    assert learnt(y, x).names == ("a", "a=(level 1)", "a=9999")
    assert learnt(y, x, groups=row // 5).names == ("a", "a=(level 1)", "a=(level 2)")


def test_tiny_and_degenerate_samples_give_finite_columns(random):
    choices = np.array([0, 0, 1, 2, 3, 999, -1e30, nan])
    for _ in range(200):
        rows = random.integers(2, 60)
        x = random.choice(random.choice(choices, random.integers(1, 8)), (rows, 2))
        recoding = learn_recoding(x, np.arange(rows) < random.integers(1, rows), None, (A, B))
        encoded = recoding.apply(random.choice(choices, (20, 2)))
        assert encoded.shape == (20, len(recoding.names)) and np.isfinite(encoded).all()


@pytest.mark.parametrize("flaw", FLAWS, ids=lambda flaw: flaw.name)
def test_planted_flaws_are_caught(flaw):
    caught, alarms = shares(flaw, 8)
    assert caught >= 0.75 and alarms <= 0.125


@pytest.fixture
def data_of(tmp_path, random, y):
    age = np.where(np.arange(ROWS) < 40, 999, random.integers(30, 90, ROWS))
    frame = pd.DataFrame({"Age": age, "sex": random.choice(["f", "m"], ROWS), "died": y.astype(int)})
    frame.to_csv(tmp_path / "ward.csv", index=False)
    return lambda **keys: resolve([str(tmp_path / "ward.csv")], {"outcome": "died"} | keys)[0].data


def stored(data, edit):
    spec = json.loads(data.model_dump_json())
    edit(spec["file"])
    return RealData.model_validate(spec)


def as_released(file):
    del file["encoding_revision"], file["as_numbers"]


def test_numeric_undoes_it_under_another_key(data_of):
    default, undone = data_of(), data_of(numeric=["age"])
    assert default.population(1).sample(300, 1).names == ("Age", "Age=999", "sex=m")
    assert undone.population(1).sample(300, 1).x[:, 0].max() == 999
    assert default.key != undone.key
    assert "Age (999)" in describe_recoding(default.file)[0] and describe_recoding(undone.file) == []


def test_a_file_with_nothing_to_recode_has_the_plain_encoding(data_of):
    table = data_of(numeric=["age"]).load_table()
    recoding = learn_recoding(table.x, table.y, None, table.summary.columns, [0])
    assert recoding.apply(table.x).flags.c_contiguous
    assert np.array_equal(recoding.apply(table.x), learn_encoding(table.x, table.summary.columns).apply(table.x))


def test_a_scenario_of_the_released_encoding_gets_no_new_fit_and_keeps_its_methods_text(data_of):
    fresh = data_of()
    old = stored(fresh, as_released)
    with pytest.raises(ScenarioError, match=r"encoded .* in another way.*Start a new run"):
        old.population(1)
    assert old.table_key != fresh.table_key  # or a run of both would share one table, unchecked
    assert "wide gap" in fresh.describe_preparation() and old.describe_preparation() is None
    assert stored(data_of(exclude=["age"]), as_released).population(1).sample(50, 1).names == ("sex=m",)


def test_a_scenario_whose_file_is_now_read_differently_gets_no_new_fit(data_of):
    old = stored(data_of(), lambda file: file["summary"].update(key=1))
    with pytest.raises(ScenarioError, match=r"read .* in another way"):
        old.population(1)
    assert old.file.full_summary() == old.file.summary
