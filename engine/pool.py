"""Worker processes on this machine, one thread each.

A worker reports every fit as it ends. So when one dies the pool knows which fit it was on, and no other is lost.
"""

import multiprocessing
import multiprocessing.resource_tracker
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait

from engine import sharing
from engine.errors import RunFailed
from engine.tasks import Failure, Finished, Order, Task
from scenarios.errors import ScenarioError
from scenarios.population import table_key

TICK = 0.2  # seconds between turns for the caller when nothing finishes
MOST_FALSE_STARTS = 5
SHORTEST_TIME_LIMIT = 600.0  # seconds
_READY = "ready"
_WORKER_ENVIRONMENT = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
        "PYTHONSAFEPATH",  # keeps the working folder off sys.path
    ),
    "1",
)


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _serve(connection: Connection) -> None:
    from engine import fitting

    threading.Thread(target=_die_with_parent, daemon=True).start()
    os.nice(10)
    os.dup2(2, 1)  # stdout is for results alone
    table = None
    while True:
        task = connection.recv()
        if not isinstance(task, Task):
            table = sharing.receive(connection, task)
            continue
        try:
            population = fitting.prepare(task, table if table_key(task.data) else None)
            connection.send(_READY)
            for rows in fitting.perform(task, population):
                connection.send(rows)
        except Exception as error:  # a method's own errors never get here
            is_input = isinstance(error, ScenarioError)
            connection.send(error if is_input else RunFailed(f"A worker could not go on: {error!r}"))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def _settings_for_children() -> Iterator[None]:
    """A child inherits these from its first instruction on. Ctrl-C is for the parent to handle."""
    environment = os.environ.copy()
    os.environ.update(_WORKER_ENVIRONMENT)
    multiprocessing.resource_tracker.ensure_running()  # it would unblock the signal as it starts
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        for name in _WORKER_ENVIRONMENT.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with _settings_for_children():
            self.process.start()
        theirs.close()
        self.orders: deque[Order] = deque()
        self.table_key: object = None
        self.is_fitting, self.heard_at = False, time.monotonic()

    def give(self, task: Task, shared: sharing.SharedTable) -> None:
        key = table_key(task.data)
        is_new = key not in (None, self.table_key)
        if is_new:
            shared.hold(task.data)
        self.task, self.orders, self.is_fitting = task, deque(task.orders), False
        self.heard_at = time.monotonic()
        with suppress(OSError):  # it has died, which the next read will show
            if is_new:
                self.table_key = key
                shared.send(self.connection, self.process.pid)
            self.connection.send(task)

    def stop(self) -> str:
        """End the process and say how it had ended."""
        self.process.kill()
        self.process.join()
        self.connection.close()
        code = self.process.exitcode or 0
        return signal.Signals(-code).name if code < 0 else f"exit code {code}"


class LocalPool:
    def __init__(self, size: int) -> None:
        self.size = size
        self._workers: list[_Worker] = []
        self._again: deque[Task] = deque()
        self._suspects: set[tuple[int, ...]] = set()
        self._false_starts = 0
        self._shared = sharing.SharedTable()

    def run(self, tasks: Iterator[Task]) -> Generator[list[Finished], None, None]:
        """Yields what has finished, at least every TICK. Closing the generator ends the workers."""
        try:
            while busy := self._hand_out(tasks):
                ready = wait([worker.connection for worker in busy], TICK)
                for worker in busy:
                    if worker.connection not in ready:
                        self._watch(worker)
                yield [fit for worker in busy if worker.connection in ready for fit in self._hear(worker)]
        finally:
            for worker in self._workers:
                worker.stop()
            self._workers.clear()
            self._shared.close()

    def _hand_out(self, tasks: Iterator[Task]) -> list[_Worker]:
        idle = [worker for worker in self._workers if not worker.orders]
        while idle or len(self._workers) < self.size:
            task = self._again.popleft() if self._again else next(tasks, None)
            if task is None:
                break
            if not idle:
                self._workers.append(_Worker())
                idle.append(self._workers[-1])
            idle.pop().give(task, self._shared)
        return [worker for worker in self._workers if worker.orders]

    def _hear(self, worker: _Worker) -> list[Finished]:
        try:
            message = worker.connection.recv()
        except (EOFError, OSError):
            self._bury(worker)
            return []
        worker.heard_at = time.monotonic()
        if isinstance(message, Exception):
            raise message
        if message == _READY:
            worker.is_fitting, self._false_starts = True, 0
            return []
        return [Finished(worker.orders.popleft(), message)]

    def _watch(self, worker: _Worker) -> None:
        order = worker.orders[0]
        limit = order.arm.time_limit or max(SHORTEST_TIME_LIMIT, 100 * order.guess)
        silence = time.monotonic() - worker.heard_at
        if (not worker.is_fitting or order.failure) and silence > 3 * SHORTEST_TIME_LIMIT:
            raise RunFailed(
                f"A worker took over {silence / 60:.0f} min to load a method or draw data. Check your own code."
            )
        if worker.is_fitting and not order.failure and silence > limit:
            worker.orders[0] = order._replace(failure=Failure("timeout", f"it ran past its time limit of {limit:g} s"))
            self._bury(worker)

    def _bury(self, worker: _Worker) -> None:
        """Queue a dead worker's orders again. A fit fails only if it takes a second worker with it."""
        self._workers.remove(worker)
        ending, (order, *rest) = worker.stop(), worker.orders
        fit = (worker.task.data.key, order.arm.key, worker.task.seed, order.n, order.replication)
        if not worker.is_fitting or order.failure:
            self._false_starts += 1
            if self._false_starts > MOST_FALSE_STARTS * self.size:
                raise RunFailed(f"Workers keep dying before they fit anything ({ending}). Check free memory.")
        elif fit in self._suspects:
            order = order._replace(failure=Failure("crashed", f"the worker died ({ending})"))
        else:
            self._suspects.add(fit)
        self._again.append(worker.task._replace(orders=(order, *rest)))
