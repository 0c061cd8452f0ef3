"""One data set, split anew for each seed into a test set and a pool to draw training samples from."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from breakeven.scenarios.base import LARGEST_N, Number, Source, Whole
from breakeven.scenarios.datasets.registry import DATASETS, dataset_named
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.identity import identity, stream
from breakeven.scenarios.sources.files import DataFile, withhold_cells
from breakeven.scenarios.sources.rows import Ints, Outcomes, Population, Rows, Sample, with_both_classes
from breakeven.scenarios.sources.stated import Stated
from breakeven.scenarios.tables.encode import Encoding, fixed_encoding, learn_encoding
from breakeven.scenarios.tables.model import Table
from breakeven.scenarios.tables.recode import Recoding, learn_recoding

MOST_TEST_ROWS = 20_000
LARGEST_DEFAULT_N = 20_000
FEWEST_PER_CLASS = 4
DEFAULT_SIZES = 8


class RealData(Source):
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
        """Cases and controls in use."""
        if self.stand_in:
            rows, cases = self.rows or 0, round((self.rows or 0) * (self.stand_in.prevalence or 0.5))
        elif self.file:
            rows, cases = self.file.summary.rows, self.file.summary.events
        else:
            rows, cases = DATASETS[self.dataset or ""].rows, DATASETS[self.dataset or ""].cases
        return (min(cases, rows - cases),) * 2 if self.balance else (cases, rows - cases)

    @property
    def test_rows(self) -> int:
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
        """Log-spaced, from a size at which three rows of the rarer class are expected up to the whole pool."""
        largest = min(self.largest_n, LARGEST_DEFAULT_N)
        smallest = max(min(max(25, 3 * sum(self.counts) / min(self.counts)), largest / 2), 2)
        rounded = (int(float(f"{size:.2g}")) for size in np.geomspace(smallest, largest, DEFAULT_SIZES)[:-1])
        return tuple(sorted({*(size for size in rounded if 2 <= size < largest), largest}))

    def content(self) -> Any:
        """What samples depend on. Column names are not part of it, so renaming a column changes no result."""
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

    def facts(self) -> dict[str, Any]:
        named = len(self.file.summary.columns) if self.file else self.dataset and DATASETS[self.dataset].predictors
        return {"covariates": named or self.width, "data_rows": sum(self.counts)} | (
            {"continuous": self.continuous_columns} if self.file else {}
        )


def population(data: RealData, seed: int, table: Table) -> Population:
    key = identity(data.content(), seed)
    random, y = stream(key, "split"), table.y
    rows = random.permutation(len(y))
    if data.balance:
        rows = random.permutation(
            np.concatenate([rows[y[rows] == value][: min(data.counts)] for value in (True, False)])
        )
    groups = table.groups
    in_test = (
        _test_rows(y[rows], data.test_rows)
        if groups is None
        else _test_groups(y[rows], groups[rows], data.test_rows, random)
    )
    pool, test_x, test_y = rows[~in_test], table.x[rows[in_test]], y[rows[in_test]]
    fixed = fixed_encoding(table.summary.columns) if data.dataset else None
    fixed_test = fixed and Rows(fixed.apply(test_x), test_y)

    def encoding_for(drawn: Ints, own_groups: Ints | None) -> Encoding | Recoding:
        if data.file:
            return learn_recoding(table.x[drawn], y[drawn], own_groups, table.summary.columns, data.file.as_numbers)
        return fixed or learn_encoding(table.x[drawn], table.summary.columns)

    def sample(n: int, replication: int) -> Sample:
        random = stream(key, "sample", n, replication)

        def draw() -> tuple[Ints, Outcomes]:
            if groups is None:
                drawn = random.choice(pool, n, replace=False)
            else:  # whole groups, as a smaller study would have enrolled them
                drawn = pool[np.argsort(random.permutation(groups.max() + 1)[groups[pool]], kind="stable")[:n]]
            return drawn, y[drawn]

        drawn, outcomes, redraws = with_both_classes(draw)
        own_groups = None if groups is None else groups[drawn]
        encoding = encoding_for(drawn, own_groups)
        test = fixed_test or Rows(encoding.apply(test_x), test_y)
        return Sample(encoding.apply(table.x[drawn]), outcomes, test, redraws, encoding.names, own_groups)

    return Population(key, sample, None)


def _test_rows(y: Outcomes, size: int) -> Outcomes:
    """The first rows of each class, in proportion, leaving both classes on both sides."""
    cases = int(np.clip(round(size * y.mean()), max(1, size - (~y).sum() + 1), min(y.sum(), size) - 1))
    return np.where(y, y.cumsum() <= cases, (~y).cumsum() <= size - cases)


def _test_groups(y: Outcomes, groups: Ints, size: int, random: np.random.Generator) -> Outcomes:
    """Whole groups, up to the size, with and without cases in proportion."""
    sizes, cases = np.bincount(groups), np.bincount(groups, y)
    for _ in range(200):
        order = random.permutation(len(sizes))
        place = np.empty(len(sizes))
        for kind in (cases[order] > 0, cases[order] == 0):
            place[order[kind]] = (np.arange(kind.sum()) + random.random()) / max(kind.sum(), 1)
        order = np.argsort(place)
        order = order[sizes[order] <= size]
        in_test = np.isin(groups, order[sizes[order].cumsum() <= size])
        if all(0 < y[side].sum() < side.sum() for side in (in_test, ~in_test)):
            return in_test
    raise ScenarioError("The groups cannot be split so that both sides have both classes. Check the group column.")
