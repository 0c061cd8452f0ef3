"""The process that stands between an engine and a worker, so that nothing the worker starts can outlive it.

A worker cannot clean up after itself: it may have crashed, or a user's C code may hold the interpreter's lock. Its
keeper runs no fit. It waits for the worker to end, or ends it, and then ends all that the worker left behind.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

import psutil

GRACE = 1.0  # seconds between SIGTERM and SIGKILL, in which Python's resource trackers remove shared memory
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def keep(serve: Callable[[Connection], None], connection: Connection, lifeline: Connection) -> None:
    """Run `serve(connection)` in a worker, until it ends or the engine writes to `lifeline` or dies.

    The worker's process id is sent down the lifeline at the start, and its exit code at the end.
    """
    _adopt_orphans()
    worker = multiprocessing.get_context("fork").Process(target=_work, args=(serve, connection, lifeline))
    worker.start()
    connection.close()
    os.setsid()  # a signal to the engine's whole process group reaches the worker, but spares its keeper
    signal.signal(signal.SIGTERM, lambda *_: worker.kill())
    with suppress(OSError):
        lifeline.send(worker.pid)

    def end_when_told() -> None:
        lifeline.poll(None)
        worker.kill()

    threading.Thread(target=end_when_told, daemon=True).start()
    worker.join()
    _end_descendants()
    with suppress(OSError):
        lifeline.send(worker.exitcode)
    os._exit(0)


def _work(serve: Callable[[Connection], None], connection: Connection, lifeline: Connection) -> None:
    lifeline.close()
    _adopt_orphans()
    if sys.platform == "linux":  # this works even while a user's C code keeps the interpreter's lock
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_die_with_keeper, daemon=True).start()
    try:
        serve(connection)
    finally:
        os._exit(1)  # an orderly exit would wait for the threads and processes of a user's code


def _die_with_keeper() -> None:
    if keeper := multiprocessing.parent_process():
        keeper.join()
        os._exit(1)


def _adopt_orphans() -> None:
    """A descendant whose parent ends becomes this process's child, where it can still be found."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)


def has_children() -> bool:
    """Say whether a child of this process is still running. Those that have ended are collected."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _end_descendants() -> None:
    patient_until = time.monotonic() + GRACE
    while has_children():
        ending = signal.SIGTERM if time.monotonic() < patient_until else signal.SIGKILL
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                process.send_signal(ending)
        time.sleep(0.01)
