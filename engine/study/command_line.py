"""The `engine run` command that asks for the same as a request, for the record of a run and a report's recipe."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from breakeven.engine.study.flags import flags_for
from breakeven.engine.study.request import RunRequest
from breakeven.scenarios.keys import keys_of
from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.spec import Scenario, Scoring
from breakeven.scenarios.tables.model import TableOptions


def command_line(request: RunRequest, targets: Sequence[str] | None = None) -> str:
    """Write the command for a request.

    `targets` are the words that stand for its scenarios. By default these are their names and files. A data file has
    flags of its own, so it then gets a command of its own, and the commands are joined by `&&`.
    """
    if targets is None:
        threshold = request.threshold or _kept_threshold(request.scenarios)
        request = replace(request, threshold=threshold, margin=request.margin or _kept_margin(request.scenarios))
    runs = _targets_by_command(request.scenarios) if targets is None else [list(targets)]
    return " && ".join(shlex.join(["engine", "run", *run, *_options(request)]) for run in runs)


def _targets_by_command(scenarios: Sequence[Scenario]) -> list[list[str]]:
    named = []
    data_files = []
    for scenario in scenarios:
        if file := plain_file(scenario):
            flags = flags_for(file.options.model_dump(exclude_defaults=True))
            data_files.append([file.path, *flags, "--name", scenario.name])
        elif scenario.folder:
            named.append(str(Path(scenario.folder, f"{scenario.catalog}.toml")))
        else:
            named.append(scenario.name)
    return [list(dict.fromkeys(named)), *data_files] if named else data_files


def _kept_threshold(scenarios: Sequence[Scenario]) -> float | None:
    """A stored scenario keeps the threshold of its last run, which its name or file alone would not give."""
    first, *others = {scenario.scoring.threshold for scenario in scenarios}
    return None if others or first == Scoring().threshold else first


def _kept_margin(scenarios: Sequence[Scenario]) -> float | None:
    """A stored scenario keeps the margin of its last run too."""
    first, *others = {scenario.margin for scenario in scenarios}
    return None if others else first


def _options(request: RunRequest) -> list[str]:
    design = request.design
    values = {
        "--threshold": request.threshold,
        "--margin": request.margin,
        "--methods": design.methods and ",".join(design.methods),
        "--sizes": design.sizes and ",".join(map(str, design.sizes)),
        "--seeds": design.seeds and ",".join(_as_ranges(design.seeds)),
        "--replications": design.replications,
        "--precision": request.precision,
        "--most-seeds": request.most_seeds,
        "--workers": request.workers,
        "--memory": request.memory,
        "--scheduler": request.scheduler,
    }
    options = [word for flag, value in values.items() if value is not None for word in (flag, str(value))]
    return [*options, "--retry-failed"] if request.retry_failed else options


def _as_ranges(numbers: Sequence[int]) -> list[str]:
    """Write three or more consecutive numbers as a range, such as `1-5`."""
    stretches: list[list[int]] = []
    for number in numbers:
        if stretches and number == stretches[-1][-1] + 1:
            stretches[-1].append(number)
        else:
            stretches.append([number])
    return [f"{each[0]}-{each[-1]}" if len(each) > 2 else ",".join(map(str, each)) for each in stretches]


def plain_file(scenario: Scenario) -> DataFile | None:
    """Give the scenario's data file, if it is that file's default study, which flags alone can ask for."""
    data = scenario.data
    if not isinstance(data, RealData) or data.file is None or scenario.design.sizes != data.default_sizes():
        return None
    with_flags = {"file", "sizes", "threshold", "margin", *TableOptions.model_fields}
    return data.file if keys_of(scenario).keys() <= with_flags else None
