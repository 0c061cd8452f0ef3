"""A user's data file as a scenario holds it: where it is, how to read it, and what was in it."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

from breakeven.scenarios import session
from breakeven.scenarios.base import Identified, Spec
from breakeven.scenarios.disclosure import numbered_level
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.model import Column, Summary, Table, TableOptions
from breakeven.scenarios.tables.recode import can_recode
from breakeven.scenarios.tables.sheet import check_bytes, fold, tidy

PLAIN_ENCODING = 1  # the revision with no indicators for missing values, spikes or codes
ENCODING_REVISION = 2  # raise it when the same training rows of a file would be encoded in another way
_COMPARED_WITH = re.compile(r"""=\s*("[^"]*"|'[^']*'|`[^`]+`|[\d.]+[eE][-+]\d+|[\w.]+)""")


class DataFile(Spec):
    """A data file, or a data frame that a Python session has lent under a made-up path."""

    path: str
    options: TableOptions
    digest: str  # of its bytes
    summary: Summary  # in a scenario, without remarks and with numbers for levels: see `withhold_cells`
    data_key: int | None = None  # of the source that holds this file; a hash that stands in for the levels' names
    encoding_revision: int = PLAIN_ENCODING
    as_numbers: tuple[int, ...] = ()  # the positions of the predictors that `options.numeric` names

    def full_summary(self) -> Summary:
        """Give the summary with levels and remarks, for the user's eyes alone, if the data are still as they were."""
        if self.what_changed() or (self.is_frame and not session.is_lent(self.digest)):
            return self.summary
        summary = _summary(self.path, self.options, self.digest)
        return summary if self._was_read_as(summary) else self.summary

    @property
    def is_frame(self) -> bool:
        """Whether the rows came from a data frame."""
        return session.fingerprint_in(self.path) is not None

    def load(self) -> Table:
        """Read the rows, or raise a ScenarioError if they can no longer be had as they were."""
        if problem := self.what_changed():
            raise ScenarioError(f"{problem} Start the run again, on the file as it is now.")
        table = _read(self.path, self.options, self.digest)
        if not self._was_read_as(table.summary):
            raise self._outdated("read")
        return table

    @property
    def is_recoded(self) -> bool:
        """Whether its samples can have indicators for missing values, spikes or codes."""
        return self.encoding_revision != PLAIN_ENCODING and can_recode(self.summary.columns, self.as_numbers)

    def check_encoding(self) -> None:
        """Refuse a stored file whose samples would now be encoded in another way than its key stands for."""
        if self.encoding_revision != ENCODING_REVISION and can_recode(self.summary.columns, self.as_numbers):
            raise self._outdated("encoded")

    def _outdated(self, how: Literal["read", "encoded"]) -> ScenarioError:
        """Give the error for a stored scenario whose new fits would not be comparable with those that it has."""
        return ScenarioError(
            f"This scenario was made by a release that {how} {self.path} in another way, so no fit can be added to it "
            "or made again. Start a new run from the data file, or from your scenario file. Give it another name to "
            "keep the earlier results in view."
        )

    def _was_read_as(self, summary: Summary) -> bool:
        names, own_names = ([column.name for column in each.columns] for each in (summary, self.summary))
        return summary.key == self.summary.key and names == own_names

    def what_changed(self) -> str | None:
        """Say what has happened to the file since it was read, if anything has."""
        try:
            return None if _digest(Path(self.path)) == self.digest else f"{self.path} has changed since it was read."
        except ScenarioError:
            return f"{self.path} has grown past the limit since it was read."
        except OSError:
            return f"{self.path} has been moved or removed since it was read."


def withhold_cells(source: Identified, field: str, terms: Iterable[str] = ()) -> None:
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
    """Read a data file as the options say, and record what was in it."""
    path = Path(os.path.expanduser(path)).resolve()
    try:
        digest = _digest(path)
    except OSError as error:
        raise ScenarioError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    summary = _summary(str(path), options, digest)
    file = DataFile(path=str(path), options=options, digest=digest, summary=summary)
    as_numbers = _positions(options.numeric, summary.columns)
    if options.outcome is None or not can_recode(summary.columns, ()):
        return file
    return file.model_copy(update={"encoding_revision": ENCODING_REVISION, "as_numbers": as_numbers})


def _positions(typed: Iterable[str], columns: Sequence[Column]) -> tuple[int, ...]:
    """Find the predictors that a flag names. An exact name goes before one in another letter case."""
    exact = {column.name: at for at, column in enumerate(columns)}
    folded = {fold(name): at for name, at in exact.items()}
    return tuple(sorted({exact.get(tidy(name), folded[fold(name)]) for name in typed if fold(name) in folded}))


@lru_cache(maxsize=100)
def _summary(path: str, options: TableOptions, digest: str) -> Summary:
    return _read(path, options, digest).summary


@lru_cache(maxsize=1)
def _read(path: str, options: TableOptions, _digest: str) -> Table:
    from breakeven.scenarios.tables.load import load_table

    return load_table(Path(path), options)


def _digest(path: Path) -> str:
    if fingerprint := session.fingerprint_in(str(path)):
        return fingerprint
    status = path.stat()
    check_bytes(status.st_size)
    return _digest_as_of(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=100)
def _digest_as_of(path: Path, _: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
