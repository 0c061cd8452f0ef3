"""What runs on a node of a Dask cluster.

Each Dask thread drives one worker process of ours, so limits of time and memory hold there too and a crash takes no
Dask worker with it. A node is not told when an engine dies, so it ends a worker whose task is cancelled or that idles.
"""

import pickle
import threading
from concurrent.futures import CancelledError
from tempfile import TemporaryDirectory

from distributed import get_worker

from breakeven.engine.running.executors.local import LocalPool
from breakeven.engine.study.tasks import Rows, Task
from breakeven.scenarios.tables.model import Table

LONGEST_IDLE = 1.0  # seconds
_here = threading.local()


class _ThreadPool:
    """The pool of one Dask thread, kept from one task to the next."""

    def __init__(self) -> None:
        dask = get_worker()
        limit = dask.memory_manager.memory_limit
        self._pool = LocalPool(1, limit and 0.9 * limit / dask.state.nthreads, lambda _: self._table)
        self._table: Table | None = None
        self._code_folder: TemporaryDirectory[str] | None = None
        self._closing: threading.Timer | None = None

    def perform(self, task: Task, table: Table | None) -> list[Rows]:
        if self._closing:
            self._closing.cancel()
            self._closing.join()
        self._table = table
        if task.code:
            self._code_folder = self._code_folder or TemporaryDirectory(prefix="breakeven-")
            task = task._replace(code=tuple(each._replace(unpack_in=self._code_folder.name) for each in task.code))
        try:
            results = self._run(task)
        except BaseException:
            self._close()
            raise
        self._closing = threading.Timer(LONGEST_IDLE, self._close)
        self._closing.start()
        return results

    def _run(self, task: Task) -> list[Rows]:
        dask = get_worker()
        dask_task = dask.state.tasks[dask.get_current_task()]
        results: list[Rows] = []
        for finished in self._pool.run(iter([task])):
            if dask_task.state == "cancelled":
                raise CancelledError
            results.extend(fit.rows for fit in finished)
        return results

    def _close(self) -> None:
        self._pool.close()
        if self._code_folder:
            self._code_folder.cleanup()
        self._table = self._code_folder = None


def perform(task: bytes, table: Table | None) -> list[Rows]:
    """Make the fits of a pickled task, and give the rows of each in turn."""
    if not hasattr(_here, "pool"):
        _here.pool = _ThreadPool()
    return _here.pool.perform(pickle.loads(task), table)
