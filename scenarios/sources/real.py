"""One data set, split anew for each seed into a test set and a pool to draw training samples from."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from breakeven.scenarios.base import LARGEST_N, Number, Whole
from breakeven.scenarios.datasets import load_dataset
from breakeven.scenarios.datasets.registry import DATASETS, dataset_named
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.identity import identity, stream
from breakeven.scenarios.sources.files import DataFile, withhold_cells
from breakeven.scenarios.sources.preparation import describe_encoding
from breakeven.scenarios.sources.rows import (
    Floats,
    Ints,
    Outcomes,
    Population,
    RawColumns,
    Rows,
    Sample,
    draw_learnable,
    fixed_signs,
)
from breakeven.scenarios.sources.source import MOST_VALUES_TO_CHECK, Source, keys_for_file
from breakeven.scenarios.sources.splitting import split
from breakeven.scenarios.sources.stated import Stated
from breakeven.scenarios.sources.truth import decode
from breakeven.scenarios.tables.encode import Encoding, fixed_encoding, learn_encoding
from breakeven.scenarios.tables.model import Column, Summary, Table
from breakeven.scenarios.tables.recode import Recoding, learn_recoding
from breakeven.scenarios.wording import counted

MOST_TEST_ROWS = 20_000
LARGEST_DEFAULT_N = 20_000
FEWEST_PER_CLASS = 4
SIZES_BY_DEFAULT = 8


class RealData(Source):
    """A user's file, a published data set, or a data set that is simulated once."""

    estimand = "real"

    kind: Literal["real"] = "real"
    file: DataFile | None = None
    dataset: str | None = None  # a published one
    stand_in: Stated | None = None  # simulated once, with `rows` rows
    rows: Annotated[Whole, Field(ge=20, le=LARGEST_N)] | None = None
    test_share: Annotated[Number, Field(ge=0.05, le=0.9)] = 0.25
    balance: bool = False  # keep the rarer class and as many rows of the other

    @model_validator(mode="after")
    def _can_be_split(self) -> Self:
        if self.file and self.dataset:
            raise ValueError("give either file or dataset.")
        if self.rows and not self.stand_in:
            raise ValueError("rows is for simulated data. Remove it.")
        if self.dataset and self.dataset not in DATASETS:
            raise ScenarioError(f"dataset must be spelt {dataset_named(self.dataset).name}.")
        if self.balance and self.file and self.file.options.group:
            raise ValueError("balance would break up the groups. Remove one of the two.")
        if (rarer := min(self.counts)) < FEWEST_PER_CLASS:
            raise ValueError(f"one class has {rarer} rows; splitting needs at least {FEWEST_PER_CLASS}.")
        withhold_cells(self, "file")
        return self

    @cached_property
    def key(self) -> int:
        return (self.file and self.file.data_key) or super().key

    @cached_property
    def counts(self) -> tuple[int, int]:
        """The numbers of cases and of controls in use."""
        if self.stand_in:
            rows = self.rows or 0
            cases = round((self.rows or 0) * (self.stand_in.prevalence or 0.5))
        elif self.file:
            rows = self.file.summary.rows
            cases = self.file.summary.events
        else:
            rows = DATASETS[self.dataset or ""].rows
            cases = DATASETS[self.dataset or ""].cases
        rarer = min(cases, rows - cases)
        return (rarer, rarer) if self.balance else (cases, rows - cases)

    @property
    def test_rows(self) -> int:
        """The share of the rows that each split holds out, as a count from 2 to MOST_TEST_ROWS."""
        return max(min(int(self.test_share * sum(self.counts)), MOST_TEST_ROWS), 2)

    @property
    def largest_n(self) -> int:
        return min(sum(self.counts) - self.test_rows, LARGEST_N)

    @cached_property
    def width(self) -> int:
        if self.file:
            columns = self.file.summary.columns
            incomplete = sum(column.missing > 0 for column in columns)
            return incomplete + sum(min(max(len(column.levels) - 1, 1), 100) for column in columns)
        return self.stand_in.width if self.stand_in else DATASETS[self.dataset or ""].columns

    @cached_property
    def continuous_columns(self) -> int:
        return (
            sum(column.kind == "numeric" for column in self.file.summary.columns) if self.file else min(self.width, 7)
        )

    def default_sizes(self) -> tuple[int, ...]:
        """Give log-spaced sizes, from one at which three rows of the rarer class are expected to the whole pool."""
        largest = min(self.largest_n, LARGEST_DEFAULT_N)
        smallest = max(min(max(25, 3 * sum(self.counts) / min(self.counts)), largest / 2), 2)
        rounded = (int(float(f"{size:.2g}")) for size in np.geomspace(smallest, largest, SIZES_BY_DEFAULT)[:-1])
        return tuple(sorted({*(size for size in rounded if 2 <= size < largest), largest}))

    def content(self) -> Any:
        """Give what samples depend on. Column names are not part of it, so renaming a column changes no result."""
        if self.file:
            origin: Any = self.file.summary.key
        else:
            origin = [self.stand_in.key, self.rows] if self.stand_in else DATASETS[self.dataset or ""].members
        return [origin, self.test_share, self.balance]

    def deciding(self) -> Any:
        # Stored fits name columns and levels, so those are part of their identity.
        file = self.file
        deciding = [self.content(), file and [(column.name, column.levels) for column in file.summary.columns]]
        if file and file.is_recoded:
            deciding.append([file.encoding_revision, file.as_numbers])
        return deciding

    @property
    def data_file(self) -> DataFile | None:
        return self.file

    @property
    def file_behind(self) -> DataFile | None:
        return self.stand_in.file_behind if self.stand_in else self.file

    @property
    def dataset_name(self) -> str | None:
        return self.dataset

    @property
    def data_rows(self) -> int:
        return sum(self.counts)

    @property
    def predictors(self) -> int:
        """The number of covariates before encoding, where that is known."""
        if self.file:
            return len(self.file.summary.columns)
        return DATASETS[self.dataset].predictors if self.dataset else self.width

    @property
    def table_key(self) -> int | str | None:
        return super().table_key or self.dataset or self.key

    def load_table(self) -> Table:
        if self.file:
            self.file.check_encoding()
            return self.file.load()
        if self.stand_in:
            return _simulated_table(self.stand_in, self.rows or 0)
        return _published_table(self.dataset)

    def population(self, seed: int, table: Table | None = None) -> Population:
        return _population(self, seed, table or self.load_table())

    def predictor_names(self) -> list[str] | None:
        if self.file:
            return [column.name for column in self.file.summary.columns]
        return self.stand_in.predictor_names() if self.stand_in else None

    @property
    def true_width(self) -> int | None:
        return self.stand_in.true_width if self.stand_in else None

    def rows_to_check(self, table: Table | None = None) -> Sample:
        """Give rows with their spikes left in, since not every training sample would find them.

        Of a very large table they are evenly spaced rows, and those with each column's least and greatest value.
        """
        table = table or self.load_table()
        step = 1 + len(table.x) * self.width // MOST_VALUES_TO_CHECK
        extremes = [row for column in table.x.T for row in _extreme_rows(column)]
        rows = np.union1d(np.arange(0, len(table.x), step), extremes)
        encoding = learn_encoding(table.x[rows], table.summary.columns)
        x = encoding.apply(table.x[rows])
        raw = _raw_columns(self, table, table.x[rows], table.x[:0], encoding)
        return Sample(x, table.y[rows], Rows(x[:0], table.y[:0]), 0, encoding.names, raw_columns=lambda: raw)

    def facts(self) -> dict[str, Any]:
        facts = {"covariates": self.predictors, "data_rows": self.data_rows}
        if self.file:
            facts["continuous"] = self.continuous_columns
        return facts

    def scenario_keys(self) -> dict[str, Any]:
        keys = super().scenario_keys()
        if self.file:
            keys |= keys_for_file("file", self.file)
        if self.stand_in:
            del keys["stand_in"]
            keys |= self.stand_in.scenario_keys()
        return keys

    def describe(self) -> str:
        events = counted(self.counts[0], "event")
        if self.balance:
            events = "half of them events"
        elif self.stand_in:
            events = f"about {events}"
        held_out = f"{self.test_rows:,} rows"
        name = f"The {self.dataset} data" if self.dataset else "Simulated once"
        if self.file:
            name = Path(self.file.path).name
            events += f" ({self.file.summary.outcome} = {self.file.summary.event})"
            if self.file.summary.groups:
                held_out = f"up to {held_out}"
        predictors = counted(self.predictors, "predictor")
        return f"{name}: {self.data_rows:,} rows, {events}, {predictors}. Each seed holds out {held_out}."

    def describe_splitting(self) -> str:
        if self.file and self.file.summary.groups:
            summary = self.file.summary
            return (
                f"Each seed splits the {summary.groups:,} groups of {summary.grouped_by} anew into a test set and a "
                "pool, with groups that have an event and groups that have none in proportion. A training sample is "
                "whole groups drawn from the pool without replacement, the last one cut short to give the size."
            )
        first = "keeps the rarer class and as many rows drawn from the other, then " if self.balance else ""
        return (
            f"Each seed {first}splits the rows anew, by class, into a test set and a pool. Training samples are drawn "
            "from the pool without replacement."
        )

    def describe_preparation(self) -> str | None:
        if self.stand_in:
            return self.stand_in.describe_preparation()
        return describe_encoding(self.file) if self.file else None


