"""The queue of runs and the engine's heartbeat: small JSON files beside the store, which never wait for DuckDB."""

import json
import os
import platform
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import psutil

from store.layout import Store

State = Literal["queued", "running", "paused", "interrupted", "failed", "cancelled", "done"]
ACTIVE: tuple[State, ...] = ("queued", "running")
ENDED: tuple[State, ...] = ("failed", "cancelled", "done")
ENDED_JOBS_KEPT = 100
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

    @property
    def rate(self) -> float:
        """Fits per second."""
        return self.done / self.elapsed if self.elapsed else 0.0


@dataclass(frozen=True)
class Heartbeat:
    host: str = field(default_factory=platform.node)
    pid: int = field(default_factory=os.getpid)
    job: Job | None = None  # as it stands now; the queue has it as it last changed state


def _jobs_file(store: Store) -> Path:
    return store.folder / "queue.json"


def _heartbeat_file(store: Store) -> Path:
    return store.folder / "engine.json"


def jobs(store: Store) -> list[Job]:
    try:
        return [Job(**job) for job in json.loads(_jobs_file(store).read_bytes())]
    except (OSError, ValueError, TypeError):  # a damaged queue loses no fit: planning finds what is missing
        return []


@contextmanager
def editing(store: Store) -> Iterator[list[Job]]:
    """The list of jobs, to change in place while nobody else can."""
    store.make_folders()
    with store.lock("queue"):
        before = jobs(store)
        edited = list(before)
        yield edited
        forgotten = sorted(job.id for job in edited if job.state in ENDED)[:-ENDED_JOBS_KEPT]
        edited = [job for job in edited if job.id not in forgotten]
        if edited != before:
            store.write(_jobs_file(store), json.dumps([asdict(job) for job in edited]))
        for name in {job.request for job in before} - {job.request for job in edited}:
            (store.folder / Path(name).name).unlink(missing_ok=True)


def add(store: Store, request: dict[str, Any], **fields: Any) -> Job:
    name = f"request-{uuid.uuid4().hex}.json"
    with editing(store) as queue:
        store.write(store.folder / name, json.dumps(request))
        queue.append(Job(id=max((job.id for job in queue), default=0) + 1, request=name, **fields))
        return queue[-1]


def request_of(store: Store, job: Job) -> dict[str, Any]:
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
    store.write(_heartbeat_file(store), json.dumps(asdict(Heartbeat(job=job))), durable=False)


def fall_silent(store: Store) -> None:
    if _heartbeat_file(store).exists() and not engine_elsewhere(store):
        _heartbeat_file(store).unlink(missing_ok=True)


def live_engine(store: Store) -> Heartbeat | None:
    """The engine that serves the queue now, if any. Takes no lock."""
    try:
        with _heartbeat_file(store).open() as file:
            age, fields = time.time() - os.fstat(file.fileno()).st_mtime, json.load(file)
        heartbeat = Heartbeat(fields["host"], fields["pid"], fields["job"] and Job(**fields["job"]))
    except (OSError, ValueError, TypeError, KeyError):
        return None
    is_alive = age < SILENCE and (heartbeat.host != platform.node() or _is_running(heartbeat.pid))
    return heartbeat if is_alive else None


def engine_elsewhere(store: Store) -> str | None:
    """The other host whose engine has this store. Locks on a shared disk cannot always be trusted to tell."""
    engine = live_engine(store)
    return engine.host if engine and engine.host != platform.node() else None


def _is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True
