"""Catalogs: TOML files of scenarios, built in or the user's own."""

import tomllib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from breakeven.scenarios import limits, sweeps
from breakeven.scenarios.errors import ScenarioError, did_you_mean, quoted
from breakeven.scenarios.keys import Keys, scenario_from
from breakeven.scenarios.spec import Scenario
from breakeven.scenarios.tables.questions import OpenQuestions

BUILT_IN = Path(__file__).parent / "catalogs"
FIRST = ("exploratory", "in-depth", "case-studies")  # the other catalogs follow by name
LARGEST_FILE = 10_000_000


@dataclass(frozen=True)
class Catalog:
    """The scenarios of one file."""

    name: str
    description: str
    scenarios: tuple[Scenario, ...]


def read_catalog(path: Path) -> Catalog:
    """Read and validate a scenario file."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ScenarioError(f"{path} is over {LARGEST_FILE // 10**6} MB. Split it into several files.")
        return parse_catalog(path, path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ScenarioError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise ScenarioError(f"{path} is not UTF-8 text, which TOML requires. Save it as UTF-8.") from None


def parse_catalog(path: Path, text: str) -> Catalog:
    """Keys at the top of the file hold for each `[scenarios.NAME]` table that does not set them.

    A file with no such table is one scenario, named after the file.
    """
    shared = _parse_toml(path, text)
    description = str(shared.pop("description", ""))
    tables = shared.pop("scenarios", {path.stem: {}})
    if not (isinstance(tables, dict) and tables and all(isinstance(own, dict) for own in tables.values())):
        raise ScenarioError(f"{path}: give each scenario its own table, headed [scenarios.NAME].")
    folder = "" if path.parent == BUILT_IN else str(path.parent.resolve())
    scenarios = []
    name = path.stem
    try:
        _check_size(shared, tables)
        for base, own in tables.items():
            for name, keys, factors in sweeps.expand(base, sweeps.overlay(shared, own)):
                scenarios.append(scenario_from(name, path.stem, folder, _with_protocol(keys), factors))
    except ScenarioError as error:
        place = path if name == path.stem else f"{path}, scenario {name}"
        if isinstance(error, OpenQuestions):
            error.in_scenario_file = True
        raise error.at(str(place)) from None
    for name in (path.stem, *tables) if folder else ():
        if name.casefold() in _built_in_targets():
            raise ScenarioError(f"{path}: the name {name} belongs to a built-in catalog. Choose another.")
    return Catalog(path.stem, description, tuple(scenarios))


def _parse_toml(path: Path, text: str) -> Keys:
    try:
        keys = tomllib.loads(text)
        limits.check_numbers_and_depth(keys)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ScenarioError(f"{path} is not valid TOML: {error}. Correct it there.") from None
    except ValueError:  # Python refuses to read over 4,300 digits
        raise ScenarioError(f"{path} has {limits.TOO_MANY_DIGITS}") from None
    except ScenarioError as error:
        raise ScenarioError(f"{path}: {error}") from None
    return keys


def _check_size(shared: Keys, tables: dict[str, Keys]) -> None:
    """Count a file's scenarios and their values before any is made, and stop as soon as either is past its limit."""
    scenarios = 0
    values = Counter[str]()
    for base, own in tables.items():
        table = sweeps.overlay(shared, own)
        scenarios += sweeps.size(table)
        if scenarios > sweeps.MOST_SCENARIOS:
            count = f"{scenarios:,}" if len(tables) == 1 and scenarios < 10**12 else "too many"
            raise ScenarioError(f"that makes {count} scenarios; the limit is {sweeps.MOST_SCENARIOS:,}. Sweep less.")
        for _, keys, _ in sweeps.expand(base, table):
            values.update(limits.values_by_key(keys))
            if values.total() > limits.MOST_FILE_VALUES:
                [(largest, _)] = values.most_common(1)
                raise ScenarioError(
                    f"its scenarios together have over {limits.MOST_FILE_VALUES:,} values, which is the limit, and "
                    f"{largest} has the most. Ask for less there, or split the scenarios over several files."
                )


