"""What the rest of Breakeven asks of a source of rows, whatever its kind."""

from abc import abstractmethod
from typing import Any, ClassVar, Literal

from breakeven.scenarios.base import LARGEST_N, Identified
from breakeven.scenarios.outcomes.binary import BINARY
from breakeven.scenarios.outcomes.contract import Outcome
from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.sources.rows import Population, Sample
from breakeven.scenarios.tables.model import Table
from breakeven.scenarios.user_code import UserCode

DEFAULT_SIZES = (25, 50, 100, 200, 400, 800, 1600, 3200)
ROWS_TO_CHECK = 1000  # of simulated data, besides a test set
MOST_VALUES_TO_CHECK = 20_000_000  # rows × columns


class Source(Identified):
    """Where a scenario's rows come from. Each kind also has `test_rows`."""

    estimand: ClassVar[Literal["drawn", "fixed", "real"]]  # a truth per seed, one truth, or one data set

    @property
    def outcome(self) -> Outcome:
        """The kind of outcome that its rows have."""
        return BINARY

    @property
    @abstractmethod
    def width(self) -> int:
        """How many columns methods get, or a fair guess where only the data can tell."""

    @property
    @abstractmethod
    def continuous_columns(self) -> int:
        """How many of them have more than two values."""

    @property
    def largest_n(self) -> int:
        """The largest training sample that it can give."""
        return LARGEST_N

    def default_sizes(self) -> tuple[int, ...]:
        """Give the training sizes for a scenario that names none."""
        return tuple(min(size, self.largest_n) for size in DEFAULT_SIZES)

    # What a regression formula needs to know.

    def predictor_names(self) -> list[str] | None:
        """Name its predictors, if that can be done without any rows."""
        return None

    @property
    def true_width(self) -> int | None:
        """The most columns that the terms of its true model can have. It is None if no such terms are known."""
        return None

    def rows_to_check(self, table: Table | None = None) -> Sample:
        """Give rows on which to try a formula: all that there are, unless that is too many."""
        return self.population(1, table).sample(ROWS_TO_CHECK, 1)

    # Where the rows come from.

    @property
    def data_file(self) -> DataFile | None:
        """The user's file from which its rows or covariates are taken."""
        return None

    @property
    def file_behind(self) -> DataFile | None:
        """The file that any of the values come from, also by way of a data set that is simulated once."""
        return self.data_file

    @property
    def dataset_name(self) -> str | None:
        """The published data set that it needs."""
        return None

    @property
    def data_rows(self) -> int | None:
        """The number of rows in use, if it is one data set that each seed splits anew."""
        return None

    @property
    def is_private(self) -> bool:
        """Whether the rows may be patients'."""
        return self.file_behind is not None

    def users_code(self) -> list[UserCode]:
        """List the user's functions that it calls."""
        return []

    # The rows themselves.

    @property
    def table_key(self) -> int | str | None:
        """What identifies the table that it needs. It is None if it needs none."""
        if self.data_file is None:
            return None
        return self.data_file.model_dump_json(
            include={"digest": True, "options": True, "encoding_revision": True, "summary": {"key"}}
        )

    def load_table(self) -> Table | None:
        """Read the table that it needs. A run calls this once and shares the table with its workers."""
        return self.data_file.load() if self.data_file else None

    @abstractmethod
    def population(self, seed: int, table: Table | None = None) -> Population:
        """Make one seed's data. It loads its table unless that is given."""

    # How it is stored, written and reported. Its words may have users' text, which the caller must make printable.

    def facts(self) -> dict[str, Any]:
        """Give its columns in the store's table `definitions`."""
        return {}

    def scenario_keys(self) -> dict[str, Any]:
        """Give the keys with which a scenario file in any folder would ask for it."""
        return self.model_dump(mode="json", exclude_defaults=True)

    @abstractmethod
    def describe(self) -> str:
        """Say in a sentence or two what the data are."""

    def describe_splitting(self) -> str | None:
        """Say how a seed divides the rows of a file or a data set, if it has one."""
        return None

    def describe_preparation(self) -> str | None:
        """Say what is done to a file's columns before methods get them, if anything."""
        return None


def keys_for_file(key: str, file: DataFile) -> dict[str, Any]:
    """Give the scenario keys that name a file under `key` and say how to read it."""
    return {key: file.path} | file.options.model_dump(mode="json", exclude_defaults=True)
