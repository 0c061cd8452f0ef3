"""R's .rds and .RData files."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata
from rdata.parser import RObject, RObjectType

from scenarios.errors import ScenarioError
from scenarios.tables.sheet import Cells, Sheet, check_size, named_part, only_part
from scenarios.tables.typed import cells_of


def read_r(path: Path, wanted: str | None, outcome: str | None) -> Sheet:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # one for each class, such as tbl_df, that is read as its parent
        top = rdata.parser.parse_file(path).object
        objects = dict(_pairs(top)) if top.info.type is RObjectType.LIST else {path.stem: top}
        # A workspace may also hold models and functions, which the library cannot always convert.
        frames = {name: found for name, found in objects.items() if "data.frame" in _attribute(found, "class", [])}
        if not frames:
            raise ScenarioError("the file holds no data frame. Save one with saveRDS(as.data.frame(x), file).")
        if wanted is not None:
            return _sheet(frames[named_part(frames, wanted, "data frame")])
        return only_part({name: _sheet(frame) for name, frame in frames.items()}, outcome, "data frame")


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
    for name, vector in zip(names, frame.value, strict=True):
        shape = _attribute(vector, "dim", [])
        if vector.info.type is RObjectType.VEC or np.prod(shape[1:]) > 1:
            raise ScenarioError(f"column {name} holds a list or a matrix. Save the data frame without it.")
    rows = len(frame.value[0].value) if names else 0
    check_size(rows, len(names))
    return Sheet([_cells(name, vector) for name, vector in zip(names, frame.value, strict=True)], range(1, rows + 1))


def _cells(name: str, vector: RObject) -> Cells:
    values, classes = _plain(vector), list(_attribute(vector, "class", []))
    if "factor" in classes:
        levels = np.array([None, *_attribute(vector, "levels")], dtype=object)
        return cells_of(name, levels[np.nan_to_num(values).astype(int)])
    if "Date" in classes or "POSIXct" in classes:
        return cells_of(name, pd.to_datetime(np.floor(values), unit="D" if "Date" in classes else "s"))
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
