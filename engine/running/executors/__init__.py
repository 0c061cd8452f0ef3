"""Executors turn tasks into finished fits: on this machine, or on a Dask cluster."""

from collections.abc import Iterator
from typing import Protocol

from breakeven.engine.study.tasks import Finished, Task

TICK = 0.2  # seconds


class Executor(Protocol):
    """What a run needs of the place where its fits are made."""

    @property
    def size(self) -> int:
        """How many fits it can work on at full speed just now."""

    def run(self, tasks: Iterator[Task]) -> Iterator[list[Finished]]:
        """Yield what has finished, at least every TICK. Every order ends as one fit, failed or not."""

    def close(self) -> None:
        """Stop all work, finished or not."""
