"""`engine replay`: make one stored fit again, in the foreground, and show everything about it."""

import math
import sys
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from breakeven.engine.errors import Exit
from breakeven.engine.fitting import fitting
from breakeven.engine.methods.contract import Floats, Problem, Tuning
from breakeven.engine.printable import printable
from breakeven.engine.render.text import table_lines, write_csv
from breakeven.engine.study import library
from breakeven.engine.study.arms import arms_of, unknown_method
from breakeven.engine.study.tasks import FitRequest, Task
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.sources.rows import Levels, Sample
from breakeven.store import queries, reading
from breakeven.store.layout import Store
from breakeven.store.measures import measures_for


def replay(
    store: Store, name: str, method: str, cell: dict[str, int | None], folder: Path | None, *, failed: bool
) -> Exit:
    """Make the first stored fit that matches again, and compare the two. `folder` gets its rows as CSV files."""
    with reading.connect(store) as db:
        scenario = library.pick([name], library.known_scenarios(db))[0]
        arms = arms_of(scenario)
        if method not in arms:
            raise unknown_method(method, list(arms))
        stored = queries.first_fit(db, scenario.name, method, cell, failed=failed)
    if stored is None:
        which = "".join(f", {key} {value}" for key, value in cell.items() if value is not None)
        fit = "failed fit" if failed else "fit"
        raise ScenarioError(
            f"No {fit} of {method} on {scenario.name}{which} is stored. The view `replications` lists those that are."
        )
    if arms[method].key != stored["method_key"]:
        raise ScenarioError(f"{method} has changed since that fit was made. Run the scenario again first.")
    if folder:
        _make_room(folder)

    request = FitRequest(stored["n"], stored["replication"], arms[method], 0.0)
    print(f"{scenario.name}, {method}, seed {stored['seed']}, n = {request.n}, replication {request.replication}")
    print(f"Stored: {_how_it_went(stored)}", flush=True)
    population = fitting.prepare(Task(scenario.data, stored["seed"], (request,)))
    sample = fitting.as_given_to(request.arm, population.sample(request.n, request.replication))
    problem = fitting.problem_of(request, population, sample, scenario.data)
    if folder:  # before the fit, which may never return
        _write_rows(folder, problem, sample, None)
    with threadpool_limits(1):
        made = fitting.attempt(request, problem)
    row = fitting.row_of(request, problem, sample, made)

    print(f"Now:    {_how_it_went(row)}")
    if made.error:
        traceback.print_exception(made.error, file=sys.stdout)
    for text in dict.fromkeys(warnings.formatwarning(w.message, w.category, w.filename, w.lineno) for w in made.warned):
        print(text, end="")
    if made.prediction.model:
        print("\n" + "\n".join(map(printable, made.prediction.model.splitlines())))
    if made.prediction.tuning:
        print("\n" + "\n".join(_tuning_table(made.prediction.tuning, request.arm.settings.tune_on)))
    compared = [(each.name, row[each.name], stored[each.name]) for each in measures_for(problem.outcome.name)]
    print("\n" + "\n".join(table_lines(["measure", "now", "stored"], compared)))
    same = all(_same(now, before) for _, now, before in compared)
    print(
        "\nThe same as stored." if same else f"\nNot the same as stored, by run {stored['run']} (see the table `runs`)."
    )
    if folder:
        _write_rows(folder, problem, sample, made.prediction.risks)
        print(f"Wrote train.csv and test.csv to {folder}.")
    return Exit.FAILED if made.failure else Exit.DONE


def _same(now: float | None, stored: float | None) -> bool:
    """A measure that is newer than the fit has no stored value, which is no difference."""
    if stored is None:
        return True
    return now is not None and math.isclose(now, stored, rel_tol=1e-9, abs_tol=1e-12)


def _how_it_went(row: dict[str, Any]) -> str:
    parts = [f"{row['status']} in {row['seconds']:.3g} s", row["cause"], row["notes"], row["params"]]
    return printable("; ".join(part for part in parts if part and part != "{}"))


def _tuning_table(tuning: Tuning, tune_on: str) -> list[str]:
    names = list(tuning.best)
    losses = [None] * len(tuning.candidates) if tuning.losses is None else tuning.losses.tolist()
    rows = [
        [*(candidate[name] for name in names), loss, "chosen" if place == tuning.place else ""]
        for place, (candidate, loss) in enumerate(zip(tuning.candidates, losses, strict=True))
    ]
    return table_lines([*names, "held-out " + ("error" if tune_on == "accuracy" else tune_on), ""], rows)


def _make_room(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in (folder / "train.csv", folder / "test.csv"):
            if file.exists():
                raise ScenarioError(f"{file} exists. Remove it or choose another folder for --write.")
        (folder / "train.csv").touch()
    except OSError as error:
        raise ScenarioError(f"Cannot write to {folder}: {error.strerror}. Choose another folder for --write.") from None


def _write_rows(folder: Path, problem: Problem, sample: Sample, test_risks: Floats | None) -> None:
    names = [problem.name(j) for j in range(sample.x.shape[1])]
    for file, rows, risks in (("train.csv", sample, None), ("test.csv", sample.test, test_risks)):
        extra = {"y": rows.y.astype(int)} | ({} if risks is None else {problem.outcome.prediction_name: risks})
        covariates = (_with_level_names(x, sample.levels) for x in rows.x.tolist())
        tails = zip(*(column.tolist() for column in extra.values()), strict=True)
        with (folder / file).open("w", encoding="utf-8", newline="") as out:
            write_csv(out, [*names, *extra], ([*x, *tail] for x, tail in zip(covariates, tails, strict=True)))


def _with_level_names(row: list[float], levels: Levels) -> Iterator[float | str | None]:
    """Raw columns have codes for their levels, and may have missing values."""
    for column, value in enumerate(row):
        if math.isnan(value):
            yield None
        else:
            yield levels[column][int(value)] if column in levels else value
