"""XGBoost may be a user's own copy, or one that cannot be loaded."""

import sys

import pytest

from breakeven.engine.methods import METHODS, libraries
from breakeven.engine.running.provenance import versions


@pytest.fixture
def own_xgboost(tmp_path, monkeypatch):
    """Put a package named xgboost, with this source, ahead of the installed one."""

    def install(source):
        package = tmp_path / "site" / "xgboost"
        package.mkdir(parents=True)
        (package / "__init__.py").write_text(source)
        (package / "VERSION").write_text("3.0.99\n")
        monkeypatch.setenv("PYTHONPATH", str(package.parent), prepend=":")
        monkeypatch.syspath_prepend(package.parent)
        monkeypatch.delitem(sys.modules, "xgboost", raising=False)

    libraries.load_error.cache_clear()
    yield install
    libraries.load_error.cache_clear()


def test_every_method_is_available_in_a_sound_install():
    assert all(map(libraries.is_available, METHODS))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("raise ValueError('Library not loaded:\\n  libomp.dylib')", "ValueError: Library not loaded: libomp.dylib"),
        ("import os; os._exit(7)", "ended with code 7"),
        ("", "no attribute 'Booster'"),
    ],
)
def test_a_broken_xgboost_takes_only_its_own_methods_away(own_xgboost, source, cause):
    own_xgboost(source)
    assert [name for name in METHODS if not libraries.is_available(name)] == ["xgboost", "hybrid"]
    message = libraries.explain_left_out(["xgboost"])
    assert cause in message and "brew install libomp" in message


def test_the_recorded_version_is_the_imported_one():
    import xgboost

    assert versions()["xgboost"] == xgboost.__version__


def test_the_recorded_version_is_not_that_of_a_hidden_distribution(own_xgboost):
    own_xgboost("")
    assert versions()["xgboost"] == "3.0.99"


def test_a_run_goes_on_without_xgboost_and_a_later_one_adds_it(own_xgboost, engine, rows, monkeypatch):
    command = ["run", "E-21", "--methods", "null,xgboost", "--sizes", 36, "--seeds", 1, "--replications", 1]
    own_xgboost("raise OSError('no libomp')")
    assert "leaves out xgboost, because XGBoost cannot be imported: OSError: no libomp" in engine(*command).stderr
    assert rows("SELECT status FROM fits") == [("ok",)]
    monkeypatch.undo()
    assert "1 of 2 fits missing" in engine(*command).stderr
    assert rows("SELECT status FROM fits") == [("ok",), ("ok",)]
