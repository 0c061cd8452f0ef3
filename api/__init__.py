"""Breakeven: at what sample size does machine learning beat regression, if ever?

study = breakeven.run(frame, outcome="died", sizes=[100, 400], seeds=20)
study.answer
breakeven.open("results.duckdb")["E-21"]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from breakeven.errors import Error, InputError, OpenQuestions, RunFailed, RunStopped, StoreError
    from breakeven.results import Results, Study, open
    from breakeven.running import run

__all__ = [
    "Error",
    "InputError",
    "OpenQuestions",
    "Results",
    "RunFailed",
    "RunStopped",
    "StoreError",
    "Study",
    "open",
    "run",
]

_MODULES = {"run": "running", "open": "results", "Results": "results", "Study": "results"}  # the rest are errors


def __getattr__(name: str) -> Any:
    """Load a name when it is first used. Every command and every worker imports this package, so it must be free."""
    if name not in __all__:
        raise AttributeError(f"module 'breakeven' has no attribute {name!r}")
    return getattr(import_module(f"breakeven.{_MODULES.get(name, 'errors')}"), name)


def __dir__() -> list[str]:
    return __all__
