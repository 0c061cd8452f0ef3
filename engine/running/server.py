"""The engine proper: the one process that serves a store's queue."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial

from filelock import Timeout

from breakeven.engine.errors import BAD_INPUT, RunFailed, message_of
from breakeven.engine.running import sessions, superseding
from breakeven.engine.running.execution import Progress, execute, expected_seconds, needs_compiling, open_executor
from breakeven.engine.running.provenance import describe_run
from breakeven.engine.running.rounds import rounds
from breakeven.engine.running.words import COMPILING
from breakeven.engine.study.plan import make_plan
from breakeven.engine.study.request import RunRequest, Study
from breakeven.scenarios.errors import ScenarioError
from breakeven.store import queue
from breakeven.store.errors import StoreError
from breakeven.store.layout import Store
from breakeven.store.queue import ACTIVE, Job, State
from breakeven.store.writing import publisher, spool

BEAT_EVERY = 0.5  # seconds


class EngineLock:
    """The right to serve a store, and the heartbeat that tells others who has it."""

    def __init__(self, store: Store) -> None:
        self.job: Job | None = None
        self.is_lost = False
        self._store = store
        self._left = threading.Event()

    @contextmanager
    def taken(self) -> Iterator[bool]:
        """Try to take the lock for the length of a block, and say whether that succeeded."""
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
    """Give the job at the head of the queue."""
    return next((job for job in queue.jobs(store) if job.state in ACTIVE), None)


def serve(
    store: Store, stop: threading.Event, own: int | None = None, watch: Callable[[Job], None] = lambda _: None
) -> None:
    """Serve the queue until it is empty, `stop` is set, or the job `own` is no longer waiting.

    Returns at once if another engine serves it, or a Python session is about to. What makes `own` fail is raised here.
    """

    def wanted() -> bool:
        active = [job.id for job in queue.jobs(store) if job.state in ACTIVE]
        return not stop.is_set() and bool(own in active if own else active)

    while True:
        lock = EngineLock(store)
        with lock.taken() as is_mine:
            if not is_mine:
                return
            while wanted() and not lock.is_lost and (job := next_job(store)):
                if job.id == own or not job.needs_session:
                    _JobRunner(store, lock, job, stop, watch).run(own)
                elif sessions.is_attended(store, job):
                    return
                else:
                    queue.change(store, job.id, ACTIVE, state="interrupted", message=sessions.ONLY_FROM_PYTHON)
            if spool.waiting(store) and not stop.is_set():
                with suppress(StoreError):
                    publisher.publish(store)
        if not wanted():  # else a job came in while this engine still seemed to be serving
            return


class _JobRunner:
    """Carries out one job for as long as it is at the head of the queue."""

    def __init__(
        self, store: Store, lock: EngineLock, job: Job, stop: threading.Event, watch: Callable[[Job], None]
    ) -> None:
        self._store = store
        self._lock = lock
        self._stop = stop
        self._watch = watch
        self._job = replace(job, state="running", message=None)

    def run(self, own: int | None) -> None:
        if not queue.change(self._store, self._job.id, ACTIVE, state="running", message=None):
            return
        self._lock.job = self._job
        ending: State = "failed"
        try:
            if self._carry_out():
                ending = "done"
            else:
                ending = "interrupted" if self._stop.is_set() and own in (None, self._job.id) else "queued"
        except Exception as error:
            is_explained = isinstance(error, (*BAD_INPUT, RunFailed, OSError))
            self._job = replace(
                self._job, message=message_of(error) if is_explained else f"The engine failed: {error!r}"
            )
            if self._job.id == own or not is_explained:
                raise
        finally:
            self._lock.job = None
            self._record(ending)

    def _carry_out(self) -> bool:
        """Make the job's fits, and say whether it came to its end."""
        studies = RunRequest.from_queued(queue.request_of(self._store, self._job), self._job).studies
        try:
            return self._make_rounds(studies)
        except ScenarioError as error:
            # Some bad input shows only in a worker. It must not hide the results that the name had before.
            plan = make_plan(self._store, [replace(study, retry_failed=False) for study in studies], self._job)
            superseding.withdraw(self._store, self._job, plan.unfinished())
            if self._job.done and len(plan.unfinished()) < len(studies):
                raise RunFailed(f"{error} The scenarios that were finished are kept.") from None
            raise
        finally:
            with suppress(OSError, StoreError):  # the next run or resumption tries again
                stopped = [job for job in superseding.stopped_jobs(self._store) if job.id != self._job.id]
                superseding.drop_superseded(self._store, stopped)

    def _make_rounds(self, studies: Sequence[Study]) -> bool:
        for number, plan in enumerate(rounds(self._store, studies, self._job)):
            # A resumed job keeps its total. A later round adds to it.
            total = self._job.total + plan.missing if number else max(self._job.total, plan.missing)
            job = replace(self._job, total=total, done=total - plan.missing)
            executor = open_executor(job.workers, job.memory, job.scheduler)
            report = partial(self._report, job, COMPILING if needs_compiling(plan) and not job.scheduler else None)
            report(Progress(seconds_left=expected_seconds(plan, executor.size)))
            run = describe_run(job.command, job.workers or executor.size, job.scheduler)
            ended = execute(self._store, plan, executor, run, report)
            self._report(job, None, ended)
            if ended.done < plan.missing:
                return False
        return True

    def _report(self, before: Job, starting: str | None, progress: Progress) -> bool:
        """Tell whoever watches, and say whether to go on."""
        self._job = self._lock.job = replace(
            before,
            done=before.done + progress.done,
            failed=before.failed + progress.failed,
            elapsed=before.elapsed + progress.elapsed,
            seconds_left=progress.seconds_left,
            message=progress.waiting or (None if progress.done else starting),
        )
        self._watch(self._job)
        first = next_job(self._store)
        is_first = first is not None and (first.id, first.state) == (before.id, "running")
        return is_first and not self._stop.is_set() and not self._lock.is_lost

    def _record(self, ending: State) -> None:
        """A state that a user set meanwhile stands, unless the job has finished."""
        with suppress(OSError, StoreError), queue.editing(self._store) as jobs:
            for place, job in enumerate(jobs):
                if job.id == self._job.id:
                    state = ending if job.state == "running" or ending == "done" else job.state
                    jobs[place] = replace(self._job, state=state)
