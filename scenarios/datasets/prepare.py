"""Turn a set's verified files into a table."""

import numpy as np

from breakeven.scenarios.datasets.files import contents
from breakeven.scenarios.datasets.registry import dataset_named
from breakeven.scenarios.tables.model import Column, Dropped, Floats, Summary, Table, content_key


def load_dataset(name: str) -> Table:
    """Verify a published set's files and prepare them by its recipe. Nothing is downloaded."""
    dataset = dataset_named(name)
    files = contents(dataset)

    from breakeven.scenarios.datasets.recipes import RECIPES  # it brings pandas

    prepared = RECIPES[dataset.name](files)
    coded = [
        _coded(str(name), values.tolist(), name in prepared.categorical) for name, values in prepared.predictors.items()
    ]
    columns = tuple(column for column, _ in coded)
    x = np.stack([values for _, values in coded], axis=1)
    y = prepared.y.to_numpy(dtype=bool)
    summary = Summary(
        key=content_key(x, y, None, columns),
        rows=len(y),
        events=int(y.sum()),
        outcome=str(prepared.y.name),
        event=prepared.event,
        other=prepared.other,
        dropped=tuple(Dropped(rows=rows, reason=reason) for reason, rows in prepared.dropped.items()),
        columns=columns,
        remarks=(dataset.credit, dataset.terms),
    )
    return Table(x, y, None, summary)


def _coded(name: str, values: list, categorical: bool) -> tuple[Column, Floats]:
    """Levels are in the order of R's factor() in an English locale."""
    distinct, words = set(values), isinstance(values[0], str)
    if not words and not categorical and len(distinct) > 2:
        return Column(name=name, kind="numeric"), np.array(values, dtype=np.float64)
    levels = sorted(distinct, key=str.casefold) if words else sorted(distinct)
    code_of = {level: code for code, level in enumerate(levels)}
    names = tuple(level if words else f"{level:g}" for level in levels)
    column = Column(name=name, kind="binary" if len(levels) == 2 else "categorical", levels=names)
    return column, np.array([code_of[value] for value in values], dtype=np.float64)
