"""Clock time of each command on a small store and on large made-up ones, and of the default methods on large files.

python -m benchmarks.commands [--scales 1,10] [--files 20000x30,2000x500] [--keep FOLDER]
"""

import argparse
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.app import make_store
from breakeven.store import reading
from breakeven.store.layout import Store

COMMANDS = (
    "status",
    "list",
    "run exploratory --dry-run",
    "run E-21 --replications 2",
    "show E-21",
    "show exploratory",
    "report E-21 --force --output one.html",
    "report exploratory --force --output all.html",
    "export curves E-21 --force --output curves.pdf",
    "export replications E-21 --force --output fits.csv",
    "sql \"FROM curves WHERE scenario = 'E-21'\"",
    'sql "FROM pattern_confusion"',
    "sql \"FROM break_even WHERE measure = 'auc'\"",
)


def clock(command: str, store: Store) -> float:
    started = time.perf_counter()
    arguments = [Path(sys.executable).with_name("engine"), *shlex.split(command), "--store", store.path]
    subprocess.run(arguments, cwd=store.path.parent, capture_output=True, check=True)
    return time.perf_counter() - started


def time_commands(folder: Path, scales: list[int]) -> None:
    stores = [Store.at(folder / name) for name in ("small.duckdb", *(f"thesis-{scale}.duckdb" for scale in scales))]
    clock("run E-21", stores[0])
    for store, scale in zip(stores[1:], scales, strict=True):
        if not store.exists():
            make_store(store, scale)
    counts = []
    for store in stores:
        with reading.connect(store) as db:
            counts.append(f"{db.execute('SELECT count(*) FROM fits').fetchall()[0][0]:,} fits")
    print("| Seconds |", " | ".join(counts), "|\n|---|" + "--:|" * len(stores))
    for command in COMMANDS:
        times = " | ".join(f"{clock(command, store):.1f}" for store in stores)
        print(f"| `{command.partition(' --force')[0]}` | {times} |", flush=True)


def time_file(folder: Path, n: int, width: int) -> None:
    """Half of the columns are continuous and half binary. A quarter of the rows are for testing."""
    random, rows = np.random.default_rng(1), n * 4 // 3 + 4
    x = random.normal(size=(rows, width)).round(4)
    x[:, 1::2] = x[:, 1::2] > 0.5
    logits = x[:, :10] @ np.linspace(0.8, 0.1, 10) + x[:, 0] * x[:, 2] - 2
    table = pd.DataFrame(x).add_prefix("x").assign(died=random.logistic(size=rows) < logits)
    table.to_csv(folder / "large.csv", index=False)
    store, command = Store.at(folder / f"{n}x{width}.duckdb"), "run large.csv --outcome died --seeds 1 --workers 1"
    clock(f"{command} --sizes 50", store)  # compiles
    whole = clock(f"{command} --sizes {n}", store)
    with reading.connect(store) as db:
        fits = db.execute("SELECT method, seconds FROM replications WHERE n = ? ORDER BY method", [n]).fetchall()
    print(f"\nn = {n:,}, {width} columns: {whole:.1f} s;", ", ".join(f"{name} {time:.2f}" for name, time in fits))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scales", default="1,10")
    parser.add_argument("--files", default="20000x30,2000x500")
    parser.add_argument("--keep", type=Path, help="Keep the stores in this folder, and use any that are there.")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        if options.scales:
            time_commands(options.keep or Path(temporary), list(map(int, options.scales.split(","))))
        for shape in filter(None, options.files.split(",")):
            time_file(Path(temporary), *map(int, shape.split("x")))


if __name__ == "__main__":
    main()
