"""What passes between a run and its workers."""

from typing import Any, NamedTuple

from breakeven.engine.study.arms import Arm
from breakeven.scenarios.spec import Data
from breakeven.scenarios.user_code import Bundle, UserCode

Rows = dict[str, list[dict[str, Any]]]  # by table


class Failure(NamedTuple):
    """How a fit failed, as the store records it."""

    status: str
    cause: str


class FitRequest(NamedTuple):
    """One fit to make."""

    n: int
    replication: int
    arm: Arm
    guess: float  # seconds
    failure: Failure | None = None  # set once the fit has proved fatal: it is then only scored


class Task(NamedTuple):
    """Fits on one population."""

    data: Data
    seed: int
    orders: tuple[FitRequest, ...]
    code: tuple[Bundle, ...] = ()  # for a worker that cannot see the user's files
    needs_fresh_worker: bool = False  # its one fit has failed where an earlier fit may have been to blame

    def users_code(self) -> set[UserCode]:
        """Give the estimators and the generator that it runs."""
        codes = {code for order in self.orders for code in order.arm.settings.users_code()}
        return codes.union(self.data.users_code())


class Finished(NamedTuple):
    """A fit that was asked for, with what to store for it."""

    order: FitRequest
    rows: Rows  # one of `fits`, less its run, and whatever goes with it
