"""The errors that the Python API raises. Each message names the cause and the next step."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from breakeven.engine import errors as engine_errors
from breakeven.engine.printable import printable
from breakeven.engine.words import counted
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables import questions
from breakeven.store import errors as store_errors
from breakeven.terms import in_python_terms, keywords


class Error(Exception):
    """The base of all errors of Breakeven."""


class InputError(Error, ValueError):
    """The data, a scenario or an argument cannot be used."""


class OpenQuestions(InputError):
    """Something about the data cannot be settled safely. `proposed` has the keyword arguments that would settle it."""

    def __init__(self, message: str, proposed: Mapping[str, str | Sequence[str]] | None = None) -> None:
        super().__init__(message)
        self.proposed = dict(proposed or {})


class StoreError(Error):
    """The store cannot be read or written, or a query on it is wrong."""


class RunFailed(Error):
    """A run could not go on. Its finished fits are kept."""


class RunStopped(Error):
    """A run was paused, cancelled or told to stop. Its finished fits are kept."""


@contextmanager
def translated() -> Iterator[None]:
    """Raise the engine's errors as those of the API, in Python's terms."""
    try:
        yield
    except questions.OpenQuestions as stop:
        raise OpenQuestions(_describe(stop), stop.changes) from None
    except ScenarioError as error:
        raise InputError(_reworded(error)) from None
    except store_errors.StoreError as error:
        raise StoreError(_reworded(error)) from None
    except (engine_errors.RunFailed, store_errors.SystemRefusal) as error:
        raise RunFailed(_reworded(error)) from None


def _reworded(error: Exception) -> str:
    return in_python_terms(engine_errors.message_of(error))


def _describe(stop: questions.OpenQuestions) -> str:
    lines = [f"{stop.place} has {counted(len(stop.questions), 'open question')}."]
    lines += [f"{number}. {in_python_terms(each.text)}" for number, each in enumerate(stop.questions, start=1)]
    if stop.obstacle:
        lines.append(f"After that, {in_python_terms(stop.obstacle)}")
    elif stop.in_scenario_file:
        lines += ["To accept what is proposed, set these keys in the scenario:", *stop.keys_to_set()]
    else:
        lines.append(f"To accept what is proposed, give {keywords(stop.changes)}")
    return "\n".join(map(printable, lines))
