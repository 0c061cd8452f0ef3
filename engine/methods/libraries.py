"""Whether the library that a method calls can be loaded on this machine, and what to do if it cannot."""

import subprocess
import sys
from collections.abc import Collection
from functools import cache

from breakeven.engine.methods import LEARNERS
from breakeven.engine.methods.contract import Library

# The trial does without scikit-learn and pandas, which would take most of the time.
_TRIAL = """
import sys
sys.modules.update(sklearn=None, pandas=None)
try:
    {statement}
except Exception as error:
    sys.exit(f"{{type(error).__name__}}: {{error}}")
"""


def is_available(learner: str) -> bool:
    """Say whether the learner can run here."""
    library = LEARNERS[learner].library
    return library is None or load_error(library) is None


def explain_left_out(methods: Collection[str]) -> str:
    """Word what a run says about the methods that it cannot fit, with the cause and the next step."""
    libraries = dict.fromkeys(method.library for method in LEARNERS.values() if method.library)
    broken = [library for library in libraries if load_error(library)]
    causes = "; ".join(f"{library.title} cannot be imported: {load_error(library)}" for library in broken)
    remedies = " ".join(library.remedy for library in broken)
    return (
        f"This run leaves out {', '.join(sorted(methods))}, because {causes}\n"
        f"{remedies} The same command then adds the missing fits, which may change the answer."
    )


@cache
def load_error(library: Library) -> str | None:
    """Say why the library cannot be loaded, if so. It is tried in a process of its own, which it may crash."""
    command = [sys.executable, "-P", "-c", _TRIAL.format(statement=library.statement)]
    trial = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if trial.returncode == 0:
        return None
    return " ".join(trial.stderr.split()) or f"Python ended with code {trial.returncode} while loading it."
