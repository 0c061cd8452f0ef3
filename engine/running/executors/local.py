"""Worker processes on this machine, within limits of time and memory.

Workers report every fit as it ends. So when one dies the pool knows which fit it was on, and no other is lost.
An earlier fit may have leaked memory or damaged the worker, so a fit is blamed only if it fails in a fresh one.
"""

import signal
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from multiprocessing.connection import wait

from breakeven.engine.errors import RunFailed
from breakeven.engine.running.executors import TICK, usage
from breakeven.engine.running.executors.sharing import SharedTable
from breakeven.engine.running.executors.worker import READY, Report, Worker
from breakeven.engine.running.machine import GB, memory_budget, usable_cpus
from breakeven.engine.study.tasks import Failure, Finished, Task
from breakeven.scenarios.spec import Data
from breakeven.scenarios.tables.model import Table

SHORTEST_TIME_LIMIT = 600.0  # seconds
LONGEST_PREPARATION = 1800.0
# A crash counts as ten strikes. A signal that may have come from outside counts as one, and so hardly ever fails a fit.
MOST_STRIKES = 20
CRASH = 10
_FROM_OUTSIDE = (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGHUP)


class LocalPool:
    """An executor on this machine. `memory` is the bytes that all its workers may use together."""

    def __init__(
        self,
        workers: int,
        memory: float | None = None,
        tables: Callable[[Data], Table | None] = lambda data: data.load_table(),
    ) -> None:
        self._most = self._allowed = workers  # fewer are allowed while memory is short
        self._cpus = usable_cpus()
        self._budget = memory or memory_budget()
        self._workers: list[Worker] = []
        self._again: deque[Task] = deque()
        self._strikes = Counter[tuple[int, ...] | None]()  # by fit; None for deaths outside any fit
        self._shared = SharedTable(tables)
        self._crowded: object = None  # the data on which memory ran short

    @property
    def size(self) -> int:
        """How many fits it can work on at full speed just now."""
        return min(self._allowed, self._cpus)

    def run(self, tasks: Iterator[Task]) -> Iterator[list[Finished]]:
        """Hand the tasks to workers, and yield their fits as they finish."""
        checked_at = time.monotonic()
        while busy := self._hand_out(tasks):
            ready = wait([worker.connection for worker in busy], TICK)
            yield [fit for worker in busy if worker.connection in ready for fit in self._hear(worker)]
            if (passed := time.monotonic() - checked_at) >= TICK:
                checked_at += passed
                self._check_time(min(passed, 1.0))  # time spent suspended does not count
                self._check_memory()

    def close(self) -> None:
        """End all workers, and release the shared data."""
        for worker in self._workers:
            worker.ask_to_stop()
        while self._workers:
            self._workers.pop().stop()
        self._again.clear()
        self._shared.close()

    def _hand_out(self, tasks: Iterator[Task]) -> list[Worker]:
        idle = [worker for worker in self._workers if not worker.orders]
        while len(self._workers) - len(idle) < self._allowed:
            task = self._again.popleft() if self._again else next(tasks, None)
            if task is None:
                break
            if task.data.key != self._crowded and not self._again:
                self._allowed = self._most
            if task.needs_fresh_worker and idle:
                self._replace(idle.pop())
            if task.needs_fresh_worker or not idle:
                self._workers.append(Worker())
                idle.append(self._workers[-1])
            idle.pop().give(task, self._shared)
        return [worker for worker in self._workers if worker.orders]

    def _hear(self, worker: Worker) -> list[Finished]:
        try:
            message = worker.connection.recv()
        except (EOFError, OSError):
            self._replace_dead(worker)
            return []
        worker.silence = 0.0
        if isinstance(message, Exception):
            if worker.is_fresh or not worker.has_users_code:
                raise message
            self._retry_in_fresh_worker(worker)
            return []
        if message == READY:
            worker.is_fitting = True
            self._strikes[None] = 0
            return []
        return self._accept(worker, message)

    def _accept(self, worker: Worker, report: Report) -> list[Finished]:
        """Built-in methods do not harm a worker, so among them only a lack of memory can be another fit's doing."""
        [fit] = report.rows["fits"]
        may_be_harmed = not worker.is_fresh and (worker.has_users_code or fit["status"] == "memory")
        if fit["status"] != "ok" and not worker.orders[0].failure and may_be_harmed:
            self._retry_in_fresh_worker(worker)
            return []
        finished = Finished(worker.orders.popleft(), report.rows)
        if report.left_processes:
            self._replace(worker)
        return [finished]

    def _check_time(self, passed: float) -> None:
        for worker in [each for each in self._workers if each.orders]:
            worker.silence += passed
            order = worker.orders[0]
            limit = order.arm.time_limit or max(SHORTEST_TIME_LIMIT, 100 * order.guess)
            if worker.is_fitting and not order.failure and worker.silence > limit + TICK:
                self._blame(worker, Failure("timeout", f"it ran past its time limit of {limit:g} s"))
            elif worker.silence > max(limit, LONGEST_PREPARATION) + 1:
                if worker.is_fresh:
                    raise RunFailed(
                        "A worker took over half an hour to load a method or draw data. Check your own code."
                    )
                self._retry_in_fresh_worker(worker)

    def _check_memory(self) -> None:
        """A fit fails only by its own use. If the sum is too large, fewer run at once."""
        children = usage.children_by_parent() if any(worker.has_users_code for worker in self._workers) else {}
        used = {worker: worker.memory(children) for worker in self._workers}
        for worker, size in list(used.items()):
            is_in_fit = bool(worker.orders) and worker.is_fitting and not worker.orders[0].failure
            own_limit = is_in_fit and worker.orders[0].arm.memory_limit
            if size > (limit := min(own_limit * GB, self._budget) if own_limit else self._budget):
                if worker.orders and worker.is_fresh and not is_in_fit:
                    raise RunFailed(
                        f"The data alone need over {limit / GB:.3g} GB. Raise --memory or make them smaller."
                    )
                self._blame(worker, Failure("memory", f"it needed over {limit / GB:.3g} GB"))
                del used[worker]
        if sum(used.values()) > self._budget:
            largest = max(used, key=lambda worker: (not worker.orders, used[worker]))
            if largest.has_users_code and not largest.is_fresh:  # it may only have leaked
                self._retry_in_fresh_worker(largest)
            else:
                self._allowed = max(min(self._allowed, len(used) - 1), 1)
                self._crowded = largest.task.data.key
                self._replace(largest)

    def _replace_dead(self, worker: Worker) -> None:
        code = worker.stop()
        order = worker.orders[0]
        ending = signal.Signals(-code).name if code < 0 else f"exit code {code}"
        is_in_fit = worker.is_fitting and not order.failure
        fit = (worker.task.data.key, order.arm.key, worker.task.seed, order.n, order.replication) if is_in_fit else None
        self._strikes[fit] += 1 if code in _FROM_OUTSIDE else CRASH
        if self._strikes[None] >= MOST_STRIKES * (self._most + 1):
            raise RunFailed(
                f"Workers keep dying before they fit anything ({ending}). Check free memory and your own code."
            )
        if is_in_fit and self._strikes[fit] >= MOST_STRIKES:
            self._blame(worker, Failure("crashed", f"the worker died ({ending})"))
        else:
            self._retry_in_fresh_worker(worker)

    def _blame(self, worker: Worker, failure: Failure) -> None:
        """Stop a worker's fit. It has failed if the worker is fresh; otherwise it is tried again in one that is."""
        if worker.orders and worker.is_fresh:
            worker.orders[0] = worker.orders[0]._replace(failure=failure)
            self._replace(worker)
        else:
            self._retry_in_fresh_worker(worker)

    def _retry_in_fresh_worker(self, worker: Worker) -> None:
        suspect = worker.orders.popleft() if worker.orders else None
        self._replace(worker)
        if suspect:
            self._again.appendleft(worker.task._replace(orders=(suspect,), needs_fresh_worker=True))

    def _replace(self, worker: Worker) -> None:
        """Stop a worker, and queue again the orders that it has not finished, ahead of all others."""
        self._workers.remove(worker)
        worker.stop()
        if worker.orders:
            self._again.appendleft(worker.task._replace(orders=tuple(worker.orders)))
