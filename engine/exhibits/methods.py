"""How each method was set, prepared and tuned, in words, from the settings and the scenario that were stored."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from breakeven.engine.analysis.results import Studies
from breakeven.engine.exhibits.exhibit import Exhibit, which
from breakeven.engine.methods import LEARNERS, searched
from breakeven.engine.render.parts import Table
from breakeven.engine.words import FAMILIES, counted, measure_name, method_name
from breakeven.scenarios.formulas.terms import is_truth
from breakeven.scenarios.spec import Scenario
from breakeven.store.rows import MethodRun


def _tables(studies: Studies) -> Iterator[Table]:
    alike: dict[tuple[str, ...], list[str]] = {}
    for study in studies:
        for row in study.methods:
            alike.setdefault(_method_row(row, study.scenario), []).append(study.name)
    table = Table(
        "Methods and their settings",
        ["method", "family", "algorithm", "settings", "scenarios"],
        [[*row, which(studies, names)] for row, names in alike.items()],
        "Several values, a range or a rule in quotes are searched. Breakeven's docs/methods.md defines each.",
    )
    yield table if any(len(names) < len(studies) for names in alike.values()) else table.without("scenarios")


def _method_row(row: MethodRun, scenario: Scenario) -> tuple[str, ...]:
    code = json.loads(row.settings).get("estimator")
    algorithm = Path(code["reference"]).name if code else method_name(row.learner).removeprefix("the ")
    settings = " ".join(settings_sentences(row, scenario)) or "Nothing to tune."
    return row.method, FAMILIES[row.family], algorithm, settings


def settings_sentences(row: MethodRun, scenario: Scenario) -> Iterator[str]:
    """Describe one method's settings, preparation and tuning."""
    learner = LEARNERS[row.learner]
    settings = json.loads(row.settings)
    space: dict[str, Any] = settings["space"]
    is_on_all_rows = settings["scored_on"] == "all rows"
    file = scenario.data.data_file
    is_grouped = bool(file and file.summary.groups) and scenario.data.estimand == "real" and not is_on_all_rows

    if formula := settings.get("formula"):
        yield "Formula: the true model's terms." if is_truth(formula) else f"Formula: {' '.join(formula.split())}."
    for name, values in space.items():
        if name not in learner.parameters or learner.parameters[name].is_reported:
            yield f"{name}: {_space_text(values)}."
    if searched.has_several_values(space) or searched.stops_early(row.learner, space):
        yield _tuning(row.learner, settings, is_grouped=is_grouped)
    elif row.learner == "estimator":
        yield "Fitted as given, with no search by Breakeven."
    if settings["standardise"] or learner.standardises:
        yield "Columns are standardised."
    yield from learner.remarks
    if settings["tie_positive"] != 0.5:
        yield f"A risk at the threshold is positive with chance {settings['tie_positive']:g}."
    if is_on_all_rows:
        yield "Fitted to the training and test rows together and scored on them, so it is optimistic and cannot lead."


def _tuning(learner: str, settings: dict[str, Any], *, is_grouped: bool) -> str:
    space = settings["space"]
    if LEARNERS[learner].tunes_out_of_bag(space, is_grouped=is_grouped):
        how = "out-of-bag risks"
    else:
        kind = "stratified cross-validation" if settings["stratified"] else "cross-validation"
        how = f"{settings['folds']}-fold {kind}"
        if is_grouped:
            how += " that keeps groups whole"
    if searched.is_drawn(space):
        how += f", over {counted(settings['candidates'], 'random candidate')}"
    if searched.stops_early(learner, space):
        how += ", with the rounds stopped early"
    return f"Tuned for {measure_name(settings['tune_on'])} by {how}."


def _space_text(space: Any) -> str:
    if isinstance(space, str):
        return f"“{space}”"
    if isinstance(space, dict):
        whole = " in whole numbers" if space["integer"] else ""
        scale = " on a log scale" if space["log"] else ""
        return f"{space['low']:g} to {space['high']:g}{whole}{scale}"
    return ", ".join(
        f"{value:g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False).strip('"')
        for value in space
    )


METHODS = Exhibit(name="methods", tables=_tables, about_tables="Each method's settings")
