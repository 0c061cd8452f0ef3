"""Runs that only the Python session which queued them can make, because it alone has their frames and objects.

Such a session holds a lock for as long as it waits for its run. Any other engine that comes to the run leaves the queue
to the session or, if the lock is free, passes over the run.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import Timeout

from breakeven.store.layout import Store
from breakeven.store.queue import Job

ONLY_FROM_PYTHON = "Its data frame or objects were in a Python session. Call breakeven.run again to make the rest."


@contextmanager
def attending(store: Store, job: Job) -> Iterator[None]:
    """Let other engines know that this process is waiting to make the job."""
    with store.lock(f"run-{job.id}"):
        try:
            yield
        finally:
            (store.folder / f"run-{job.id}.lock").unlink(missing_ok=True)


def is_attended(store: Store, job: Job) -> bool:
    """Say whether the session that queued the job is still waiting to make it."""
    try:
        with store.lock(f"run-{job.id}", timeout=0):
            return False
    except Timeout:
        return True
