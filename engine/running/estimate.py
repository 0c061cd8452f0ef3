"""What a run would take, found without changing anything."""

from dataclasses import dataclass

from breakeven.engine.methods.libraries import explain_left_out
from breakeven.engine.running.execution import expected_seconds, needs_compiling
from breakeven.engine.running.machine import default_workers, usable_cpus
from breakeven.engine.running.rounds import with_more_seeds
from breakeven.engine.study.plan import make_plan
from breakeven.engine.study.request import RunRequest
from breakeven.store import queue, reading
from breakeven.store.layout import Store


@dataclass(frozen=True)
class Estimate:
    """The fits that a request lacks, and the time that they take on this machine."""

    asked: int
    missing: int
    shared: int  # fits that two of the scenarios have in common, made once
    seconds: float
    workers: int
    needs_compiling: bool
    left_out: str | None  # which methods cannot be fitted here, and why
    changed: list[str]  # scenarios of which some stored results will no longer apply
    needs_run: bool  # false if the store already shows just what is asked for
    may_add_seeds: bool = False


def estimate(store: Store, request: RunRequest) -> Estimate:
    """Work out what the request would take."""
    plan = make_plan(store, request.studies, drain=False)
    workers = request.workers or default_workers()
    # A run of these scenarios that is still in the queue must not get the last word.
    is_contested = any(job.state != "done" and set(job.scenarios) & set(request.names) for job in queue.jobs(store))
    return Estimate(
        asked=plan.asked,
        missing=plan.missing,
        shared=plan.shared,
        seconds=expected_seconds(plan, min(workers, usable_cpus())),
        workers=workers,
        needs_compiling=needs_compiling(plan),
        left_out=explain_left_out(plan.left_out) if plan.left_out else None,
        changed=plan.changed,
        needs_run=bool(plan.missing or plan.definitions or request.precision or is_contested)
        or _lacks_seeds(store, request),
        may_add_seeds=any(study.may_grow for study in request.studies),
    )


def _lacks_seeds(store: Store, request: RunRequest) -> bool:
    """Say whether a run would add seeds to studies that have all their other fits."""
    adding = [study for study in request.studies if study.adds_seeds]
    if not adding:
        return False
    with reading.connect(store, drain=False) as db:
        return bool(with_more_seeds(db, adding))
