"""An arm is a method as one scenario runs it: with its name there, its settings and its identity."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, TypeAdapter, ValidationError

from breakeven.engine.methods import LEARNERS, METHODS, estimator, search
from breakeven.engine.methods.contract import (
    Family,
    Method,
    Parameter,
    Positive,
    Range,
    Settings,
    Shape,
    Space,
    TuningRules,
)
from breakeven.scenarios import user_code
from breakeven.scenarios.errors import ScenarioError, did_you_mean, first_problem
from breakeven.scenarios.formulas.checking import check_names
from breakeven.scenarios.formulas.terms import TRUTH, is_truth, parse
from breakeven.scenarios.identity import identity, without_neutral
from breakeven.scenarios.inner_estimators import inner_estimators_in
from breakeven.scenarios.spec import Scenario, Scoring
from breakeven.store.measures import scoring_revision

MOST_CANDIDATES = 10_000
FORMULA_REVISION = 1  # raise it when the same formula and sample would give another design matrix


class Written(TuningRules):
    """A `[settings.NAME]` table of a scenario file."""

    method: str | None = None
    estimator: str | None = None
    family: Family | None = None
    formula: str | None = None
    standardise: bool = False
    columns: Literal["encoded", "raw"] = "encoded"
    scored_on: Literal["test", "all rows"] = "test"
    params: dict[str, Any] = {}
    search: dict[str, Any] = {}
    time_limit: Annotated[Positive, Field(le=10**7)] | None = None
    memory_limit: Annotated[Positive, Field(ge=0.3)] | None = None


@dataclass(frozen=True)
class Arm:
    """A method as one scenario runs it."""

    name: str
    learner: str
    family: Family
    settings: Settings
    formula_order: int
    scoring: Scoring
    key: int
    time_limit: float | None  # seconds
    memory_limit: float | None  # GB
    formula_width: int | None = None  # a guess at the columns of its own formula, if it has one
    has_usual_terms: bool = True  # those of `logistic`; a gain over that with other terms is not a penalty's

    @property
    def method(self) -> Method:
        """The learner behind this arm. With unusual terms it counts as neither the plain nor a penalised one."""
        method = LEARNERS[self.learner]
        return method if self.has_usual_terms else replace(method, plain=False, penalised=False)

    def guess_seconds(self, scenario: Scenario, n: int) -> float:
        """Guess how long one fit to n rows takes."""
        data = scenario.data
        columns = self.formula_width or scenario.formula_columns
        shape = Shape(n, self.formula_width or data.width, data.continuous_columns, columns, data.test_rows)
        return self.method.seconds(shape, self.settings)


def unknown_method(name: str, known: list[str]) -> ScenarioError:
    """Give the error for a name that is none of the known methods."""
    return ScenarioError(f"No method is named {name}.{did_you_mean(name, known)} Methods: {', '.join(known)}.")


def arms_of(scenario: Scenario) -> dict[str, Arm]:
    """Give every method that can be run on the scenario, whether or not its design lists it."""
    arms = {}
    for name in dict.fromkeys([*METHODS, *scenario.settings]):
        try:
            arms[name] = _arm(scenario, name, Written.model_validate(scenario.settings.get(name, {})))
        except (ValidationError, ScenarioError) as error:
            problem = first_problem(error, Written.model_fields) if isinstance(error, ValidationError) else error
            raise ScenarioError(f"Scenario {scenario.name}, settings.{name}: {problem}") from None
    usual = formula_meaning(arms["logistic"].settings.formula)
    for name, arm in arms.items():
        if formula_meaning(arm.settings.formula) != usual:
            arms[name] = replace(arm, has_usual_terms=False)
    return arms


def settings_for(method: Method, **written: Any) -> Settings:
    """Give the defaults, changed by what a scenario file's table would say."""
    return _settings(method, Written.model_validate(written), "")


def _arm(scenario: Scenario, name: str, written: Written) -> Arm:
    if written.estimator and (written.method or not written.family):
        raise ScenarioError('an estimator needs family = "regression" or "ml", and no method.')
    if not written.estimator and (written.method or name) not in METHODS:
        hint = did_you_mean(written.method or name, METHODS)
        raise ScenarioError(f"no method is named {written.method or name}.{hint} A new name needs method or estimator.")
    if written.standardise and not written.estimator:
        raise ScenarioError("standardise is for estimators; built-in methods do it where they need it. Remove it.")
    if written.columns == "raw" and not written.estimator:
        raise ScenarioError('columns = "raw" is for estimators; built-in methods need encoded columns. Remove it.')
    if written.columns == "raw" and written.standardise:
        raise ScenarioError("raw columns cannot be standardised. Remove standardise, and scale them in your pipeline.")
    method = estimator.METHOD if written.estimator else METHODS[written.method or name]
    family = written.family or method.family
    settings = _settings(method, written, scenario.folder)
    if written.scored_on != "test":  # a method scored on rows that it has seen must never lead
        family = "baseline"
    uses_formula = method.uses_formula
    if written.estimator:
        uses_formula = family == "regression" and written.columns == "encoded"
    formula_width = None if written.formula is None else _check_formula(scenario, written, method)
    order = scenario.formula_order if uses_formula and written.formula is None else 1
    deciding = _deciding(method, settings)
    return Arm(
        name=name,
        learner=method.name,
        family=family,
        settings=settings,
        formula_order=order,
        scoring=scenario.scoring,
        key=identity(method.name, method.revision, deciding, order, scoring_revision(), scenario.scoring.key),
        time_limit=written.time_limit,
        memory_limit=written.memory_limit,
        formula_width=formula_width,
    )


