"""The `engine run` command that does what the app is about to do, for the record of the run."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from breakeven.engine.cli.data_flags import flags_for
from breakeven.scenarios.keys import keys_of
from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.spec import Scenario
from breakeven.scenarios.tables.model import TableOptions


def command_for(scenarios: Sequence[Scenario], options: Mapping[str, str]) -> str:
    """An option with no value is a switch. A data file has flags of its own, so it gets a command of its own."""
    named: dict[str, None] = {}
    runs = []
    for scenario in scenarios:
        if file := plain_file(scenario):
            runs.append(
                [file.path, *flags_for(file.options.model_dump(exclude_defaults=True)), "--name", scenario.name]
            )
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
