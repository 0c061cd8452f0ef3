"""What the app and the command line can do to a store's queue."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from breakeven.engine.methods.libraries import explain_left_out
from breakeven.engine.running import superseding
from breakeven.engine.running.execution import expected_seconds, needs_compiling
from breakeven.engine.running.machine import default_workers, usable_cpus
from breakeven.engine.study.plan import Plan, make_plan
from breakeven.engine.study.request import encode, studies_of
from breakeven.engine.words import counted
from breakeven.scenarios.datasets import is_available, load_dataset
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.spec import Scenario
from breakeven.store import queue, reading, studies
from breakeven.store.layout import Store
from breakeven.store.queue import ACTIVE, ENDED, Heartbeat, Job, State
from breakeven.store.writing import spool

RESUMABLE: tuple[State, ...] = ("paused", "interrupted", "failed", "cancelled")


@dataclass(frozen=True)
class Estimate:
    asked: int
    missing: int
    shared: int  # fits that two of the scenarios have in common, made once
    seconds: float
    workers: int
    needs_compiling: bool
    left_out: str | None = None  # which methods cannot be fitted here, and why


@dataclass(frozen=True)
class Status:
    engine: Heartbeat | None
    jobs: list[Job]
    unpublished: int  # batches of finished fits that are not in the store's file yet


def estimate(
    store: Store, scenarios: Sequence[Scenario], choices: dict[str, Any], workers: int | None = None
) -> Estimate:
    """What a run would take. Changes nothing. `choices` come from `request.parse_choices`."""
    return estimate_of(make_plan(store, studies_of(scenarios, choices), drain=False), workers)


def estimate_of(plan: Plan, workers: int | None) -> Estimate:
    workers = workers or default_workers()
    seconds = expected_seconds(plan, min(workers, usable_cpus()))
    left_out = explain_left_out(plan.left_out) if plan.left_out else None
    return Estimate(plan.asked, plan.missing, plan.shared, seconds, workers, needs_compiling(plan), left_out)


def submit(
    store: Store,
    scenarios: Sequence[Scenario],
    choices: dict[str, Any],
    command: str,
    workers: int | None = None,
    *,
    memory: float | None = None,
    scheduler: str | None = None,
) -> Job:
    """Add a run to the queue. Nothing is written if the request or the store is refused."""
    studies_of(scenarios, choices)
    for name in {each.data.dataset for each in scenarios if isinstance(each.data, RealData) and each.data.dataset}:
        if not is_available(name):
            load_dataset(name)  # its error says where the files were looked for, and how to get them
    if scheduler:
        from breakeven.engine.running.executors.cluster import connect

        connect(scheduler).close()
    reading.make_ready(store)
    names = [scenario.name for scenario in scenarios]
    catalogs = ", ".join(dict.fromkeys(scenario.catalog for scenario in scenarios))
    title = ", ".join(names) if len(names) <= 3 else f"{catalogs} ({counted(len(names), 'scenario')})"
    with reading.connect(store, drain=False) as db:
        last_revision = studies.last_revision(db)
    return queue.add(
        store,
        encode(scenarios, choices),
        after=last_revision,
        replaces=superseding.stopped_jobs(store),
        title=title,
        scenarios=names,
        command=command,
        workers=workers,
        memory=memory,
        scheduler=scheduler,
    )


def start_engine(store: Store) -> None:
    """See that an engine serves the queue and empties the spool. It outlives this process and its terminal."""
    _start_in_background(store, "serve")


def start_publishing(store: Store) -> None:
    """See that the fits which wait in the spool reach the store's file. No queued run starts."""
    _start_in_background(store, "publish")


def upgrade_in_background(store: Store) -> None:
    """Have a store of an earlier release brought up to date, so that reading it is quick."""
    if reading.is_outdated(store):
        store.make_folders()
        start_publishing(store)


def _start_in_background(store: Store, command: str) -> None:
    if queue.live_engine(store):
        return
    with open(store.folder / "engine.log", "a", opener=store.opener) as log:
        engine = subprocess.Popen(
            [sys.executable, "-P", "-m", "breakeven.engine", command, "--store", os.fspath(store.path)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    threading.Thread(target=engine.wait, daemon=True).start()  # so that it leaves no zombie


def status(store: Store) -> Status:
    """Cheap enough to poll: it reads two small files and takes no lock."""
    jobs, engine = queue.jobs(store), queue.live_engine(store)
    if engine is None:
        jobs = queue.jobs(store)  # it may have finished between the two reads
    for place, job in enumerate(jobs):
        if job.state == "running" and engine is None:
            jobs[place] = replace(job, state="interrupted", message="The engine died.")
        elif job.state == "running" and engine and engine.job and engine.job.id == job.id:
            jobs[place] = engine.job
    return Status(engine, jobs, len(spool.waiting(store)))


def pause(store: Store, job_ids: Sequence[int] = ()) -> list[Job]:
    """Here and below, no ids means every job that it applies to. Returns the jobs that changed."""
    return _set_state(store, job_ids, ACTIVE, "paused")


def cancel(store: Store, job_ids: Sequence[int] = ()) -> list[Job]:
    """Fits that are finished are kept."""
    return _set_state(store, job_ids, (*ACTIVE, "paused", "interrupted"), "cancelled")


def resume(store: Store, job_ids: Sequence[int] = ()) -> list[Job]:
    """A failed or cancelled job is resumed only by its id."""
    states = RESUMABLE if job_ids else ("paused", "interrupted")
    stranded: tuple[State, ...] = () if queue.live_engine(store) else ACTIVE
    _check_known(store, job_ids)
    superseding.drop_superseded(store, [job for job in queue.jobs(store) if job.state in (*states, *stranded)])
    if dropped := set(job_ids) - {job.id for job in queue.jobs(store)}:
        raise ScenarioError(f"Run {min(dropped)} is dropped: its scenarios have been edited and run since.")
    resumed = _set_state(store, job_ids, (*states, *stranded), "queued")
    if resumed:
        start_engine(store)
    return resumed


def move(store: Store, job_id: int, place: int) -> None:
    """Give a job a new place, from 0, among those not ended. One moved to the top takes over the workers."""
    _check_known(store, [job_id])
    with queue.editing(store) as jobs:
        ended = [job for job in jobs if job.state in ENDED]
        others = [job for job in jobs if job.state not in ENDED and job.id != job_id]
        moved = [job for job in jobs if job.state not in ENDED and job.id == job_id]
        jobs[:] = ended + others[: max(place, 0)] + moved + others[max(place, 0) :]


def _check_known(store: Store, job_ids: Sequence[int]) -> None:
    if unknown := set(job_ids) - {job.id for job in queue.jobs(store)}:
        raise ScenarioError(f"There is no run {min(unknown)} in the queue. `engine status` lists them.")


def _set_state(store: Store, job_ids: Sequence[int], before: tuple[State, ...], after: State) -> list[Job]:
    _check_known(store, job_ids)
    if not queue.jobs(store):
        return []
    with queue.editing(store) as jobs:
        places = [i for i, job in enumerate(jobs) if job.state in before and (not job_ids or job.id in job_ids)]
        for place in places:
            jobs[place] = replace(jobs[place], state=after, message=None, origin=queue.origin_of(store))
        return [jobs[place] for place in places]
