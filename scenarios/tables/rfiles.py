"""R's .rds and .RData files."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata
from rdata.parser import RObject, RObjectType

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.dates import DAYS_SINCE_1970, SECONDS_SINCE_1970, as_dates
from breakeven.scenarios.tables.sheet import Cells, Sheet, check_size, named_part, only_part
from breakeven.scenarios.tables.typed import cells_of


def read_r(path: Path, wanted: str | None, outcome: str | None) -> Sheet:
    """Read the data frame that is `wanted` from an R file, or else the only one that can be meant."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # one for each class, such as tbl_df, that is read as its parent
        top = _parsed(path)
        objects = dict(_pairs(top)) if top.info.type is RObjectType.LIST else {path.stem: top}
        # A workspace may also hold models and functions, which the library cannot always convert.
        frames = {name: found for name, found in objects.items() if "data.frame" in _attribute(found, "class", [])}
        if not frames:
            raise ScenarioError("the file holds no data frame. Save one with saveRDS(as.data.frame(x), file).")
        if wanted is not None:
            return _sheet(frames[named_part(frames, wanted, "data frame")])
        return only_part({name: _sheet(frame) for name, frame in frames.items()}, outcome, "data frame")


def _parsed(path: Path) -> RObject:
    try:
        return rdata.parser.parse_file(path).object
    except (ValueError, NotImplementedError, KeyError, RecursionError) as error:
        # The library stops at the first kind of object that it does not know, or that is nested too deeply.
        if isinstance(error, KeyError | RecursionError) or "RObjectType" in str(error):
            raise ScenarioError(
                "the file holds an R object that cannot be read, such as a fitted model. "
                'Save the data frame alone: saveRDS(x, "data.rds").'
            ) from error
        raise


def _convert(found: RObject) -> Any:
    return rdata.conversion.convert(found, constructor_dict={}, default_encoding="utf-8")


def _pairs(node: RObject | None) -> Iterator[tuple[str, RObject]]:
    while node is not None and node.info.type is RObjectType.LIST and node.tag is not None:
        yield str(_convert(node.tag)), node.value[0]
        node = node.value[1]


def _attribute(found: RObject, name: str, default: Any = None) -> Any:
    attributes = dict(_pairs(found.attributes))
    return _plain(attributes[name]) if name in attributes else default


def _plain(vector: RObject) -> Any:
    """The values of a vector without its attributes, NA as None or NaN."""
    bare = RObject(vector.info, vector.value, attributes=None, referenced_object=vector.referenced_object)
    values = _convert(bare)
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.filled(values.astype(float), np.nan)
    return values


def _sheet(frame: RObject) -> Sheet:
    names = [str(name) for name in _attribute(frame, "names", [])]
    rows = _row_count(frame)
    check_size(rows, len(names))
    columns = [_column(name, vector, rows) for name, vector in zip(names, frame.value, strict=True)]
    return Sheet(columns, range(1, rows + 1))


def _row_count(frame: RObject) -> int:
    """R abbreviates the row names 1 to n as NA and -n."""
    row_names = _attribute(frame, "row.names", [])
    is_abbreviated = len(row_names) == 2 and pd.isna(row_names[0])
    return abs(int(row_names[1])) if is_abbreviated else len(row_names)


def _column(name: str, vector: RObject, rows: int) -> Cells:
    """A column with several values to a row is left blank, so that the rest of the data frame can be used."""
    is_list = vector.info.type in (RObjectType.VEC, RObjectType.S4)
    if not is_list and len(vector.value) == rows:
        return _cells(name, vector)
    kind = "a list" if is_list else "a Surv object" if "Surv" in _attribute(vector, "class", []) else "a matrix"
    unreadable = f"is {kind}, which is not read. To use it, save its parts as columns of their own."
    return Cells(name, np.full(rows, np.nan), unreadable=unreadable, parts=() if is_list else _parts(vector, rows))


def _parts(matrix: RObject, rows: int) -> tuple[Cells, ...]:
    dimension_names = dict(_pairs(matrix.attributes)).get("dimnames")
    if dimension_names is None or dimension_names.value[1].value is None:
        return ()
    values = _plain(matrix)  # column after column
    names = _plain(dimension_names.value[1])
    return tuple(cells_of(str(name), values[at * rows : (at + 1) * rows]) for at, name in enumerate(names))


def _cells(name: str, vector: RObject) -> Cells:
    values = _plain(vector)
    classes = list(_attribute(vector, "class", []))
    if "factor" in classes:
        levels = np.array([None, *_attribute(vector, "levels")], dtype=object)
        return replace(cells_of(name, levels[np.nan_to_num(values).astype(int)]), categorical=True)
    if "Date" in classes or "POSIXct" in classes:
        return cells_of(name, as_dates(values, DAYS_SINCE_1970 if "Date" in classes else SECONDS_SINCE_1970))
    if "integer64" in classes:  # bit64 keeps whole numbers in the bits of doubles
        whole = np.asarray(values, dtype=np.float64).view(np.int64)
        return cells_of(name, pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min))
    if vector.info.type is RObjectType.LGL:
        return cells_of(name, pd.Series(values, dtype=float).map({0: "FALSE", 1: "TRUE"}))
    # The haven package keeps the value labels and missing values of SPSS, Stata and SAS in attributes.
    series = pd.Series(values)
    series = series.mask(series.isin(_attribute(vector, "na_values", [])))
    if (span := _attribute(vector, "na_range")) is not None:
        series = series.mask(series.between(*span))
    if (labels := dict(_pairs(vector.attributes)).get("labels")) is None:
        return cells_of(name, series)
    return cells_of(name, series, dict(zip(_plain(labels), _attribute(labels, "names", []), strict=False)))
