"""The identities under which release 0.1.0 stored its fits. If one changes, every user's fits are made anew.

Change a value here only together with the revision that says why its results differ.
"""

import gzip
from pathlib import Path

import pytest

from breakeven.engine.study.arms import arms_of
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.sources.drawn import Simulation
from breakeven.scenarios.spec import Scoring

COHORT = "age,stage,clinic,died\n" + "".join(
    f"{40 + row * 7 % 41},{('I', 'II', 'III')[row % 3]},c{row // 10},{int(row % 4 == 0)}\n" for row in range(120)
)
MODULE = "def make(n, rng):\n    return rng.normal(size=(n, 2)), rng.random(n) < 0.5\n\n\ndef model(C=1):\n    pass\n"
STATED = """
prevalence = 0.2
correlation = 0.2
covariates = { age = { mean = 60, sd = 10 }, smoker = { p = 0.3 }, stage = { levels = ["I", "II"] }, "g1..g3" = "normal" }
odds_ratios = { age = 1.04, "smoker and age > 65" = 4, "stage == II" = 2 }
"""
DRAWN = "effects = [4, 2]\ncontinuous = 2\nnoise = 3\n"
FILE = 'file = "cohort.csv"\noutcome = "died"\n'


@pytest.fixture
def written(tmp_path):
    """The scenario of a file with this text."""
    (tmp_path / "cohort.csv").write_text(COHORT)
    (tmp_path / "own.py").write_text(MODULE)

    def written(text):
        (tmp_path / "mine.toml").write_text(text)
        [scenario] = resolve([str(tmp_path / "mine.toml")])
        return scenario

    return written


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("E-21", 992034373975544234),
        ("E-106", 914603490477541615),
        ("D-1", 8470816000063380938),
        ("OR-8", 1349412513759564840),
        ("birthwt", 6501321079808751248),
        ("neurology-simulated", 7312026364158198537),
    ],
)
def test_the_data_of_a_built_in_scenario(name, key):
    [scenario] = resolve([name])
    assert scenario.data.key == key


@pytest.mark.parametrize(
    ("text", "key"),
    [
        pytest.param(DRAWN, 8972676087140645709, id="drawn"),
        pytest.param(STATED, 2586878501099563271, id="stated"),
        pytest.param('dataset = "framingham"\nbalance = true', 6409587088222043608, id="published"),
        pytest.param('generator = "own.py:make"', 5833361236325693164, id="generator"),
        pytest.param(FILE + 'exclude = ["clinic"]\nnumeric = ["age"]', 2461464173160007803, id="file"),
        pytest.param(FILE + 'group = "clinic"\nnumeric = ["age"]', 6561379821689109928, id="grouped file"),
        pytest.param(
            'covariates_from = "cohort.csv"\nodds_ratios = { age = 1.1 }', 470731344159267121, id="real covariates"
        ),
    ],
)
def test_the_data_of_a_scenario_file(written, text, key):
    assert written(text).data.key == key


def test_a_file_that_is_searched_for_spikes_and_codes_has_the_key_of_the_second_encoding(written):
    assert written(FILE + 'exclude = ["clinic"]').data.key == 688557887752477592


def test_every_built_in_method(written):
    released = {
        "null": 4014481743756843318,
        "logistic": 5442860547723666954,
        "firth": 1623027242146005811,
        "lasso": 29249371007081778,
        "ridge": 4792810558665116789,
        "elastic_net": 1483481186977087305,
        "spline_logistic": 1116502582317377730,  # revision 3: penalties by marginal likelihood
        "knn": 745099805089718858,
        "random_forest": 4653959490689524829,
        "gbm": 7266616211352754509,
        "xgboost": 8845115450629032103,
        "svm_linear": 2649079432645644243,
        "svm_poly": 7756079494248286999,
        "svm_radial": 5111189311163018061,
        "neural_net": 7112560053802915788,
        "hybrid": 4529279443042604245,
        "cart": 7730394069982776825,
        "ctree": 2118529392376328406,
        "c_logic": 8594053303809060316,
    }
    arms = arms_of(written(DRAWN))
    assert {name: arms[name].key for name in released} == released


def test_the_methods_of_the_thesis():
    released = {
        "null": 2928523461498770465,
        "logistic": 5849425535359901152,
        "lasso": 8547385725608100393,
        "ridge": 6892677989851740260,
        "elastic_net": 1286905228972183186,
        "knn": 6724365840792309213,
        "random_forest": 733334848079584903,
        "gbm": 8302023324105585974,
        "xgboost": 9125507213794520766,
        "svm_linear": 8648058217836332938,
        "svm_poly": 1190919293773616159,
        "svm_radial": 8241267465787619989,
    }
    arms = arms_of(*resolve(["D-1"]))
    assert {name: arms[name].key for name in released} == released


@pytest.mark.parametrize(
    ("text", "key"),
    [
        pytest.param(
            'settings.it = { method = "random_forest", params = { trees = 200 } }',
            4269236739733138356,
            id="a parameter",
        ),
        pytest.param(
            'settings.it = { method = "gbm", search = { depth = [1, 2] }, folds = 3 }',
            354466521597569673,
            id="a search",
        ),
        pytest.param(
            'settings.it = { method = "logistic", scored_on = "all rows" }', 1660660410789061222, id="a baseline"
        ),
        pytest.param('settings.it.method = "lasso"\nformula_order = 2', 2122036768686983718, id="a formula"),
        pytest.param('settings.it.method = "lasso"\nthreshold = 0.1', 7434195143045831248, id="a threshold"),
        pytest.param(
            'settings.it = { estimator = "own.py:model", family = "ml", params = { C = 2 } }',
            9079516528139546951,
            id="an estimator",
        ),
    ],
)
def test_a_changed_method(written, text, key):
    assert arms_of(written(DRAWN + text))["it"].key == key


@pytest.mark.parametrize(
    ("keys", "key"),
    [
        ({}, 2992466860921576567),
        ({"threshold": 0.1}, 7792455142685150836),
        ({"risk_clip": 0.01}, 3900446280063921658),
    ],
)
def test_a_scoring(keys, key):
    assert Scoring(**keys).key == key


@pytest.mark.parametrize(
    ("arguments", "fits"),
    [
        ("E-21 --sizes 3,36 --seeds 1,2 --replications 2", 40),
        ("OR-8 --sizes 200 --seeds 1 --replications 2", 6),
        ("linear neurology-simulated --sizes 50 --seeds 1 --methods logistic", 5),
    ],
)
def test_a_released_store_lacks_no_fit_of_the_commands_that_made_it(store, engine, arguments, fits):
    store.path.write_bytes(gzip.decompress((Path(__file__).parent / "fixtures/store-1.duckdb.gz").read_bytes()))
    assert engine("run", *arguments.split(), "--dry-run").stdout.startswith(f"0 of {fits} fits missing")


def test_no_setting_of_a_simulation_is_forgotten_in_its_identity(written):
    stated = written(STATED).data
    for spec in (written(DRAWN).data, stated, stated.covariates["age"]):
        assert spec.identity_entries().keys() == type(spec).model_fields.keys() - {"kind", "covariates_from"}


def test_another_class_name_a_new_field_and_a_new_default_change_no_identity():
    class Renamed(Simulation):
        later: int = 3
        noise: int = 5

    assert Renamed(effects=(4,), noise=5, later=4).key == Simulation(effects=(4,), noise=5).key
