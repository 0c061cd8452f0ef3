"""CPU time of each tuned fit with its test predictions, beside its peers, on one thread.

python -m benchmarks.methods [--scenarios E-21,E-11] [--sizes 100,576] [--methods knn,lasso | all]
"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.peers import IN_PYTHON, IN_R
from breakeven.engine.fitting import fitting
from breakeven.engine.methods import search
from breakeven.engine.methods.contract import Outcomes, Problem
from breakeven.engine.methods.tuning import folds_of
from breakeven.engine.running.provenance import processor
from breakeven.engine.study.arms import Arm, arms_of
from breakeven.engine.study.tasks import FitRequest
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.sources.rows import Population

SCENARIOS = "E-39,E-21,E-124,E-130,E-36,E-30,adult-e1,diabetes-e1"
R_START_UP = 3  # seconds


class Timing(NamedTuple):
    seconds: float
    accuracy: float | None  # None if it was stopped

    def __str__(self) -> str:
        return f"> {self.seconds:.3g}" if self.accuracy is None else f"{self.seconds:.3g} ({self.accuracy:.3f})"


def timed(labels: Callable[[], Outcomes], truth: Outcomes) -> Timing:
    """By the rule in peers.R: a quick fit is run again, and a very quick one many times."""

    def mean_of(calls: int) -> Timing:
        started = time.process_time()
        found = [labels() for _ in range(calls)][-1]
        return Timing((time.process_time() - started) / calls, float(np.mean(found == truth)))

    timing = mean_of(1)
    if timing.seconds < 2:
        timing = min(timing, mean_of(1))
    return mean_of(int(0.3 / max(timing.seconds, 0.002)) + 1) if timing.seconds < 0.2 else timing


def time_in_r(arm: Arm, problem: Problem, truth: Outcomes, package: str, limit: float | None = None) -> Timing:
    """`limit` is in CPU seconds."""
    tables = {
        "x": problem.x,
        "y": problem.y,
        "x_new": problem.x_new,
        "y_new": truth,
        "fold": folds_of(problem, arm.settings),
    }
    candidates = search.candidates(problem, arm.settings, arm.method.parameters)
    with TemporaryDirectory() as folder:
        for name, table in tables.items():
            np.savetxt(Path(folder) / f"{name}.csv", table, "%.17g", ",")
        with (Path(folder) / "candidates.csv").open("w") as file:
            csv.writer(file).writerows([candidates[0], *(candidate.values() for candidate in candidates)])
        command = [
            "Rscript",
            Path(__file__).with_name("peers.R"),
            folder,
            str(problem.formula_order),
            arm.name,
            package,
        ]
        ended = subprocess.run(
            [
                "sh",
                "-c",
                f'ulimit -t {int(limit) + 1 + R_START_UP if limit else "unlimited"}; exec "$@"',
                "sh",
                *command,
            ],
            env=os.environ | {"TZ": "UTC", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
            stdout=subprocess.PIPE,
            text=True,
        )
    if limit and ended.returncode < 0:
        return Timing(limit, None)
    ended.check_returncode()
    return Timing(*map(float, ended.stdout.split()[-2:]))


def compare(arm: Arm, population: Population, n: int, replication: int = 1) -> tuple[Timing, dict[str, Timing]]:
    sample = fitting.as_given_to(arm, population.sample(n, replication))
    problem, truth = fitting.problem_of(FitRequest(n, replication, arm, 0), population, sample), sample.test.y
    fitting.load_kernels(arm.learner)
    with threadpool_limits(1):
        ours = timed(lambda: fitting.labels_of(arm, problem, arm.method.fit(problem, arm.settings)), truth)
        peers = {name: timed(partial(peer, arm, problem), truth) for name, peer in IN_PYTHON.get(arm.name, {}).items()}
    if package := IN_R.get(arm.name):
        # A dear peer is stopped once it can no longer be the fastest.
        limit = min(peers.values()).seconds if package in ("kernlab", "gbm") else None
        peers[package] = time_in_r(arm, problem, truth, package, limit)
    return ours, peers


def start() -> None:
    if not shutil.which("Rscript"):
        sys.exit("The peers need R. docs/performance.md lists the packages.")
    warnings.simplefilter("ignore")
    print(f"{processor()}, one thread\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scenarios", default=SCENARIOS)
    parser.add_argument("--sizes", default="100,576,1936")
    parser.add_argument("--methods", default="logistic,lasso,knn,random_forest", help="or all, which takes hours")
    options = parser.parse_args()
    start()
    print("| Method | Scenario | n | Ours, s (accuracy) | Peers, s (accuracy) | Ratio |\n|---|---|--:|--:|---|--:|")
    ratios = defaultdict(list)
    for scenario in resolve(options.scenarios.split(",")):
        population, arms = scenario.data.population(scenario.design.seeds[0]), arms_of(scenario)
        for n in map(int, options.sizes.split(",")):
            for method in IN_R | IN_PYTHON if options.methods == "all" else options.methods.split(","):
                ours, peers = compare(arms[method], population, n)
                ratio = min(peer.seconds for peer in peers.values()) / ours.seconds
                kind = ", continuous or mixed" if scenario.data.continuous_columns else ", binary"
                ratios[method + kind * (method == "random_forest")].append((ratio, f"{scenario.name}, n = {n}"))
                others = ", ".join(f"{name} {timing}" for name, timing in peers.items())
                print(f"| {method} | {scenario.name} | {n} | {ours} | {others} | {ratio:.3g} |", flush=True)
    print("\n| Method | Cases | Geometric mean against the fastest peer | Worst case |\n|---|--:|--:|---|")
    for method, found in sorted(ratios.items()):
        mean, (worst, where) = geometric_mean(ratio for ratio, _ in found), min(found)
        print(f"| {method} | {len(found)} | {mean:.3g}× | {worst:.3g}× ({where}) |")


if __name__ == "__main__":
    main()
