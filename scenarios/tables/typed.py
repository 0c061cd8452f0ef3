"""Formats whose columns have types: Parquet, SPSS, Stata and SAS."""

import codecs
import glob
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.dates import SAS_FORMATS, SPSS_FORMATS, STATA_FORMATS, Calendar, as_dates, calendar_of
from breakeven.scenarios.tables.sheet import BETWEEN, Cells, Sheet, check_size
from breakeven.scenarios.tables.values import FEW_CATEGORIES

NUMBER_TYPES = {"float", "double"} | {u + t for u in ("", "u") for t in ("tinyint", "smallint", "integer", "bigint")}
READSTAT = {
    ".sav": ("read_sav", SPSS_FORMATS),
    ".zsav": ("read_sav", SPSS_FORMATS),
    ".por": ("read_por", SPSS_FORMATS),
    ".dta": ("read_dta", STATA_FORMATS),
    ".sas7bdat": ("read_sas7bdat", SAS_FORMATS),
    ".xpt": ("read_xport", SAS_FORMATS),
}


def cells_of(name: str, values: Any, labels: Mapping[Any, str] | None = None) -> Cells:
    """Make a column. Numbers stay numbers, and everything else becomes the text that a CSV file would hold."""
    series = pd.Series(values)
    labels = labels or {}
    too_long = series.dtype.kind in "iu" and (series.abs() > 2**53).any()  # an identifier that floats would round
    if series.dtype.kind in "iuf" and not too_long:
        by_number = {float(code): str(label) for code, label in labels.items() if not isinstance(code, str)}
        return Cells(name, series.to_numpy(dtype=np.float64, na_value=np.nan), by_number)
    codes, distinct = pd.factorize(series)
    texts = np.array([str(labels.get(value, value)).replace(BETWEEN, "") for value in distinct] + [""], dtype=object)
    return Cells(name, BETWEEN.join(texts[codes]))


def read_statistical(path: Path, encoding: str | None) -> Sheet:
    """Read a file of SPSS, Stata or SAS, with the labels and formats that it declares."""
    import pyreadstat

    reader, date_formats = READSTAT[path.suffix.lower()]
    read = getattr(pyreadstat, reader)
    # A portable file carries its own table of characters.
    options = {"encoding": _iconv_name(encoding)} if encoding and reader != "read_por" else {}
    try:
        _, about = read(path, metadataonly=True, **options)
        check_size(about.number_rows or 0, about.number_columns)
        # The library knows only some date formats, and gives up the whole file for one impossible date.
        frame, about = read(path, disable_datetime_conversion=True, **options)
    except (UnicodeError, pyreadstat.ReadstatError) as error:
        if not isinstance(error, UnicodeError) and "encoding" not in str(error) and "character set" not in str(error):
            raise
        raise ScenarioError(
            f"the file's text cannot be read as {encoding or 'Unicode'}. Name its encoding, as in --encoding cp1252."
        ) from error
    columns = [_declared_cells(name, frame[name], about, date_formats) for name in frame]
    return Sheet(columns, range(1, len(frame) + 1))


def _iconv_name(encoding: str) -> str:
    """The library hands the name to iconv, which knows fewer spellings than Python does."""
    try:
        return codecs.lookup(encoding).name.replace("_", "-")
    except LookupError:
        return encoding


def _declared_cells(name: str, series: pd.Series, about: Any, date_formats: dict[str, Calendar]) -> Cells:
    """The column as the file describes it. Values that it declares missing have arrived as NaN."""
    cells = cells_of(name, series, about.variable_value_labels.get(name))
    calendar = calendar_of(about.original_variable_types.get(name) or "", date_formats)
    if calendar and not isinstance(cells.content, str):
        return cells_of(name, as_dates(cells.content, calendar))
    # SPSS also calls a column nominal when nobody has said what it is, so that counts only for few values.
    is_nominal = about.variable_measure.get(name) == "nominal" and series.nunique() <= FEW_CATEGORIES
    return replace(cells, categorical=is_nominal)


def read_parquet(path: Path) -> Sheet:
    """Read a Parquet file. An unnamed index that pandas wrote into it gets no name."""
    import duckdb

    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        # DuckDB takes a path for a pattern, and folders named key=value for columns.
        table = db.read_parquet(glob.escape(str(path.resolve())), hive_partitioning=False)
        rows, width = table.shape
        check_size(rows, width)
        columns = []
        for position, (name, kind) in enumerate(zip(table.columns, table.types, strict=True), start=1):
            values = table.project(_readable(f"#{position}", kind.id)).df().iloc[:, 0]
            columns.append(cells_of("" if name.startswith("__index_level_") else name, values))
    return Sheet(columns, range(1, rows + 1))


def _readable(column: str, kind: str) -> str:
    """The SQL that gives a Parquet column as numbers or as text."""
    if kind in NUMBER_TYPES:
        return column
    if kind == "interval":
        return f"epoch({column})"
    return f"{column}::DOUBLE" if kind == "decimal" else f"{column}::VARCHAR"
