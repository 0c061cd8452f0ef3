"""What every method is given and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from breakeven.scenarios.base import Spec
from breakeven.scenarios.identity import stream
from breakeven.scenarios.outcomes.binary import BINARY, LossName
from breakeven.scenarios.outcomes.contract import Floats, Ints, Outcome, Outcomes
from breakeven.scenarios.sources.rows import Levels
from breakeven.scenarios.spec import Scoring
from breakeven.scenarios.user_code import UserCode

Family = Literal["regression", "ml", "baseline"]
Chance = Annotated[float, Field(strict=True, ge=0, le=1)]
Share = Annotated[float, Field(strict=True, gt=0, le=1)]
Count = Annotated[int, Field(strict=True, ge=1, le=100_000)]
Positive = Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)]
NotNegative = Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]
Candidate = dict[str, Any]


class CannotFit(Exception):
    """The method has no answer for this sample. The message is stored as the cause."""


@dataclass(frozen=True)
class Problem:
    """A training sample and the rows to predict. A method never sees their outcomes."""

    x: Floats
    y: Outcomes
    x_new: Floats
    formula_order: int
    key: int  # the cell's identity
    scoring: Scoring = field(default_factory=Scoring)
    groups: Ints | None = None  # rows of one group stay in one fold
    names: tuple[str, ...] = ()
    levels: Levels = field(default_factory=dict)  # only for an estimator that asked for raw columns
    outcome: Outcome = BINARY

    def name(self, column: int) -> str:
        """Give the name of the column at this position."""
        return self.names[column] if self.names else f"x{column + 1}"

    def stream(self, *purpose: object) -> np.random.Generator:
        """Give the cell's random stream for a purpose. It is the same for every method."""
        return stream(self.key, *purpose)


@dataclass(frozen=True)
class Tuning:
    """The candidates, simplest first, and their held-out losses; None where there was nothing to compare."""

    candidates: Sequence[Candidate]
    losses: Floats | None = None

    @property
    def place(self) -> int:
        """The place of the first candidate with the least loss. Rounding in a mean does not break a tie."""
        return 0 if self.losses is None else int(np.argmax(self.losses <= self.losses.min() + 1e-12))

    @property
    def best(self) -> Candidate:
        """The candidate that the tuning chose."""
        return self.candidates[self.place]


@dataclass(frozen=True)
class Prediction:
    """What a method predicts for the new rows, and how it got there."""

    risks: Floats
    params: Candidate = field(default_factory=dict)  # the hyperparameters that it was fitted with
    notes: tuple[str, ...] = ()
    tuning: Tuning | None = None
    margins: Floats | None = None  # where their sign, and not the risk, is the label at a threshold of one half
    terms: Sequence[Sequence["Condition"]] | None = None  # the interactions that it found to raise risk
    model: str | None = None  # its tree or rule, as lines of text


class Condition(NamedTuple):
    """One covariate being high or low, as part of a term."""

    covariate: str
    high: bool
    cut: float | None = None  # in the covariate's own units; None for a binary one


@dataclass(frozen=True)
class Shape:
    """What the time of a fit depends on."""

    n: int
    covariates: int
    continuous: int
    columns: int  # of the regression formula
    test_rows: int


class Range(Spec):
    """Candidates are drawn from it at random."""

    low: float
    high: float
    log: bool = False
    integer: bool = False

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.low > self.high or (self.log and self.low <= 0):
            raise ValueError("a range needs low ≤ high, and low above 0 if log is true.")
        return self


Space = tuple[Any, ...] | Range | str  # values, a range, or the name of one of the parameter's rules


@dataclass(frozen=True)
class Parameter:
    """A method's hyperparameter, and the values that are tried by default."""

    kind: Any  # the type of one value, for pydantic
    default: Space
    rules: Mapping[str, Callable[[Problem], Space] | None] = field(default_factory=dict)  # None: the method's own
    larger_is_simpler: bool = False
    tunable: bool = True
    single_value_rules: tuple[str, ...] = ()  # the rules that leave nothing to search
    range_rules: tuple[str, ...] = ()  # the rules that give a range to draw from
    is_reported: bool = True  # False if the report's sentence on tuning says what came of it


def fixed(kind: Any, default: Any) -> Parameter:
    """Make a parameter that can be set but not searched."""
    return Parameter(kind, (default,), tunable=False)


class TuningRules(Spec):
    """How a method is tuned and its ties are broken."""

    tie_positive: Chance = 0.5  # that a risk exactly at the threshold is labelled positive
    tune_on: LossName = "log_loss"
    folds: Annotated[Count, Field(ge=2, le=100)] = 5
    stratified: bool = True
    candidates: Annotated[Count, Field(le=1000)] = 15  # how many are drawn, if any parameter has a range


class Settings(TuningRules):
    """All that a scenario decides about how a method is fitted."""

    model_config = ConfigDict(ser_json_inf_nan="constants")  # `C = inf` would otherwise be stored as null

    space: dict[str, Space] = {}  # for every parameter
    estimator: UserCode | None = None
    inner_estimators: dict[str, UserCode] | None = None  # those that its parameters name, by reference
    scored_on: Literal["test", "all rows"] = "test"
    standardise: bool = False  # the columns that a user's estimator is given
    columns: Literal["encoded", "raw"] = "encoded"  # likewise
    formula: str | None = None  # as it was typed; the method is given its design matrix

    def users_code(self) -> list[UserCode]:
        """List the estimator and those inside it. A built-in method has none."""
        return [self.estimator, *(self.inner_estimators or {}).values()] if self.estimator else []

    def value(self, name: str) -> Any:
        """Give the value of a parameter that cannot be tuned."""
        return self.space[name][0]  # type: ignore[index]


@dataclass(frozen=True, kw_only=True)
class Library:
    """A library with compiled parts, which an installation can have and yet be unable to load."""

    title: str
    statement: str  # succeeds if the library works
    remedy: str


def _never(*_: object, **__: object) -> bool:
    return False


@dataclass(frozen=True, kw_only=True)
class Method:
    """A learner, with all that the engine, the views and the report need to know about it."""

    name: str
    title: str  # as it stands within a sentence, with its article
    letter: str  # marks its curve; no other method has it
    description: str  # one sentence that says what it is
    family: Family
    revision: int  # raise it when the same problem and settings would give other risks
    fit: Callable[[Problem, Settings], Prediction]
    seconds: Callable[[Shape, Settings], float]  # a rough guess, which a run corrects as it measures
    parameters: Mapping[str, Parameter] = field(default_factory=dict)  # in the order in which they break ties
    largest_n: int | None = None
    trials: Sequence[dict[str, Any]] = ()  # settings that reach kernels which the defaults do not
    library: Library | None = None  # one that may fail to load, in which case a run leaves the method out

    uses_formula: bool = False
    finds_interactions: bool = False  # its predictions have `terms` and a `model`
    plain: bool = False  # regression by maximum likelihood, against which the gain from a penalty is measured
    penalised: bool = False  # that same regression with a tuned penalty, and no other change
    standardises: bool = False  # whatever its settings say
    remarks: tuple[str, ...] = ()  # sentences that the report adds to its settings

    # These two are asked about a search space, which may be the JSON that the store holds.
    stops_early: Callable[[Mapping[str, Any]], bool] = (
        _never  # cross-validation picks its rounds, even with one candidate
    )
    tunes_out_of_bag: Callable[..., bool] = _never  # also takes the keyword `is_grouped`
