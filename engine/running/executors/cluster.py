"""The same tasks on a Dask distributed cluster.

Data sets and users' code travel with the tasks; no shared file system is needed. They go only to Dask workers that
are known to have our versions.
"""

import hashlib
import json
import logging
import pickle
import sys
import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from breakeven import scenarios
from breakeven.engine.errors import RunFailed
from breakeven.engine.running.executors import TICK
from breakeven.engine.study.tasks import Finished, Rows, Task
from breakeven.scenarios import user_code
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.model import Table

DECIDING_PACKAGES = ("numpy", "scipy", "numba", "scikit-learn")
TASKS_PER_THREAD = 3
MOST_ATTEMPTS = 10
CONNECT_SECONDS = 10


class OtherVersions(ScenarioError):
    """A Dask worker could give other results than this machine."""


class Submitted(NamedTuple):
    """A task that was handed to the cluster, with the workers that it may use."""

    number: int
    task: Task
    workers: frozenset[str]  # that may run it
    table_workers: frozenset[str]  # that may load its data set


@cache
def versions() -> dict[str, str]:
    """All that could change a result."""
    from breakeven.engine.running.provenance import versions as installed

    folders = Path(__file__).parents[2], Path(scenarios.__file__).parent
    sources = b"".join(file.read_bytes() for folder in folders for file in sorted(folder.rglob("*.py")))
    found = {name: number for name, number in installed().items() if name in DECIDING_PACKAGES or "xgboost" in name}
    return {"breakeven": f"{version('breakeven')}+{hashlib.sha256(sources).hexdigest()[:8]}"} | found


def mismatch(ours: dict[str, str], theirs: dict[str, str] | BaseException) -> str | None:
    """Why a Dask worker is refused, given what it answered when asked for its versions."""
    if isinstance(theirs, BaseException):
        return f"A worker of the cluster cannot load Breakeven ({theirs!r}). Install it there."
    for name, number in ours.items():
        if theirs.get(name) != number:
            return (
                f"A worker of the cluster has {name} {theirs.get(name)}, but this machine has {number}. "
                "Install the same versions everywhere."
            )
    return None


def _perform(expected: str, task: bytes, table: Table | None) -> list[Rows]:
    """Runs in a Dask thread. The task is unpacked only once the versions are known to agree."""
    if reason := mismatch(json.loads(expected), versions()):  # it has taken the address of an accepted worker
        raise OtherVersions(reason)
    from breakeven.engine.running.executors import node

    return node.perform(task, table)


def _same(table: Table) -> Table:
    return table


def connect(address: str) -> Any:
    """Connect to a Dask scheduler, or raise an error that says why that failed."""
    try:
        import distributed
    except ImportError:
        raise ScenarioError('--scheduler needs Dask. Install the extra: pip install ".[cluster]"') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ScenarioError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None


class Cluster:
    """An executor on a Dask cluster."""

    def __init__(self, address: str) -> None:
        self._client = connect(address)
        self._running: dict[Any, Submitted] = {}
        self._accepted: frozenset[str] = frozenset()  # the addresses of Dask workers
        self._refused: dict[str, str] = {}  # the reason, by address
        self._reasons_told: set[str] = set()
        self._table_key: object = None
        self._rows: Table | None = None
        self._table: Any = None  # the future that holds those rows on the cluster
        self._table_workers: frozenset[str] = frozenset()
        self.size = 0
        self._review_workers()
        if self._refused and not self._accepted:
            self.close()
            raise OtherVersions(min(self._refused.values()))

    def run(self, tasks: Iterator[Task]) -> Iterator[list[Finished]]:
        """Submit the tasks to the cluster, and yield their fits as they finish."""
        done = SimpleQueue[Any]()
        attempts = Counter[int]()
        numbered = enumerate(tasks)
        reviewed_at = -1.0
        waiting = deque(islice(numbered, 1))
        while waiting or self._running:
            if time.monotonic() - reviewed_at > 1:
                self._review_workers()
                self._tell_refusals()
                self._cancel_stranded()
                reviewed_at = time.monotonic()
            while waiting and len(self._running) < TASKS_PER_THREAD * self.size:
                self._submit(*waiting.popleft()).add_done_callback(done.put)
                if not waiting:
                    waiting.extend(islice(numbered, 1))
            try:
                future = done.get(timeout=TICK)
            except Empty:
                yield []
                continue
            number, task, *_ = self._running.pop(future)
            try:
                results = future.result(timeout=60)
            except (Exception, CancelledError) as error:  # Dask has many ways to say that a worker was lost
                if isinstance(error, OtherVersions):
                    self._accepted = frozenset()
                    self._review_workers()
                elif isinstance(error, ScenarioError | RunFailed):
                    raise
                attempts[number] += 1
                if attempts[number] >= MOST_ATTEMPTS:
                    raise RunFailed(
                        f"The cluster keeps losing a task: {error!r}. See the Dask workers' logs."
                    ) from None
                waiting.appendleft((number, task))
            else:
                yield [Finished(*pair) for pair in zip(task.orders, results, strict=True)]

    def close(self) -> None:
        """Stop all work and leave the cluster."""
        self._client.close(timeout=2)

    def _review_workers(self) -> None:
        """Forget the Dask workers that have left, and accept or refuse those that have joined."""
        threads, answers = self._ask_workers()
        self._refused = {address: reason for address, reason in self._refused.items() if address in threads}
        self._accepted = self._accepted.intersection(threads)
        for address, answer in answers.items():
            if isinstance(answer, OSError):  # it could not be reached, and is asked again if it is still there
                continue
            if reason := mismatch(versions(), answer):
                self._refused[address] = reason
            else:
                self._accepted |= {address}
        self.size = sum(threads[address] for address in self._accepted)

    def _ask_workers(self) -> tuple[dict[str, int], dict[str, Any]]:
        """The threads of every Dask worker and the versions of the new ones, both by address."""
        with suppress(OSError, CancelledError):
            if self._client.status == "running":
                threads = self._client.nthreads()
                new = list(threads.keys() - self._accepted - self._refused.keys())
                return threads, self._client.run(versions, workers=new, on_error="return") if new else {}
        raise RunFailed("The Dask scheduler has gone. Finished fits are kept; start it again and resume the run.")

    def _tell_refusals(self) -> None:
        for reason in sorted(set(self._refused.values()) - self._reasons_told):
            print(f"{reason} The run goes on without it.", file=sys.stderr)
            self._reasons_told.add(reason)

    def _cancel_stranded(self) -> None:
        """A task whose workers have all left would wait for ever. Once cancelled, it is submitted again."""
        for future, job in self._running.items():
            is_stranded = self._accepted.isdisjoint(job.workers) or self._accepted.isdisjoint(job.table_workers)
            if is_stranded and not future.done():
                future.cancel()

    def _submit(self, number: int, task: Task) -> Any:
        key = task.data.table_key
        workers = list(self._accepted)
        if key != self._table_key:
            self._table_key = key
            self._rows = task.data.load_table()
            self._table_workers = frozenset()
        if self._accepted.isdisjoint(self._table_workers):
            # As a task's result, not scattered data, so that it outlives any one worker.
            self._table = self._rows and self._client.submit(_same, self._rows, workers=workers, pure=False)
            self._table_workers = self._accepted
        sent = task._replace(code=tuple(filter(None, map(user_code.bundle, task.users_code()))))
        future = self._client.submit(
            _perform, json.dumps(versions()), pickle.dumps(sent), self._table, workers=workers, pure=False
        )
        self._running[future] = Submitted(number, task, self._accepted, self._table_workers)
        return future
