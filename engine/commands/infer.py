"""`engine infer`."""

import json
import shlex
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from engine import library
from engine.commands.browse import optional
from engine.commands.terminal import say
from engine.display.data import describe_file, describe_rare_levels
from engine.display.inference import inference_json, inference_lines
from engine.display.words import counted
from engine.inference import analysis, saving
from engine.inference.result import Inference
from scenarios.catalog import resolve
from scenarios.errors import ScenarioError
from scenarios.population import load_table
from scenarios.sources.files import PLAIN_ENCODING
from scenarios.sources.real import RealData
from scenarios.spec import Scenario
from scenarios.tables.encode import fixed_encoding
from scenarios.tables.model import Table
from store import inference, reading
from store.layout import Store


def infer(store: Store, target: str, data_keys: dict[str, Any], *, as_json: bool) -> None:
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
    table = data.file.load() if data.file else load_table(data)
    assert table
    found = _on_complete_rows(table, scenario.about)
    for line in describe_rare_levels(table.summary.columns):
        say(line)
    if waiting := saving.save(store, scenario.name, data.key, found, shlex.join(["engine", *sys.argv[1:]])):
        say(f"Not yet in the store's file: {waiting}")
    with reading.connect(store) as db:
        rows = inference.inference(db, scenario.name)
    print(json.dumps(inference_json(rows), indent=1) if as_json else "\n".join(inference_lines(rows)))


def _scenarios(store: Store, target: str, data_keys: dict[str, Any]) -> list[Scenario]:
    with optional(store) as db:
        known = library.known_scenarios(db)
    return [known[target]] if target in known and not data_keys else resolve([target], data_keys)


def _on_complete_rows(table: Table, about: str) -> Inference:
    """Filling in missing values once, as the learning curves do, would make the intervals too short."""
    complete, summary = ~np.isnan(table.x).any(axis=1), table.summary
    if table.groups is not None and len(np.unique(table.groups[complete])) < complete.sum():
        raise ScenarioError(
            f"Rows with the same {summary.group} are related, and these intervals need independent rows. "
            f'Keep one row for each, or give --exclude "{summary.group}" if they are unrelated.'
        )
    if len(np.unique(table.y[complete])) < 2:
        raise ScenarioError(
            "The complete rows do not have both outcomes. Leave out the emptiest columns with --exclude."
        )
    encoding = fixed_encoding([column.model_copy(update={"missing": 0}) for column in summary.columns])
    analysis.check_size(int(complete.sum()), len(encoding.names))
    found = analysis.infer(encoding.apply(table.x[complete]), table.y[complete], encoding.names)
    dropped = f"{counted(int((~complete).sum()), 'row')} with missing values left out." * (not complete.all())
    return replace(found, notes=(*filter(None, [about, dropped]), *found.notes))
