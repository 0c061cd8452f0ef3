"""Progress on stderr, and the signals that ask a run to stop."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from breakeven.engine.running.stopping import Stop, stop_on
from breakeven.engine.running.words import watched_progress
from breakeven.store.queue import Job

LINE_EVERY = 10.0  # seconds between progress lines, when stderr is not a terminal


def say(*lines: str) -> None:
    """Print lines that are not results, on stderr."""
    with suppress(OSError):  # the terminal may have hung up
        for line in lines:
            print(line, file=sys.stderr, flush=True)


def stop_signals() -> AbstractContextManager[Stop]:
    """Make Ctrl-C, a request to terminate and a hang-up stop the run in good order."""
    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signals.append(signal.SIGHUP)
    return stop_on(signals)


@contextmanager
def progress_display(own: int) -> Iterator[Callable[[Job], None]]:
    """Give a function that shows the progress towards the job `own`: a bar on a terminal, and lines elsewhere."""
    if sys.stderr.isatty():
        columns = BarColumn(bar_width=24), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
            task = bar.add_task("Starting")
            yield lambda job: bar.update(
                task, total=job.total or 1, completed=job.done, description=watched_progress(job, own), refresh=True
            )
        return
    started = time.monotonic()
    due = started + 2

    def print_line(job: Job) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            say(watched_progress(job, own))
            due = now + max(LINE_EVERY, (now - started) / 20)

    yield print_line
