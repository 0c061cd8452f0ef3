"""An arm is a method as one scenario runs it: with its name there, its settings and its identity."""

from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from engine.measures import SCORING_REVISION, THRESHOLD
from engine.methods import METHODS
from engine.methods.contract import Method, Settings, Shape
from scenarios.errors import ScenarioError, did_you_mean, first_problem
from scenarios.identity import identity
from scenarios.spec import Scenario


@dataclass(frozen=True)
class Arm:
    name: str
    learner: str
    settings: Settings
    formula_order: int
    key: int

    @property
    def method(self) -> Method:
        return METHODS[self.learner]

    def guess_seconds(self, scenario: Scenario, n: int) -> float:
        data = scenario.data
        shape = Shape(n, data.covariates, data.continuous, scenario.formula_columns, data.test_rows)
        return self.method.seconds(shape, self.settings)


def unknown_method(name: str, known: list[str]) -> ScenarioError:
    return ScenarioError(f"No method is named {name}.{did_you_mean(name, known)} Methods: {', '.join(known)}.")


def arms_of(scenario: Scenario) -> dict[str, Arm]:
    """Every method that can be run on the scenario, whether or not its design lists it."""
    for name in scenario.settings:
        if name not in METHODS:
            raise unknown_method(name, list(METHODS))
    return {name: _arm(scenario, name, method) for name, method in METHODS.items()}


def _arm(scenario: Scenario, name: str, method: Method) -> Arm:
    try:
        settings = method.settings.model_validate(scenario.settings.get(name, {}))
    except ValidationError as error:
        problem = first_problem(error, method.settings.model_fields)
        raise ScenarioError(f"Scenario {scenario.name}, settings of {name}: {problem}") from None
    order = min(scenario.formula_order, scenario.data.covariates) if method.uses_formula else 1
    key = identity(method.name, method.revision, settings.model_dump(), order, SCORING_REVISION, THRESHOLD)
    return Arm(name, method.name, settings, order, key)


def definition_of(scenario: Scenario, arms: dict[str, Arm]) -> dict[str, Any]:
    """What the store needs to show fits under the scenario's name: a row of `definitions`, less its run."""
    data, design = scenario.data, scenario.design
    row = {
        "scenario": scenario.name,
        "catalog": scenario.catalog,
        "data_key": data.key,
        "covariates": data.covariates,
        "continuous": data.continuous,
        "effects": data.effects,
        "distinct_coefficients": data.distinct_coefficients,
        "interaction_depth": data.interaction_depth,
        "outcome_variance": data.outcome_variance,
        "formula_order": scenario.formula_order,
        "same_settings_as": scenario.same_settings_as,
        "sizes": design.sizes,
        "seeds": design.seeds,
        "replications": design.replications,
        "methods": [
            {
                "method": arm.name,
                "learner": arm.learner,
                "family": arm.method.family,
                "method_key": arm.key,
                "in_design": arm.name in design.methods,
                "settings": arm.settings.model_dump_json(),
            }
            for arm in arms.values()
        ],
        "published": [{"measure": measure, "pattern": label} for measure, label in scenario.published.items()],
        "spec": scenario.model_dump_json(),
    }
    return row | {"fingerprint": identity(row)}
