"""Open a file with the reader for its format. Each reader's library is imported only when it is needed."""

import gzip
from pathlib import Path

from breakeven.scenarios import session
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.sheet import (
    MOST_BYTES,
    Sheet,
    check_bytes,
    tidy,
    with_distinct_names,
    with_unreadable_explained,
)

R_SUFFIXES = {".rds", ".rda", ".rdata"}
STATISTICAL_SUFFIXES = {".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"}
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
GZIP_START = b"\x1f\x8b"


def read_sheet(
    path: Path,
    *,
    sheet: str | None = None,
    outcome: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> Sheet:
    """Read the columns of a file, or of the data frame that a made-up path stands for."""
    if fingerprint := session.fingerprint_in(str(path)):
        if sheet is not None:
            raise ScenarioError("--sheet is for workbooks and R files, not for a data frame. Leave it out.")
        return with_distinct_names(session.borrow(fingerprint))
    try:
        check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise ScenarioError(f"the file cannot be opened: {error.strerror}. Check the path.") from error
    try:
        found = _read(path, start, sheet, outcome, encoding, separator)
    except (ScenarioError, ImportError, MemoryError):
        raise
    except Exception as error:  # on a damaged file, the libraries raise anything from IndexError to their own
        raise ScenarioError(
            f"the file is damaged, protected or not what its name says ({tidy(str(error))[:120] or 'no detail'}). "
            "Save it again, or as CSV."
        ) from error
    if not found.lines:
        raise ScenarioError("the file has no rows of data. Save it again with its rows.")
    return with_unreadable_explained(with_distinct_names(found))


def _read(
    path: Path, start: bytes, sheet: str | None, outcome: str | None, encoding: str | None, separator: str | None
) -> Sheet:
    suffix = path.suffix.lower()
    if suffix in R_SUFFIXES:
        from breakeven.scenarios.tables.rfiles import read_r

        return read_r(path, sheet, outcome)
    # By content, because many systems export text under the name .xls.
    if start in WORKBOOK_STARTS:
        from breakeven.scenarios.tables.workbook import read_workbook

        return read_workbook(path.read_bytes(), sheet, outcome)
    if sheet is not None:
        raise ScenarioError("--sheet is for workbooks and R files, and this file has one table. Leave it out.")
    if suffix in STATISTICAL_SUFFIXES:
        from breakeven.scenarios.tables.typed import read_statistical

        return read_statistical(path, encoding)
    if start == b"PAR1" or suffix == ".parquet":
        from breakeven.scenarios.tables.typed import read_parquet

        return read_parquet(path)
    from breakeven.scenarios.tables.delimited import read_delimited

    data = _unzipped(path) if start.startswith(GZIP_START) else path.read_bytes()
    return read_delimited(data, encoding, separator, outcome)


def _unzipped(path: Path) -> bytes:
    with gzip.open(path) as file:
        data = file.read(MOST_BYTES + 1)
    check_bytes(len(data))
    return data
