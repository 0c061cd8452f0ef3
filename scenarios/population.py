"""From any source and a seed to a population."""

from functools import lru_cache

import numpy as np

from breakeven.scenarios.sources import drawn, generated, real, stated, thesis
from breakeven.scenarios.sources.drawn import Simulation
from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.sources.generated import Generated
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.sources.rows import Population
from breakeven.scenarios.sources.stated import Stated
from breakeven.scenarios.spec import Data
from breakeven.scenarios.tables.model import Column, Summary, Table


def file_of(data: Data) -> DataFile | None:
    return data.file if isinstance(data, RealData) else data.covariates_from if isinstance(data, Stated) else None


def file_behind(data: Data) -> DataFile | None:
    """The file that any of the values come from, also by way of a data set that is simulated once."""
    return file_of(data.stand_in if isinstance(data, RealData) and data.stand_in else data)


def is_private(data: Data) -> bool:
    """Whether the rows may be patients'. A user's generator can read anything."""
    return file_behind(data) is not None or isinstance(data, Generated)


def table_key(data: Data) -> int | str | None:
    """What identifies the table that the source needs. None if it needs none."""
    if file := file_of(data):
        return file.model_dump_json(
            include={"digest": True, "options": True, "encoding_revision": True, "summary": {"key"}}
        )
    return data.dataset or data.key if isinstance(data, RealData) else None


def load_table(data: Data) -> Table | None:
    """A run calls this once and shares the table with its workers."""
    if isinstance(data, RealData) and data.file:
        data.file.check_encoding()
    if file := file_of(data):
        return file.load()
    if not isinstance(data, RealData):
        return None
    return _stand_in(data.stand_in, data.rows or 0) if data.stand_in else _dataset(data.dataset)


def generate(data: Data, seed: int, table: Table | None = None) -> Population:
    table = table or load_table(data)
    if isinstance(data, Simulation):
        return thesis.draw_pool(data, seed).population() if data.stream == "r" else drawn.population(data, seed)
    if isinstance(data, Stated):
        return stated.population(data, seed, table)
    if isinstance(data, Generated):
        return generated.population(data, seed)
    assert table
    return real.population(data, seed, table)


@lru_cache(maxsize=1)
def _dataset(name: str) -> Table:
    from breakeven.scenarios.datasets import load_dataset

    return load_dataset(name)


def _stand_in(data: Stated, rows: int) -> Table:
    """Of some draws, the one whose share of events is nearest to the truth's."""
    population = generate(data, 0)
    assert population.truth
    events = rows * (data.prevalence or population.truth.risks.mean())
    draws = (population.sample(rows, replication) for replication in range(1, 21 if rows < 10_000 else 2))
    sample = min(draws, key=lambda each: abs(each.y.sum() - events))
    is_binary = [np.isin(column, (0, 1)).all() for column in sample.x.T]
    columns = tuple(
        Column(name=name, kind="binary", levels=("0", "1")) if binary else Column(name=name, kind="numeric")
        for name, binary in zip(sample.names, is_binary, strict=True)
    )
    summary = Summary(
        key=data.key, rows=rows, events=int(sample.y.sum()), outcome="y", event="1", other="0", columns=columns
    )
    return Table(sample.x, sample.y, None, summary)
