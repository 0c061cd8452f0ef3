"""A store's files: the DuckDB file, and beside it a folder for everything that must not wait for DuckDB."""

import os
import platform
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from store.errors import StoreError


@dataclass(frozen=True)
class Store:
    path: Path

    @classmethod
    def at(cls, path: str | Path) -> "Store":
        # Publishing renames over the file, which would replace a symbolic link and not its target.
        return cls(Path(os.path.realpath(os.path.expanduser(path))))

    @property
    def wal(self) -> Path:
        return Path(f"{self.path}.wal")

    @property
    def folder(self) -> Path:
        return Path(f"{self.path}.d")

    @property
    def spool(self) -> Path:
        return self.folder / "spool"

    @property
    def damaged(self) -> Path:
        """Where batches go that could not be read whole."""
        return self.folder / "damaged"

    def exists(self) -> bool:
        """An empty file, as `mktemp` leaves one, is a store not yet made."""
        try:
            if self.path.exists() and not self.path.is_file():
                raise StoreError(f"{self.path} is not a file. Give --store the name of a file.")
            return self.path.exists() and self.path.stat().st_size > 0
        except OSError as error:
            raise StoreError(f"Cannot read {self.path}: {error.strerror}. Choose another --store.") from None

    def check_writable(self) -> None:
        if not self.path.parent.is_dir():
            raise StoreError(f"The folder {self.path.parent} does not exist. Create it or choose another --store.")
        for path in (self.path.parent, self.path, self.folder, self.spool):
            if path.exists() and not os.access(path, os.W_OK):
                raise StoreError(f"Cannot write to {path}. Change its permissions or choose another --store.")

    def make_folders(self) -> None:
        """Side folders are open to the same people as the store."""
        self.check_writable()
        mode = self._mode() | (self._mode() & 0o444) >> 2 | 0o700
        try:
            for folder in (self.folder, self.spool):
                folder.mkdir(mode, exist_ok=True)
                if self.exists() and (now := folder.stat()).st_mode & 0o777 != mode and now.st_uid == os.getuid():
                    folder.chmod(mode | now.st_mode & stat.S_ISGID)
        except OSError as error:
            raise StoreError(f"Cannot write to {self.path.parent}: {error.strerror}. Choose another --store.") from None

    @contextmanager
    def lock(self, name: str, timeout: float = -1) -> Iterator[None]:
        """A lock that the system releases when its holder dies. Its file names the holder, for people to read."""
        path = self.folder / f"{name}.lock"
        with FileLock(path, timeout, mode=self._mode(), thread_local=False):
            with suppress(OSError):
                path.write_text(f"{platform.node()} {os.getpid()}\n")
            yield

    def write(self, path: Path, text: str, *, durable: bool = True) -> None:
        """Write a side file so that a reader, or a crash, finds all of it or none."""
        partial = path.with_name(f".{uuid.uuid4().hex}.partial")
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
        """For `open`: a new side file is no more readable or writable than the store."""
        descriptor = os.open(name, flags, self._mode())
        with suppress(OSError):  # so that a group that shares the store can use the file, whatever the umask
            os.fchmod(descriptor, self._mode())
        return descriptor

    def _mode(self) -> int:
        return self.path.stat().st_mode & 0o666 if self.path.exists() else 0o600


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
