"""Scenarios as a store holds them, and the one rule for whether its results are those of a given scenario."""

from collections.abc import Iterable, Sequence

from duckdb import DuckDBPyConnection
from pydantic import ValidationError

from breakeven.engine.study.arms import arms_of, formula_meaning
from breakeven.engine.words import listed
from breakeven.scenarios.errors import ScenarioError, did_you_mean
from breakeven.scenarios.spec import Design, Scenario
from breakeven.store import narrowing, queries, studies
from breakeven.store.errors import StoreError
from breakeven.store.rows import Definition
from breakeven.store.studies import StudyDesign

_LIMITS = ("time_limit", "memory_limit")  # settings of a method that decide no result


def scenario_of(definition: Definition) -> Scenario:
    """Read a stored scenario. Keys that this release does not know are passed over."""
    try:
        return Scenario.model_validate_json(definition.spec, extra="ignore")
    except ValidationError as error:
        problem = error.errors()[0]
        raise StoreError(
            f"The store's definition of {definition.scenario} cannot be read ({'.'.join(map(str, problem['loc']))}: "
            f"{problem['msg']}). Upgrade Breakeven, or mend the column `spec` of the table `definitions` in a client."
        ) from None


def as_stored(db: DuckDBPyConnection | None, given: Iterable[Scenario]) -> dict[str, Scenario]:
    """Find the given scenarios whose results are in the store, and return them as those results were made.

    A scenario's file may have been edited since its last run. The results are still its own unless the edit changed
    the data, the scoring or a method of the study. What is returned is the stored scenario, with the design that was
    asked for. Only `about`, `headline` and `margin`, which change no fit, are the given one's.
    """
    if db is None:
        return {}
    definitions = queries.definitions(db)
    designs = studies.designs(db)
    found = {}
    for scenario in given:
        if scenario.name not in designs:
            continue
        definition = definitions[scenario.name]
        design = designs[scenario.name]
        stored = scenario_of(definition)
        if _gives_the_same_fits(scenario, stored, definition, design.methods):
            changes = {key: getattr(scenario, key) for key in ("about", "headline", "margin")}
            found[scenario.name] = stored.model_copy(update=changes | {"design": _design(stored, design)})
    return found


def narrow(db: DuckDBPyConnection, scenarios: Sequence[str], methods: Sequence[str]) -> None:
    """Make the connection show only these methods. Each must belong to at least one of the studies."""
    designs = studies.designs(db)
    known = sorted({method for name in scenarios if name in designs for method in designs[name].methods})
    if not known:
        return
    spellings = {name.casefold().replace("-", "_"): name for name in known} | {name: name for name in known}
    chosen = []
    for name in methods:
        found = spellings.get(name) or spellings.get(name.casefold().replace("-", "_"))
        if found is None:
            raise ScenarioError(
                f"--methods names {name}, which was not run here.{did_you_mean(name, known)} "
                f"Choose among {listed(known)}, or add it with `engine run --methods`."
            )
        chosen.append(found)
    narrowing.keep_methods(db, scenarios, chosen)


def _gives_the_same_fits(given: Scenario, stored: Scenario, definition: Definition, methods: Sequence[str]) -> bool:
    if given == stored:  # it was named, not read from its file, so its code and data need not be at hand
        return True
    if (given.data.key, given.scoring, given.formula_order) != (
        definition.data_key,
        stored.scoring,
        stored.formula_order,
    ):
        return False
    if any(_deciding_settings(given, name) != _deciding_settings(stored, name) for name in methods):
        return False
    stored_settings = {method["method"]: method["settings"] for method in definition.methods}
    arms = arms_of(given)
    return all(code.digest in stored_settings[name] for name in methods for code in arms[name].settings.users_code())


def _deciding_settings(scenario: Scenario, method: str) -> dict[str, object]:
    table = {key: value for key, value in scenario.settings.get(method, {}).items() if key not in _LIMITS}
    return table | {"formula": formula_meaning(table.get("formula"))}


def _design(stored: Scenario, asked: StudyDesign) -> Design:
    """Build the design that was asked for, with the scenario's own methods first and in their order."""
    own = [method for method in stored.design.methods if method in asked.methods]
    return Design.model_construct(
        methods=tuple(dict.fromkeys([*own, *asked.methods])),
        sizes=tuple(asked.sizes),
        seeds=tuple(asked.seeds),
        replications=asked.replications,
    )
