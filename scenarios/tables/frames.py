"""A pandas or polars data frame, read as the same data in a file would be."""

import hashlib
from dataclasses import replace
from typing import Any

import pandas as pd

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.sheet import Cells, Sheet, check_size
from breakeven.scenarios.tables.typed import cells_of


def library_of(value: Any) -> str | None:
    """Name the library of a data frame, or give None for anything else. Polars need not be installed."""
    if isinstance(value, pd.DataFrame):
        return "pandas"
    classes = {(each.__module__.partition(".")[0], each.__name__) for each in type(value).__mro__}
    return "polars" if ("polars", "DataFrame") in classes else None


def read_frame(frame: Any) -> Sheet:
    """Copy a frame's columns, so that a later change to the frame does not reach a run."""
    check_size(*frame.shape)
    if not frame.shape[0]:
        raise ScenarioError("The data frame has no rows. Give one that has.")
    columns = _pandas_columns(frame) if library_of(frame) == "pandas" else _polars_columns(frame)
    return Sheet([_cells(name, series) for name, series in columns], range(1, frame.shape[0] + 1))


def fingerprint_of(sheet: Sheet) -> str:
    """Give the SHA-256 of all that was read from a frame."""
    digest = hashlib.sha256()
    for cells in sheet.columns:
        is_text = isinstance(cells.content, str)
        content = cells.content.encode(errors="replace") if isinstance(cells.content, str) else cells.content.tobytes()
        digest.update(repr((cells.name, cells.categorical, is_text, len(content))).encode())
        digest.update(content)
    return digest.hexdigest()


def _pandas_columns(frame: pd.DataFrame) -> list[tuple[str, pd.Series]]:
    """An index that has a name counts as a column, since it often identifies the patients."""
    levels = [(place, name) for place, name in enumerate(frame.index.names) if name is not None]
    index = [(str(name), pd.Series(frame.index.get_level_values(place))) for place, name in levels if name not in frame]
    return index + [(str(name), series) for name, series in frame.items()]


def _polars_columns(frame: Any) -> list[tuple[str, pd.Series]]:
    """Polars's own conversion to pandas needs pyarrow."""
    columns = []
    for series in frame.get_columns():
        if series.dtype.is_float():
            values = pd.Series(series.to_numpy())
        elif series.dtype.is_integer():
            values = pd.Series(pd.array(series.to_list()))
        else:
            is_categorical = series.dtype.base_type().__name__ in ("Categorical", "Enum")
            values = pd.Series(series.to_list(), dtype="category" if is_categorical else None)
        columns.append((series.name, values))
    return columns


def _cells(name: str, series: pd.Series) -> Cells:
    if isinstance(series.dtype, pd.CategoricalDtype):  # declared, as a factor is in R
        return replace(_cells(name, series.astype(object).infer_objects()), categorical=True)
    if series.dtype.kind == "m":  # seconds, as from a Parquet file
        series = series.dt.total_seconds()
    elif series.dtype.kind == "M":  # with no time of day if no row has one
        series = series.astype(str).where(series.notna())
    elif series.dtype == object:  # its cells may be lists, which cannot be compared as they are
        series = series.map(str, na_action="ignore")
    cells = cells_of(name, series)
    return cells if isinstance(cells.content, str) else replace(cells, content=cells.content.copy())
