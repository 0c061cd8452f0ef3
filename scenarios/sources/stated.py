"""A truth that the user states: named covariates, and terms whose coefficients are the same for every seed."""

from functools import cached_property
from math import log
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from breakeven.scenarios import expressions, rules
from breakeven.scenarios.base import LARGEST_N, Conditions, Name, Number, Whole
from breakeven.scenarios.errors import did_you_mean
from breakeven.scenarios.expressions import BINARY, NUMERIC, Kinds
from breakeven.scenarios.identity import IdentityEntries, identity, stream, without_neutral
from breakeven.scenarios.sources.covariates import MOST_COVARIATES, Correlation, Covariate, names_in
from breakeven.scenarios.sources.drawn import Prevalence, TestRows, TrueAuc
from breakeven.scenarios.sources.files import DataFile, withhold_cells
from breakeven.scenarios.sources.preparation import describe_filling
from breakeven.scenarios.sources.rows import Floats, Ints, Population, Sample, TrueColumns
from breakeven.scenarios.sources.simulating import (
    Draw,
    TrueModel,
    describe_truth,
    kinds_of,
    population_of,
    simulated_model,
)
from breakeven.scenarios.sources.source import MOST_VALUES_TO_CHECK, Source, keys_for_file
from breakeven.scenarios.sources.truth import Columns, Signal, Targets, true_columns
from breakeven.scenarios.tables.encode import learn_encoding
from breakeven.scenarios.tables.model import Table
from breakeven.scenarios.wording import counted

OddsRatio = Annotated[Number, Field(gt=0)]
MOST_ENTRIES = 1000
MOST_TERMS_NAMED = 5
TEST_SHARE = 0.25  # of real covariates' rows
_models: dict[int, tuple[TrueModel, Draw]] = {}


