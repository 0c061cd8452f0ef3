"""What a user asks to run: scenarios, each with the part of its design that was chosen. Checked here, once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from breakeven.engine.study.arms import Arm, arms_of, unknown_method
from breakeven.scenarios.base import LARGEST_N
from breakeven.scenarios.errors import ScenarioError, did_you_mean
from breakeven.scenarios.spec import LARGEST_SEED, MOST_REPLICATIONS, Design, Scenario, Scoring
from breakeven.store.schema import MEASURES

MOST_FITS = 100_000_000
MOST_POINTS = 2_000_000  # of method × size × seed
MOST_FORMULA_COLUMNS = 100_000
MOST_FORMULA_VALUES = 200_000_000  # rows × columns, 1.6 GB
MOST_SEEDS = 200  # that --precision goes up to, by default
LONGEST_RANGE = 100_000

_RULES = {
    "sizes": f"A training size is a whole number from 2 (a row of each class) to {LARGEST_N:,}.",
    "seeds": f"A seed is a whole number from 0 to {LARGEST_SEED:,}.",
    "replications": f"Replications are a whole number from 1 to {MOST_REPLICATIONS:,}.",
    "methods": "Name at least one method.",
}


@dataclass(frozen=True)
class Study:
    scenario: Scenario
    arms: dict[str, Arm]
    design: Design  # the scenario's own, with the user's choices laid over it
    retry_failed: bool = False
    precision: float | None = None  # add seeds until the differences' intervals are no wider than ± this
    most_seeds: int = MOST_SEEDS


def parse_choices(
    methods: str | None = None,
    sizes: str | None = None,
    seeds: str | None = None,
    replications: str | None = None,
) -> dict[str, Any]:
    """Typed lists such as `16, 36` or `1-5`, as parts of a design. What is None stays the scenario's own."""
    choices: dict[str, Any] = {}
    if methods is not None:
        choices["methods"] = _items(methods)
    for name, text in (("sizes", sizes), ("seeds", seeds)):
        if text is not None:
            choices[name] = [number for item in _items(text) for number in _numbers(item)]
    if replications is not None:
        choices["replications"] = int(replications) if replications.strip().isdecimal() else replications
    try:
        Design.model_validate(choices)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        found = repr(problem["input"]) if problem["input"] != [] else "an empty list"
        raise ScenarioError(f"--{name} cannot take {found}. {_RULES[name]}") from None
    return choices


def _items(text: str) -> list[str]:
    return [item for item in re.split(r"[,;\s]+", text) if item]


def _numbers(item: str) -> Sequence[int | str]:
    """A number or a range of them. Anything else is passed on, to be refused by name."""
    if match := re.fullmatch(r"([1-9]\d{0,11}|0)(?:[-:](\d{1,12}))?", item):
        numbers = range(int(match[1]), int(match[2] or match[1]) + 1)
        if 0 < len(numbers) <= LONGEST_RANGE:
            return numbers
    return [item]


def with_threshold(scenarios: Sequence[Scenario], threshold: float | None) -> list[Scenario]:
    if threshold is None:
        return list(scenarios)
    if not 0 < threshold < 1:
        raise ScenarioError(f"--threshold cannot take {threshold}. It is a risk between 0 and 1.")
    return [
        each.model_copy(update={"scoring": Scoring(threshold=threshold, risk_clip=each.scoring.risk_clip)})
        for each in scenarios
    ]


def studies_of(scenarios: Sequence[Scenario], choices: dict[str, Any]) -> list[Study]:
    studies = [_study(scenario, choices) for scenario in scenarios]
    fits = sum(study.design.fits for study in studies)
    points = sum(study.design.fits // study.design.replications for study in studies)
    if fits > MOST_FITS or points > MOST_POINTS:
        raise ScenarioError(
            f"That is {fits:,} fits, at {points:,} combinations of method, size and seed. One run takes up to "
            f"{MOST_FITS:,} and {MOST_POINTS:,}. Run it in parts."
        )
    return studies


def encode(scenarios: Sequence[Scenario], choices: dict[str, Any]) -> dict[str, Any]:
    """A request as plain data. It holds whole scenarios, so editing a file does not change a queued run."""
    return {"scenarios": [scenario.model_dump(mode="json") for scenario in scenarios], "choices": choices}


def decode(request: dict[str, Any]) -> list[Study]:
    return studies_of(scenarios_of(request), request["choices"])


def scenarios_of(request: dict[str, Any]) -> list[Scenario]:
    return [Scenario.model_validate(each) for each in request["scenarios"]]


def parse_methods(text: str | None) -> list[str]:
    """Read the value of `--methods`. The list is empty if the option was not given."""
    return parse_choices(methods=text).get("methods", [])


def _study(scenario: Scenario, choices: dict[str, Any]) -> Study:
    arms = arms_of(scenario)
    spelt = {_plain(name): name for name in arms} | {name: name for name in arms}
    methods = []
    for name in choices.get("methods", scenario.design.methods):
        if name not in arms and ("methods" not in choices or _plain(name) not in spelt):
            raise unknown_method(name, list(arms))
        methods.append(spelt.get(name) or spelt[_plain(name)])
    chosen = {key: value for key, value in choices.items() if key in Design.model_fields}
    design = Design.model_validate(scenario.design.model_dump() | chosen | {"methods": methods})
    check_measure(scenario.headline)
    data, n = scenario.data, max(design.sizes)
    if n > data.largest_n:
        raise ScenarioError(
            f"Scenario {scenario.name} has training sizes from 2 to {data.largest_n:,}, not {n:,}. Lower it."
        )
    if (values := (n + data.test_rows) * data.width) > MOST_FORMULA_VALUES:
        raise ScenarioError(
            f"Scenario {scenario.name}: {n:,} training and {data.test_rows:,} test rows of {data.width:,} columns are "
            f"{values:,} values; the limit is {MOST_FORMULA_VALUES:,}. Lower the sizes, test_rows or the columns."
        )
    for arm in (arms[name] for name in design.methods):
        if max(design.sizes) > (arm.method.largest_n or max(design.sizes)):
            raise ScenarioError(
                f"{arm.name} takes up to {arm.method.largest_n:,} rows. Lower the sizes or leave it out."
            )
    if any(arms[name].formula_order > 1 for name in design.methods):
        _check_formula_size(scenario, max(design.sizes))
    return Study(scenario, arms, design, **{key: choices[key] for key in choices.keys() - chosen.keys()})


def check_measure(measure: str) -> str:
    if measure not in MEASURES:
        hint = did_you_mean(measure, MEASURES)
        raise ScenarioError(f"No measure is named {measure}.{hint} Measures: {', '.join(MEASURES)}.")
    return measure


def _plain(name: str) -> str:
    return name.casefold().replace("-", "_")


def _check_formula_size(scenario: Scenario, n: int) -> None:
    columns = scenario.formula_columns
    if columns > MOST_FORMULA_COLUMNS or n * columns > MOST_FORMULA_VALUES:
        raise ScenarioError(
            f"Scenario {scenario.name}: the formula has {columns:,} columns, at n = {n:,}. The limits are "
            f"{MOST_FORMULA_COLUMNS:,} columns and {MOST_FORMULA_VALUES:,} values. Lower formula_order or the size."
        )
