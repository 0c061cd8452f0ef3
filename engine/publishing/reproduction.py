"""The files and commands that make a subject's fits again, and the software that made them."""

import json
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from breakeven.engine.publishing.ademp import few_blocks, ranges
from breakeven.engine.publishing.subject import Subject
from breakeven.engine.render.text import Table, printable
from breakeven.engine.study.request import with_threshold
from breakeven.scenarios.catalog import built_in_catalogs
from breakeven.scenarios.keys import keys_of
from breakeven.scenarios.spec import Design, Scenario
from breakeven.scenarios.tables.model import TableOptions
from breakeven.scenarios.writing import to_toml
from breakeven.store import exporting
from breakeven.store.exporting import Block

PRIVATE_FLAGS = ("--store", "--scheduler")
FLAGS_WITH_NAMES = {f"--{name}" for name in (*TableOptions.model_fields, "name", "methods")}  # a slash is no folder


class Recipe(NamedTuple):
    files: dict[str, str]  # by name
    commands: list[str]
    exact: bool  # false if the commands also make fits that are missing here


def recipe(subject: Subject) -> Recipe:
    """For a new store. Scenarios that were run alike share their commands."""
    alike: dict[tuple[str, tuple[Block, ...], float | None], list[Scenario]] = {}
    for each in subject.scenarios:
        threshold = each.scoring.threshold if _is_built_in(each) else None
        alike.setdefault((each.catalog, few_blocks(subject.blocks[each.name]), threshold), []).append(each)
    files: dict[str, str] = {}
    commands, reported = [], []
    for (catalog, blocks, threshold), scenarios in alike.items():
        if threshold is None:
            # The names of built-in scenarios are reserved, also for an earlier release's definition of one.
            prefix = "my-" * (catalog in built_in_catalogs())
            stems = (prefix + catalog + f"-{k}" * (k > 1) for k in range(1, len(files) + 2))
            stem = next(stem for stem in stems if f"{stem}.toml" not in files)
            files[f"{stem}.toml"] = _file(scenarios, stem, prefix, blocks[0])
            targets, flags, designs = ["./" * stem.startswith("-") + f"{stem}.toml"], [], [_design_of(blocks[0])]
        else:
            own = {each.name: each for each in built_in_catalogs()[catalog].scenarios}
            targets = [catalog] if len(scenarios) == len(own) else [each.name for each in scenarios]
            changed = any(own[each.name].scoring.threshold != threshold for each in scenarios)
            flags, designs = ["--threshold", repr(threshold)] * changed, [own[each.name].design for each in scenarios]
        commands += [shlex.join(["engine", "run", *targets, *flags, *_flags(block, designs)]) for block in blocks]
        reported += targets
    inferred = [shareable(run.command) for run in exporting.runs(subject.db, (), subject.inferences)]
    reported += [name for name in subject.inferences if name not in subject.names]
    report = shlex.join(["engine", "report", *reported, "--measure", subject.measure])
    exact = all(block.whole for _, blocks, _ in alike for block in blocks)
    return Recipe(files, [*commands, *inferred, report], exact)


def _is_built_in(scenario: Scenario) -> bool:
    """Apart from what options can set."""
    catalog = built_in_catalogs().get(scenario.catalog)
    namesakes = [each for each in catalog.scenarios if each.name == scenario.name] if catalog else []
    redesigned = [each.model_copy(update={"design": scenario.design}) for each in namesakes]
    return scenario in with_threshold(redesigned, scenario.scoring.threshold)


def _design_of(block: Block) -> Design:
    return Design(methods=block.methods, sizes=block.sizes, seeds=block.seeds, replications=block.replications)


def _flags(block: Block, designs: Sequence[Design]) -> Iterator[str]:
    if any(set(block.methods) != set(design.methods) for design in designs):
        yield from ("--methods", ",".join(block.methods))
    if any(set(block.sizes) != set(design.sizes) for design in designs):
        yield from ("--sizes", ",".join(map(str, block.sizes)))
    if any(set(block.seeds) != set(design.seeds) for design in designs):
        yield from ("--seeds", ",".join(ranges(block.seeds)))
    if any(block.replications != design.replications for design in designs):
        yield from ("--replications", str(block.replications))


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
    """A stored command without the author's folders, store and cluster."""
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


def software(subject: Subject) -> Iterator[Table]:
    """Host names are left out: they do not help to reproduce anything."""
    setups: dict[tuple[str, str], int] = {}
    rows = []
    for run in exporting.runs(subject.db, subject.names, subject.inferences):
        machine = json.loads(run.machine)
        hardware = f"{machine['processor']}; {machine['cpus']} CPUs; {machine['system']}"
        cluster = "; fits made on a Dask cluster" * ("scheduler" in machine)
        versions = ", ".join(f"{package} {version}" for package, version in json.loads(run.versions).items())
        setup = setups.setdefault((versions, hardware + cluster), len(setups) + 1)
        rows.append(
            [run.started_at, printable(shareable(run.command)), f"{run.fits:,}" if run.fits else "–", str(setup)]
        )
    yield Table("The runs that made these results", ["started (UTC)", "command", "fits", "setup"], rows, "")
    described = [[str(number), *map(printable, setup)] for setup, number in setups.items()]
    yield Table("Versions and machines", ["setup", "versions", "machine"], described, "")
