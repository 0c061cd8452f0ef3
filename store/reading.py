"""Read-only connections that see every finished fit, whoever holds the file."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyConnection

from store import publisher, schema, spool
from store.errors import StoreError, StoreHeld
from store.layout import Store


def has_results(store: Store) -> bool:
    return store.exists() or bool(spool.waiting(store))


@contextmanager
def connect(store: Store, *, drain: bool = True) -> Iterator[DuckDBPyConnection]:
    """Publish what is spooled, then read. Where that cannot be done, read a private, updated copy.

    With `drain=False` nothing in the store's folder changes.
    """
    if not has_results(store):
        raise StoreError(f"There is no store at {store.path}. Make one with `engine run E-21`, or give --store.")
    db = _attach_if_whole(store)
    if db is None and drain:
        with suppress(StoreError):
            publisher.publish(store)
            db = schema.attach(store.path, write=False)
    if db is not None:
        with db:
            yield db
        return
    with (
        TemporaryDirectory(prefix="breakeven-") as folder,
        schema.attach(_private_copy(store, Path(folder)), write=False) as db,
    ):
        yield db


def _attach_if_whole(store: Store) -> DuckDBPyConnection | None:
    nothing_spooled = not spool.waiting(store)
    if not store.exists():
        return None
    try:
        db = schema.attach(store.path, write=False)
    except StoreHeld:
        _check_is_ours(store)
        return None
    is_whole = False
    try:
        is_whole = schema.is_current(db, store.path) and nothing_spooled
    finally:
        if not is_whole:
            db.close()
    return db if is_whole else None


def _check_is_ours(store: Store) -> None:
    """Before anything is written beside a file that cannot be opened. A side folder shows it was checked."""
    if not store.folder.exists():
        with TemporaryDirectory(prefix="breakeven-") as folder:
            _private_copy(store, Path(folder))


def _private_copy(store: Store, folder: Path) -> Path:
    # The spool goes first: a batch that vanishes meanwhile has been published, and is in the file by then.
    copy, batches = folder / "copy.duckdb", []
    for batch in spool.waiting(store):
        with suppress(FileNotFoundError):
            batches.append(Path(shutil.copy(batch, folder)))
    if store.exists():
        with suppress(FileNotFoundError):
            shutil.copyfile(store.wal, f"{copy}.wal")
        shutil.copyfile(store.path, copy)
    publisher.update_copy(copy, batches, store.path)
    return copy
