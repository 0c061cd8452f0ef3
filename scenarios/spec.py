"""The validated description of a scenario: its data, its design and its methods' settings."""

from functools import cached_property
from math import comb
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from scenarios.identity import identity

POOL_ROWS = 50_000
MOST_COVARIATES = 1_000
MOST_EFFECTS = 20_000
MOST_REPLICATIONS = 100_000
LARGEST_SEED = 2**31 - 1
GENERATOR_REVISION = 1  # raise it when the same settings would give other samples

T = TypeVar("T")


def _without_repeats(values: tuple[T, ...]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))


def _printable(name: str) -> str:
    if not name.strip() or not name.isprintable():
        raise ValueError(f"the name {name!r} is blank or has a control character. Rename it.")
    return name


Whole = Annotated[int, Field(strict=True, ge=0)]
Name = Annotated[str, AfterValidator(_printable)]
Distinct = Annotated[tuple[T, ...], Field(min_length=1), AfterValidator(_without_repeats)]
Pattern = Literal["A", "B", "C", "D", "E", "F", "G"]


class Spec(BaseModel):
    """A frozen value that refuses keys it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Simulation(Spec):
    """A logistic truth with random coefficients and interactions, drawn anew for each seed."""

    effects: Annotated[tuple[Whole, ...], Field(min_length=1)]
    distinct_coefficients: tuple[Whole, ...]
    outcome_variance: Annotated[float, Field(strict=True, ge=0.005, le=0.25)] = 0.1
    continuous: Whole = 0
    test_rows: Annotated[Whole, Field(ge=100, le=100_000)] = 10_000
    rescale_test: bool = False
    stream: Literal["breakeven", "r"] = "breakeven"
    outcome_columns: Annotated[Whole, Field(le=100)] = 0

    @model_validator(mode="before")
    @classmethod
    def _every_coefficient_distinct_by_default(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"distinct_coefficients": given.get("effects"), **given}

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if not 1 <= self.covariates <= MOST_COVARIATES:
            raise ValueError(f"effects must start with the number of covariates, 1 to {MOST_COVARIATES:,}.")
        if sum(self.effects) > MOST_EFFECTS:
            raise ValueError(f"effects add up to {sum(self.effects):,}; the limit is {MOST_EFFECTS:,}.")
        if len(self.distinct_coefficients) != len(self.effects):
            raise ValueError("distinct_coefficients needs one number for each number in effects.")
        for depth, (count, distinct) in enumerate(zip(self.effects, self.distinct_coefficients, strict=True), start=1):
            if count > (possible := comb(self.covariates, depth)):
                raise ValueError(
                    f"effects asks for {count} {depth}-way interactions, but {self.covariates} covariates "
                    f"have only {possible}. Lower it."
                )
            if not min(1, count) <= distinct <= count:
                raise ValueError(
                    f"distinct_coefficients must be {min(1, count)} to {count} at depth {depth}; found {distinct}."
                )
        if self.continuous > self.covariates:
            raise ValueError(f"continuous must be at most the {self.covariates} covariates.")
        return self

    @property
    def covariates(self) -> int:
        return self.effects[0]

    @property
    def interaction_depth(self) -> int:
        return max(depth for depth, count in enumerate(self.effects, start=1) if count)

    @cached_property
    def key(self) -> int:
        return identity(GENERATOR_REVISION, self.model_dump())


class Design(Spec):
    """Which fits to make: every method on every seed, size and replication."""

    methods: Distinct[str] = ("null", "logistic", "lasso", "spline_logistic", "random_forest", "xgboost")
    sizes: Distinct[Annotated[Whole, Field(ge=2, le=POOL_ROWS)]] = (25, 50, 100, 200, 400, 800, 1600, 3200)
    seeds: Distinct[Annotated[Whole, Field(le=LARGEST_SEED)]] = tuple(range(1, 21))
    replications: Annotated[Whole, Field(ge=1, le=MOST_REPLICATIONS)] = 1

    @property
    def fits(self) -> int:
        return len(self.methods) * len(self.sizes) * len(self.seeds) * self.replications


class Scoring(Spec):
    threshold: Annotated[float, Field(strict=True, gt=0, lt=1)] = 0.5
    risk_clip: Annotated[float, Field(strict=True, ge=1e-12, le=0.05)] = 1e-4  # wherever a logarithm is taken

    @cached_property
    def key(self) -> int:
        return identity(self.model_dump())


class Scenario(Spec):
    name: Name
    catalog: Name
    data: Simulation
    design: Design
    scoring: Scoring = Scoring()
    headline: str = "auc"  # the measure that is shown first
    formula_order: Annotated[Whole, Field(ge=1, le=10)] = 1
    settings: dict[Name, dict[str, Any]] = {}  # per method; the engine knows what each one takes
    published: dict[str, Pattern] = {}
    same_settings_as: str | None = None
    folder: str = ""  # of a user's scenario file: where the paths in it start

    @property
    def formula_columns(self) -> int:
        """How many products of covariates a regression method is given."""
        return sum(comb(self.data.covariates, degree) for degree in range(1, self.formula_order + 1))
