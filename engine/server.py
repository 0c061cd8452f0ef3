"""The engine proper: the one process that serves a store's queue."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from filelock import Timeout

from engine.errors import BAD_INPUT, RunFailed
from engine.plan import Plan
from engine.provenance import describe_run
from engine.request import decode
from engine.rounds import rounds
from engine.run import Progress, execute, expected_seconds, needs_compiling, open_executor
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
        self.is_lost = False
        self._store = store
        self._left = threading.Event()

    @contextmanager
    def taken(self) -> Iterator[bool]:
        with ExitStack() as stack:
            try:
                stack.enter_context(self._store.lock("engine", timeout=0))
                is_mine = queue.claim(self._store)
            except Timeout:
                is_mine = False
            if is_mine:
                stack.callback(queue.fall_silent, self._store)
                beating = threading.Thread(target=self._beat, name="heartbeat", daemon=True)
                beating.start()
                stack.callback(beating.join)
                stack.callback(self._left.set)
                for job in queue.jobs(self._store):
                    if job.state == "running":
                        queue.change(self._store, job.id, ("running",), state="interrupted", message="The engine died.")
            yield is_mine

    def _beat(self) -> None:
        while not self._left.wait(BEAT_EVERY):
            if queue.engine_elsewhere(self._store):  # this one was stalled for so long that it counted as dead
                self.is_lost = True
                return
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
            while wanted() and not seat.is_lost and (job := next_job(store)):
                _serve_job(store, seat, job, stop, own, watch)
            if spool.waiting(store) and not stop.is_set():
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

    def goes_on() -> bool:
        first = next_job(store)
        is_first = first is not None and (first.id, first.state) == (job.id, "running")
        return is_first and not stop.is_set() and not seat.is_lost

    def carry_out(plan: Plan, before: Job) -> Progress:
        executor, compiling = open_executor(job.workers, job.memory, job.scheduler), needs_compiling(plan)
        total = max(before.total, before.done + plan.missing) if before is not resumed else max(job.total, plan.missing)

        def report(progress: Progress) -> bool:
            nonlocal latest
            latest = seat.job = replace(
                latest,
                total=total,
                done=total - plan.missing + progress.done,
                failed=before.failed + progress.failed,
                elapsed=before.elapsed + progress.elapsed,
                seconds_left=progress.seconds_left,
                message=progress.waiting
                or (COMPILING if compiling and not progress.done and not job.scheduler else None),
            )
            watch(latest)
            return goes_on()

        report(Progress(seconds_left=expected_seconds(plan, executor.size)))
        run = describe_run(job.command, job.workers or executor.size, job.scheduler)
        report(ended := execute(store, plan, executor, run, report))
        return ended

    resumed = latest
    try:
        for plan in rounds(store, decode(queue.request_of(store, job))):
            ended = carry_out(plan, latest)
            latest = replace(latest, message=ended.waiting)
            if ended.done < plan.missing:
                ending = "interrupted" if stop.is_set() and own in (None, job.id) else "queued"
                break
        else:
            ending = "done"
    except Exception as error:
        is_explained = isinstance(error, (*BAD_INPUT, RunFailed, OSError))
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
