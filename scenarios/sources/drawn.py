"""A truth that each seed draws anew: random coefficients on main effects and on randomly chosen interactions."""

from collections.abc import Iterator
from itertools import product
from math import comb, exp, sqrt
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from breakeven.scenarios.base import LARGEST_N, Number, Whole
from breakeven.scenarios.identity import IdentityEntries, identity, without_neutral
from breakeven.scenarios.sources.covariates import MOST_COVARIATES, Correlation, Covariate
from breakeven.scenarios.sources.draws import Draws
from breakeven.scenarios.sources.effects import draw_effects
from breakeven.scenarios.sources.rows import Population
from breakeven.scenarios.sources.simulating import describe_truth, population_of, simulated_model
from breakeven.scenarios.sources.source import Source
from breakeven.scenarios.sources.thesis import POOL_ROWS, draw_pool
from breakeven.scenarios.sources.truth import Targets, true_columns
from breakeven.scenarios.tables.model import Table
from breakeven.scenarios.wording import counted, listed

Prevalence = Annotated[Number, Field(ge=0.001, le=0.999)]
TrueAuc = Annotated[Number, Field(ge=0.5, le=0.995)]
TestRows = Annotated[Whole, Field(ge=100, le=1_000_000)]

MOST_WITH_EFFECTS = 1_000
MOST_EFFECTS = 20_000
DEEPEST = 20  # covariates in one interaction
LEVELS = ("a", "b", "c", "d")
LOG_SD = 0.8
BEYOND_THE_THESIS = ("noise", "correlation", "skewed", "categorical", "curved", "thresholds", "prevalence", "true_auc")


