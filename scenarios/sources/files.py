"""A user's data file as a scenario holds it: where it is, how to read it, and what was in it."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from scenarios.base import Source, Spec
from scenarios.disclosure import numbered_level
from scenarios.errors import ScenarioError
from scenarios.tables.model import Column, Summary, Table, TableOptions

_COMPARED_WITH = re.compile(r"""=\s*("[^"]*"|'[^']*'|`[^`]+`|[\d.]+[eE][-+]\d+|[\w.]+)""")


class DataFile(Spec):
    path: str
    options: TableOptions
    digest: str  # of its bytes
    summary: Summary  # in a scenario, without remarks and with numbers for levels: see `withhold_cells`
    data_key: int | None = None  # of the source that holds this file; a hash that stands in for the levels' names

    def full_summary(self) -> Summary:
        """With the levels and remarks, for the user's eyes alone. Without them if the file is no longer as it was."""
        return self.summary if self.what_changed() else _summary(self.path, self.options, self.digest)

    def load(self) -> Table:
        if problem := self.what_changed():
            raise ScenarioError(f"{problem} Start the run again, on the file as it is now.")
        return _read(self.path, self.options, self.digest)

    def what_changed(self) -> str | None:
        try:
            return None if _digest(Path(self.path)) == self.digest else f"{self.path} has changed since it was read."
        except OSError:
            return f"{self.path} has been moved or removed since it was read."


def withhold_cells(source: Source, field: str, terms: Iterable[str] = ()) -> None:
    """Take all that quotes a cell out of a new source's file, as the last step of validating it.

    So no scenario has any, and none can get into the store, the queue or a report. The source's key depends on the
    names of the levels, so it is computed first and kept. A level that the user wrote in a term keeps its name.
    """
    file: DataFile | None = getattr(source, field)
    if file is None or file.data_key is not None:
        return
    compared = (word for term in terms for word in _COMPARED_WITH.findall(term))
    written = {word[1:-1] if word[0] in "\"'`" else word for word in compared}
    columns = tuple(_with_numbered_levels(column, written) for column in file.summary.columns)
    summary = file.summary.model_copy(update={"columns": columns, "remarks": ()})
    values = {name: getattr(source, name) for name in type(source).model_fields}
    values[field] = file.model_copy(update={"summary": summary, "data_key": source.key})
    vars(source).clear()  # its cached properties may hold levels too
    vars(source).update(values)


def _with_numbered_levels(column: Column, kept: set[str]) -> Column:
    levels = tuple(level if level in kept else numbered_level(code) for code, level in enumerate(column.levels))
    return Column(name=column.name, kind=column.kind, levels=levels, missing=column.missing)


def open_file(path: Path, options: TableOptions) -> DataFile:
    from scenarios.tables.sheet import check_bytes

    path = Path(os.path.expanduser(path)).resolve()
    try:
        check_bytes(path.stat().st_size)
        digest = _digest(path)
    except OSError as error:
        raise ScenarioError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return DataFile(path=str(path), options=options, digest=digest, summary=_summary(str(path), options, digest))


@lru_cache(maxsize=100)
def _summary(path: str, options: TableOptions, digest: str) -> Summary:
    return _read(path, options, digest).summary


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
