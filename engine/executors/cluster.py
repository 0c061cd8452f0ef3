"""The same tasks on a Dask distributed cluster.

Each Dask thread drives one worker process of ours, so limits of time and memory hold there too and a crash takes no
Dask worker with it. Data sets and users' code travel with the tasks; no shared file system is needed.
"""

import hashlib
import json
import logging
import multiprocessing
import pickle
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import CancelledError
from functools import cache
from importlib.metadata import version
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import scenarios
from engine.errors import RunFailed
from engine.executors import TICK
from engine.executors.local import LocalPool
from engine.tasks import Finished, Rows, Task
from scenarios import user_code
from scenarios.errors import ScenarioError
from scenarios.population import load_table, table_key
from scenarios.sources.generated import Generated
from scenarios.tables.model import Table

DECIDING_PACKAGES = ("numpy", "scipy", "numba", "scikit-learn")
TASKS_PER_THREAD = 3
MOST_ATTEMPTS = 10
CONNECT_SECONDS = 10
_here = threading.local()


@cache
def versions() -> dict[str, str]:
    """All that could change a result."""
    from engine.provenance import versions as installed

    folders = Path(__file__).parents[1], Path(scenarios.__file__).parent
    sources = b"".join(file.read_bytes() for folder in folders for file in sorted(folder.rglob("*.py")))
    found = {name: number for name, number in installed().items() if name in DECIDING_PACKAGES or "xgboost" in name}
    return {"breakeven": f"{version('breakeven')}+{hashlib.sha256(sources).hexdigest()[:8]}"} | {
        name.removesuffix("-cpu"): number for name, number in found.items()
    }


def refuse_mismatch(ours: dict[str, str], theirs: dict[str, str]) -> None:
    for name, number in ours.items():
        if theirs.get(name) != number:
            raise ScenarioError(
                f"A worker of the cluster has {name} {theirs.get(name)}, but this machine has {number}. "
                "Install the same versions everywhere."
            )


def _perform(expected: str, task: bytes, table: Table | None) -> list[Rows]:
    """Runs in a Dask thread. The task is unpacked only once the versions are known to agree."""
    from distributed import get_worker

    refuse_mismatch(json.loads(expected), versions())  # a worker may have joined since the run began
    if not hasattr(_here, "pool"):
        multiprocessing.current_process().daemon = False  # Dask's nanny sets it, and a daemon may have no children
        dask = get_worker()
        limit = dask.memory_manager.memory_limit
        _here.pool = LocalPool(1, limit and 0.9 * limit / dask.state.nthreads, lambda _: _here.table)
    _here.table = table
    try:
        return [fit.rows for finished in _here.pool.run(iter([pickle.loads(task)])) for fit in finished]
    except BaseException:
        _here.pool.close()
        raise


def _same(table: Table) -> Table:
    return table


def connect(address: str) -> Any:
    """A client of a cluster whose workers all have our versions."""
    try:
        import distributed
    except ImportError:
        raise ScenarioError('--scheduler needs Dask. Install the extra: pip install ".[cluster]"') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ScenarioError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None
    try:
        for theirs in client.run(versions).values():
            refuse_mismatch(versions(), theirs)
    except Exception as error:  # whatever the workers raise, they cannot run our code
        client.close()
        if isinstance(error, ScenarioError):
            raise
        raise ScenarioError(f"A worker of the cluster cannot load Breakeven ({error!r}). Install it there.") from None
    return client


class Cluster:
    def __init__(self, address: str) -> None:
        self._client = connect(address)
        self._running: dict[Any, tuple[int, Task]] = {}
        self._table: tuple[object, Any] = (None, None)
        self.size = 0

    def run(self, tasks: Iterator[Task]) -> Iterator[list[Finished]]:
        done, again, attempts = SimpleQueue[Any](), deque[tuple[int, Task]](), Counter[int]()
        numbered, counted_at = enumerate(tasks), -1.0
        while True:
            if time.monotonic() - counted_at > 1:
                self.size, counted_at = self._threads(), time.monotonic()
            while len(self._running) < TASKS_PER_THREAD * max(self.size, 1):
                if (job := again.popleft() if again else next(numbered, None)) is None:
                    break
                future = self._submit(job[1])
                self._running[future] = job
                future.add_done_callback(done.put)
            if not self._running:
                return
            try:
                future = done.get(timeout=TICK)
            except Empty:
                yield []
                continue
            number, task = self._running.pop(future)
            try:
                results = future.result(timeout=60)
            except (ScenarioError, RunFailed):
                raise
            except (Exception, CancelledError) as error:  # Dask has many ways to say that a worker was lost
                attempts[number] += 1
                if attempts[number] >= MOST_ATTEMPTS:
                    raise RunFailed(
                        f"The cluster keeps losing a task: {error!r}. See the Dask workers' logs."
                    ) from None
                again.append((number, task))
            else:
                yield [Finished(*pair) for pair in zip(task.orders, results, strict=True)]

    def close(self) -> None:
        self._client.close(timeout=2)

    def _threads(self) -> int:
        try:
            if self._client.status == "running":
                return sum(self._client.nthreads().values())
        except (OSError, CancelledError):
            pass
        raise RunFailed("The Dask scheduler has gone. Finished fits are kept; start it again and resume the run.")

    def _submit(self, task: Task) -> Any:
        key = table_key(task.data)
        if key != self._table[0]:
            # As a task's result, not scattered data, so that it outlives any worker.
            self._table = key, key and self._client.submit(_same, load_table(task.data), pure=False)
        codes = [order.arm.settings.estimator for order in task.orders]
        codes.append(task.data.generator if isinstance(task.data, Generated) else None)
        task = task._replace(code=tuple(filter(None, map(user_code.bundle, filter(None, set(codes))))))
        return self._client.submit(_perform, json.dumps(versions()), pickle.dumps(task), self._table[1], pure=False)
