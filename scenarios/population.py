"""Functions that are now methods of `Source`."""  # SWEEP: use those methods, and remove this file

from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.sources.rows import Population
from breakeven.scenarios.sources.source import Source
from breakeven.scenarios.tables.model import Table


def file_of(data: Source) -> DataFile | None:  # SWEEP: use data.data_file
    return data.data_file


def file_behind(data: Source) -> DataFile | None:  # SWEEP: use data.file_behind
    return data.file_behind


def is_private(data: Source) -> bool:  # SWEEP: use data.is_private
    return data.is_private


def table_key(data: Source) -> int | str | None:  # SWEEP: use data.table_key
    return data.table_key


def load_table(data: Source) -> Table | None:  # SWEEP: use data.load_table()
    return data.load_table()


def generate(
    data: Source, seed: int, table: Table | None = None
) -> Population:  # SWEEP: use data.population(seed, table)
    return data.population(seed, table)
