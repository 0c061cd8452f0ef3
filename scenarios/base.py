"""What all specs are made of."""

from abc import abstractmethod
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from breakeven.scenarios.identity import identity

GENERATOR_REVISION = 1  # raise it when the same settings would give other samples
LARGEST_N = 1_000_000

T = TypeVar("T")


def _without_repeats(values: tuple[T, ...]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))


def _printable(name: str) -> str:
    if not name.strip() or not name.isprintable():
        raise ValueError(f"the name {name!r} is blank or has a control character. Rename it.")
    return name


Whole = Annotated[int, Field(strict=True, ge=0)]
Number = Annotated[float, Field(strict=True)]
Name = Annotated[str, AfterValidator(_printable)]
Distinct = Annotated[tuple[T, ...], Field(min_length=1), AfterValidator(_without_repeats)]
Conditions = list[tuple[str, bool]]  # covariate, is high


class Spec(BaseModel):
    """A frozen value that refuses keys it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Source(Spec):
    """Where a scenario's rows come from. Each kind also has `test_rows`."""

    estimand: ClassVar[Literal["drawn", "fixed", "real"]]  # a truth per seed, one truth, or one data set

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
        return LARGEST_N

    @cached_property
    def key(self) -> int:
        return identity(GENERATOR_REVISION, self.deciding())

    def deciding(self) -> Any:
        """All that samples depend on. Keys at their default are left out, so a new key changes no identity."""
        return [type(self).__name__, self.model_dump(mode="json", exclude_defaults=True)]

    def facts(self) -> dict[str, Any]:
        """Its columns in the store's table `definitions`."""
        return {}
