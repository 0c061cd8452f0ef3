"""The files and commands that make the studies' fits again, and the software that made them."""

import json
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from breakeven.engine.analysis.results import Studies
from breakeven.engine.exhibits.design import few_blocks
from breakeven.engine.render.parts import Table
from breakeven.engine.study.command_line import command_line
from breakeven.engine.study.request import ChosenDesign, RunRequest, with_threshold
from breakeven.scenarios.catalog import built_in_catalogs
from breakeven.scenarios.keys import keys_of
from breakeven.scenarios.spec import Design, Scenario
from breakeven.scenarios.tables.model import TableOptions
from breakeven.scenarios.writing import to_toml
from breakeven.store import queries
from breakeven.store.rows import Block

PRIVATE_FLAGS = ("--store", "--scheduler")
FLAGS_WITH_NAMES = {f"--{name}" for name in (*TableOptions.model_fields, "name", "methods")}  # a slash is no folder


class Recipe(NamedTuple):
    """The scenario files and commands that make a report's fits again."""

    files: dict[str, str]  # by name
    commands: list[str]
    exact: bool  # false if the commands also make fits that are missing here


def recipe(studies: Studies) -> Recipe:
    """Give the files and commands for a new store. Scenarios that were run alike share their commands."""
    alike: dict[tuple[str, tuple[Block, ...], float | None, float | None], list[Scenario]] = {}
    for study in studies:
        threshold = study.threshold if _is_built_in(study.scenario) else None
        margin = None if threshold is None else study.scenario.margin  # a file states its own
        key = study.scenario.catalog, few_blocks(study.blocks), threshold, margin
        alike.setdefault(key, []).append(study.scenario)
    files: dict[str, str] = {}
    commands = []
    reported = []
    for (catalog, blocks, threshold, margin), scenarios in alike.items():
        if threshold is None:
            # The names of built-in scenarios are reserved, also for an earlier release's definition of one.
            prefix = "my-" if catalog in built_in_catalogs() else ""
            stems = [prefix + catalog, *(f"{prefix}{catalog}-{k}" for k in range(2, len(files) + 2))]
            stem = next(stem for stem in stems if f"{stem}.toml" not in files)
            files[f"{stem}.toml"] = _file(scenarios, stem, prefix, blocks[0])
            targets = [f"./{stem}.toml" if stem.startswith("-") else f"{stem}.toml"]
            designs = [_design_of(blocks[0])]
            adds_seeds = False
        else:
            own = {each.name: each for each in built_in_catalogs()[catalog].scenarios}
            targets = [catalog] if len(scenarios) == len(own) else [each.name for each in scenarios]
            designs = [own[each.name].design for each in scenarios]
            adds_seeds = any(each.adds_seeds for each in scenarios)
            if all(own[each.name].scoring.threshold == threshold for each in scenarios):
                threshold = None
        chosen = [_departures(block, designs, adds_seeds=adds_seeds) for block in blocks]
        requests = [RunRequest(scenarios, design, threshold, margin=margin) for design in chosen]
        commands += [command_line(request, targets) for request in requests]
        reported += targets
    inferred = [shareable(run.command) for run in queries.runs(studies.db, (), studies.inferences)]
    reported += [name for name in studies.inferences if name not in studies.names]
    chosen_margin = ["--margin", str(studies.margin)] if studies.margin else []
    report = shlex.join(["engine", "report", *reported, "--measure", studies.measure, *chosen_margin])
    exact = all(block.whole for _, blocks, *_ in alike for block in blocks)
    return Recipe(files, [*commands, *inferred, report], exact)


def _is_built_in(scenario: Scenario) -> bool:
    """Say whether a scenario is a built-in one, apart from what options can set."""
    catalog = built_in_catalogs().get(scenario.catalog)
    namesakes = [each for each in catalog.scenarios if each.name == scenario.name] if catalog else []
    redesigned = [each.model_copy(update={"design": scenario.design, "margin": scenario.margin}) for each in namesakes]
    return scenario in with_threshold(redesigned, scenario.scoring.threshold)


def _design_of(block: Block) -> Design:
    return Design(methods=block.methods, sizes=block.sizes, seeds=block.seeds, replications=block.replications)


def _departures(block: Block, designs: Sequence[Design], *, adds_seeds: bool) -> ChosenDesign:
    """Choose those parts of a block that differ from any of the designs, and the seeds if a run would add to them."""
    chosen: dict[str, Any] = {"seeds": block.seeds} if adds_seeds else {}
    for part in ("methods", "sizes", "seeds"):
        if any(set(getattr(block, part)) != set(getattr(design, part)) for design in designs):
            chosen[part] = getattr(block, part)
    if any(block.replications != design.replications for design in designs):
        chosen["replications"] = block.replications
    return ChosenDesign(**chosen)


def _file(scenarios: Sequence[Scenario], stem: str, prefix: str, block: Block) -> str:
    design = _design_of(block).model_dump(mode="json")
    keys = {prefix + each.name: _without_folders(keys_of(each)) | design for each in scenarios}
    first = next(iter(keys.values()))
    shared = {key: value for key, value in first.items() if all(own.get(key) == value for own in keys.values())}
    if list(keys) == [stem]:
        return to_toml(shared)
    tables = {name: {key: value for key, value in own.items() if key not in shared} for name, own in keys.items()}
    return to_toml(shared | {"scenarios": tables})


def _without_folders(keys: dict[str, Any]) -> dict[str, Any]:
    """The reader's folders are not the author's, whose names are nobody's business."""
    for table in (keys, *keys.get("settings", {}).values()):
        for key in table.keys() & {"file", "covariates_from", "generator", "estimator"}:
            table[key] = Path(table[key]).name
    return keys


def shareable(command: str) -> str:
    """Give a stored command without the author's folders, store and cluster."""
    words = iter(shlex.split(command))
    kept = []
    for word in words:
        flag, has_value, _ = word.partition("=")
        if flag in (*PRIVATE_FLAGS, *FLAGS_WITH_NAMES):
            option = [word] if has_value else [word, next(words, "")]
            kept += [] if flag in PRIVATE_FLAGS else option
        else:
            kept.append(Path(word).name if Path(word).suffix or Path(word).is_absolute() else word)
    return " ".join(word if word == "&&" else shlex.quote(word) for word in kept)  # the app joins commands


def software(studies: Studies) -> Iterator[Table]:
    """List the runs, versions and machines. Host names are left out, since they help to reproduce nothing."""
    setups: dict[tuple[str, str], int] = {}
    rows = []
    for run in queries.runs(studies.db, studies.names, studies.inferences):
        machine = json.loads(run.machine)
        hardware = f"{machine['processor']}; {machine['cpus']} CPUs; {machine['system']}"
        cluster = "; fits made on a Dask cluster" if "scheduler" in machine else ""
        versions = ", ".join(f"{package} {version}" for package, version in json.loads(run.versions).items())
        setup = setups.setdefault((versions, hardware + cluster), len(setups) + 1)
        rows.append([run.started_at, shareable(run.command), f"{run.fits:,}" if run.fits else "–", str(setup)])
    yield Table("The runs that made these results", ["started (UTC)", "command", "fits", "setup"], rows, "")
    described = [[str(number), *setup] for setup, number in setups.items()]
    yield Table("Versions and machines", ["setup", "versions", "machine"], described, "")
