"""Publishing: copy the store, add the spool to the copy, and rename the copy over the store.

DuckDB lets many processes read a file or one write it, never both. Because the store itself is never opened
for writing, readers are never locked out; one that stays connected keeps the version it opened.
"""

import fcntl
import os
import platform
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import duckdb
from duckdb import DuckDBPyConnection

from breakeven.store import access, queue, schema
from breakeven.store.errors import StoreError, StoreHeld, StoreLost, diagnosis, locking
from breakeven.store.layout import LOG_SUFFIXES, Store, sync
from breakeven.store.writing import rewriting, spool, sweeps

Edit = Callable[[DuckDBPyConnection], None]
SHORTEST_PAUSE, LONGEST_PAUSE = 2.0, 120.0
QUICK = 1.0  # seconds; a run that is stopped publishes once more only if that has been quicker
STALE = 3600  # seconds after which a half-written side file belongs to nobody


def publish(store: Store, *, create: bool = False, edit: Edit | None = None) -> None:
    """Bring the file up to date, and apply `edit` to it. Raises StoreHeld while someone is writing to it.

    Nothing that an edit or a migration removes stays in the new file.
    """
    if host := queue.engine_elsewhere(store):
        raise StoreHeld(f"The engine on {host} is writing {store.path}.")
    if not create and not store.exists():
        raise StoreLost(
            f"{store.path} was removed or moved. Finished fits wait in {store.spool}: put the file back, "
            "or start the run again to make a new one."
        )
    store.make_folders()
    work = store.folder / f"publishing-{platform.node()}-{os.geteuid()}"
    try:
        with store.lock("publish"):
            batches = spool.waiting(store)
            _tidy(store, work)
            work.mkdir(0o700)
            try:
                damaged = _replace(store, work, batches, edit)
            finally:
                _tidy(store, work)
            for batch in damaged:
                store.make_folder(store.damaged)
                batch.replace(store.damaged / batch.name)
            for batch in batches:
                batch.unlink(missing_ok=True)
    except (OSError, duckdb.Error) as error:
        kept = f" Finished fits wait in {store.spool}." if spool.waiting(store) else ""
        raise StoreError(f"Cannot update {store.path}: {diagnosis(error)}{kept}") from error


def update_copy(
    copy: Path, batches: Sequence[Path], original: Path, edit: Edit | None = None, *, is_private: bool = False
) -> list[Path]:
    """Upgrade a copy of the store, add the batches and apply the edit. Return the batches that were damaged.

    A private copy is soon removed, so old values may stay in it.
    """
    from breakeven.store.comparing.refreshing import refresh  # it brings SciPy, which only publishing needs

    damaged = []
    groups = list(spool.in_groups(batches))
    has_old_values = edit is not None
    for group in groups:  # a connection for each, since DuckDB keeps in memory all that one has written
        is_new = not copy.exists()
        try:
            db = schema.attach(copy, write=True, threads=1)
        except StoreError as error:
            raise StoreError(str(error).replace(str(copy), str(original))) from None
        with db:
            if is_new:
                schema.create_tables(db)
            if not schema.is_current(db, original):
                has_old_values = has_old_values or schema.format_of(db) < schema.FORMAT_VERSION
                schema.upgrade(db, original)
            damaged += spool.ingest(db, group, copy.with_suffix(".jsonl"))
            if group is groups[-1]:
                if edit:
                    edit(db)
                sweeps.update_view(db)
                refresh(db)
            db.execute("CHECKPOINT breakeven")
            is_marked = schema.is_current(db, original)
        if not is_marked:
            schema.mark_current(copy)
    if has_old_values and not is_private:
        rewriting.rewrite(copy)
        schema.mark_current(copy)
    return damaged


def copy_logs(store: Store, copy: Path) -> None:
    """Give a copy the same logs as the store.

    A client that is writing, or died doing so, has commits in logs beside the file. They belong to its copy too.
    """
    for log, copied in zip(store.logs, Store(copy).logs, strict=True):
        try:
            shutil.copyfile(log, copied)
        except FileNotFoundError:
            copied.unlink(missing_ok=True)