class Stated(Source):
    """Outcomes that are simulated from one stated truth, on simulated or real covariates."""

    estimand = "fixed"

    kind: Literal["stated"] = "stated"
    covariates: Annotated[dict[Name, Covariate], Field(max_length=MOST_ENTRIES)] = {}
    covariates_from: DataFile | None = None
    noise: Annotated[Whole, Field(le=MOST_COVARIATES)] = 0
    correlation: Correlation = 0.0
    correlations: dict[str, Correlation] = {}
    coefficients: dict[str, Number] = {}
    odds_ratios: dict[str, OddsRatio] = {}
    rule: str | None = None
    odds_ratio: OddsRatio | None = None
    intercept: Number | None = None
    prevalence: Prevalence | None = None
    true_auc: TrueAuc | None = None
    test_rows: TestRows = 10_000

    @model_validator(mode="after")
    def _covariates_are_clear(self) -> Self:
        if bool(self.covariates) == bool(self.covariates_from):
            raise ValueError("give either a [covariates] table or covariates_from.")
        if self.covariates_from and (self.noise or self.correlation or self.correlations):
            raise ValueError("real covariates bring their own noise and correlation. Remove those keys.")
        names: set[str] = set()
        for entry in self.entries:
            if twice := names.intersection(names_in(entry)):
                raise ValueError(f"covariates names {min(twice)} twice. Remove one.")
            names.update(names_in(entry))
            if len(names) > MOST_COVARIATES + MOST_ENTRIES:
                raise ValueError(f"with noise there are over {MOST_COVARIATES + MOST_ENTRIES:,} covariates. Use fewer.")
        for pair in self.pairs:
            unknown = pair - self.entries.keys()
            if unknown or len(pair) > 2 or (len(pair) == 1 and len(names_in(min(pair))) == 1):
                hint = did_you_mean(min(unknown), self.entries) if unknown else ""
                raise ValueError(
                    f'correlations takes two entries of [covariates], as "a, b"; found {sorted(pair)}.{hint}'
                )
        return self

    @model_validator(mode="after")
    def _terms_can_be_read(self) -> Self:
        if self.intercept is not None and self.prevalence is not None:
            raise ValueError("intercept and prevalence both set how common the outcome is. Keep one.")
        if (self.rule is None) != (self.odds_ratio is None):
            raise ValueError("rule and odds_ratio go together. For other terms use [odds_ratios].")
        if twice := self.coefficients.keys() & self.odds_ratios.keys():
            raise ValueError(f"{min(twice)} has both a coefficient and an odds ratio. Keep one.")
        kinds = self.kinds
        for key, texts in (
            ("coefficients", self.coefficients),
            ("odds_ratios", self.odds_ratios),
            ("rule", [self.rule]),
        ):
            try:
                for text in texts:
                    if text is not None:
                        (rules.true_terms if key == "rule" else expressions.parse)(text, kinds)
            except ValueError as error:
                raise ValueError(f"{key}: {error}") from None
        withhold_cells(self, "covariates_from", self.terms)
        return self

    @cached_property
    def key(self) -> int:
        return (self.covariates_from and self.covariates_from.data_key) or super().key

    @property
    def entries(self) -> dict[str, Covariate]:
        """The stated covariates, with the noise as one more range of them."""
        return self.covariates | ({f"noise1..noise{self.noise}": Covariate()} if self.noise else {})

    @property
    def pairs(self) -> dict[frozenset[str], float]:
        """The stated correlations, each under the set of the entries that it joins."""
        return {frozenset(map(str.strip, pair.split(","))): value for pair, value in self.correlations.items()}

    @cached_property
    def kinds(self) -> Kinds:
        """The kind of each covariate: numeric, binary, or the levels of a categorical one."""
        if not self.covariates_from:
            return kinds_of(self.entries)
        without_levels = {"numeric": NUMERIC, "binary": BINARY}
        columns = self.covariates_from.summary.columns
        return {column.name: without_levels.get(column.kind, column.levels) for column in columns}

    @property
    def terms(self) -> dict[str, float]:
        """The coefficient of each term, whether it was stated as one, as an odds ratio or as the rule."""
        terms = self.coefficients | {text: log(ratio) for text, ratio in self.odds_ratios.items()}
        if self.rule and self.odds_ratio:
            terms[self.rule] = terms.get(self.rule, 0) + log(self.odds_ratio)
        return terms

    @property
    def true_terms(self) -> list[Conditions]:
        """The terms that raise the risk: under an odds ratio below 1, the terms of the rule's opposite."""
        if not self.rule or not self.odds_ratio:
            return []
        return rules.true_terms(self.rule if self.odds_ratio >= 1 else f"not ({self.rule})", self.kinds)

    @cached_property
    def width(self) -> int:
        return sum(1 if isinstance(kind, str) else len(kind) - 1 for kind in self.kinds.values())

    @cached_property
    def continuous_columns(self) -> int:
        return sum(kind == NUMERIC for kind in self.kinds.values())

    @property
    def largest_n(self) -> int:
        rows = self.covariates_from.summary.rows if self.covariates_from else 0
        return min(rows - int(TEST_SHARE * rows), LARGEST_N) if rows else LARGEST_N

    @property
    def data_file(self) -> DataFile | None:
        return self.covariates_from

    def predictor_names(self) -> list[str]:
        return list(self.kinds)

    @property
    def true_width(self) -> int:
        return len(self.terms)

    def true_columns(self) -> TrueColumns:
        """Make the function that gives a column for each stated term."""
        return true_columns(lambda: self.terms, self.kinds)

    def rows_to_check(self, table: Table | None = None) -> Sample:
        if self.covariates_from:
            return self.population(1, table).sample(min(self.largest_n, MOST_VALUES_TO_CHECK // self.width), 1)
        return super().rows_to_check(table)

    def identity_entries(self) -> IdentityEntries:
        """Give each setting that samples depend on, with the value at which the identity leaves it out."""
        return {
            "covariates": (
                {name: without_neutral(each.identity_entries()) for name, each in self.covariates.items()},
                {},
            ),
            "noise": (self.noise, 0),
            "correlation": (self.correlation, 0.0),
            "correlations": (self.correlations, {}),
            "coefficients": (self.coefficients, {}),
            "odds_ratios": (self.odds_ratios, {}),
            "rule": (self.rule, None),
            "odds_ratio": (self.odds_ratio, None),
            "intercept": (self.intercept, None),
            "prevalence": (self.prevalence, None),
            "true_auc": (self.true_auc, None),
            "test_rows": (self.test_rows, 10_000),
        }

    def deciding(self) -> Any:
        in_order = list(self.kinds.items())  # the order of the covariates matters
        file_key = self.covariates_from.summary.key if self.covariates_from else None
        return [without_neutral(self.identity_entries()), in_order, file_key]

    def population(self, seed: int, table: Table | None = None) -> Population:
        return _population(self, seed, table or self.load_table())

    def scenario_keys(self) -> dict[str, Any]:
        keys = super().scenario_keys()
        if self.covariates_from:
            keys |= keys_for_file("covariates_from", self.covariates_from)
        return keys

    def describe(self) -> str:
        covariates = counted(len(self.kinds) - self.noise, "covariate")
        if self.covariates_from:
            covariates += f" from {Path(self.covariates_from.path).name}"
        terms = "; ".join(list(self.terms)[:MOST_TERMS_NAMED]) or "nothing"
        if len(self.terms) > MOST_TERMS_NAMED:
            terms += f" and {len(self.terms) - MOST_TERMS_NAMED} more"
        if self.odds_ratio:
            terms += f" (odds ratio {self.odds_ratio:g})"
        return describe_truth(
            f"{covariates}. The risk depends on {terms}",
            noise=self.noise,
            correlation=self.correlation,
            targets=Targets(prevalence=self.prevalence, true_auc=self.true_auc),
        )

    def describe_splitting(self) -> str | None:
        if not self.covariates_from:
            return None
        return (
            "Each seed splits the file's rows anew into test rows and a pool, and training rows are drawn from the "
            "pool without replacement. Outcomes are simulated, and test rows may repeat with new ones."
        )

    def describe_preparation(self) -> str | None:
        if not self.covariates_from:
            return None
        return describe_filling(self.covariates_from, "the file, before outcomes were simulated")

    def facts(self) -> dict[str, Any]:
        terms = [[{"covariate": name, "high": high} for name, high in term] for term in self.true_terms]
        return self.model_dump(include={"true_auc", "correlation", "noise"}) | {
            "covariates": len(self.kinds),
            "continuous": self.continuous_columns,
            "true_terms": terms or None,
        }


def _population(data: Stated, seed: int, table: Table | None) -> Population:
    key = identity(data.key, seed)
    prevalence = data.prevalence or (0.5 if data.intercept is None else None)
    targets = Targets(data.intercept, prevalence, data.true_auc)
    if table:
        return _on_real_covariates(data, key, table, targets)
    if data.key not in _models:
        _models[data.key] = simulated_model(data.entries, data.correlation, data.pairs, data.terms, targets, 1_000_000)
    model, draw = _models[data.key]
    return population_of(key, data.outcome, model, draw, draw, data.test_rows, data.true_columns())


def _named_kinds(data: Stated, table: Table) -> Kinds:
    """The scenario names only the levels in its terms. Results may also name the file's common ones."""
    kinds = dict(data.kinds)
    for column in table.summary.columns:
        if column.kind == "categorical":
            levels = zip(column.levels, column.labels, strict=True)
            kinds[column.name] = tuple(level if level in data.kinds[column.name] else label for level, label in levels)
    return kinds


def _on_real_covariates(data: Stated, key: int, table: Table, targets: Targets) -> Population:
    """Training and test rows come from different rows of the file. Test rows may repeat, with fresh outcomes."""
    some = np.sort(stream("calibration").permutation(len(table.x))[:200_000])
    fill = learn_encoding(table.x[some], table.summary.columns).fill

    def columns(rows: Ints) -> Columns:
        x: Floats = table.x[rows]
        return dict(zip(data.kinds, np.where(np.isnan(x), fill, x).T, strict=True))

    kinds = _named_kinds(data, table)
    model = TrueModel.fitted_to(columns(stream("order").permutation(some)), kinds, Signal(data.terms, kinds), targets)
    test, pool = np.split(stream(key, "split").permutation(len(table.x)), [max(int(TEST_SHARE * len(table.x)), 1)])
    return population_of(
        key,
        data.outcome,
        model,
        lambda n, random: columns(random.choice(pool, n, replace=False)),
        lambda n, _: columns(np.resize(test, n)),
        data.test_rows,
        data.true_columns(),
    )