def _check_formula(scenario: Scenario, written: Written, method: Method) -> int:
    """Refuse a formula that cannot go with the method, the scenario or its columns' names. Guess its width."""
    assert written.formula is not None
    if written.estimator and written.family == "ml":
        raise ScenarioError('a formula is for regression. Remove it, or set family = "regression".')
    if not written.estimator and not method.uses_formula:
        takers = ", ".join(name for name, each in METHODS.items() if each.uses_formula)
        raise ScenarioError(f"{method.name} takes no formula. Remove it, or give it to one of {takers}.")
    if written.columns == "raw":
        raise ScenarioError('formula and columns = "raw" both say what the estimator is given. Keep one.')
    if scenario.formula_order > 1 and not is_truth(written.formula):
        raise ScenarioError(
            "formula and formula_order both say which products regression gets. Remove formula_order, and give "
            f'formula = ".^{scenario.formula_order}" to each method that should have them all.'
        )
    try:
        return check_names(written.formula, scenario.data)
    except ScenarioError as error:
        raise error.at("formula") from None


def formula_meaning(formula: str | None) -> object:
    """Give what a formula adds to the identity of its method."""
    if formula is None:
        return None
    return [FORMULA_REVISION, TRUTH if is_truth(formula) else parse(formula).meaning()]


def _deciding(method: Method, settings: Settings) -> dict[str, object]:
    """Give the settings that a method's results depend on. The names are written out, so a rename orphans no fit."""
    deciding: dict[str, object] = {
        "tie_positive": settings.tie_positive,
        "scored_on": settings.scored_on,
        "estimator": settings.estimator.deciding() if settings.estimator else None,
    }
    if method.parameters or settings.estimator:
        deciding |= {
            "tune_on": settings.tune_on,
            "folds": settings.folds,
            "stratified": settings.stratified,
            "candidates": settings.candidates,
            "standardise": settings.standardise,
            "space": {name: _deciding_space(space) for name, space in settings.space.items()},
        }
    inner = [code.deciding() for code in (settings.inner_estimators or {}).values()]
    return deciding | without_neutral(
        {
            "inner_estimators": (inner, []),
            "columns": (settings.columns, "encoded"),
            "formula": (formula_meaning(settings.formula), None),
        }
    )


def _deciding_space(space: Space) -> object:
    if isinstance(space, Range):
        return {"low": space.low, "high": space.high, "log": space.log, "integer": space.integer}
    return space


def _settings(method: Method, written: Written, folder: str) -> Settings:
    if both := written.params.keys() & written.search.keys():
        raise ScenarioError(f"{min(both)} is in both params and search. Keep one.")
    given = {name: [value] for name, value in written.params.items()} | written.search
    parameters = {name: Parameter(JsonValue, ()) for name in given} if written.estimator else method.parameters
    if unknown := given.keys() - parameters.keys():
        hint = did_you_mean(min(unknown), parameters)
        raise ScenarioError(f"no parameter is named {min(unknown)}.{hint} It has: {', '.join(parameters) or 'none'}.")
    inner = (
        sorted(table["estimator"] for table in inner_estimators_in(list(given.values()))) if written.estimator else []
    )
    settings = Settings.model_construct(
        **{name: getattr(written, name) for name in (*TuningRules.model_fields, "standardise", "columns", "scored_on")},
        formula=written.formula,
        space={
            name: _space(name, given[name], each) if name in given else each.default
            for name, each in parameters.items()
        },
        estimator=user_code.find(written.estimator, folder) if written.estimator else None,
        inner_estimators={reference: user_code.find(reference, folder) for reference in inner} or None,
    )
    if search.count(settings) > MOST_CANDIDATES:
        raise ScenarioError(f"search has {search.count(settings):,} combinations; the limit is {MOST_CANDIDATES:,}.")
    return settings


def _space(name: str, given: Any, parameter: Parameter) -> Space:
    if not parameter.tunable and not (isinstance(given, list) and len(given) == 1):
        raise ScenarioError(f"{name} cannot be searched. Set it in params, or list the method twice.")
    if isinstance(given, str) and given in parameter.rules:
        return given
    try:
        if isinstance(given, dict):
            space = Range.model_validate(given)
            for end in (space.low, space.high):
                _adapter(parameter.kind).validate_python(int(end) if space.integer else end)
            return space
        if isinstance(given, list) and given:
            return tuple(map(_adapter(parameter.kind).validate_python, given))
    except ValidationError as error:
        lacks_integer = isinstance(given, dict) and "integer" in str(error)
        hint = " A range of whole numbers needs integer = true." if lacks_integer else ""
        raise ScenarioError(f"{name}: {first_problem(error, Range.model_fields).lstrip()}{hint}") from None
    rules = "".join(f', "{rule}"' for rule in parameter.rules)
    raise ScenarioError(f"search.{name} takes a list of values{rules} or {{ low = …, high = … }}; found {given!r}.")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