class Simulation(Source):
    """Simulated data whose terms and coefficients each seed draws anew."""

    estimand = "drawn"

    kind: Literal["drawn"] = "drawn"
    effects: Annotated[tuple[Whole, ...], Field(min_length=1)]
    distinct_coefficients: tuple[Whole, ...]
    continuous: Whole = 0
    skewed: Whole = 0
    curved: Whole = 0
    thresholds: Whole = 0
    categorical: Whole = 0
    noise: Annotated[Whole, Field(le=MOST_COVARIATES)] = 0
    correlation: Correlation = 0.0
    outcome_variance: Annotated[Number, Field(ge=0.001, le=0.25)] | None = None
    true_auc: TrueAuc | None = None
    prevalence: Prevalence | None = None
    test_rows: TestRows = 10_000
    stream: Literal["breakeven", "r"] = "breakeven"
    outcome_columns: Annotated[Whole, Field(le=100)] = 0

    @model_validator(mode="before")
    @classmethod
    def _every_coefficient_distinct_by_default(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"distinct_coefficients": given.get("effects"), **given}

    @model_validator(mode="after")
    def _effects_can_be_drawn(self) -> Self:
        covariates = self.effects[0]
        if not 1 <= covariates <= MOST_WITH_EFFECTS:
            raise ValueError(f"effects must start with the number of covariates, 1 to {MOST_WITH_EFFECTS:,}.")
        if len(self.effects) > DEEPEST:
            raise ValueError(f"effects goes to depth {len(self.effects):,}; the limit is {DEEPEST}. Shorten it.")
        if sum(self.effects) > MOST_EFFECTS:
            raise ValueError(f"effects add up to {sum(self.effects):,}; the limit is {MOST_EFFECTS:,}. Use fewer.")
        if len(self.distinct_coefficients) != len(self.effects):
            raise ValueError("distinct_coefficients needs one number for each number in effects.")
        for depth, (count, distinct) in enumerate(zip(self.effects, self.distinct_coefficients, strict=True), start=1):
            if count > (possible := comb(covariates, depth)):
                raise ValueError(
                    f"effects asks for {count} {depth}-way interactions, but {covariates} covariates "
                    f"have only {possible}. Lower it."
                )
            if not min(1, count) <= distinct <= count:
                raise ValueError(
                    f"distinct_coefficients must be {min(1, count)} to {count} at depth {depth}; found {distinct}."
                )
        return self

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.continuous + self.categorical > self.effects[0]:
            which = "continuous + categorical" if self.categorical else "continuous"
            raise ValueError(f"{which} must be at most the {self.effects[0]} covariates.")
        if max(self.skewed, self.curved + self.thresholds) > self.continuous:
            raise ValueError(
                f"skewed, and curved + thresholds, must be at most continuous, which is {self.continuous}."
            )
        if self.true_auc and self.outcome_variance:
            raise ValueError("true_auc and outcome_variance both set the signal's strength. Keep one.")
        if self.stream == "r" and (extra := [name for name in BEYOND_THE_THESIS if getattr(self, name)]):
            raise ValueError(f"the thesis's generator has no {extra[0]}. Remove stream and outcome_columns.")
        return self

    @property
    def width(self) -> int:
        return self.effects[0] + (len(LEVELS) - 2) * self.categorical + self.noise

    @property
    def continuous_columns(self) -> int:
        return self.continuous + self.noise

    @property
    def largest_n(self) -> int:
        return POOL_ROWS if self.stream == "r" else LARGEST_N

    @property
    def variance(self) -> float:
        """The outcome variance, where no true AUC is given. The default is 0.1 for equal classes."""
        return self.outcome_variance or round(0.4 * (self.prevalence or 0.5) * (1 - (self.prevalence or 0.5)), 12)

    @property
    def targets(self) -> Targets:
        """What each seed's truth is scaled to have."""
        variance = None if self.true_auc else self.variance
        return Targets(prevalence=self.prevalence, true_auc=self.true_auc, outcome_variance=variance)

    @property
    def interaction_depth(self) -> int:
        """The most covariates in any one true effect; 1 means main effects only."""
        return max(depth for depth, count in enumerate(self.effects, start=1) if count)

    def predictor_names(self) -> list[str]:
        with_effects = [f"x{number + 1}" for number in range(self.effects[0])]
        return with_effects + [f"noise{number + 1}" for number in range(self.noise)]

    @property
    def true_width(self) -> int:
        contrasts = len(LEVELS) - 1
        widths = [
            count * contrasts ** min(depth, self.categorical) for depth, count in enumerate(self.effects, start=1)
        ]
        return self.width - self.noise + sum(widths[1:])

    def identity_entries(self) -> IdentityEntries:
        """Give each setting that samples depend on, with the value at which the identity leaves it out."""
        return {
            "effects": (self.effects, None),
            "distinct_coefficients": (self.distinct_coefficients, None),
            "continuous": (self.continuous, 0),
            "skewed": (self.skewed, 0),
            "curved": (self.curved, 0),
            "thresholds": (self.thresholds, 0),
            "categorical": (self.categorical, 0),
            "noise": (self.noise, 0),
            "correlation": (self.correlation, 0.0),
            "outcome_variance": (self.outcome_variance, None),
            "true_auc": (self.true_auc, None),
            "prevalence": (self.prevalence, None),
            "test_rows": (self.test_rows, 10_000),
            "stream": (self.stream, "breakeven"),
            "outcome_columns": (self.outcome_columns, 0),
        }

    def deciding(self) -> Any:
        return ["Simulation", without_neutral(self.identity_entries())]

    def population(self, seed: int, table: Table | None = None) -> Population:
        return draw_pool(self, seed).population() if self.stream == "r" else _population(self, seed)

    def scenario_keys(self) -> dict[str, Any]:
        keys = super().scenario_keys()
        if self.distinct_coefficients == self.effects:
            del keys["distinct_coefficients"]
        return keys

    def describe(self) -> str:
        return describe_truth(
            f"{self._describe_covariates()} with {self._describe_interactions()}",
            noise=self.noise,
            correlation=self.correlation,
            targets=self.targets,
        )

    def _describe_covariates(self) -> str:
        binary = self.effects[0] - self.continuous - self.categorical
        kinds = {"continuous": self.continuous, "categorical": self.categorical, "binary": binary}
        text = listed([f"{count} {kind}" for kind, count in kinds.items() if count])
        text += " covariates" if self.effects[0] > 1 else " covariate"
        shapes = {"skewed": self.skewed, "with a U-shaped effect": self.curved, "with a step": self.thresholds}
        if any(shapes.values()):
            text += f" ({', '.join(f'{count} {shape}' for shape, count in shapes.items() if count)})"
        return text

    def _describe_interactions(self) -> str:
        by_depth = [f"{count} {depth}-way" for depth, count in enumerate(self.effects[1:], start=2) if count]
        text = listed(by_depth) or "no"
        text += " interaction" if sum(self.effects[1:]) == 1 else " interactions"
        if self.distinct_coefficients != self.effects:
            text += f" ({counted(sum(self.distinct_coefficients), 'distinct coefficient')})"
        return text

    def facts(self) -> dict[str, Any]:
        return self.model_dump(include={"effects", "distinct_coefficients", "true_auc", "correlation", "noise"}) | {
            "covariates": self.effects[0] + self.noise,
            "continuous": self.continuous_columns,
            "interaction_depth": self.interaction_depth,
            "outcome_variance": None if self.true_auc else self.variance,
        }


