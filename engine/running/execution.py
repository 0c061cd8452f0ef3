"""Carrying out a plan: workers make fits, the spool keeps them, the publisher shows them."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from breakeven.engine.errors import RunFailed
from breakeven.engine.kernels import cache as kernel_cache
from breakeven.engine.running.executors import Executor
from breakeven.engine.running.executors.local import LocalPool
from breakeven.engine.running.machine import GB, default_workers
from breakeven.engine.study.plan import Plan
from breakeven.engine.study.tasks import Rows
from breakeven.store.errors import StoreHeld, diagnosis
from breakeven.store.layout import Store
from breakeven.store.writing import spool
from breakeven.store.writing.publisher import Publisher

SPOOL_EVERY = 1.0  # seconds
REPORT_EVERY = 0.2
START_UP = 1.0  # seconds for workers to load their kernels
OVERHEAD = 1.04  # sampling, scoring and storing, until a run has measured them


@dataclass(frozen=True)
class Progress:
    """How far one plan has come."""

    done: int = 0
    failed: int = 0
    elapsed: float = 0.0
    seconds_left: float = 0.0
    waiting: str | None = None  # what holds up the run, or the publishing of its fits


def expected_seconds(plan: Plan, workers: int) -> float:
    """Guess the clock time that a plan takes on this many workers."""
    return START_UP + plan.forecast.cpu_seconds() * OVERHEAD / max(min(workers, plan.missing), 1)


def needs_compiling(plan: Plan) -> bool:
    """Say whether the plan has a method whose kernels are not yet compiled on this machine."""
    learners = {gap.arm.learner for by_seed in plan.gaps for gaps in by_seed.values() for gap in gaps}
    return not all(kernel_cache.compiled_marker(learner).exists() for learner in learners)


def open_executor(workers: int | None, memory: float | None, scheduler: str | None) -> Executor:
    """Open the cluster if a scheduler is named, and otherwise a pool on this machine. `memory` is in GB."""
    if scheduler:
        from breakeven.engine.running.executors.cluster import Cluster

        return Cluster(scheduler)
    budget = memory * GB if memory else None
    return LocalPool(workers or default_workers(budget), budget)


def execute(
    store: Store, plan: Plan, executor: Executor, run: dict[str, Any], report: Callable[[Progress], bool]
) -> Progress:
    """Make the plan's fits until all are done or `report` answers False. The caller holds the engine's lock."""
    meter = _Meter(plan, executor)
    unsaved: Rows = defaultdict(list)
    definitions = _WaitingDefinitions(plan, run["run"])
    saved_at = reported_at = time.monotonic()
    with Publisher(store) as publisher:
        try:
            for finished in executor.run(plan.tasks()):
                for order, rows in finished:
                    [fit] = rows["fits"]
                    fit["run"] = run["run"]
                    meter.count(order.arm.learner, order.guess, fit)
                    unsaved["definitions"] += definitions.release(fit["data_key"])
                    for table, more in rows.items():
                        unsaved[table] += more
                now = time.monotonic()
                if unsaved and now - saved_at >= SPOOL_EVERY:
                    _save(store, run, **unsaved)
                    unsaved = defaultdict(list)
                    saved_at = now
                if now - reported_at >= REPORT_EVERY:
                    reported_at = now
                    if publisher.is_lost or not report(meter.read(publisher)):
                        publisher.hurry()
                        break
            else:
                unsaved["definitions"] += definitions.release_all()
        except OSError as error:
            raise RunFailed(f"The run cannot go on: {diagnosis(error)} Finished fits are kept.") from error
        finally:
            executor.close()
            if any(unsaved.values()):
                _save(store, run, **unsaved)
    if publisher.problem and not isinstance(publisher.problem, StoreHeld):
        raise RunFailed(str(publisher.problem))
    return meter.read(publisher)


def _save(store: Store, run: dict[str, Any], **tables: list[dict[str, Any]]) -> None:
    """Every batch names its run, so that it stands alone if others are lost."""
    try:
        spool.append(store, runs=[run], **tables)
    except OSError as error:
        raise RunFailed(f"Cannot write to {store.spool}: {diagnosis(error)} Earlier fits are kept.") from None


class _WaitingDefinitions:
    """A definition is stored with the first fit on its data, so a run that cannot make one changes nothing."""

    def __init__(self, plan: Plan, run: str) -> None:
        self._by_data: dict[int, list[dict[str, Any]]] = defaultdict(list)
        for row in plan.definitions:
            self._by_data[row["data_key"]].append(row | {"run": run})

    def release(self, data_key: int) -> list[dict[str, Any]]:
        return self._by_data.pop(data_key, [])

    def release_all(self) -> list[dict[str, Any]]:
        return [row for data_key in list(self._by_data) for row in self.release(data_key)]


class _Meter:
    def __init__(self, plan: Plan, executor: Executor) -> None:
        self._plan = plan
        self._executor = executor
        self._started = time.monotonic()
        self._first_fit_at: float | None = None
        self._done = self._failed = 0
        self._cpu_seconds = 0.0

    def count(self, learner: str, guess: float, row: dict[str, Any]) -> None:
        self._plan.forecast.finish(learner, guess, row["seconds"])
        self._first_fit_at = self._first_fit_at or time.monotonic() - row["seconds"]
        self._done += 1
        self._failed += row["status"] != "ok"
        self._cpu_seconds += row["seconds"]

    def read(self, publisher: Publisher) -> Progress:
        now = time.monotonic()
        # Clock time per CPU second of fitting, starting from a prior worth two seconds.
        clock = now - (self._first_fit_at or now)
        pace = (clock + 2 * OVERHEAD) / (self._cpu_seconds + 2 * max(self._executor.size, 1))
        left = self._plan.forecast.cpu_seconds() * pace
        waiting = str(publisher.problem) if publisher.problem else None
        if not self._executor.size and self._done < self._plan.missing:
            waiting = "The cluster has no workers yet."
        return Progress(self._done, self._failed, now - self._started, left, waiting)
