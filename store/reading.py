"""Read-only connections that see every finished fit, whoever holds the file."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import duckdb
from duckdb import DuckDBPyConnection

from breakeven.store import queue, schema
from breakeven.store.errors import StoreError, StoreHeld, diagnosis, explained
from breakeven.store.layout import Store
from breakeven.store.writing import publisher, spool

COPY_ATTEMPTS = 3
# Checking a store's definitions takes longer than many a query, so a file is checked again only once it has changed.
_state_when_current: dict[Store, object] = {}


def has_results(store: Store) -> bool:
    """Say whether there is anything to read, in the file or only in the spool."""
    return store.exists() or bool(spool.waiting(store))


@contextmanager
def connect(store: Store, *, drain: bool = True) -> Iterator[DuckDBPyConnection]:
    """Publish what is spooled, then read. Where that cannot be done, read a private, updated copy.

    With `drain=False` nothing in the store's folder changes.
    """
    db = _attach_if_current(store) if not spool.waiting(store) else None
    if db is None and drain and has_results(store) and _publish(store) is None:
        db = _attach_if_current(store)
    with _or_private_copy(store, db) as db:
        yield db


def connect_published(store: Store) -> AbstractContextManager[DuckDBPyConnection]:
    """Read the file as it was last published. This is the quick way during a run, and it changes nothing."""
    return _or_private_copy(store, _attach_if_current(store))


def is_outdated(store: Store) -> bool:
    """Say whether every reading must work on a copy, as it must until a file of an earlier release is upgraded."""
    if db := _attach_if_current(store):
        db.close()
    return db is None and store.exists()


def drain_if_idle(store: Store) -> str | None:
    """Publish what a dead or blocked engine left in the spool. Returns what prevents that, if anything."""
    return _publish(store) if spool.waiting(store) and not queue.live_engine(store) else None


def make_ready(store: Store) -> None:
    """Prepare for writing: refuse what is not ours or cannot be written, and make the store if there is none."""
    store.check_writable()
    if store.exists():
        check_is_ours(store)
        store.make_folders()
    else:
        publisher.publish(store, create=True)


def check_is_ours(store: Store) -> None:
    """Raise before anything is written beside a file that this release must not touch."""
    if db := _attach_if_current(store):
        db.close()
    elif store.exists() and not store.folder.exists():  # it is held; a side folder shows that it was checked
        with _or_private_copy(store, None):
            pass


def _publish(store: Store) -> str | None:
    if not store.exists():  # it may have been moved for a while; only a run makes a new one
        return f"There is no store at {store.path}. Put it back, or start a run to make a new one."
    check_is_ours(store)
    try:
        publisher.publish(store)
    except StoreError as error:
        return str(error)
    return None


def _attach_if_current(store: Store) -> DuckDBPyConnection | None:
    with ExitStack() as closing, suppress(StoreHeld):
        if store.exists():
            state = store.state()
            db = closing.enter_context(schema.attach(store.path, write=False))
            is_unchanged = _state_when_current.get(store) == state == store.state()
            try:
                is_current = is_unchanged or schema.is_current(db, store.path)
            except duckdb.Error as error:
                raise schema.unreadable(store.path, error) from None
            if is_current:
                _state_when_current[store] = state
                closing.pop_all()
                return db
    return None


@contextmanager
def _or_private_copy(store: Store, db: DuckDBPyConnection | None) -> Iterator[DuckDBPyConnection]:
    if db is None and not has_results(store):
        raise StoreError(f"There is no store at {store.path}. Make one with `engine run E-21`, or give --store.")
    with ExitStack() as stack:
        if db is None:
            with explained(f"Cannot make a temporary folder for a copy of {store.path}"):
                folder = stack.enter_context(TemporaryDirectory(prefix="breakeven-"))
            db = schema.attach(private_copy(store, Path(folder)), write=False)
        try:
            yield stack.enter_context(db)
        except (duckdb.IOException, duckdb.SerializationException, duckdb.OutOfMemoryException) as error:
            raise schema.unreadable(store.path, error) from None


def private_copy(store: Store, folder: Path) -> Path:
    """Copy the store into a temporary folder, add what waits in the spool, and return the copy's path."""
    copy = folder / "copy.duckdb"
    try:
        # The spool goes first: a batch that vanishes meanwhile has been published, and is in the file by then.
        batches = []
        for batch in spool.waiting(store):
            with suppress(FileNotFoundError):
                batches.append(shutil.copyfile(batch, folder / batch.name))
        if store.exists():
            _copy_with_logs(store, copy)
        publisher.update_copy(copy, batches, store.path, is_private=True)
    except (OSError, duckdb.Error) as error:
        raise StoreError(f"Cannot read {store.path} through a copy in {gettempdir()}: {diagnosis(error)}") from None
    return copy


def _copy_with_logs(store: Store, copy: Path) -> None:
    """No lock keeps writers out here, so copy again if the file and its logs may not belong together."""
    for _ in range(COPY_ATTEMPTS):
        state = store.state()
        publisher.copy_logs(store, copy)
        shutil.copyfile(store.path, copy)
        if store.state() == state:
            return
