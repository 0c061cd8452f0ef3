"""`engine run`."""

import shlex
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from filelock import Timeout
from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from engine.commands import browse
from engine.display.words import counted, duration
from engine.errors import Exit
from engine.plan import Plan, make_plan
from engine.pool import usable_cpus
from engine.request import studies_of
from engine.run import Progress, execute, expected_seconds, needs_compiling
from scenarios.catalog import resolve
from store import publisher, reading
from store.layout import Store

MOST_CHARTS = 3
LINE_EVERY = 10.0  # seconds between progress lines, when stderr is not a terminal


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(store: Store, targets: list[str], choices: dict[str, Any], workers: int | None, dry_run: bool) -> Exit:
    studies = studies_of(resolve(targets), choices)
    workers = workers or usable_cpus()
    if dry_run:
        print(_announce(make_plan(store, studies, drain=False), workers))
        return Exit.DONE

    store.check_writable()
    if reading.has_results(store):
        with reading.connect(store):  # refuses a file that is not ours before anything is written beside it
            store.make_folders()
    else:
        publisher.publish(store)
    with _engine_lock(store):
        plan = make_plan(store, studies)
        say(_announce(plan, workers))
        for row in plan.definitions:
            if row["revision"] > 1:
                say(f"{row['scenario']} has changed. Results that no longer apply are kept, but not shown.")
        if needs_compiling(plan):
            say("Compiling kernels. This happens once and takes under a minute.")
        with _stop_signal() as stop, _display(plan.missing) as show:
            ended = execute(store, plan, workers, _command(), lambda now: show(now) or not stop.is_set())
    if ended.waiting:
        say(f"Not yet in the store's file: {ended.waiting} Any later command adds them.")
    if ended.done < ended.total:
        say(f"Interrupted. {counted(ended.done, 'fit')} kept; the same command makes the rest.")
        return Exit.INTERRUPTED
    if ended.total:
        say(
            f"Made {counted(ended.done, 'fit')} in {duration(ended.elapsed)}"
            + f", of which {ended.failed:,} failed" * bool(ended.failed)
            + "."
        )
    names = [study.scenario.name for study in studies]
    if len(names) <= MOST_CHARTS:
        browse.show(store, names)
    else:
        browse.list_scenarios(store, names)
    return Exit.DONE


def _command() -> str:
    return shlex.join(["engine", *sys.argv[1:]])


def _announce(plan: Plan, workers: int) -> str:
    if not plan.missing:
        return f"0 of {counted(plan.asked, 'fit')} missing: everything is stored."
    shared = f" ({plan.shared:,} more are shared between scenarios)" if plan.shared else ""
    return (
        f"{plan.missing:,} of {counted(plan.asked, 'fit')} missing{shared}: "
        f"about {duration(expected_seconds(plan, workers))} on {counted(workers, 'worker')}."
    )


@contextmanager
def _engine_lock(store: Store) -> Iterator[None]:
    lock = store.lock("engine")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say("Another engine is running on this store. Waiting for it to finish.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _stop_signal() -> Iterator[threading.Event]:
    stop = threading.Event()
    numbers = [
        n
        for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN
    ]
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _status(progress: Progress) -> str:
    failed = f", {progress.failed:,} failed" if progress.failed else ""
    waiting = f". {progress.waiting}" if progress.waiting else ""
    return (
        f"{progress.done:,} of {progress.total:,} fits{failed}, about {duration(progress.seconds_left)} left{waiting}"
    )


@contextmanager
def _display(total: int) -> Iterator[Callable[[Progress], None]]:
    if sys.stderr.isatty():
        columns = BarColumn(bar_width=30), TextColumn("{task.description}", markup=False)
        with Bar(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
            task = bar.add_task("Starting", total=total)
            yield lambda now: bar.update(task, completed=now.done, description=_status(now), refresh=True)
        return
    due = time.monotonic() + 2

    def print_line(progress: Progress) -> None:
        nonlocal due
        if time.monotonic() >= due:
            say(_status(progress))
            due = time.monotonic() + max(LINE_EVERY, progress.elapsed / 20)

    yield print_line
