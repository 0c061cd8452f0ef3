"""Progress on stderr, and the signals that ask a run to stop."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from breakeven.engine.words import job_progress
from breakeven.store.queue import Job

LINE_EVERY = 10.0  # seconds between progress lines, when stderr is not a terminal


def say(message: str) -> None:
    with suppress(OSError):  # the terminal may have hung up
        print(message, file=sys.stderr, flush=True)


class Stop(threading.Event):
    signal: int | None = None


@contextmanager
def stop_signals() -> Iterator[Stop]:
    stop = Stop()

    def handle(number: int, _: object) -> None:
        stop.signal = number
        stop.set()

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def progress_display(own: int) -> Iterator[Callable[[Job], None]]:
    """A bar on a terminal, and plain lines elsewhere."""

    def text(job: Job) -> str:
        ahead = "" if job.id == own else f"Waiting for run {job.id} ({job.title}): "
        return ahead + job_progress(job) + (f". {job.message}" if job.message and job.done else "")

    if sys.stderr.isatty():
        columns = BarColumn(bar_width=24), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
            task = bar.add_task("Starting")
            yield lambda job: bar.update(
                task, total=job.total or 1, completed=job.done, description=text(job), refresh=True
            )
        return
    started = time.monotonic()
    due = started + 2

    def print_line(job: Job) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            say(text(job))
            due = now + max(LINE_EVERY, (now - started) / 20)

    yield print_line
