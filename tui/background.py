"""Work that must stay off the UI thread, which is everything that touches the store."""

import asyncio
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import duckdb
from duckdb import DuckDBPyConnection
from textual.dom import DOMNode

from breakeven.engine.errors import BAD_INPUT, message_of
from breakeven.engine.printable import printable
from breakeven.store import reading
from breakeven.tui.session import Session

T = TypeVar("T")
EXPECTED = (*BAD_INPUT, duckdb.Error, OSError)


class LatestOnlyWorker:
    """Does one piece of work at a time in a thread. Of the requests that come meanwhile, it keeps the last.

    So a held key does not pile up queries, and a store that changes faster than it can be read is still shown.
    """

    def __init__(self, owner: DOMNode, failed: Callable[[str], object] | None = None) -> None:
        self._owner = owner
        self._failed = failed or self._notify
        self._next: tuple[Callable[[], Any], Callable[[Any], object]] | None = None
        self._key: Hashable = None
        self.is_busy = False

    def run(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """Call `work` in a thread, and hand its result to `then` on the UI thread. This replaces a waiting request."""
        self._next = work, then
        if not self.is_busy:
            self.is_busy = True
            self._owner.run_worker(self._serve, name="latest only")  # type: ignore[arg-type]

    def read(
        self,
        session: Session,
        key: Hashable,
        query: Callable[[DuckDBPyConnection | None], T],
        then: Callable[[T], object],
    ) -> None:
        """Query the store, unless both `key` and the store are as they were last time. With no store, `db` is None."""

        def work() -> T:
            if not session.store.exists():
                return query(None)
            with reading.connect_published(session.store) as db:
                return query(db)

        if self._key != (key, session.stamp):
            self._key = key, session.stamp
            self.run(work, then)

    async def _serve(self) -> None:
        try:
            while self._next:
                work, then = self._next
                self._next = None
                try:
                    result = await asyncio.to_thread(work)
                except EXPECTED as error:
                    self._failed(printable(" ".join(message_of(error).split())))
                else:
                    if self._owner.is_attached and self._owner.app.is_running:
                        then(result)
        finally:
            self.is_busy = False

    def _notify(self, problem: str) -> None:
        self._owner.app.notify(problem, severity="error", markup=False, timeout=12)
