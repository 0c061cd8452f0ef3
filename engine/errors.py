"""The errors that a user is shown as one line, and the exit codes."""

from enum import IntEnum

from breakeven.scenarios.errors import ScenarioError
from breakeven.store.errors import StoreError, SystemRefusal, diagnosis


class RunFailed(Exception):
    """A run could not go on. What was finished is kept."""


BAD_INPUT = (ScenarioError, StoreError)


def message_of(error: Exception) -> str:
    """Write an error as one line. One that comes straight from the operating system gains its next step."""
    message = str(error)
    if isinstance(error, OSError) and error.errno and not isinstance(error, SystemRefusal):
        message = f"{error.filename}: {diagnosis(error)}" if error.filename else diagnosis(error)
    return " ".join(message.splitlines())


class Exit(IntEnum):
    """The exit codes of the commands."""

    DONE = 0
    FAILED = 1
    BAD_INPUT = 2
    INTERRUPTED = 130
