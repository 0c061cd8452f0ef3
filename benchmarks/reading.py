"""Wall time and peak memory of reading a large CSV file.

python -m benchmarks.reading [--rows 1000000] [--columns 50]
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from breakeven.scenarios.tables.load import load_table
from breakeven.scenarios.tables.model import TableOptions

# Full-precision numbers are the slowest cells to read, and gaps rule out the fastest way through a column.
CELLS = (
    "random()",
    "CASE WHEN random() > 0.05 THEN random() * 1000 END",
    "round(random() * 200, 2)",
    "floor(random() * 90)::INT",
    "['north', 'south', 'east', 'NA'][1 + floor(random() * 4)::INT]",
)


def write(path: Path, rows: int, columns: int) -> None:
    import duckdb

    predictors = ", ".join(f"{CELLS[number % len(CELLS)]} AS x{number}" for number in range(columns - 2))
    duckdb.sql("SET enable_progress_bar = false")
    query = f"SELECT 'P' || range AS id, {predictors}, (random() < 0.1)::INT AS died FROM range({rows})"
    duckdb.sql(query).write_csv(str(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=50)
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        with ProcessPoolExecutor(1, get_context("spawn")) as apart:  # so that writing adds nothing to the peak
            apart.submit(write, path, given.rows, given.columns).result()
        started, cpu = time.perf_counter(), time.process_time()
        table = load_table(path, TableOptions(outcome="died"))
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(
            f"{path.stat().st_size / 1e6:,.0f} MB, {table.summary.rows:,} rows, {table.x.shape[1]:,} predictors: "
            f"{seconds:.1f} s ({cpu:.1f} s of CPU), {peak / 1e9:.2f} GB"
        )


if __name__ == "__main__":
    main()
