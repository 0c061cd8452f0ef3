"""Populations with a known logistic truth, on simulated or real covariates."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from breakeven.scenarios.expressions import Kinds
from breakeven.scenarios.identity import stream
from breakeven.scenarios.sources import truth
from breakeven.scenarios.sources.covariates import Blocks, Covariate, names_in
from breakeven.scenarios.sources.rows import (
    Floats,
    Outcomes,
    Population,
    Rows,
    Sample,
    Truth,
    risks_of,
    with_both_classes,
)
from breakeven.scenarios.sources.truth import Columns, Signal, Targets

Draw = Callable[[int, np.random.Generator], Columns]
CALIBRATION_VALUES = 4_000_000  # rows × covariates with an effect


@dataclass(frozen=True)
class Model:
    kinds: Kinds
    signal: Signal
    intercept: float
    scale: float
    unexpressed: list[float]

    @classmethod
    def fitted_to(cls, columns: Columns, kinds: Kinds, signal: Signal, targets: Targets) -> "Model":
        values = signal(columns)
        used = truth.encode({name: column for name, column in columns.items() if name in signal.covariates}, kinds)
        return cls(kinds, signal, *truth.calibrate(values, targets), truth.unexpressed(list(used.values()), values))

    def risks(self, columns: Columns) -> Floats:
        return risks_of(self.intercept + self.scale * self.signal(columns))


def kinds_of(entries: Mapping[str, Covariate]) -> Kinds:
    return {name: covariate.kind for entry, covariate in entries.items() for name in names_in(entry)}


def simulated_model(
    entries: Mapping[str, Covariate],
    overall: float,
    pairs: Mapping[frozenset[str], float],
    terms: Mapping[str, float],
    targets: Targets,
    most_rows: int,
) -> tuple[Model, Draw]:
    kinds = kinds_of(entries)
    signal, blocks = Signal(terms, kinds), Blocks(entries, overall, pairs)
    used = {entry: each for entry, each in entries.items() if signal.covariates.intersection(names_in(entry))}
    used = used or dict([next(iter(entries.items()))])
    rows = int(np.clip(CALIBRATION_VALUES // len(kinds_of(used)), 20_000, most_rows))
    columns = Blocks(used, overall, pairs).draw(rows, stream("calibration"))
    return Model.fitted_to(columns, kinds, signal, targets), blocks.draw


def population_of(key: int, model: Model, draw: Draw, draw_test: Draw, test_rows: int) -> Population:
    def matrix(columns: Columns) -> tuple[Floats, tuple[str, ...]]:
        encoded = truth.encode(columns, model.kinds)
        return np.stack(list(encoded.values()), axis=1), tuple(encoded)

    random = stream(key, "test")
    columns = draw_test(test_rows, random)
    (x, names), risks = matrix(columns), model.risks(columns)
    test = Rows(x, random.random(test_rows) < risks)

    def sample(n: int, replication: int) -> Sample:
        random = stream(key, "sample", n, replication)

        def rows() -> tuple[Columns, Outcomes]:
            drawn = draw(n, random)
            return drawn, random.random(n) < model.risks(drawn)

        drawn, y, redraws = with_both_classes(rows)
        return Sample(matrix(drawn)[0], y, test, redraws, names)

    return Population(key, sample, Truth(test.y, risks, model.unexpressed))
