"""CPU time of each tuned fit with its test predictions, beside its peers, on one thread.

python -m benchmarks.methods [--scenarios E-21,E-11] [--sizes 100,576] [--methods knn,lasso]
"""

import argparse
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

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.peers import IN_PYTHON, IN_R
from engine.arms import Arm, arms_of
from engine.fitting import load_kernels
from engine.methods.contract import Outcomes, Problem
from engine.methods.tuning import assign_folds
from engine.provenance import processor
from scenarios.catalog import resolve
from scenarios.population import generate

Timing = tuple[float, float]  # seconds, test accuracy


def timed(labels: Callable[[], Outcomes], truth: Outcomes) -> Timing:
    """By the rule in peers.R: a quick fit is run again, and a very quick one many times."""

    def mean_of(calls: int) -> Timing:
        started = time.process_time()
        found = [labels() for _ in range(calls)][-1]
        return (time.process_time() - started) / calls, float(np.mean(found == truth))

    timing = mean_of(1)
    if timing[0] < 2:
        timing = min(timing, mean_of(1))
    return mean_of(int(0.3 / max(timing[0], 0.002)) + 1) if timing[0] < 0.2 else timing


def our_labels(arm: Arm, problem: Problem) -> Outcomes:
    return arm.method.fit(problem, arm.settings).risks >= 0.5


def time_in_r(problem: Problem, truth: Outcomes, peers: list[str]) -> dict[str, Timing]:
    tables = {
        "x": problem.x,
        "y": problem.y,
        "x_new": problem.x_new,
        "y_new": truth,
        "fold": assign_folds(problem, 10, stratified=True),
        "plain_fold": assign_folds(problem, 10, stratified=False),
    }
    with TemporaryDirectory() as folder:
        for name, table in tables.items():
            np.savetxt(Path(folder) / f"{name}.csv", table, "%.17g", ",")
        output = subprocess.check_output(
            ["Rscript", Path(__file__).with_name("peers.R"), folder, str(problem.formula_order), *peers],
            env=os.environ | {"TZ": "UTC", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
            text=True,
        )
    lines = [line.split() for line in output.splitlines()]
    return {line[0]: (float(line[1]), float(line[2])) for line in lines if line and line[0] in peers}


def compare(arm: Arm, problem: Problem, truth: Outcomes) -> tuple[Timing, dict[str, Timing]]:
    load_kernels(arm.learner)
    with threadpool_limits(1):
        ours = timed(partial(our_labels, arm, problem), truth)
        peers = {name: timed(partial(peer, problem), truth) for name, peer in IN_PYTHON.get(arm.name, {}).items()}
    if arm.name in IN_R:
        in_r = time_in_r(problem, truth, [f"{arm.name}:{peer}" for peer in IN_R[arm.name]])
        peers |= {name.split(":")[1]: timing for name, timing in in_r.items()}
    return ours, peers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scenarios", default="E-21,E-11,E-127,E-36")
    parser.add_argument("--sizes", default="100,576,1936")
    parser.add_argument("--methods", default=",".join(IN_R | IN_PYTHON))
    options = parser.parse_args()
    if not shutil.which("Rscript"):
        sys.exit("The peers need R. docs/performance.md lists the packages.")
    warnings.simplefilter("ignore")

    print(f"{processor()}, one thread\n")
    print("| Method | Scenario | n | Ours, s (accuracy) | Peers, s (accuracy) | Ratio |\n|---|---|--:|--:|---|--:|")
    ratios = defaultdict(list)
    for scenario in resolve(options.scenarios.split(",")):
        population, arms = generate(scenario.data, scenario.design.seeds[0]), arms_of(scenario)
        for n in map(int, options.sizes.split(",")):
            sample = population.sample(n, 1)
            problem = Problem(sample.x, sample.y, population.test.x, scenario.formula_order, key=n)
            for method in options.methods.split(","):
                ours, peers = compare(arms[method], problem, population.test.y)
                ratio = min(peers.values())[0] / ours[0]
                kind = ", continuous" if scenario.data.continuous else ", binary"
                ratios[method + kind * (method == "random_forest")].append((ratio, f"{scenario.name}, n = {n}"))
                others = ", ".join(f"{name} {seconds:.3g} ({score:.3f})" for name, (seconds, score) in peers.items())
                print(f"| {method} | {scenario.name} | {n} | {ours[0]:.3g} ({ours[1]:.3f}) | {others} | {ratio:.1f} |")
                sys.stdout.flush()
    print("\n| Method | Geometric mean against the fastest peer | Worst case |\n|---|--:|---|")
    for method, found in sorted(ratios.items()):
        print(f"| {method} | {geometric_mean(r for r, _ in found):.1f}× | {min(found)[0]:.1f}× ({min(found)[1]}) |")


if __name__ == "__main__":
    main()
