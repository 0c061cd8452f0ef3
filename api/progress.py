"""What a run says while it goes on: in a notebook, on a terminal or in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from breakeven.engine.cli import terminal
from breakeven.engine.running.words import watched_progress
from breakeven.store.queue import Job
from breakeven.terms import in_python_terms

BAR_WIDTH = 24


class Narrator:
    """Tells the user about a run, unless it is quiet. A notebook shows stderr as an alarm, so there it uses stdout."""

    def __init__(self, *, quiet: bool) -> None:
        self.is_quiet = quiet
        self._is_in_notebook = type(sys.stdout).__module__.startswith("ipykernel")

    def say(self, *lines: str) -> None:
        """Print these lines in Python's terms."""
        if self.is_quiet:
            return
        for line in map(in_python_terms, lines):
            if self._is_in_notebook:
                print(line, flush=True)
            else:
                terminal.say(line)

    @contextmanager
    def progress(self, own: int) -> Iterator[Callable[[Job], None]]:
        """Give a function that shows the progress towards the job `own`."""
        if self.is_quiet:
            yield lambda _: None
        else:
            with _notebook_bar(own) if self._is_in_notebook else terminal.progress_display(own) as watch:
                yield watch


@contextmanager
def _notebook_bar(own: int) -> Iterator[Callable[[Job], None]]:
    """Draw one line again and again, and clear it at the end. This needs no widget."""
    width = 0

    def draw(job: Job) -> None:
        nonlocal width
        filled = BAR_WIDTH * job.done // max(job.total, 1)
        line = f"{'█' * filled}{'░' * (BAR_WIDTH - filled)} {watched_progress(job, own)}"
        width = max(width, len(line))
        print(f"\r{line:<{width}}", end="", flush=True)

    try:
        yield draw
    finally:
        print(f"\r{'':<{width}}\r", end="", flush=True)
