"""The `engine run` command that does what the app is about to do, for the record of the run."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from scenarios.keys import keys_of
from scenarios.sources.files import DataFile
from scenarios.sources.real import RealData
from scenarios.spec import Scenario
from scenarios.tables.model import TableOptions


def command_for(scenarios: Sequence[Scenario], options: Mapping[str, str]) -> str:
    """An option with no value is a switch. A data file has flags of its own, so it gets a command of its own."""
    named: dict[str, None] = {}
    runs = []
    for scenario in scenarios:
        if file := plain_file(scenario):
            runs.append([file.path, *_data_flags(file.options), "--name", scenario.name])
        elif scenario.folder:
            named[str(Path(scenario.folder, f"{scenario.catalog}.toml"))] = None
        else:
            named[scenario.name] = None
    flags = [part for name, text in options.items() for part in (f"--{name.replace('_', '-')}", text) if part]
    return " && ".join(shlex.join(["engine", "run", *run, *flags]) for run in (list(named), *runs) if run)


def plain_file(scenario: Scenario) -> DataFile | None:
    """Its data file, if the scenario is that file's default study, which flags alone can ask for."""
    data = scenario.data
    if not isinstance(data, RealData) or data.file is None or scenario.design.sizes != data.default_sizes():
        return None
    return data.file if keys_of(scenario).keys() <= {"file", "sizes", "threshold", *TableOptions.model_fields} else None


def _data_flags(options: TableOptions) -> list[str]:
    flags = []
    for name, value in options.model_dump(exclude_defaults=True).items():
        if isinstance(value, str):
            value = [value]
        elif name != "missing":
            value = [",".join(map(_quoted, value))]
        flags += [part for each in value for part in (f"--{name}", each)]
    return flags


def _quoted(column: str) -> str:
    return '"' + column.replace('"', '""') + '"' if "," in column or '"' in column else column
