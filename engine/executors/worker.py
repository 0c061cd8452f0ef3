"""One worker process, seen from inside and from outside. It has one thread and reports every fit as it ends."""

import ctypes
import multiprocessing
import multiprocessing.resource_tracker
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

import psutil

from engine.errors import RunFailed
from engine.executors import sharing
from engine.tasks import Order, Task
from scenarios.errors import ScenarioError
from scenarios.population import table_key

READY = "ready"
NICENESS = 10
_PR_SET_PDEATHSIG = 1
_STARTING = threading.Lock()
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
)


def _serve(connection: Connection) -> None:
    if sys.platform == "linux":  # this works even while a user's C code keeps the interpreter's lock
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    os.nice(NICENESS)
    os.dup2(2, 1)  # stdout is for results alone
    from engine import fitting

    table = None
    with suppress(EOFError, ConnectionError):
        while True:
            task = connection.recv()
            if not isinstance(task, Task):
                table = sharing.receive(connection, task)
                continue
            try:
                population = fitting.prepare(task, table if table_key(task.data) else None)
                connection.send(READY)
                for rows in fitting.perform(task, population):
                    connection.send(rows)
            except Exception as error:  # a method's own errors never get here
                is_explained = isinstance(error, ScenarioError | RunFailed)
                connection.send(error if is_explained else RunFailed(f"A worker could not go on: {error!r}"))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def _settings_for_children() -> Iterator[None]:
    """A child inherits these from its first instruction on. Ctrl-C is for the parent to handle."""
    with _STARTING:
        before = {name: os.environ.get(name) for name in _ENVIRONMENT}
        os.environ.update(_ENVIRONMENT)
        multiprocessing.resource_tracker.ensure_running()  # it would unblock the signal as it starts
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            for name, value in before.items():
                if value is None:
                    del os.environ[name]
                else:
                    os.environ[name] = value


class Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with _settings_for_children(), suppress(BrokenPipeError):  # killed as it started; the next read will show it
            self._process.start()
        theirs.close()
        self._table_key: object = None
        self.orders: deque[Order] = deque()
        self.is_fitting = False
        self.silence = 0.0  # seconds since it was last heard from

    def give(self, task: Task, shared: sharing.SharedTable) -> None:
        key = table_key(task.data)
        is_new = key not in (None, self._table_key)
        if is_new:
            shared.hold(task.data)
        self.task, self.orders, self.is_fitting, self.silence = task, deque(task.orders), False, 0.0
        with suppress(OSError):  # it has died, which the next read will show
            if is_new:
                self._table_key = key
                shared.send(self.connection, self._process.pid)
            self.connection.send(task)

    def memory(self) -> int:
        """Bytes of its own, without the libraries and the data set that it shares."""
        try:
            used = psutil.Process(self._process.pid or 0).memory_info()
        except psutil.Error:
            return 0
        return used.rss - getattr(used, "shared", 0)

    def stop(self) -> int:
        """End it, with any process that a user's code started. Returns its exit code: negative for a signal."""
        if self._process.is_alive():
            with suppress(psutil.Error):
                for child in psutil.Process(self._process.pid).children(recursive=True):
                    child.kill()
            self._process.kill()
            self._process.join()
        self.connection.close()
        return -signal.SIGKILL if self._process.exitcode is None else self._process.exitcode
