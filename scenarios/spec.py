"""The validated description of a scenario: its data, its design and its methods' settings."""

import math
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field

from breakeven.scenarios.base import LARGEST_N, Distinct, Name, Number, Spec, Whole
from breakeven.scenarios.identity import identity
from breakeven.scenarios.outcomes.binary import BINARY
from breakeven.scenarios.sources.drawn import Simulation
from breakeven.scenarios.sources.generated import Generated
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.sources.source import DEFAULT_SIZES
from breakeven.scenarios.sources.stated import Stated

MOST_REPLICATIONS = 100_000
LARGEST_SEED = 2**31 - 1

Data = Simulation | Stated | Generated | RealData
Pattern = Literal["A", "B", "C", "D", "E", "F", "G"]


def _with_one_nan(value: Any) -> Any:
    """A table that holds NaN equals another only if both hold the very same NaN object."""
    if isinstance(value, dict):
        return {key: _with_one_nan(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_one_nan(each) for each in value]
    return math.nan if isinstance(value, float) and math.isnan(value) else value


MethodSettings = Annotated[dict[str, Any], AfterValidator(_with_one_nan)]


class Design(Spec):
    """Which fits to make: every method on every seed, size and replication."""

    methods: Distinct[str] = ("null", "logistic", "lasso", "spline_logistic", "random_forest", "xgboost")
    sizes: Distinct[Annotated[Whole, Field(ge=2, le=LARGEST_N)]] = DEFAULT_SIZES
    seeds: Distinct[Annotated[Whole, Field(le=LARGEST_SEED)]] = tuple(range(1, 21))
    replications: Annotated[Whole, Field(ge=1, le=MOST_REPLICATIONS)] = 1

    @property
    def fits(self) -> int:
        """The number of fits in the whole design."""
        return len(self.methods) * len(self.sizes) * len(self.seeds) * self.replications


class Scoring(Spec):
    """The settings that measures depend on."""

    threshold: Annotated[Number, Field(gt=0, lt=1)] = 0.5
    risk_clip: Annotated[Number, Field(ge=1e-12, le=0.05)] = 1e-4  # wherever a logarithm is taken

    @cached_property
    def key(self) -> int:
        """A hash of the threshold and the clip, since a fit's measures depend on both."""
        return identity({"threshold": self.threshold, "risk_clip": self.risk_clip})


class Scenario(Spec):
    """One question: its data, the fits to make, and how they are scored."""

    model_config = ConfigDict(ser_json_inf_nan="constants")  # `C = inf` would otherwise come back as null

    name: Name
    catalog: Name
    about: str = ""
    data: Annotated[Data, Field(discriminator="kind")]
    design: Design
    scoring: Scoring = Scoring()
    headline: str = BINARY.headline  # the measure that is shown first
    margin: Annotated[Number, Field(gt=0, le=1000)] | None = None  # the least gain in it that would justify ML
    adds_seeds: bool = False  # whether a run adds seeds where they narrow the answer: true unless seeds were given
    formula_order: Annotated[Whole, Field(ge=1, le=10)] = 1
    settings: dict[Name, MethodSettings] = {}  # per method; the engine knows what each one takes
    published: dict[str, Pattern] = {}
    same_settings_as: str | None = None
    factors: dict[str, str] = {}  # its place in a sweep
    folder: str = ""  # of a user's scenario file: where the paths in it start

    @property
    def formula_columns(self) -> int:
        """How many products of covariates a regression method is given."""
        return sum(math.comb(self.data.width, degree) for degree in range(1, self.formula_order + 1))
