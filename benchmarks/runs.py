"""Whole runs of `engine run`: how workers scale, what share of the CPU is not fitting, and how good the time left is.

    python -m benchmarks.runs [--scenarios 12] [--replications 2] [--workers 1,2] [--seed 1]

The scenarios are a random sample of the exploratory catalog. Each run starts with a new store and compiled kernels.
"""

import argparse
import os
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from breakeven.scenarios.catalog import resolve
from breakeven.store import queue, reading
from breakeven.store.layout import Store

LOOK_EVERY = 1.0  # seconds
SHARES_DONE = (0.1, 0.25, 0.5, 0.75)


class Measured(NamedTuple):
    clock: float
    cpu: float
    fitting: float
    errors: list[float]  # of the time left, relative, at each of SHARES_DONE


def measure(store: Store, arguments: list[str]) -> Measured:
    command = [sys.executable, "-m", "breakeven.engine", "run", *arguments, "--store", str(store.path)]
    before, estimates = os.times(), []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                process.wait(LOOK_EVERY)
            except subprocess.TimeoutExpired:
                if (engine := queue.live_engine(store)) and (job := engine.job) and job.done:
                    estimates.append((job.done / job.total, os.times().elapsed, job.seconds_left))
    after = os.times()
    if process.returncode:
        sys.exit(f"The run failed: {' '.join(command)}")
    with reading.connect(store) as db:
        [(fitting,)] = db.execute("SELECT sum(seconds) FROM fits").fetchall()
    firsts = [next((each for each in estimates if each[0] >= share), None) for share in SHARES_DONE]
    errors = [left / (after.elapsed - then) - 1 for _, then, left in filter(None, firsts)]
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Measured(after.elapsed - before.elapsed, cpu, fitting, errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scenarios", type=int, default=12)
    parser.add_argument("--replications", default="2")
    parser.add_argument("--workers", default="1,2")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    names = random.Random(options.seed).sample([each.name for each in resolve(["exploratory"])], options.scenarios)
    print(*names, "\n\n| Workers | Clock, s | Speed-up | CPU, s | Not fitting | Error of the time left |")
    print("|--:|--:|--:|--:|--:|---|")
    with TemporaryDirectory() as folder:
        measure(Store(Path(folder, "warm.duckdb")), [names[0], "--sizes", "100", "--seeds", "1"])
        clocks = []
        for workers in options.workers.split(","):
            flags = ["--replications", options.replications, "--workers", workers]
            run = measure(Store(Path(folder, f"{workers}.duckdb")), [*names, *flags])
            clocks.append(run.clock)
            errors = ", ".join(
                f"{error:+.0%} at {share:.0%}" for error, share in zip(run.errors, SHARES_DONE, strict=False)
            )
            cells = (workers, f"{run.clock:.1f}", f"{clocks[0] / run.clock:.2f}", f"{run.cpu:.1f}")
            print("|", " | ".join((*cells, f"{1 - run.fitting / run.cpu:.1%}", errors)), "|", flush=True)


if __name__ == "__main__":
    main()
