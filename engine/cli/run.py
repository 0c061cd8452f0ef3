"""`engine run`: queue a run, then serve the queue or watch the engine that does."""

import shlex
import signal
import sys
import time
from collections.abc import Callable
from typing import Any

from breakeven.engine.analysis.precision import precision
from breakeven.engine.cli import browse
from breakeven.engine.cli.show import MOST_CHARTS, Showing, show
from breakeven.engine.cli.terminal import Stop, progress_display, say, stop_signals
from breakeven.engine.errors import Exit, RunFailed
from breakeven.engine.exhibits.data_preview import describe_file
from breakeven.engine.running import actions, server
from breakeven.engine.study.plan import make_plan
from breakeven.engine.study.request import studies_of
from breakeven.engine.words import counted, duration, explain_estimate, some_of
from breakeven.scenarios.population import file_of
from breakeven.scenarios.spec import Scenario
from breakeven.store import narrowing, queue, reading
from breakeven.store.layout import Store
from breakeven.store.queue import ACTIVE, Job

WATCH_EVERY = 0.2  # seconds


def run(
    store: Store,
    scenarios: list[Scenario],
    choices: dict[str, Any],
    workers: int | None,
    *,
    memory: float | None,
    scheduler: str | None,
    dry_run: bool,
    detach: bool,
) -> Exit:
    for file in {each.summary: each for scenario in scenarios if (each := file_of(scenario.data))}.values():
        say("\n".join(describe_file(file)) + "\n")
    plan = make_plan(store, studies_of(scenarios, choices), drain=False)
    estimate = actions.estimate_of(plan, workers)
    if dry_run:
        print(explain_estimate(estimate))
        return Exit.DONE

    names = [scenario.name for scenario in scenarios]
    # A run of these scenarios that is still in the queue must not get the last word.
    is_contested = any(job.state != "done" and set(job.scenarios) & set(names) for job in queue.jobs(store))
    has_work = plan.missing or plan.definitions or choices.get("precision") or is_contested
    job = None
    with stop_signals() as stop:
        if has_work:
            job = actions.submit(
                store,
                scenarios,
                choices,
                shlex.join(["engine", *sys.argv[1:]]),
                workers,
                memory=memory,
                scheduler=scheduler,
            )
        say(f"{plan.missing:,} of {counted(plan.asked, 'fit')} missing." if scheduler else explain_estimate(estimate))
        if plan.changed:
            verb = "has" if len(plan.changed) == 1 else "have"
            say(f"{some_of(plan.changed)} {verb} changed. Results that no longer apply are kept, but not shown.")
        if estimate.needs_compiling and not scheduler:
            say(server.COMPILING)
        if job:
            if detach:
                actions.start_engine(store)
                print(f"Queued as run {job.id}. `engine status` shows its progress.")
                return Exit.DONE
            if not _see_through(store, job, stop):
                return Exit.INTERRUPTED
    number = job.id if job else None
    if len(names) > MOST_CHARTS and any(scenario.published for scenario in scenarios):
        browse.list_scenarios(store, names, after_run=number)
    else:
        show(store, names, Showing(), after_run=number)
    if job and (wanted := choices.get("precision")):
        _say_precision(store, scenarios, wanted, job)
    return Exit.DONE


def _say_precision(store: Store, scenarios: list[Scenario], wanted: float, job: Job) -> None:
    with reading.connect(store) as db:
        narrowing.keep_up_to(db, job.scenarios, job.id)
        for scenario in scenarios:
            seeds, width = precision(db, scenario.name, scenario.headline)
            if width is None:
                say(f"{scenario.name} has no difference between the families to make precise.")
                continue
            short = (
                f" That is short of ±{wanted:g}: raise --most-seeds or, on real data, accept that the rows set a floor."
            )
            say(f"{scenario.name}: the widest interval is ±{width:.2g}, from {seeds} seeds.{short * (width > wanted)}")


def _see_through(store: Store, job: Job, stop: Stop) -> bool:
    """Whether the job came to its end. Other people's jobs are left with an engine of their own."""
    try:
        with progress_display(job.id) as watch:
            job = _serve_or_watch(store, job, stop, watch)
    finally:
        first = server.next_job(store)
        if stop.signal != signal.SIGTERM and first and first.id != job.id:
            actions.start_engine(store)
    if job.state == "failed":
        raise RunFailed(job.message)
    if job.message:
        say(f"Not yet in the store's file: {job.message} Any later command adds them.")
    if job.state != "done":
        say(f"{job.state.capitalize()}. {counted(job.done, 'fit')} kept; the same command makes the rest.")
    elif job.total:
        failed = f", of which {job.failed:,} failed" if job.failed else ""
        say(f"Made {counted(job.done, 'fit')} in {duration(job.elapsed)}{failed}.")
    return job.state == "done"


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