@cache
def protocols() -> dict[str, Keys]:
    """Give the keys of each built-in protocol, by its name."""
    files = (Path(__file__).parent / "protocols").glob("*.toml")
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


def _with_protocol(keys: Keys) -> Keys:
    if (name := keys.pop("protocol", None)) is None:
        return keys
    if not isinstance(name, str) or name not in protocols():
        raise ScenarioError(f"protocol can be {' or '.join(map(repr, protocols()))}; found {quoted(name)}.")
    return sweeps.overlay(protocols()[name], keys)


@cache
def built_in_catalogs() -> dict[str, Catalog]:
    """Give the catalogs that come with Breakeven, in the order in which they are listed."""
    names = dict.fromkeys([*FIRST, *sorted(path.stem for path in BUILT_IN.glob("*.toml"))])
    return {name: read_catalog(BUILT_IN / f"{name}.toml") for name in names}


def names_for(scenario: Scenario) -> tuple[str, ...]:
    """List what a scenario answers to: its name, that of its sweep, and that of its catalog."""
    return scenario.name, scenario.name.partition(":")[0] if scenario.factors else scenario.name, scenario.catalog


@cache
def _built_in_targets() -> dict[str, list[Scenario]]:
    """By name in lower case."""
    targets: dict[str, list[Scenario]] = {}
    for catalog in built_in_catalogs().values():
        for scenario in catalog.scenarios:
            for name in set(names_for(scenario)):
                targets.setdefault(name.casefold(), []).append(scenario)
    return targets


def resolve(targets: Iterable[str], data_keys: Keys | None = None) -> list[Scenario]:
    """Find the scenarios that names of scenarios, names of catalogs and paths of files stand for.

    `data_keys` say how to read a target that is a data file.
    """
    found: dict[str, Scenario] = {}
    for target in targets:
        for scenario in _resolve_one(target, data_keys or {}):
            if found.setdefault(scenario.name, scenario) != scenario:
                raise ScenarioError(f"Two different scenarios are named {scenario.name}. Rename one.")
    return list(found.values())


def _resolve_one(target: str, data_keys: Keys) -> Iterable[Scenario]:
    is_toml = target.casefold().endswith(".toml")
    built_in = _built_in_targets().get(target.casefold())
    if data_keys and (is_toml or (built_in and not Path(target).is_file())):
        raise ScenarioError(
            f"--{min(data_keys).replace('_', '-')} is for a data file, which {target} is not. Leave it out."
        )
    if is_toml:
        return read_catalog(Path(target)).scenarios
    if built_in and not data_keys:
        return built_in
    if data_keys or Path(target).is_file():
        return [scenario_for_file(Path(target), data_keys)]
    names = (name for scenarios in _built_in_targets().values() for each in scenarios for name in names_for(each))
    raise ScenarioError(
        f"No scenario, catalog or file is named {target}.{did_you_mean(target, set(names))} See `engine list`."
    )


def scenario_for_file(path: Path, keys: Keys) -> Scenario:
    """Build the default study of a data file. It is named after the file and the outcome, unless `keys` has a name."""
    keys = dict(keys)
    stem = path.name.removesuffix(".gz").rpartition(".")[0] or path.name
    if "outcome" not in keys:
        from breakeven.scenarios.tables.load import survey

        names = [column.name for column in survey(path, keys.get("sheet")) if column.values]
        shown = [*names[:10], "…"] if len(names) > 10 else names
        hint = f" These have two values: {', '.join(shown)}." if names else ""
        raise ScenarioError(f"Say which column of {path} to predict, with --outcome.{hint}")
    name = keys.pop("name", None) or f"{stem}-{str(keys['outcome']).strip().casefold()}"
    if name.casefold() in _built_in_targets():
        raise ScenarioError(f"The name {name} belongs to a built-in catalog. Choose another with --name.")
    catalog = path.name if stem.casefold() in _built_in_targets() else stem
    return scenario_from(name, catalog, str(Path.cwd()), keys | {"file": str(path)})
