"""The queue of runs and the engine's heartbeat: small JSON files beside the store, which never wait for DuckDB."""

import json
import os
import platform
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import psutil

from breakeven.store.layout import Store

State = Literal["queued", "running", "paused", "interrupted", "failed", "cancelled", "done"]
ACTIVE: tuple[State, ...] = ("queued", "running")
ENDED: tuple[State, ...] = ("failed", "cancelled", "done")
ENDED_JOBS_KEPT = 100
QUEUED_ELSEWHERE = "It was queued in another copy of this store. Resuming it runs any code that its scenarios name."
SILENCE = 30.0  # seconds without a heartbeat, after which an engine on another host counts as dead


@dataclass(frozen=True)
class Job:
    """A queued run. Jobs are served in the order of the list."""

    id: int
    title: str
    scenarios: list[str]
    command: str
    workers: int | None  # None: one per CPU of the engine's host
    request: str  # the name of the file that says what to run
    memory: float | None = None  # GB for all workers; None: most of what the host allows
    scheduler: str | None = None  # the address of a Dask cluster to run on
    state: State = "queued"
    total: int = 0  # fits that were missing when it was planned
    done: int = 0
    failed: int = 0
    elapsed: float = 0.0
    seconds_left: float | None = None
    message: str | None = None  # what it is waiting for, or why it failed
    origin: int | None = None  # see `origin_of`
    needs_session: bool = False  # its frames or objects are in the memory of the Python session that queued it

    @property
    def rate(self) -> float:
        """The fits finished per second so far, or 0 before any time has passed."""
        return self.done / self.elapsed if self.elapsed else 0.0


@dataclass(frozen=True)
class Heartbeat:
    """What a living engine says about itself."""

    host: str = field(default_factory=platform.node)
    pid: int = field(default_factory=os.getpid)
    job: Job | None = None  # as it stands now; the queue has it as it last changed state


def _jobs_file(store: Store) -> Path:
    return store.folder / "queue.json"


def _heartbeat_file(store: Store) -> Path:
    return store.folder / "engine.json"


def origin_of(store: Store) -> int:
    """Give a number that a copy of the store's folder does not share, to mark the jobs that were queued right here."""
    return store.folder.stat().st_ino


def jobs(store: Store) -> list[Job]:
    """List the jobs. One that came with a copied store may hold someone else's code, so it waits to be resumed."""
    try:
        found = [Job(**job) for job in json.loads(_jobs_file(store).read_bytes())]
        origin = origin_of(store)
    except (OSError, ValueError, TypeError):  # a damaged queue loses no fit: planning finds what is missing
        return []
    return [
        replace(job, state="paused", message=QUEUED_ELSEWHERE) if job.state in ACTIVE and job.origin != origin else job
        for job in found
    ]


@contextmanager
def editing(store: Store) -> Iterator[list[Job]]:
    """Give the list of jobs, to change in place while nobody else can."""
    store.make_folders()
    with store.lock("queue"):
        before = jobs(store)
        edited = list(before)
        yield edited
        forgotten = sorted(job.id for job in edited if job.state in ENDED)[:-ENDED_JOBS_KEPT]
        edited = [job for job in edited if job.id not in forgotten]
        if edited != before:
            store.write(_jobs_file(store), json.dumps([asdict(job) for job in edited]))
        for name in {job.request for job in before} - {job.request for job in edited if job.state != "done"}:
            (store.folder / Path(name).name).unlink(missing_ok=True)


def add(store: Store, request: dict[str, Any], *, after: int, replaces: Sequence[Job] = (), **fields: Any) -> Job:
    """Queue a job with a number above `after`. It takes the place of a job among `replaces` that asks for the same."""
    with editing(store) as queue:
        number = max([after, *(job.id for job in queue)]) + 1
        twin = next((job for job in replaces if job in queue and _asks_for(store, job, request)), None)
        if twin:
            queue.remove(twin)
        name = twin.request if twin else f"request-{uuid.uuid4().hex}.json"
        queue.append(Job(id=number, request=name, origin=origin_of(store), **fields))
        write_request(store, queue[-1], request)
        return queue[-1]


def _asks_for(store: Store, job: Job, request: dict[str, Any]) -> bool:
    try:
        return request_of(store, job) == json.loads(json.dumps(request))
    except (OSError, ValueError):
        return False


def write_request(store: Store, job: Job, request: dict[str, Any]) -> None:
    """Write the file that says what a job runs."""
    store.write(store.folder / Path(job.request).name, json.dumps(request))


def request_of(store: Store, job: Job) -> dict[str, Any]:
    """Read the file that says what a job runs."""
    return json.loads((store.folder / Path(job.request).name).read_bytes())


def change(store: Store, job_id: int, only_if: tuple[State, ...] | None = None, **fields: Any) -> bool:
    """Set some of a job's fields. Says whether the job was there, and in one of the given states."""
    with editing(store) as queue:
        for place, job in enumerate(queue):
            if job.id == job_id and (only_if is None or job.state in only_if):
                queue[place] = replace(job, **fields)
                return True
    return False


def claim(store: Store) -> bool:
    """Start the heartbeat, unless another host just has. Making a link is atomic even where locks do not work."""
    mine = store.folder / f".{uuid.uuid4().hex}.partial"
    if engine_elsewhere(store):
        return False
    fall_silent(store)
    store.write(mine, json.dumps(asdict(Heartbeat())), durable=False)
    try:
        os.link(mine, _heartbeat_file(store))
    except FileExistsError:
        return False
    except OSError:  # a file system without links
        beat(store, None)
    finally:
        mine.unlink()
    return True


def beat(store: Store, job: Job | None) -> None:
    """Renew the heartbeat, with the job that is being made."""
    store.write(_heartbeat_file(store), json.dumps(asdict(Heartbeat(job=job))), durable=False)


def fall_silent(store: Store) -> None:
    """Remove the heartbeat, unless it is that of an engine on another host."""
    if _heartbeat_file(store).exists() and not engine_elsewhere(store):
        _heartbeat_file(store).unlink(missing_ok=True)


def live_engine(store: Store) -> Heartbeat | None:
    """Give the engine that serves the queue now, if there is one. This takes no lock."""
    try:
        with _heartbeat_file(store).open() as file:
            age = time.time() - os.fstat(file.fileno()).st_mtime
            fields = json.load(file)
        heartbeat = Heartbeat(fields["host"], fields["pid"], fields["job"] and Job(**fields["job"]))
    except (OSError, ValueError, TypeError, KeyError):
        return None
    is_alive = age < SILENCE and (heartbeat.host != platform.node() or _is_running(heartbeat.pid))
    return heartbeat if is_alive else None


def engine_elsewhere(store: Store) -> str | None:
    """Name the other host whose engine has this store. Locks on a shared disk cannot always be trusted to tell."""
    engine = live_engine(store)
    return engine.host if engine and engine.host != platform.node() else None


def _is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True
