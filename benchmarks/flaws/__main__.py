"""Plant each kind of flaw in random clean tables, and count: python -m benchmarks.flaws [TABLES] [MODULE...]"""

import importlib
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.flaws.clean import Flaw, clean_table

MODULES = ("people", "codes", "leaks")  # each has a list `FLAWS`


def shares(flaw: Flaw, tables: int, first_seed: int = 0) -> tuple[float, float]:
    """Give the share of flawed tables that are caught, and the share of clean ones that raise a false alarm."""
    caught = alarms = 0
    with TemporaryDirectory() as folder:
        for seed in range(first_seed, first_seed + tables):
            random = np.random.default_rng(seed)
            clean = clean_table(random)
            flawed = flaw.plant(clean.copy(), random)
            clean_file, flawed_file = Path(folder, f"clean{seed}.csv"), Path(folder, f"flawed{seed}.csv")
            clean.to_csv(clean_file, index=False)
            flawed.to_csv(flawed_file, index=False)
            caught += flaw.is_caught(flawed_file, flawed)
            alarms += flaw.is_alarm(clean_file, clean)
    return caught / tables, alarms / tables


def main() -> None:
    tables = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    print("| Flaw | Caught | False alarms |\n|---|--:|--:|")
    for module in sys.argv[2:] or MODULES:
        for flaw in importlib.import_module(f"benchmarks.flaws.{module}").FLAWS:
            caught, alarms = shares(flaw, tables)
            print(f"| {flaw.name} | {caught:.1%} | {alarms:.1%} |", flush=True)


if __name__ == "__main__":
    main()