def _population(data: Simulation, seed: int) -> Population:
    """The truth's stream depends on the seed alone, so the scenarios of a sweep differ only in what is swept."""
    draws = Draws(np.random.MT19937(identity("truth", seed)))
    terms, coefficients = draw_effects(data.effects, data.distinct_coefficients, draws)
    kinds = [
        (data.continuous - data.skewed, Covariate()),
        (data.skewed, Covariate(distribution="lognormal", log_sd=LOG_SD)),
        (data.categorical, Covariate(distribution="categorical", levels=LEVELS)),
        (data.effects[0] - data.continuous - data.categorical, Covariate(distribution="sign")),
    ]
    entries = {}
    factors: list[str] = []
    unscored: list[list[str]] = []  # the same factors for a regression, which must estimate the levels' scores
    for count, covariate in kinds:
        names = [f"x{len(factors) + i + 1}" for i in range(count)]
        factors += [_standardised(name, covariate, draws) for name in names]
        unscored += [
            _contrasts(name) if covariate.levels else [_standardised(name, covariate, draws)] for name in names
        ]
        if names:
            entries[f"{names[0]}..{names[-1]}"] = covariate
    if data.noise:
        entries[f"noise1..noise{data.noise}"] = Covariate()
    texts = ["*".join(factors[j] for j in term) for term in terms]
    for j in range(data.curved + data.thresholds):  # each has variance 1 on a normal covariate
        texts[j] = f"({factors[j]}^2 - 1) / sqrt(2)" if j < data.curved else f"2 * ({factors[j]} > 0) - 1"

    model, draw = simulated_model(
        entries, data.correlation, {}, dict(zip(texts, coefficients, strict=True)), data.targets, 100_000
    )

    def terms_to_estimate() -> Iterator[str]:
        shaped = data.curved + data.thresholds
        yield from texts[:shaped]
        for term in terms[shaped:]:
            yield from map("*".join, product(*(unscored[j] for j in term)))

    columns = true_columns(terms_to_estimate, model.kinds)
    return population_of(identity(data.key, seed), data.outcome, model, draw, draw, data.test_rows, columns)


def _contrasts(name: str) -> list[str]:
    """Give the terms of which any scores with mean 0 for a categorical covariate's levels are a weighted sum."""
    return [f"(({name}=={level}) - {1 / len(LEVELS)})" for level in LEVELS[1:]]


def _standardised(name: str, covariate: Covariate, draws: Draws) -> str:
    """The covariate with mean 0 and variance 1. A categorical one gets random scores for its levels."""
    if covariate.levels:
        scores = draws.normal(len(LEVELS))
        scores = (scores - scores.mean()) / scores.std()
        return (
            "(" + "+".join(f"{score:.6f}*({name}=={level})" for score, level in zip(scores, LEVELS, strict=True)) + ")"
        )
    mean = exp(LOG_SD**2 / 2)
    return f"(({name} - {mean}) / {mean * sqrt(exp(LOG_SD**2) - 1)})" if covariate.distribution == "lognormal" else name
