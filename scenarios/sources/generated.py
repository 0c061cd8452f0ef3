"""Rows from the user's own function."""

from typing import Any, Literal

import numpy as np
from pydantic import JsonValue

from breakeven.scenarios import user_code
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.identity import identity, stream
from breakeven.scenarios.sources.drawn import TestRows
from breakeven.scenarios.sources.rows import Floats, Outcomes, Population, Rows, Sample, Truth, draw_learnable
from breakeven.scenarios.sources.source import Source
from breakeven.scenarios.tables.model import Table
from breakeven.scenarios.user_code import UserCode

USUAL_WIDTH = 10  # for guessing times: the function is not called before a run


class Generated(Source):
    """Rows that the user's function makes."""

    estimand = "fixed"

    kind: Literal["generated"] = "generated"
    generator: UserCode
    arguments: dict[str, JsonValue] = {}
    test_rows: TestRows = 10_000

    @property
    def width(self) -> int:
        return USUAL_WIDTH

    @property
    def continuous_columns(self) -> int:
        return USUAL_WIDTH

    def deciding(self) -> Any:
        return [self.generator.deciding(), self.arguments, self.test_rows]

    @property
    def is_private(self) -> bool:
        """A user's generator can read anything."""
        return True

    def users_code(self) -> list[UserCode]:
        return [self.generator]

    def population(self, seed: int, table: Table | None = None) -> Population:
        return _population(self, seed)

    def scenario_keys(self) -> dict[str, Any]:
        reference = user_code.from_anywhere(self.generator.reference, self.generator.folder)
        return super().scenario_keys() | {"generator": reference}

    def describe(self) -> str:
        return f"Rows from {self.generator.reference}."


def _population(data: Generated, seed: int) -> Population:
    key = identity(data.key, seed)
    x, y, truth, names = _call(data, data.test_rows, stream(key, "test"))
    test = Rows(x, y)

    def sample(n: int, replication: int) -> Sample:
        random = stream(key, "sample", n, replication)
        drawn, outcomes, redraws = draw_learnable(data.outcome, lambda: _call(data, n, random)[:2])
        if drawn.shape[1] != x.shape[1]:
            raise ScenarioError(
                f"{data.generator.reference} gave {x.shape[1]} columns, then {drawn.shape[1]}. Mend it."
            )
        if 50 <= n <= len(x) and (drawn == x[:n]).all():
            raise ScenarioError(f"{data.generator.reference} repeats its rows. Draw them from the `rng` it is given.")
        return Sample(drawn, outcomes, test, redraws, names)

    return Population(key, sample, None if truth is None else Truth(y, truth), data.outcome)


def _call(
    data: Generated, n: int, random: np.random.Generator
) -> tuple[Floats, Outcomes, Floats | None, tuple[str, ...]]:
    function = user_code.load(data.generator)
    name = data.generator.reference
    np.random.seed(random.integers(2**32))  # for functions that draw from the global generator
    try:
        given_x, *others = function(n, random, **data.arguments)
        x, numbers, *truths = (np.array(part, float, order="C") for part in (given_x, *others))
    except (Exception, SystemExit) as error:  # the user's code may raise anything
        raise ScenarioError(f"{name}(n, rng) must return numeric X and y, but: {error!r}. Mend it.") from None
    if x.ndim != 2 or len(x) != n or not x.size or not np.isfinite(x).all():
        raise ScenarioError(f"{name} must return X as n rows of finite numbers; for n = {n} it has shape {x.shape}.")
    outcome = data.outcome
    y = outcome.from_numbers(numbers)
    if y is None or y.shape != (n,):
        raise ScenarioError(f"{name} must return y as n values, {outcome.valid_values}.")
    truth = truths[0] if truths else None
    if len(truths) > 1 or (truth is not None and (truth.shape != (n,) or not outcome.are_valid(truth))):
        raise ScenarioError(
            f"{name} may return a third value only as n true {outcome.prediction_name}s, {outcome.valid_predictions}."
        )
    return x, y, truth, tuple(map(str, getattr(given_x, "columns", ())))
