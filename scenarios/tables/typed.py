"""Formats whose columns have types: Parquet, SPSS, Stata and SAS."""

import glob
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scenarios.tables.sheet import BETWEEN, Cells, Sheet, check_size

NUMBER_TYPES = {"float", "double"} | {u + t for u in ("", "u") for t in ("tinyint", "smallint", "integer", "bigint")}
READSTAT = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def cells_of(name: str, values: Any, labels: Mapping[Any, str] | None = None) -> Cells:
    """Numbers stay numbers. Everything else becomes the text that a CSV file would hold."""
    series, labels = pd.Series(values), labels or {}
    too_long = series.dtype.kind in "iu" and (series.abs() > 2**53).any()  # an identifier that floats would round
    if series.dtype.kind in "iuf" and not too_long:
        by_number = {float(code): str(label) for code, label in labels.items() if not isinstance(code, str)}
        return Cells(name, series.to_numpy(dtype=np.float64, na_value=np.nan), by_number)
    codes, distinct = pd.factorize(series)
    texts = np.array([str(labels.get(value, value)).replace(BETWEEN, "") for value in distinct] + [""], dtype=object)
    return Cells(name, BETWEEN.join(texts[codes]))


def read_statistical(path: Path) -> Sheet:
    import pyreadstat

    read = getattr(pyreadstat, READSTAT[path.suffix.lower()])
    _, about = read(path, metadataonly=True)
    check_size(about.number_rows or 0, about.number_columns)
    frame, about = read(path)  # values that the file declares missing arrive as NaN
    columns = [cells_of(name, frame[name], about.variable_value_labels.get(name)) for name in frame]
    return Sheet(columns, range(1, len(frame) + 1))


def read_parquet(path: Path) -> Sheet:
    import duckdb

    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        # DuckDB takes a path for a pattern, and folders named key=value for columns.
        table = db.read_parquet(glob.escape(str(path.resolve())), hive_partitioning=False)
        rows, width = table.shape
        check_size(rows, width)
        columns = []
        for position, (name, kind) in enumerate(zip(table.columns, table.types, strict=True), start=1):
            cast = "::DOUBLE" if kind.id == "decimal" else "" if kind.id in NUMBER_TYPES else "::VARCHAR"
            values = table.project(f"#{position}{cast}").df().iloc[:, 0]
            columns.append(cells_of("" if name.startswith("__index_level_") else name, values))
    return Sheet(columns, range(1, rows + 1))
