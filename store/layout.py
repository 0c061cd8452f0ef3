"""A store's files: the DuckDB file, and beside it a folder for everything that must not wait for DuckDB."""

import fcntl
import os
import platform
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from breakeven.store.access import Access
from breakeven.store.errors import StoreError, diagnosis, explained, locking

# DuckDB's logs of a client's commits: those made during a checkpoint, a scratch file of recovery, and the main one.
LOG_SUFFIXES = (".wal.checkpoint", ".wal.recovery", ".wal")


@dataclass(frozen=True)
class Store:
    """A store is known by the real path of its DuckDB file, which need not exist yet."""

    path: Path

    @classmethod
    def at(cls, path: str | Path) -> "Store":
        """Locate a store from a path as a user gives it, following ~ and symbolic links."""
        # Publishing renames over the file, which would replace a symbolic link and not its target.
        return cls(Path(os.path.realpath(os.path.expanduser(path))))

    @property
    def wal(self) -> Path:
        """DuckDB keeps a client's commits in this log until they reach the file."""
        return Path(f"{self.path}.wal")

    @property
    def logs(self) -> list[Path]:
        """DuckDB may keep these logs beside the file. They are listed whether or not they are there."""
        return [Path(f"{self.path}{suffix}") for suffix in LOG_SUFFIXES]

    @property
    def folder(self) -> Path:
        """This side folder holds the spool, the queue and the locks."""
        return Path(f"{self.path}.d")

    @property
    def spool(self) -> Path:
        """Finished work waits in this folder until it is published."""
        return self.folder / "spool"

    @property
    def damaged(self) -> Path:
        """Batches that could not be read whole are moved to this folder."""
        return self.folder / "damaged"

    def exists(self) -> bool:
        """Say whether the store has been made. An empty file, as `mktemp` leaves one, is a store not yet made."""
        try:
            if self.path.exists() and not self.path.is_file():
                raise StoreError(f"{self.path} is not a file. Give --store the name of a file.")
            return self.path.exists() and self.path.stat().st_size > 0
        except OSError as error:
            raise StoreError(f"Cannot read {self.path}: {diagnosis(error)}") from None

    def check_writable(self) -> None:
        """Raise a StoreError that names the first file or folder that cannot be written."""
        if not self.path.parent.is_dir():
            raise StoreError(f"The folder {self.path.parent} does not exist. Create it or choose another --store.")
        for path in (self.path.parent, self.path, self.folder, self.spool):
            if path.exists() and not os.access(path, os.W_OK):
                if os.statvfs(path).f_flag & os.ST_RDONLY:
                    raise StoreError(f"Cannot write to {path}: its file system is read-only. Choose another --store.")
                raise StoreError(f"Cannot write to {path}. Change its permissions or choose another --store.")

    def make_folders(self) -> None:
        """Make the side folder and the spool if they are missing, with the store's permissions."""
        self.check_writable()
        try:
            self.make_folder(self.folder)
            self.make_folder(self.spool)
        except OSError as error:
            raise StoreError(f"Cannot write to {self.folder}: {diagnosis(error)}") from None

    def make_folder(self, folder: Path) -> None:
        """A side folder is open to the same people as the store, and private while there is no store."""
        folder.mkdir(0o700, exist_ok=True)
        if not self.path.exists():
            return
        before = Access.of(folder)
        with _opened(folder) as descriptor:
            Access.of(self.path).for_folder().give_to(descriptor)
        if Access.of(folder) != before:  # the store's permissions have changed, so its older side files follow too
            for file in filter(Path.is_file, folder.iterdir()):
                with suppress(OSError):  # it has gone, or it is a colleague's
                    os.close(self.opener(str(file), os.O_RDONLY))

    @contextmanager
    def lock(self, name: str, timeout: float = -1) -> Iterator[None]:
        """Hold a lock that the system releases when its holder dies. Its file names the holder, for people to read."""
        path = self.folder / f"{name}.lock"
        with ExitStack() as held:
            with explained(f"Cannot lock {path}"), locking():
                with open(path, "a", opener=self.opener) as file:
                    mode = os.fstat(file.fileno()).st_mode & 0o666
                    # This changes nothing, but fails without locks, where filelock would wait for the file to go.
                    fcntl.flock(file, fcntl.LOCK_UN)
                held.enter_context(FileLock(path, timeout, mode=mode, thread_local=False))
            with suppress(OSError), open(path, "w", opener=self.opener) as file:
                file.write(f"{platform.node()} {os.getpid()}\n")
            yield

    def write(self, path: Path, text: str, *, durable: bool = True) -> None:
        """Write a side file so that a reader, or a crash, finds all of it or none."""
        partial = path.with_name(f".{uuid.uuid4().hex}.partial")
        with explained(f"Cannot write to {path.parent}"):
            try:
                with open(partial, "x", opener=self.opener) as file:
                    file.write(text)
                    if durable:
                        file.flush()
                        os.fsync(file.fileno())
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
            if durable:
                sync(path.parent)

    def opener(self, name: str, flags: int) -> int:
        """Open a side file, as the `opener` of `open`, and never through a link.

        The file is open to the same people as the store, whatever the umask.
        """
        try:
            access = Access.of(self.path)
        except FileNotFoundError:
            access = Access.private()
        descriptor = os.open(name, flags | os.O_NOFOLLOW, 0o600)
        try:
            access.for_side_file().give_to(descriptor)
        except OSError:
            os.close(descriptor)
            raise
        return descriptor

    def state(self) -> list[tuple[int, int, int] | None]:
        """Return something that changes whenever the file or one of its logs is written or replaced."""
        return [_state_of(file) for file in (self.path, *self.logs)]


def _state_of(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is safely on the disk."""
    with _opened(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
