"""CPU time of ctree, cart and c_logic on the scenario OR-4, and the trees beside party's and rpart's, on one thread.

python -m benchmarks.recovery [--n 1000] [--samples 100]
"""

import argparse
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.methods import start
from breakeven.engine.fitting.fitting import load_kernels
from breakeven.engine.kernels.annealing import Costs, Schedule, anneal
from breakeven.engine.methods.contract import Floats, Problem
from breakeven.engine.study.arms import arms_of
from breakeven.scenarios.catalog import resolve

PEERS = {"ctree": "party", "cart": "rpart", "c_logic": None}


def mean_seconds(work: Callable[[Problem], object], problems: Sequence[Problem]) -> float:
    work(problems[0])
    started = time.process_time()
    for problem in problems:
        work(problem)
    return (time.process_time() - started) / len(problems)


def in_r(peer: str, problems: Sequence[Problem]) -> tuple[float, Floats]:
    """Seconds for a fit, and the fitted risks of every sample."""
    with TemporaryDirectory() as folder:
        for number, problem in enumerate(problems):
            np.savetxt(Path(folder) / f"sample-{number:06}.csv", np.c_[problem.y, problem.x], "%.17g", ",")
        seconds = subprocess.check_output(
            ["Rscript", Path(__file__).with_suffix(".R"), folder, peer],
            env=os.environ | {"TZ": "UTC", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        )
        return float(seconds), np.loadtxt(Path(folder) / "risks.csv", delimiter=",", ndmin=2)


def anneal_alone(problem: Problem) -> None:
    costs = Costs(1.0, 1.0, len(problem.y) ** 0.5 / 10)
    anneal(problem.x.T > 0.5244, problem.y, costs, Schedule(50_000, 100.0, 0.1), 8, problem.key)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--n", type=int, default=1000)
    parser.add_argument("--samples", type=int, default=100)
    options = parser.parse_args()
    start()
    [scenario] = resolve(["OR-4"])
    arms, population = arms_of(scenario), scenario.data.population(1)
    samples = [population.sample(options.n, number + 1) for number in range(options.samples)]
    problems = [Problem(sample.x, sample.y, sample.x, 1, key) for key, sample in enumerate(samples)]
    for name, peer in PEERS.items():
        load_kernels(name)
        fit = partial(arms[name].method.fit, settings=arms[name].settings)
        ours = mean_seconds(fit, problems)
        line = f"{name:9}{1000 * ours:7.2f} ms"
        if peer:
            theirs, risks = in_r(peer, problems)
            same = sum(np.allclose(fit(problem).risks, row) for problem, row in zip(problems, risks, strict=True))
            line += f"   {peer} {1000 * theirs:.2f} ms, {theirs / ours:.1f} times as long"
            line += f"; same risks on {same} of {len(risks)} samples"
        print(line)
    print(f"{'annealer':9}{1000 * mean_seconds(anneal_alone, problems):7.2f} ms   50,000 steps")


if __name__ == "__main__":
    main()
