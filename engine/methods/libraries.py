"""Whether the library that a method calls can be loaded on this machine, and what to do if it cannot."""

import subprocess
import sys
from collections.abc import Collection
from functools import cache

NEED_XGBOOST = ("xgboost", "hybrid")
# XGBoost does without scikit-learn and pandas, which would take most of the time.
_TRIAL = """
import sys
sys.modules.update(sklearn=None, pandas=None)
try:
    import xgboost
    xgboost.Booster
except Exception as error:
    sys.exit(f"{type(error).__name__}: {error}")
"""


def is_available(learner: str) -> bool:
    return learner not in NEED_XGBOOST or _xgboost_error() is None


def explain_left_out(methods: Collection[str]) -> str:
    """What a run says about the methods that it cannot fit, with the cause and the next step."""
    return (
        f"This run leaves out {', '.join(sorted(methods))}, because XGBoost cannot be imported: {_xgboost_error()}\n"
        "On macOS, run `brew install libomp`. Elsewhere, `pip install --force-reinstall --no-deps xgboost`. "
        "The same command then adds the missing fits, which may change the answer."
    )


@cache
def _xgboost_error() -> str | None:
    """The import is tried in a process of its own, since a broken library can crash the one that loads it."""
    trial = subprocess.run(
        [sys.executable, "-P", "-c", _TRIAL], stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if trial.returncode == 0:
        return None
    return " ".join(trial.stderr.split()) or f"Python ended with code {trial.returncode} while loading it."