def _population(data: RealData, seed: int, table: Table) -> Population:
    key = identity(data.content(), seed)
    y = table.y
    groups = table.groups
    columns = table.summary.columns
    per_stratum = min(data.counts) if data.balance else None
    pool, test_rows = split(table, data.outcome, data.test_rows, stream(key, "split"), per_stratum)
    test_x = table.x[test_rows]
    test_y = y[test_rows]
    fixed = fixed_encoding(columns) if data.dataset else None
    fixed_test = Rows(fixed.apply(test_x), test_y) if fixed else None

    def encoding_for(x: Floats, outcomes: Outcomes, own_groups: Ints | None) -> Encoding | Recoding:
        if data.file:
            return learn_recoding(x, outcomes, own_groups, columns, data.file.as_numbers)
        return fixed or learn_encoding(x, columns)

    def sample(n: int, replication: int) -> Sample:
        random = stream(key, "sample", n, replication)

        def draw() -> tuple[Ints, Outcomes]:
            if groups is None:
                drawn = random.choice(pool, n, replace=False)
            else:  # whole groups, as a smaller study would have enrolled them
                turn_of_group = random.permutation(groups.max() + 1)
                drawn = pool[np.argsort(turn_of_group[groups[pool]], kind="stable")[:n]]
            return drawn, y[drawn]

        drawn, outcomes, redraws = draw_learnable(data.outcome, draw)
        x = table.x[drawn]
        own_groups = None if groups is None else groups[drawn]
        encoding = encoding_for(x, outcomes, own_groups)
        return Sample(
            x=encoding.apply(x),
            y=outcomes,
            test=fixed_test or Rows(encoding.apply(test_x), test_y),
            redraws=redraws,
            names=encoding.names,
            groups=own_groups,
            raw_columns=lambda: _raw_columns(data, table, table.x[drawn], test_x, encoding),
            true_columns=data.stand_in.true_columns() if data.stand_in else None,
        )

    if data.dataset:  # the published case studies have many fits and large test sets, and keep their speed
        return Population(key, sample, None, data.outcome)
    people = test_rows if groups is None else groups[test_rows]
    return Population(key, sample, None, data.outcome, fixed_signs(people, len(y), stream(data.content(), "signs")))


