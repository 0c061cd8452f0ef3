"""What all specs are made of."""

from abc import abstractmethod
from functools import cached_property
from typing import Annotated, Any, TypeVar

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


class Identified(Spec):
    """A description of data, whose key stands for the samples that it gives."""

    @cached_property
    def key(self) -> int:
        """The identity under which its fits are stored."""
        return identity(GENERATOR_REVISION, self.deciding())

    @abstractmethod
    def deciding(self) -> Any:
        """Give all that samples depend on, as JSON values.

        Names are written out here and not taken from the class or its fields, so that a rename orphans no fit.
        """
