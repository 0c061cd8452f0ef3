"""What the preview says will be done about a file's missing values, spikes and codes."""

import numpy as np

from breakeven.engine.words import listed
from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.tables.evidence import codes_needing_indicators
from breakeven.scenarios.tables.model import Floats
from breakeven.scenarios.tables.numbers import spelt
from breakeven.scenarios.tables.recode import find_spikes, searched_columns

MOST_ROWS = 20_000
MOST_NAMED = 12


def describe_recoding(file: DataFile) -> list[str]:
    """Say what the rules find in the file's rows. It quotes cells, so it is for the screen alone."""
    if not file.is_recoded or file.what_changed():
        return []
    table = file.load()
    columns = table.summary.columns
    step = -(-len(table.y) // MOST_ROWS)
    x, y = table.x[::step], table.y[::step]
    groups = None if table.groups is None else table.groups[::step]

    set_apart = []
    piled = []
    coded = []
    for position in searched_columns(columns, file.as_numbers):
        name = columns[position].name
        own = x[:, position]
        isolated, piles = find_spikes(own, y)
        rest = ~np.isnan(own) & ~np.isin(own, [*isolated, *piles])
        if len(isolated):
            set_apart.append(_with_values(name, isolated))
        if len(piles):
            piled.append(_with_values(name, piles))
        if len(codes_needing_indicators(own[rest], y[rest], None if groups is None else groups[rest])):
            coded.append(name)

    lines = []
    if set_apart:
        lines.append(f"Values far from the rest are set apart and filled in, like missing ones: {_some(set_apart)}.")
    if piled:
        lines.append(f"Values that stand out but may be real are kept, and can get an indicator: {_some(piled)}.")
    if coded:
        lines.append(f"Risk does not follow the order of the values, so each can be fitted alone: {_some(coded)}.")
    if lines:
        lines.append(
            "Each training sample decides this anew. To take a column as plain numbers, give --numeric COLUMN."
        )
    if set_apart or any(column.missing for column in columns):
        lines.append("Methods are told which values were filled in; in a small sample, only where that predicts.")
    return lines


def _with_values(name: str, values: Floats) -> str:
    return f"{name} ({', '.join(map(spelt, values))})"


def _some(names: list[str]) -> str:
    if len(names) > MOST_NAMED:
        return listed([*names[:MOST_NAMED], f"{len(names) - MOST_NAMED:,} more columns"])
    return listed(names)
