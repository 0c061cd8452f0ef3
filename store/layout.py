"""A store's files: the DuckDB file, and beside it a folder for everything that must not wait for DuckDB."""

import os
import uuid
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
        return cls(Path(os.path.realpath(Path(path).expanduser())))

    @property
    def wal(self) -> Path:
        return Path(f"{self.path}.wal")

    @property
    def folder(self) -> Path:
        return Path(f"{self.path}.d")

    @property
    def spool(self) -> Path:
        return self.folder / "spool"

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

    def make_folders(self, *more: Path) -> None:
        """Side folders are open to the same people as the store."""
        self.check_writable()
        mode = self._mode()
        try:
            for folder in (self.folder, self.spool, *more):
                folder.mkdir(mode | (mode & 0o444) >> 2 | 0o700, exist_ok=True)
        except OSError as error:
            raise StoreError(f"Cannot write to {self.path.parent}: {error.strerror}. Choose another --store.") from None

    def lock(self, name: str) -> FileLock:
        """A lock that the system releases when its holder dies."""
        return FileLock(self.folder / f"{name}.lock", mode=self._mode(), thread_local=False)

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
        return os.open(name, flags, self._mode())

    def _mode(self) -> int:
        return self.path.stat().st_mode & 0o666 if self.path.exists() else 0o600


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
