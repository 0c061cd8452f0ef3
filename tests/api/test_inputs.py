import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest

import breakeven
from breakeven.inputs import Inputs
from breakeven.scenarios import user_objects
from breakeven.terms import in_python_terms

CELL = """
import numpy as np
from sklearn.base import BaseEstimator

WORDS = {"a", "b", "c"}
WEIGHTS = np.arange(3)

def shrink(x, by=0.5):
    return x * by

class Mine(BaseEstimator):
    def __init__(self, depth=2):
        self.depth = depth

    def fit(self, x, y):
        self.found_ = [shrink(each) for each in x @ WEIGHTS if each not in WORDS or each in {"d", "e"}]
        return super()

thing = Mine(depth=3)
"""


def fingerprint(source):
    space = {"__name__": "__main__"}
    exec(source, space)
    return user_objects.pack(space["thing"]).fingerprint


def data_key(target):
    with ExitStack() as loans:
        [scenario] = Inputs(loans).scenarios(target, {"outcome": "died"}, {})
    return scenario.data.key


def test_a_frame_has_the_identity_of_its_file(frame):
    frame.to_csv("cohort.csv", index=False)
    assert data_key(frame) == data_key("cohort.csv") == data_key(frame.astype({"ward": "category"}))
    assert data_key(frame) != data_key(frame.assign(age=frame.age + 1))


def test_polars_is_read_like_pandas(frame):
    polars = pytest.importorskip("polars")
    frame.to_csv("cohort.csv", index=False)
    assert data_key(polars.read_csv("cohort.csv").cast({"ward": polars.Categorical})) == data_key(frame)


def test_a_fingerprint_is_the_same_in_another_session_and_after_use():
    script = f"\n\n# moved down\n{CELL}\nfrom breakeven.scenarios.user_objects import pack\n"
    script += "print(pack(thing).fingerprint, pack(thing).fingerprint)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.split() == [fingerprint(CELL)] * 2


@pytest.mark.parametrize(
    "edit",
    [("depth=3", "depth=4"), ("by=0.5", "by=0.6"), ("x * by", "x + by"), ("arange(3)", "ones(3)"), ('"c"', '"z"')],
)
def test_a_fingerprint_follows_code_parameters_and_captured_values(edit):
    assert fingerprint(CELL.replace(*edit)) != fingerprint(CELL)


def test_a_users_module_is_fingerprinted_and_sent_as_the_session_has_it(tmp_path, monkeypatch):
    (tmp_path / "my_models.py").write_text("SCALE = 2\ndef build():\n    return SCALE\n")
    monkeypatch.syspath_prepend(tmp_path)
    import my_models

    before = user_objects.pack(my_models.build)
    my_models.SCALE = 3
    assert user_objects.pack(my_models.build).fingerprint != before.fingerprint
    assert user_objects.pickle.loads(before.pickled)() == 2


def test_a_captured_global_generator_stays_the_global_one():
    normal = np.random.normal
    before = user_objects.pack(lambda: normal())
    normal()
    assert user_objects.pack(lambda: normal()).fingerprint == before.fingerprint
    np.random.seed(3)
    assert user_objects.pickle.loads(before.pickled)() == np.random.RandomState(3).normal()


def test_open_questions_propose_keyword_arguments(frame, tmp_path):
    frame = frame.assign(died=frame.died + 1, kids=np.resize(["0", "1", "2", "3+"], 300))
    with pytest.raises(breakeven.OpenQuestions, match=r'limits=\["kids"\]') as caught:
        breakeven.run(frame, outcome="died")
    assert "--" not in str(caught.value)
    breakeven.run(frame, outcome="died", dry_run=True, **caught.value.proposed)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "dead"}, "outcome: .* Did you mean died"),
        ({"outcome": None}, "with outcome=…"),
        ({"sizes": [1]}, "^sizes cannot take 1"),
        ({"seeds": 0}, "count from 1"),
        ({"workers": 1.5}, "^workers cannot take 1.5"),
        ({"methods": [3]}, "neither the name"),
        ({"exlude": ["age"]}, "Did you mean exclude"),
        ({"detach": True}, "only in this session"),
    ],
)
def test_bad_input_is_refused_in_pythons_terms(frame, options, message):
    with pytest.raises(breakeven.InputError, match=message):
        breakeven.run(frame, **{"outcome": "died"} | options)


def test_flags_become_keywords():
    advice = 'Give --missing "age=999", --grouping off or --decimal , or see `engine replay --failed`. a--keep'
    assert in_python_terms(advice) == (
        'Give missing=["age=999"], grouping="off" or decimal="," or see `engine replay --failed`. a--keep'
    )


def test_importing_the_package_loads_nothing_else():
    script = "import sys, breakeven; print([name for name in sys.modules if name.startswith(('breakeven.', 'numpy'))])"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
