"""Catalogs: TOML files of scenarios, built in or the user's own."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from scenarios.errors import ScenarioError, did_you_mean, first_problem
from scenarios.spec import Design, Scenario, Scoring, Simulation

BUILT_IN = Path(__file__).parent / "catalogs"
PROTOCOLS = Path(__file__).parent / "protocols"
LARGEST_FILE = 10_000_000
_DERIVED = ("name", "catalog", "data", "design", "scoring", "folder")
KEYS = [
    *Simulation.model_fields,
    *Design.model_fields,
    *Scoring.model_fields,
    *(key for key in Scenario.model_fields if key not in _DERIVED),
]


@dataclass(frozen=True)
class Catalog:
    name: str
    description: str
    scenarios: tuple[Scenario, ...]


def read_catalog(path: Path) -> Catalog:
    """Keys at the top of the file hold for each `[scenarios.NAME]` table that does not set them.

    A file with no such table is one scenario, named after the file.
    """
    shared = _read_toml(path)
    if "protocol" in shared:
        shared = _overlay(_protocol(path, shared.pop("protocol")), shared)
    description = str(shared.pop("description", ""))
    tables = shared.pop("scenarios", {path.stem: {}})
    if not (isinstance(tables, dict) and tables and all(isinstance(own, dict) for own in tables.values())):
        raise ScenarioError(f"{path}: give each scenario its own table, headed [scenarios.NAME].")
    scenarios = []
    for name, own in tables.items():
        try:
            scenarios.append(_scenario(name, path, _overlay(shared, own)))
        except ValidationError as error:
            problem = first_problem(error, [*KEYS, "description", "protocol", "scenarios"])
            raise ScenarioError(f"{path}, scenario {name}: {problem}") from None
    return Catalog(path.stem, description, tuple(scenarios))


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ScenarioError(f"{path} is over {LARGEST_FILE // 10**6} MB. Split it into several files.")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ScenarioError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise ScenarioError(f"{path} is not UTF-8 text, which TOML requires. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ScenarioError(f"{path} is not valid TOML: {error}. Correct it there.") from None


def _protocol(path: Path, name: object) -> dict[str, Any]:
    known = {file.stem: file for file in PROTOCOLS.glob("*.toml")}
    if not isinstance(name, str) or name not in known:
        raise ScenarioError(f"{path}: protocol can be {' or '.join(map(repr, known))}; found {name!r}.")
    return _read_toml(known[name])


def _overlay(shared: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    merged = dict(shared)
    for one, other in (("params", "search"), ("search", "params")):  # fixing a parameter ends its search, and so on
        if isinstance(own.get(one), dict) and isinstance(shared.get(other), dict):
            merged[other] = {name: value for name, value in shared[other].items() if name not in own[one]}
    for key, value in own.items():
        both_tables = isinstance(value, dict) and isinstance(shared.get(key), dict)
        merged[key] = _overlay(merged[key], value) if both_tables else value
    return merged


def _scenario(name: str, path: Path, keys: dict[str, Any]) -> Scenario:
    """Sort a table's flat keys into the parts of a scenario. Unknown ones go where they are refused."""
    design = {key: keys[key] for key in keys if key in Design.model_fields}
    own = {key: keys[key] for key in keys if key in Scenario.model_fields and key not in _DERIVED}
    scoring = {key: keys[key] for key in keys if key in Scoring.model_fields}
    data = {key: keys[key] for key in keys if key not in design | own | scoring}
    return Scenario(
        name=name,
        catalog=path.stem,
        folder="" if path.parent == BUILT_IN else str(path.parent.resolve()),
        scoring=Scoring.model_validate(scoring),
        data=Simulation.model_validate(data),
        design=Design.model_validate(design),
        **own,
    )


@cache
def built_in_catalogs() -> dict[str, Catalog]:
    return {path.stem: read_catalog(path) for path in sorted(BUILT_IN.glob("*.toml"))}


@cache
def _built_in_targets() -> dict[str, tuple[Scenario, ...]]:
    catalogs = built_in_catalogs().values()
    return {catalog.name: catalog.scenarios for catalog in catalogs} | {
        scenario.name: (scenario,) for catalog in catalogs for scenario in catalog.scenarios
    }


def resolve(targets: Iterable[str]) -> list[Scenario]:
    """The scenarios that names of scenarios, names of catalogs and paths of files stand for."""
    found: dict[str, Scenario] = {}
    for target in targets:
        for scenario in _resolve_one(target):
            if found.setdefault(scenario.name, scenario) != scenario:
                raise ScenarioError(f"Two different scenarios are named {scenario.name}. Rename one.")
    return list(found.values())


def _resolve_one(target: str) -> tuple[Scenario, ...]:
    built_in = {name.casefold(): scenarios for name, scenarios in _built_in_targets().items()}
    if target.casefold() in built_in:
        return built_in[target.casefold()]
    if not target.casefold().endswith(".toml"):
        hint = did_you_mean(target, _built_in_targets())
        raise ScenarioError(
            f"No scenario or catalog is named {target}.{hint} `engine list` names them all, "
            "and a scenario file ends in .toml."
        )
    catalog = read_catalog(Path(target))
    for name in (catalog.name, *(scenario.name for scenario in catalog.scenarios)):
        if name.casefold() in built_in:
            raise ScenarioError(f"{target}: the name {name} belongs to a built-in catalog. Choose another.")
    return catalog.scenarios
