"""A user's data file as a scenario holds it: where it is, how to read it, and what was in it."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

from scenarios.base import Spec
from scenarios.errors import ScenarioError
from scenarios.tables.model import Summary, Table, TableOptions


class DataFile(Spec):
    path: str
    options: TableOptions
    digest: str  # of its bytes
    summary: Summary

    def load(self) -> Table:
        if problem := self.what_changed():
            raise ScenarioError(f"{problem} Start the run again, on the file as it is now.")
        return _read(self.path, self.options, self.digest)

    def what_changed(self) -> str | None:
        try:
            return None if _digest(Path(self.path)) == self.digest else f"{self.path} has changed since it was read."
        except OSError:
            return f"{self.path} has been moved or removed since it was read."


def open_file(path: Path, options: TableOptions) -> DataFile:
    from scenarios.tables.sheet import check_bytes

    path = Path(os.path.expanduser(path)).resolve()
    try:
        check_bytes(path.stat().st_size)
        digest = _digest(path)
    except OSError as error:
        raise ScenarioError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return DataFile(path=str(path), options=options, digest=digest, summary=_read(str(path), options, digest).summary)


@lru_cache(maxsize=1)
def _read(path: str, options: TableOptions, _digest: str) -> Table:
    from scenarios.tables.load import load_table

    return load_table(Path(path), options)


def _digest(path: Path) -> str:
    status = path.stat()
    return _digest_as_of(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=100)
def _digest_as_of(path: Path, _: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
