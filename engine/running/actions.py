"""What the command line, the app and the Python API can do to a store's queue."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

from breakeven.engine.running import sessions, superseding
from breakeven.engine.study.request import RunRequest
from breakeven.engine.words import counted
from breakeven.scenarios import session
from breakeven.scenarios.datasets import is_available, load_dataset
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.sources.real import RealData
from breakeven.store import queue, reading, studies
from breakeven.store.layout import Store
from breakeven.store.queue import ACTIVE, ENDED, Heartbeat, Job, State
from breakeven.store.writing import spool

RESUMABLE: tuple[State, ...] = ("paused", "interrupted", "failed", "cancelled")


@dataclass(frozen=True)
class Status:
    """A store's engine and queue at one moment."""

    engine: Heartbeat | None
    jobs: list[Job]
    unpublished: int  # batches of finished fits that are not in the store's file yet


def submit(store: Store, request: RunRequest, command: str) -> Job:
    """Add a run to the queue. Nothing is written if the request or the store is refused.

    `command` is what the store records as having asked for the run.
    """
    content = request.to_queued()
    scenarios = request.scenarios
    from_session = request.from_session()
    for fingerprint in from_session:
        session.borrow(fingerprint)  # its error says how to run such a study again
    for name in {each.data.dataset for each in scenarios if isinstance(each.data, RealData) and each.data.dataset}:
        if not is_available(name):
            load_dataset(name)  # its error says where the files were looked for, and how to get them
    if request.scheduler:
        from breakeven.engine.running.executors.cluster import connect

        connect(request.scheduler).close()
    reading.make_ready(store)
    names = request.names
    catalogs = ", ".join(dict.fromkeys(scenario.catalog for scenario in scenarios))
    title = ", ".join(names) if len(names) <= 3 else f"{catalogs} ({counted(len(names), 'scenario')})"
    with reading.connect(store, drain=False) as db:
        last_revision = studies.last_revision(db)
    return queue.add(
        store,
        content,
        after=last_revision,
        replaces=superseding.stopped_jobs(store),
        title=title,
        scenarios=names,
        command=command,
        workers=request.workers,
        memory=request.memory,
        scheduler=request.scheduler,
        needs_session=bool(from_session),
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
    """Read the state of the queue. This is cheap enough to poll: it reads two small files and takes no lock."""
    jobs = queue.jobs(store)
    engine = queue.live_engine(store)
    if engine is None:
        jobs = queue.jobs(store)  # it may have finished between the two reads
    for place, job in enumerate(jobs):
        if job.state == "running" and engine is None:
            jobs[place] = replace(job, state="interrupted", message="The engine died.")
        elif job.state == "running" and engine and engine.job and engine.job.id == job.id:
            jobs[place] = engine.job
    return Status(engine, jobs, len(spool.waiting(store)))


def pause(store: Store, job_ids: Sequence[int] = ()) -> list[Job]:
    """Stop these jobs for now, or all that are active if none is named. Return the jobs that changed."""
    return _set_state(store, job_ids, ACTIVE, "paused")


def cancel(store: Store, job_ids: Sequence[int] = ()) -> list[Job]:
    """Take these jobs off the queue, or all if none is named, and return them. Finished fits are kept."""
    return _set_state(store, job_ids, (*ACTIVE, "paused", "interrupted"), "cancelled")


def resume(store: Store, job_ids: Sequence[int] = ()) -> list[Job]:
    """Queue stopped jobs again, start an engine, and return them. A failed or cancelled job must be named."""
    states = RESUMABLE if job_ids else ("paused", "interrupted")
    stranded: tuple[State, ...] = () if queue.live_engine(store) else ACTIVE
    _check_known(store, job_ids)
    superseding.drop_superseded(store, [job for job in queue.jobs(store) if job.state in (*states, *stranded)])
    if dropped := set(job_ids) - {job.id for job in queue.jobs(store)}:
        raise ScenarioError(f"Run {min(dropped)} is dropped: its scenarios have been edited and run since.")
    stopped = [job for job in queue.jobs(store) if job.state in (*states, *stranded)]
    if refused := [job.id for job in stopped if job.needs_session and job.id in job_ids]:
        raise ScenarioError(f"Run {min(refused)} cannot be resumed here. {sessions.ONLY_FROM_PYTHON}")
    chosen = job_ids or [job.id for job in stopped if not job.needs_session]
    resumed = _set_state(store, chosen, (*states, *stranded), "queued") if chosen else []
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
