"""One worker process, seen from inside and from outside. It has one thread and reports every fit as it ends."""

import multiprocessing
import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import psutil

from breakeven.engine.errors import RunFailed
from breakeven.engine.running.executors import sharing, usage
from breakeven.engine.study.tasks import FitRequest, Rows, Task
from breakeven.scenarios import user_code
from breakeven.scenarios.errors import ScenarioError

READY = "ready"
NICENESS = 10
LONGEST_STOP = 10  # seconds
_ENVIRONMENT = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
        "LOKY_MAX_CPU_COUNT",
        "PYTHONSAFEPATH",  # keeps the working folder off sys.path
    ),
    "1",
) | {"PYTHONWARNINGS": "ignore:resource_tracker"}  # which would report what it removes after a stopped fit


class Report(NamedTuple):
    """A worker's message at the end of a fit."""

    rows: Rows
    left_processes: bool  # if so, the worker makes no more fits and waits to be stopped


def serve(connection: Connection) -> None:
    """Make the fits that come down the connection, until it is closed."""
    os.nice(NICENESS)
    os.dup2(2, 1)  # stdout is for results alone
    multiprocessing.set_start_method(None, force=True)  # a user's code gets Python's default, as it does in a script
    os.set_inheritable(connection.fileno(), False)
    os.register_at_fork(after_in_child=connection.close)  # a forked child can neither take a task nor report a fit
    from breakeven.engine.fitting import fitting

    table = None
    with suppress(EOFError, OSError):
        while True:
            task = connection.recv()
            if not isinstance(task, Task):
                table = sharing.receive(connection, task)
                continue
            try:
                population = fitting.prepare(task, table if task.data.table_key else None)
                connection.send(READY)
                for report in _reports(task, fitting.perform(task, population)):
                    connection.send(report)
            except Exception as error:  # a method's own errors never get here
                is_explained = isinstance(error, ScenarioError | RunFailed)
                connection.send(error if is_explained else RunFailed(f"A worker could not go on: {error!r}"))


def _reports(task: Task, fits: Iterator[Rows]) -> Iterator[Report]:
    """An estimator's fit is charged with the CPU time of the processes that it starts."""
    for order in task.orders:
        if not order.arm.settings.estimator:
            yield Report(next(fits), left_processes=False)
            continue
        before = usage.own_children()
        rows = next(fits)
        after = usage.own_children()
        [fit] = rows["fits"]
        fit["seconds"] = round(fit["seconds"] + max(after.cpu_seconds - before.cpu_seconds, 0), 6)
        yield Report(rows, after.left_running)
        if after.left_running:
            return


def environment() -> dict[str, str]:
    """Give the environment of a process that makes fits: it has one thread, and finds the same modules as this one."""
    search_path = os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path)
    return os.environ | _ENVIRONMENT | {"PYTHONPATH": search_path}


def _start_keeper(*ends: Connection) -> subprocess.Popen[bytes]:
    """Start a new interpreter. Multiprocessing's `spawn` would run the user's main script again in it."""
    descriptors = [end.fileno() for end in ends]
    # The child inherits the blocked signal from its first instruction on. Ctrl-C is for the parent to handle.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "breakeven.engine.running.executors", *map(str, descriptors)],
            stdin=subprocess.DEVNULL,
            pass_fds=descriptors,
            env=environment(),
        )
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class Worker:
    """A worker process as the engine sees it."""

    def __init__(self) -> None:
        self.connection, workers_end = multiprocessing.Pipe()
        self._lifeline, keepers_end = multiprocessing.Pipe()
        with workers_end, keepers_end:
            self._keeper = _start_keeper(workers_end, keepers_end)
        self._objects_sent: set[user_code.UserCode] = set()
        self._pid: int | None = None
        self._exit_code: int | None = None
        self._descendants: list[psutil.Process] = []  # when its memory was last measured
        self._orders_given = 0
        self.has_users_code = False
        self._table_key: object = None
        self.orders: deque[FitRequest] = deque()
        self.is_fitting = False
        self.silence = 0.0  # seconds since it was last heard from

    @property
    def is_fresh(self) -> bool:
        """Whether it has only ever been given one fit, so that no other can have harmed it."""
        return self._orders_given == 1

    def give(self, task: Task, shared: sharing.SharedTable) -> None:
        """Send it a task, with the table and the user's objects that it does not have yet."""
        key = task.data.table_key
        is_new = key not in (None, self._table_key)
        if is_new:
            shared.hold(task.data)
        self.task = task
        self.orders = deque(task.orders)
        self.is_fitting = False
        self.silence = 0.0
        self._orders_given += len(task.orders)
        self.has_users_code = self.has_users_code or bool(task.users_code())
        with suppress(OSError):  # it has died, which the next read will show
            if is_new:
                self._table_key = key
                shared.send(self.connection, self._keeper.pid)
            self.connection.send(self._with_new_objects(task))

    def _with_new_objects(self, task: Task) -> Task:
        if task.code:  # it has come to a cluster's node with all that it needs
            return task
        new = {code for code in task.users_code() if code.is_object} - self._objects_sent
        self._objects_sent |= new
        return task._replace(code=tuple(filter(None, map(user_code.bundle, new))))

    def memory(self, children: Mapping[int, Sequence[psutil.Process]]) -> int:
        """Count the bytes that it and its descendants use. `children` has the machine's processes by parent."""
        self._hear_keeper()
        if self._pid is None:
            return 0
        self._descendants = usage.descendants(self._pid, children)
        return usage.memory_of([self._pid, *(process.pid for process in self._descendants)])

    def ask_to_stop(self) -> None:
        """Tell its keeper to end it, without waiting."""
        with suppress(OSError):
            self._lifeline.send(None)

    def stop(self) -> int:
        """End it, with any process that a user's code started. Returns its exit code: negative for a signal."""
        self.ask_to_stop()
        with suppress(subprocess.TimeoutExpired):
            self._keeper.wait(LONGEST_STOP)
        self._keeper.kill()
        self._keeper.wait()
        for process in self._descendants:  # these are left only if the keeper was killed, or could not adopt them
            with suppress(psutil.Error):
                process.kill()
        self._hear_keeper()
        self._lifeline.close()
        self.connection.close()
        if self._exit_code is not None:
            return self._exit_code
        return self._keeper.returncode or -signal.SIGKILL

    def _hear_keeper(self) -> None:
        with suppress(EOFError, OSError):
            if self._pid is None and self._lifeline.poll():
                self._pid = self._lifeline.recv()
            if self._pid is not None and self._lifeline.poll():
                self._exit_code = self._lifeline.recv()
