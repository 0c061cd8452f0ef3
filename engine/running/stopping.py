"""Asking a run to stop in good order, so that its finished fits are kept."""

import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class Stop(threading.Event):
    """A wish to stop the run, with the signal that expressed it."""

    signal: int | None = None


@contextmanager
def stop_on(signals: Iterable[int]) -> Iterator[Stop]:
    """Make these signals set a Stop, in place of what they otherwise do. Only the main thread may name any."""
    stop = Stop()

    def handle(number: int, _: object) -> None:
        stop.signal = number
        stop.set()

    before = {number: signal.signal(number, handle) for number in signals}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