def _replace(store: Store, work: Path, batches: Sequence[Path], edit: Edit | None) -> list[Path]:
    copy = work / "next.duckdb"
    with _writers_kept_out(store) as source:
        if source:
            with copy.open("wb") as target:
                shutil.copyfileobj(source, target, 2**20)
            copy_logs(store, copy)
        damaged = update_copy(copy, batches, store.path, edit)
        if store.path.exists():
            access.hand_over(store.path, copy)
        sync(copy)
        if source and not os.path.samestat(os.fstat(source.fileno()), store.path.stat()):
            raise StoreHeld(f"{store.path} was replaced while it was being updated. Try again.")
        for log, folded in reversed(_folded_logs(store, work)):
            if log.exists():  # it would be replayed onto whichever file has the name
                log.replace(folded)
        copy.replace(store.path)
        sync(store.path.parent)
    return damaged


def _folded_logs(store: Store, work: Path) -> list[tuple[Path, Path]]:
    """Each log, and where it is kept during the swap. The main one, without which DuckDB reads none, comes last."""
    return [(log, work / f"folded{suffix}") for log, suffix in zip(store.logs, LOG_SUFFIXES, strict=True)]


def _tidy(store: Store, work: Path) -> None:
    """Undo a round that did not finish."""
    if (work / "next.duckdb").exists() and not store.wal.exists():
        for log, folded in _folded_logs(store, work):
            if folded.exists():
                folded.replace(log)
    shutil.rmtree(work, ignore_errors=True)
    for abandoned in store.folder.glob("publishing-*"):  # by another host or user, with a whole copy of the store
        with suppress(OSError):
            if time.time() - abandoned.stat().st_mtime > STALE:
                shutil.rmtree(abandoned)
    for partial in (*store.folder.glob(".*.partial"), *store.spool.glob(".*.partial")):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > STALE:
                partial.unlink()


@contextmanager
def _writers_kept_out(store: Store) -> Iterator[BinaryIO | None]:
    """Hold the shared lock that DuckDB's readers hold, so that nobody's change is lost by the swap.

    Closing any descriptor of the file drops a process's lock on it, so copy from the one given here.
    """
    if not store.exists():
        yield None
        return
    with store.path.open("rb") as source:
        try:
            with locking():
                fcntl.lockf(source, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            schema.attach(store.path, write=False).close()  # its error names the holder
            raise StoreHeld(f"{store.path} was being written by another process. Try again.") from None
        yield source


def pause_after(duration: float, age: float) -> float:
    """Choose the seconds until the next publishing, from the last one's duration and the run's age.

    A young run's curves change fast, so publishing may take a tenth of a core then, and later 0.25%.
    """
    pause = min(max(age / 5, 10 * duration), 400 * duration)
    return min(max(pause, SHORTEST_PAUSE), LONGEST_PAUSE)


class Publisher:
    """Inside its `with` block this publishes from time to time in a thread, and once more at the end."""

    def __init__(self, store: Store) -> None:
        self.problem: StoreError | None = None  # of the last attempt
        self._store = store
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._repeat, name="publisher", daemon=True)
        self._duration = store.path.stat().st_size / 2e8 if store.exists() else 0.0  # a guess, until measured
        self._is_hurried = False

    @property
    def is_lost(self) -> bool:
        """Say whether the last attempt found that the store's file had gone."""
        return isinstance(self.problem, StoreLost)

    def hurry(self) -> None:
        """The run is being stopped. Its fits are safe in the spool, and any later command publishes them."""
        self._is_hurried = True

    def __enter__(self) -> "Publisher":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(2 * QUICK if self._is_hurried else None)
        if not self._thread.is_alive() and not (self._is_hurried and self._duration > QUICK):
            self._attempt()

    def _repeat(self) -> None:
        started = time.monotonic()
        pause = SHORTEST_PAUSE
        while not self._stop.wait(pause):
            self._attempt()
            pause = pause_after(self._duration, time.monotonic() - started)

    def _attempt(self) -> None:
        started = time.monotonic()
        try:
            if spool.waiting(self._store):
                publish(self._store)
                self._duration = time.monotonic() - started
            self.problem = None
        except StoreError as error:
            self.problem = error
