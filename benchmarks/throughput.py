"""How many fits a second the coordinator and the store sustain, with dummy fits that take no time.

python -m benchmarks.throughput [--replications 100]

The rows go through pickle as a worker's do. The exploratory catalog at 100 replications is about 5.8 million distinct
fits; at 121 it is 7 million.
"""

import argparse
import pickle
import random
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from breakeven.engine.running.execution import Progress, execute
from breakeven.engine.running.provenance import describe_run
from breakeven.engine.study.plan import make_plan
from breakeven.engine.study.request import ChosenDesign, RunRequest
from breakeven.engine.study.tasks import Finished, Task
from breakeven.scenarios.catalog import resolve
from breakeven.store import reading
from breakeven.store.layout import Store
from breakeven.store.measures import MEASURES


class Dummies:
    size = 1

    def run(self, tasks: Iterator[Task]) -> Iterator[list[Finished]]:
        common = {"status": "ok", "cause": None, "notes": None, "seconds": 0.01, "params": '{"k": 3}', "redraws": 0}
        messages = [
            pickle.dumps({"fits": [common | {measure: random.random() for measure in MEASURES}]})
            for _ in range(100_003)
        ]
        count = 0
        for task in tasks:
            pickle.dumps(task)
            for order in task.orders:
                rows = pickle.loads(messages[(count := count + 1) % len(messages)])
                cell = {"seed": task.seed, "n": order.n, "replication": order.replication}
                rows["fits"][0] |= cell | {"data_key": task.data.key, "method_key": order.arm.key}
                yield [Finished(order, rows)]

    def close(self) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--replications", type=int, default=121)
    studies = RunRequest(resolve(["exploratory"]), ChosenDesign(replications=parser.parse_args().replications)).studies
    with TemporaryDirectory() as folder:
        store, tenth, peak = Store.at(Path(folder) / "results.duckdb"), 1, 0
        reading.make_ready(store)
        plan = make_plan(store, studies)

        def report(progress: Progress) -> bool:
            nonlocal tenth, peak
            peak = max(peak, psutil.Process().memory_info().rss)
            if progress.done >= tenth * plan.missing / 10:
                print(
                    f"{progress.done:>10,} fits, {progress.done / progress.elapsed:,.0f}/s, {peak / 1e6:.0f} MB",
                    flush=True,
                )
                tenth, peak = tenth + 1, 0
            return True

        ended = execute(store, plan, Dummies(), describe_run("benchmark", 1), report)
        print(
            f"{ended.done:,} published: {ended.done / ended.elapsed:,.0f}/s, {store.path.stat().st_size / 1e6:.0f} MB"
        )
        started = time.monotonic()
        assert make_plan(store, studies).missing == 0
        print(f"Finding that nothing is missing: {time.monotonic() - started:.1f} s")


if __name__ == "__main__":
    main()