def _extreme_rows(column: Floats) -> list[int]:
    return [] if np.isnan(column).all() else [int(np.nanargmin(column)), int(np.nanargmax(column))]


def _raw_columns(data: RealData, table: Table, x: Floats, test_x: Floats, encoding: Encoding | Recoding) -> RawColumns:
    if data.stand_in:  # its table holds encoded columns
        return decode(x, test_x, data.stand_in.kinds)
    columns = table.summary.columns
    levels = {position: column.levels for position, column in enumerate(columns) if column.has_named_levels}
    return RawColumns(x, test_x, tuple(column.name for column in columns), levels, encoding.origins)


@lru_cache(maxsize=1)
def _published_table(name: str) -> Table:
    return load_dataset(name)


def _simulated_table(data: Stated, rows: int) -> Table:
    """Of some draws, take the one whose share of events is nearest to the truth's."""
    population = data.population(0)
    assert population.truth
    expected = rows * (data.prevalence or population.truth.risks.mean())
    tries = 20 if rows < 10_000 else 1
    draws = (population.sample(rows, replication) for replication in range(1, tries + 1))
    sample = min(draws, key=lambda each: abs(data.outcome.events(each.y) - expected))
    is_binary = [np.isin(column, (0, 1)).all() for column in sample.x.T]
    columns = tuple(
        Column(name=name, kind="binary", levels=("0", "1")) if binary else Column(name=name, kind="numeric")
        for name, binary in zip(sample.names, is_binary, strict=True)
    )
    events = data.outcome.events(sample.y)
    summary = Summary(key=data.key, rows=rows, events=events, outcome="y", event="1", other="0", columns=columns)
    return Table(sample.x, sample.y, None, summary)
