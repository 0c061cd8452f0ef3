"""The errors that a user is shown as one line, and the exit codes."""

from enum import IntEnum

from scenarios.errors import ScenarioError
from store.errors import StoreError


class RunFailed(Exception):
    """A run could not go on. What was finished is kept."""


BAD_INPUT = (ScenarioError, StoreError)


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    BAD_INPUT = 2
    INTERRUPTED = 130
