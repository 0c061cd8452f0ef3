"""`engine status`, `pause`, `resume`, `cancel`, `move` and `serve`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict

from breakeven.engine.cli.terminal import stop_signals
from breakeven.engine.printable import printable
from breakeven.engine.render.text import table_lines
from breakeven.engine.running import actions, server
from breakeven.engine.running.sessions import ONLY_FROM_PYTHON
from breakeven.engine.running.words import job_progress
from breakeven.store import reading
from breakeven.store.layout import Store
from breakeven.store.queue import ENDED, Job

ENDED_JOBS_SHOWN = 5


def status(store: Store, *, as_json: bool) -> None:
    """Print the engine and its queue."""
    obstacle = reading.drain_if_idle(store)
    now = actions.status(store)
    if as_json:
        engine = now.engine and {"host": now.engine.host, "pid": now.engine.pid}
        print(json.dumps({"engine": engine, "runs": [asdict(job) for job in now.jobs], "waiting": obstacle}, indent=1))
        return
    print(
        f"The engine is running on {now.engine.host} (PID {now.engine.pid})." if now.engine else "No engine is running."
    )
    ended = [job for job in now.jobs if job.state in ENDED][-ENDED_JOBS_SHOWN:]
    jobs = [*ended, *(job for job in now.jobs if job.state not in ENDED)]
    if not jobs:
        print("The queue is empty. `engine run E-21 --detach` starts a run.")
        return
    rows = [(job.id, job.title, job.state, job_progress(job)) for job in jobs]
    print("\n".join(table_lines(["run", "what", "state", "progress"], rows)))
    for job in jobs:
        if job.message and job.state != "done":
            print(f"Run {job.id}: {printable(job.message)}")
    if damaged := len(list(store.damaged.glob("*"))):
        print(
            f"{damaged} damaged batches are in {store.damaged}. Their whole rows were kept; a run makes the rest again."
        )
    if obstacle:
        print(f"Finished fits are waiting to be published: {obstacle}")
    stopped = [
        job for job in jobs if job.state in ("paused", "interrupted") or (job.state == "queued" and not now.engine)
    ]
    for job in stopped:
        if job.needs_session and job.message != ONLY_FROM_PYTHON:
            print(f"Run {job.id}: {ONLY_FROM_PYTHON}")
    if any(not job.needs_session for job in stopped):
        print("`engine resume` continues.")


def apply(action: Callable[[Store, Sequence[int]], list[Job]], store: Store, job_ids: Sequence[int]) -> None:
    """Pause, resume or cancel jobs, and print what became of each."""
    changed = action(store, job_ids)
    for job in changed:
        print(f"Run {job.id} ({job.title}) is {job.state}.")
    if not changed:
        print(f"There is no run to {action.__name__}.")


def serve(store: Store) -> None:
    """Serve the queue until it is empty or a signal says to stop."""
    reading.check_is_ours(store)
    store.make_folders()
    with stop_signals() as stop:
        server.serve(store, stop)
