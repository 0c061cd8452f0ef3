"""What can go wrong with a store. Each message is one line that names the cause and the next step."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager


class StoreError(Exception):
    """The file cannot serve as a store, or a query on it failed."""


class StoreLost(StoreError):
    """The file has gone, and a run's fits have nowhere to go."""


class StoreHeld(StoreError):
    """Another process has the file open for writing."""


class SystemRefusal(OSError):
    """An error of the operating system, worded for users. Code that expects an OSError still catches it."""

    def __init__(self, attempt: str, error: OSError) -> None:
        super().__init__(error.errno, error.strerror)
        self._message = f"{attempt}: {diagnosis(error)}"

    def __str__(self) -> str:
        return self._message


_FREE_SPACE = "Free some space on that disk and try again."
_CHANGE_PERMISSIONS = "Change the permissions of the file or its folder, or choose another place."
_FIND_LOCKS = "This file system does not give the locks that a store needs. Keep the store on another, with --store."
_FREE_MEMORY = "Close other programs or use fewer --workers, and try again."
_CHECK_DISK = "Check the disk, or the connection to it, and try again."
_NEXT_STEPS = {
    errno.ENOSPC: _FREE_SPACE,
    errno.EDQUOT: "Free some space within your quota, or have it raised, and try again.",
    errno.EFBIG: "Raise the limit on the size of a file (`ulimit -f`), or use a file system that takes larger files.",
    errno.EROFS: "Copy the store to a disk that can be written, or choose another place.",
    errno.EACCES: _CHANGE_PERMISSIONS,
    errno.EPERM: _CHANGE_PERMISSIONS,
    errno.ENOLCK: _FIND_LOCKS,
    errno.EMFILE: "Raise the limit on open files (`ulimit -n`) or use fewer --workers.",
    errno.ENFILE: "The machine has run out of file handles. Close other programs and try again.",
    errno.EAGAIN: "A limit such as that on processes (`ulimit -u`) was reached. Raise it or use fewer --workers.",
    errno.ENOMEM: _FREE_MEMORY,
    errno.EIO: _CHECK_DISK,
    errno.ESTALE: _CHECK_DISK,
    errno.ENAMETOOLONG: "Choose a shorter name.",
    errno.ENOENT: "Check the name, and that nothing moved or removed it.",
    errno.ENOTDIR: "A file stands where a folder is needed. Move it away or choose another place.",
    errno.EEXIST: "Something else has that name. Move it away or choose another place.",
}


NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP)  # the ways in which file systems say so when asked for one


def no_locks() -> OSError:
    """Make the one error that stands for a file system without locks."""
    return OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))


@contextmanager
def locking() -> Iterator[None]:
    """Report a file system without locks in one way, however it answers the request for a lock in this block."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_LOCKS:
            raise no_locks() from None
        raise


def system_error_in(error: Exception) -> OSError | None:
    """Find the operating system's error behind this one, if any. DuckDB passes one on as text, after a colon."""
    if isinstance(error, OSError):
        return error
    import duckdb  # here, so that `--help` does not load it

    if isinstance(error, duckdb.OutOfMemoryException):
        return OSError(errno.ENOMEM, os.strerror(errno.ENOMEM))
    for code in _NEXT_STEPS:
        if f": {os.strerror(code)}" in str(error):
            return OSError(code, os.strerror(code))
    return None


def diagnosis(error: Exception) -> str:
    """Word the cause of an error of the system or of DuckDB, and the next step for that cause."""
    if system_error := system_error_in(error):
        cause = system_error.strerror or str(system_error)
        return f"{cause}. {_NEXT_STEPS.get(system_error.errno or 0, 'Mend that and try again.')}"
    import duckdb

    cause = str(error).partition("\n")[0].rstrip(".")
    if isinstance(error, (duckdb.CatalogException, duckdb.BinderException, duckdb.ConstraintException)):
        return f"{cause}. If Breakeven's tables were changed in a DuckDB client, undo that change there."
    return (
        f"{cause}. If the store is damaged, put a backup in its place or move it away; "
        "fits that wait in its spool go into the next store of that name."
    )


@contextmanager
def explained(attempt: str) -> Iterator[None]:
    """Word the system's errors in this block, starting with `attempt`, as in "Cannot write to results.duckdb"."""
    try:
        yield
    except (SystemRefusal, TimeoutError):  # waiting for a lock may time out, which callers look for
        raise
    except OSError as error:
        raise SystemRefusal(attempt, error) from error
