"""`engine new` and `engine data`."""

import shlex
from pathlib import Path

from breakeven.engine.cli.browse import optional
from breakeven.engine.cli.terminal import say
from breakeven.engine.study import library
from breakeven.scenarios import datasets, writing
from breakeven.scenarios.catalog import built_in_catalogs, names_for
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.sources.real import RealData
from breakeven.store.layout import Store


def new(store: Store, path: Path, template: str, like: str | None) -> None:
    """Write a scenario file, from a template or like a known scenario."""
    text = writing.template(template)
    if like:
        with optional(store) as db:
            scenario, *others = library.pick([like], library.known_scenarios(db))
        if others:
            raise ScenarioError(f"{like} is {len(others) + 1} scenarios. Name one, such as {scenario.name}.")
        text = writing.text_like(scenario)
    path = writing.write_new(path, text, check=bool(like) or template != "data")  # that one has blanks to fill in
    print(f"Wrote {path}. Edit it, then: engine run {shlex.quote(str(path))}")


def data(targets: list[str], *, list_only: bool) -> None:
    """Fetch and verify published data sets, or only list them."""
    names = dict.fromkeys(name for target in targets for name in _needed_by(target)) or datasets.DATASETS
    problems = []
    for dataset in (datasets.DATASETS[name] for name in names):
        state = "is here" if datasets.is_available(dataset.name) else "is not downloaded"
        if not list_only:
            if not datasets.is_available(dataset.name):
                say(f"Fetching {dataset.name}…")
            try:
                state = f"is verified, in {datasets.fetch(dataset.name)}"
            except ScenarioError as error:
                problems.append(error)
                state = "could not be had"
        print(f"{dataset.name} {state}: {dataset.rows:,} rows, {dataset.cases:,} cases.")
        print(f"  {dataset.credit}\n  Terms: {dataset.terms}")
    if problems:
        raise problems[0]


def _needed_by(target: str) -> list[str]:
    scenarios = [
        each for catalog in built_in_catalogs().values() for each in catalog.scenarios if target in names_for(each)
    ]
    needed = [each.data.dataset for each in scenarios if isinstance(each.data, RealData) and each.data.dataset]
    return needed or [datasets.dataset_named(target).name]
