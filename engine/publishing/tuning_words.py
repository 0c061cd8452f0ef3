"""How one method was set, prepared and tuned, in words, from the settings and the scenario that were stored."""

import json
from collections.abc import Iterator
from typing import Any

from breakeven.engine.methods import random_forest, searched
from breakeven.engine.words import counted, measure_name
from breakeven.scenarios.population import file_of
from breakeven.scenarios.spec import Scenario
from breakeven.store.exporting import Method

ALWAYS_STANDARDISED = ("knn", "neural_net", "svm_linear", "svm_poly", "svm_radial")


def settings_sentences(row: Method, scenario: Scenario) -> Iterator[str]:
    settings = json.loads(row.settings)
    space: dict[str, Any] = settings["space"]
    is_on_all_rows = settings["scored_on"] == "all rows"
    file = file_of(scenario.data)
    is_grouped = bool(file and file.summary.groups) and scenario.data.estimand == "real" and not is_on_all_rows

    for name, values in space.items():
        if (row.learner, name) != ("random_forest", "out_of_bag"):  # the sentence on tuning says what came of it
            yield f"{name}: {_space_text(values)}."
    if searched.has_several_values(space) or searched.stops_early(row.learner, space):
        yield _tuning(row.learner, settings, is_grouped=is_grouped)
    elif row.learner == "estimator":
        yield "Fitted as given, with no search by Breakeven."
    if settings["standardise"] or row.learner in ALWAYS_STANDARDISED:
        yield "Columns are standardised."
    if row.learner.startswith("svm_"):
        yield "Risks come from Platt's sigmoid; at a threshold of 0.5 the label is the sign of the margin."
    if settings["tie_positive"] != 0.5:
        yield f"A risk at the threshold is positive with chance {settings['tie_positive']:g}."
    if is_on_all_rows:
        yield "Fitted to the training and test rows together and scored on them, so it is optimistic and cannot lead."


def _tuning(learner: str, settings: dict[str, Any], *, is_grouped: bool) -> str:
    space = settings["space"]
    if learner == "random_forest" and random_forest.tunes_out_of_bag(space, is_grouped=is_grouped):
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
