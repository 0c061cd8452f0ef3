"""The engine proper: the one process that serves a store's queue."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from filelock import Timeout

from engine.errors import BAD_INPUT, RunFailed
from engine.plan import make_plan
from engine.pool import usable_cpus
from engine.request import decode
from engine.run import Progress, execute, expected_seconds, needs_compiling
from store import publisher, queue, spool
from store.errors import StoreError
from store.layout import Store
from store.queue import ACTIVE, Job, State

BEAT_EVERY = 0.5  # seconds
COMPILING = "Compiling kernels. This happens once and takes under a minute."


class Seat:
    """The right to serve a store, and the heartbeat that tells others who has it."""

    def __init__(self, store: Store) -> None:
        self.job: Job | None = None
        self._store = store
        self._left = threading.Event()

    @contextmanager
    def taken(self) -> Iterator[bool]:
        lock = self._store.lock("engine")
        with suppress(Timeout):
            if not queue.engine_elsewhere(self._store):
                lock.acquire(timeout=0)
        if not lock.is_locked:
            yield False
            return
        beating = threading.Thread(target=self._beat, name="heartbeat", daemon=True)
        try:
            for job in queue.jobs(self._store):
                if job.state == "running":
                    queue.change(self._store, job.id, ("running",), state="interrupted", message="The engine died.")
            queue.beat(self._store, None)
            beating.start()
            yield True
        finally:
            self._left.set()
            if beating.is_alive():
                beating.join()
            queue.fall_silent(self._store)
            lock.release()

    def _beat(self) -> None:
        while not self._left.wait(BEAT_EVERY):
            with suppress(OSError):  # the run meets the same trouble, and reports it
                queue.beat(self._store, self.job)


def next_job(store: Store) -> Job | None:
    return next((job for job in queue.jobs(store) if job.state in ACTIVE), None)


def serve(
    store: Store, stop: threading.Event, own: int | None = None, watch: Callable[[Job], None] = lambda _: None
) -> None:
    """Serve the queue until it is empty, `stop` is set, or the job `own` is no longer waiting.

    Returns at once if another engine serves it. What makes `own` fail is raised here.
    """

    def wanted() -> bool:
        active = [job.id for job in queue.jobs(store) if job.state in ACTIVE]
        return not stop.is_set() and bool(own in active if own else active)

    while True:
        seat = Seat(store)
        with seat.taken() as seated:
            if not seated:
                return
            while wanted() and (job := next_job(store)):
                _serve_job(store, seat, job, stop, own, watch)
            if spool.waiting(store):
                with suppress(StoreError):
                    publisher.publish(store)
        if not wanted():  # else a job came in while this engine still seemed to be serving
            return


def _serve_job(
    store: Store, seat: Seat, job: Job, stop: threading.Event, own: int | None, watch: Callable[[Job], None]
) -> None:
    if not queue.change(store, job.id, ACTIVE, state="running", message=None):
        return
    latest = seat.job = replace(job, state="running", message=None)
    ending: State = "failed"
    try:
        plan, workers = make_plan(store, decode(queue.request_of(store, job))), job.workers or usable_cpus()
        total, compiling = max(job.total, plan.missing), needs_compiling(plan)

        def report(progress: Progress) -> bool:
            nonlocal latest
            latest = seat.job = replace(
                latest,
                total=total,
                done=total - plan.missing + progress.done,
                failed=job.failed + progress.failed,
                elapsed=job.elapsed + progress.elapsed,
                seconds_left=progress.seconds_left,
                message=progress.waiting or (COMPILING if compiling and not progress.done else None),
            )
            watch(latest)
            first = next_job(store)
            return not stop.is_set() and first is not None and (first.id, first.state) == (job.id, "running")

        report(Progress(seconds_left=expected_seconds(plan, workers)))
        report(ended := execute(store, plan, workers, job.command, report))
        latest = replace(latest, message=ended.waiting)
        is_stopped = stop.is_set() and own in (None, job.id)
        ending = "done" if latest.done == total else "interrupted" if is_stopped else "queued"
    except Exception as error:
        is_explained = isinstance(error, (*BAD_INPUT, RunFailed))
        latest = replace(latest, message=str(error) if is_explained else f"The engine failed: {error!r}")
        if job.id == own or not is_explained:
            raise
    finally:
        seat.job = None
        _record(store, latest, ending)


def _record(store: Store, latest: Job, ending: State) -> None:
    """A state that a user set meanwhile stands, unless the job has finished."""
    with suppress(OSError, StoreError), queue.editing(store) as jobs:
        for place, job in enumerate(jobs):
            if job.id == latest.id:
                jobs[place] = replace(latest, state=ending if job.state == "running" or ending == "done" else job.state)
