"""Populations with a known logistic truth, on simulated or real covariates."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from breakeven.scenarios.expressions import Kinds
from breakeven.scenarios.identity import stream
from breakeven.scenarios.outcomes.contract import Outcome
from breakeven.scenarios.sources import truth
from breakeven.scenarios.sources.covariates import Blocks, Covariate, names_in
from breakeven.scenarios.sources.rows import (
    Floats,
    Outcomes,
    Population,
    Rows,
    Sample,
    TrueColumns,
    Truth,
    draw_learnable,
    risks_of,
)
from breakeven.scenarios.sources.truth import Columns, Signal, Targets
from breakeven.scenarios.wording import counted

Draw = Callable[[int, np.random.Generator], Columns]
CALIBRATION_VALUES = 4_000_000  # rows × covariates with an effect


@dataclass(frozen=True)
class TrueModel:
    """The logistic model from which outcomes are simulated."""

    kinds: Kinds
    signal: Signal
    intercept: float
    scale: float
    unexpressed: list[float]

    @classmethod
    def fitted_to(cls, columns: Columns, kinds: Kinds, signal: Signal, targets: Targets) -> "TrueModel":
        """Find the intercept and scale with which the signal meets the targets in these rows."""
        values = signal(columns)
        used = truth.encode({name: column for name, column in columns.items() if name in signal.covariates}, kinds)
        return cls(kinds, signal, *truth.calibrate(values, targets), truth.unexpressed(list(used.values()), values))

    def risks(self, columns: Columns) -> Floats:
        """Give each row's true probability of the event."""
        return risks_of(self.intercept + self.scale * self.signal(columns))


def kinds_of(entries: Mapping[str, Covariate]) -> Kinds:
    """Give the kind of each covariate, with ranges written out."""
    return {name: covariate.kind for entry, covariate in entries.items() for name in names_in(entry)}


def simulated_model(
    entries: Mapping[str, Covariate],
    overall: float,
    pairs: Mapping[frozenset[str], float],
    terms: Mapping[str, float],
    targets: Targets,
    most_rows: int,
) -> tuple[TrueModel, Draw]:
    """Give the truth with these terms, scaled to the targets, and the function that draws its covariates."""
    kinds = kinds_of(entries)
    signal = Signal(terms, kinds)
    blocks = Blocks(entries, overall, pairs)
    used = {entry: each for entry, each in entries.items() if signal.covariates.intersection(names_in(entry))}
    used = used or dict([next(iter(entries.items()))])
    rows = int(np.clip(CALIBRATION_VALUES // len(kinds_of(used)), 20_000, most_rows))
    columns = Blocks(used, overall, pairs).draw(rows, stream("calibration"))
    return TrueModel.fitted_to(columns, kinds, signal, targets), blocks.draw


def population_of(
    key: int, outcome: Outcome, model: TrueModel, draw: Draw, draw_test: Draw, test_rows: int, true_columns: TrueColumns
) -> Population:
    """Draw a test set, and give the means to draw training samples, with outcomes that follow the model."""

    def matrix(columns: Columns) -> tuple[Floats, tuple[str, ...]]:
        encoded = truth.encode(columns, model.kinds)
        return np.stack(list(encoded.values()), axis=1), tuple(encoded)

    random = stream(key, "test")
    columns = draw_test(test_rows, random)
    x_test, names = matrix(columns)
    risks = model.risks(columns)
    test = Rows(x_test, outcome.draw(risks, random))

    def sample(n: int, replication: int) -> Sample:
        random = stream(key, "sample", n, replication)

        def rows() -> tuple[Columns, Outcomes]:
            drawn = draw(n, random)
            return drawn, outcome.draw(model.risks(drawn), random)

        drawn, y, redraws = draw_learnable(outcome, rows)
        x, _ = matrix(drawn)
        return Sample(
            x,
            y,
            test,
            redraws,
            names,
            raw_columns=lambda: truth.decode(x, x_test, model.kinds),
            true_columns=true_columns,
        )

    return Population(key, sample, Truth(test.y, risks, model.unexpressed), outcome)


def describe_truth(terms: str, *, noise: int, correlation: float, targets: Targets) -> str:
    """Follow the words on a truth's terms with a sentence on its other settings, if it has any."""
    settings = []
    if noise:
        settings.append(f"noise from {counted(noise, 'more covariate')}")
    if correlation:
        settings.append(f"correlation {correlation:g}")
    if targets.prevalence:
        settings.append(f"prevalence {targets.prevalence}")
    if targets.true_auc:
        settings.append(f"true AUC {targets.true_auc}")
    if targets.outcome_variance:
        settings.append(f"outcome variance {targets.outcome_variance:g}")
    if not settings:
        return f"{terms}."
    sentence = ", ".join(settings)
    return f"{terms}. {sentence[0].upper()}{sentence[1:]}."
