"""Seeing a queued run through to its end: serve the queue, or watch the engine that does."""

import signal
import time
from collections.abc import Callable
from contextlib import nullcontext

from breakeven.engine.analysis.precision import precision
from breakeven.engine.errors import RunFailed
from breakeven.engine.running import actions, server, sessions
from breakeven.engine.running.stopping import Stop
from breakeven.engine.study.request import RunRequest
from breakeven.store import narrowing, queue, reading
from breakeven.store.layout import Store
from breakeven.store.queue import ACTIVE, Job

WATCH_EVERY = 0.2  # seconds


def run_to_end(store: Store, job: Job, stop: Stop, watch: Callable[[Job], None]) -> Job:
    """Return the job once it is done or stopped, or raise what made it fail.

    `watch` is told of its progress, and of that of the jobs before it. Other people's jobs are left with an engine of
    their own, unless this process has been told to terminate.
    """
    try:
        with sessions.attending(store, job) if job.needs_session else nullcontext():
            job = _serve_or_watch(store, job, stop, watch)
    finally:
        first = server.next_job(store)
        if stop.signal != signal.SIGTERM and first and first.id != job.id:
            actions.start_engine(store)
    if job.state == "failed":
        raise RunFailed(job.message)
    return job


def _serve_or_watch(store: Store, job: Job, stop: Stop, watch: Callable[[Job], None]) -> Job:
    while True:
        server.serve(store, stop, own=job.id, watch=watch)
        if stop.is_set():
            queue.change(store, job.id, ACTIVE, state="interrupted")
        status = actions.status(store)
        found = next((each for each in status.jobs if each.id == job.id), None)
        if found is None:
            raise RunFailed(f"The queue in {store.folder} was removed during the run. Run the command again.")
        if found.state == "interrupted" and not stop.is_set():  # its engine was stopped, so take over
            queue.change(store, job.id, ("running", "interrupted"), state="queued")
        elif found.state not in ACTIVE:
            return found
        elif status.engine and status.engine.job:
            watch(status.engine.job)
        time.sleep(WATCH_EVERY)


def explain_precision(store: Store, request: RunRequest, job: Job) -> list[str]:
    """Say how near each scenario of a finished job has come to the precision that was asked for, if any was."""
    wanted = request.precision
    if wanted is None:
        return []
    lines = []
    with reading.connect(store) as db:
        narrowing.keep_up_to(db, job.scenarios, job.id)
        for scenario in request.scenarios:
            seeds, width = precision(db, scenario.name, scenario.headline)
            if width is None:
                lines.append(f"{scenario.name} has no difference between the families to make precise.")
                continue
            line = f"{scenario.name}: the widest interval is ±{width:.2g}, from {seeds} seeds."
            if width > wanted:
                line += (
                    f" That is short of ±{wanted:g}: raise --most-seeds or, on real data, accept that the rows set a "
                    "floor."
                )
            lines.append(line)
    return lines
