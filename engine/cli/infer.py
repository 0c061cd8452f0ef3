"""`engine infer`."""

import json
import shlex
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from breakeven.engine.analysis.inference import analysis
from breakeven.engine.analysis.inference.result import Inference
from breakeven.engine.cli.browse import optional
from breakeven.engine.cli.terminal import say
from breakeven.engine.exhibits.data_preview import describe_file, describe_rare_levels
from breakeven.engine.exhibits.odds_ratios import inference_json, inference_lines
from breakeven.engine.running import inferences
from breakeven.engine.study import library
from breakeven.engine.words import counted
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.sources.files import PLAIN_ENCODING
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.spec import Scenario
from breakeven.scenarios.tables.encode import fixed_encoding
from breakeven.scenarios.tables.model import Table
from breakeven.store import queries, reading
from breakeven.store.layout import Store


def infer(store: Store, target: str, data_keys: dict[str, Any], *, as_json: bool) -> None:
    """Estimate the odds ratios of one data set, store them and print them."""
    store.check_writable()
    scenario, *others = _scenarios(store, target, data_keys)
    if others:
        raise ScenarioError(f"{target} is {len(others) + 1} scenarios. Name one, such as {scenario.name}.")
    data = scenario.data
    if not isinstance(data, RealData):
        raise ScenarioError(f"{target} is simulated anew for each sample, so it has no one data set. Try birthwt.")
    if data.file:
        plainly_encoded = data.file.model_copy(update={"encoding_revision": PLAIN_ENCODING})
        say("\n".join(describe_file(plainly_encoded)) + "\n")
    table = data.file.load() if data.file else data.load_table()
    assert table
    found = _on_complete_rows(table, scenario.about, is_group_given=bool(data.file and data.file.options.group))
    for line in describe_rare_levels(table.summary.columns):
        say(line)
    if waiting := inferences.save(store, scenario.name, data.key, found, shlex.join(["engine", *sys.argv[1:]])):
        say(f"Not yet in the store's file: {waiting}")
    with reading.connect(store) as db:
        rows = queries.inference(db, scenario.name)
    print(json.dumps(inference_json(rows), indent=1) if as_json else "\n".join(inference_lines(rows)))


def _scenarios(store: Store, target: str, data_keys: dict[str, Any]) -> list[Scenario]:
    with optional(store) as db:
        known = library.known_scenarios(db)
    return [known[target]] if target in known and not data_keys else resolve([target], data_keys)


def _on_complete_rows(table: Table, about: str, *, is_group_given: bool) -> Inference:
    """Filling in missing values once, as the learning curves do, would make the intervals too short."""
    complete = np.asarray(~np.isnan(table.x).any(axis=1))
    summary = table.summary
    notes = [about] if about else []
    if not complete.all():
        notes.append(f"{counted(int((~complete).sum()), 'row')} with missing values left out.")
    if table.groups is not None:
        rows = np.flatnonzero(complete)
        later = np.delete(rows, np.unique(table.groups[rows], return_index=True)[1])
        if len(later) and is_group_given:
            raise ScenarioError(
                f"Rows with the same {summary.group} are related, and these intervals need independent rows. "
                "Keep one row for each, or give --grouping off in place of --group if they are unrelated."
            )
        if len(later):
            complete[later] = False
            notes.append(
                f"These intervals need independent rows, so each group's first complete row is used, and "
                f"{counted(len(later), 'row')} left out. If the rows are unrelated, give --grouping off."
            )
    if len(np.unique(table.y[complete])) < 2:
        raise ScenarioError(
            "The complete rows do not have both outcomes. Leave out the emptiest columns with --exclude."
        )
    encoding = fixed_encoding([column.model_copy(update={"missing": 0}) for column in summary.columns])
    analysis.check_size(int(complete.sum()), len(encoding.names))
    found = analysis.infer(encoding.apply(table.x[complete]), table.y[complete], encoding.names)
    return replace(found, notes=(*notes, *found.notes))
