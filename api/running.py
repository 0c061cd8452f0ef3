"""`breakeven.run`."""

import os
import signal
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Literal, TypedDict, Unpack

from breakeven.engine.cli import rough
from breakeven.engine.exhibits.data_preview import describe_file
from breakeven.engine.running import actions, driving, words
from breakeven.engine.running.estimate import Estimate, estimate
from breakeven.engine.running.stopping import stop_on
from breakeven.engine.study.command_line import command_line
from breakeven.engine.study.request import RunRequest
from breakeven.errors import RunStopped, translated
from breakeven.inputs import Inputs, chosen_design, plain_number
from breakeven.progress import Narrator
from breakeven.results import Study, store_at
from breakeven.scenarios import sweeps
from breakeven.scenarios.errors import ScenarioError
from breakeven.store import reading, studies
from breakeven.store.layout import Store
from breakeven.store.queue import Job
from breakeven.terms import in_python_terms


class DataKeys(TypedDict, total=False):
    """The keyword arguments that describe the data. Each is a key of a scenario file."""

    name: str
    about: str
    headline: str
    formula_order: int
    # For a data frame or a data file:
    outcome: str
    positive: str | float | bool
    group: str
    grouping: Literal["auto", "off"]
    predictors: Iterable[str]
    exclude: Iterable[str]
    keep: Iterable[str]
    numeric: Iterable[str]
    categorical: Iterable[str]
    limits: Iterable[str]
    missing: float | Iterable[str | float]
    sheet: str
    decimal: Literal[".", ","]
    separator: str
    encoding: str
    test_share: float
    balance: bool
    # For a generator function:
    arguments: Mapping[str, Any]
    test_rows: int


def run(
    target: Any,
    /,
    *,
    methods: Sequence[Any] | Mapping[str, Any] | None = None,
    sizes: int | Iterable[int] | None = None,
    seeds: int | Iterable[int] | None = None,
    replications: int | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    threshold: float | None = None,
    margin: float | None = None,
    precision: float | None = None,
    most_seeds: int | None = None,
    retry_failed: bool = False,
    workers: int | None = None,
    memory: float | None = None,
    scheduler: str | None = None,
    store: str | os.PathLike[str] | None = None,
    dry_run: bool = False,
    detach: bool = False,
    quiet: bool = False,
    stop: threading.Event | None = None,
    **keys: Unpack[DataKeys],
) -> Study:
    """Make the fits that the store lacks, and return the study.

    `target` is a pandas or polars frame, a data file, the name of a scenario or a catalog, a scenario file, a list of
    those, a dict of a scenario file's keys, or a generator function.

    `methods` holds names, estimator objects and pairs of a name and an estimator. `seeds` is a count or the seeds
    themselves. `settings` has a scenario file's table for each method. `quiet` prints nothing, and setting `stop` from
    another thread stops the run. The other arguments are the options of `engine run`.

    An interrupt keeps the finished fits, and the same call then makes the rest.
    """
    narrator = Narrator(quiet=quiet)
    with translated(), ExitStack() as loans:
        inputs = Inputs(loans)
        names, estimators = inputs.methods(methods)
        request = RunRequest(
            design=chosen_design(names, sizes, seeds, replications),
            scenarios=inputs.scenarios(target, dict(keys), sweeps.overlay(estimators, dict(settings or {}))),
            threshold=plain_number(threshold),
            margin=plain_number(margin),
            precision=plain_number(precision),
            most_seeds=plain_number(most_seeds),
            retry_failed=bool(retry_failed),
            workers=plain_number(workers),
            memory=plain_number(memory),
            scheduler=scheduler,
        )
        if detach and request.from_session():
            raise ScenarioError("detach=True takes files, since a frame or an object lives only in this session.")
        place = store_at(store)
        for file in request.files:
            narrator.say(*describe_file(file), "")
        expected = estimate(place, request)
        narrator.say(*inputs.remarks, *words.explain_start(expected, on_cluster=bool(scheduler)))
        if dry_run:
            return Study(place, request.names)
        revision = _carry_out(place, request, expected, narrator, stop, detach=detach)
        return Study(place, request.names, after_run=revision, loans=inputs.lent)


def _carry_out(
    store: Store,
    request: RunRequest,
    expected: Estimate,
    narrator: Narrator,
    told_to_stop: threading.Event | None,
    *,
    detach: bool,
) -> int:
    """Give the number of the run after which the store shows what was asked for."""
    if not expected.needs_run:
        with reading.connect(store) as db:
            return studies.last_revision(db)

    is_main_thread = threading.current_thread() is threading.main_thread()
    with stop_on([signal.SIGINT] if is_main_thread else []) as stop:
        job = actions.submit(store, request, f"from Python: {command_line(request, request.names)}")
        if detach:
            actions.start_engine(store)
            narrator.say(f"Queued as run {job.id}. `engine status` shows its progress.")
            return job.id
        with narrator.progress(job.id) as bar:
            show = bar if narrator.is_quiet else rough.in_rounds(store, request, job, bar, narrator.say)

            def watch(current: Job) -> None:
                show(current)
                if told_to_stop and told_to_stop.is_set():
                    stop.set()

            job = driving.run_to_end(store, job, stop, watch)

    ending = words.explain_ending(job)
    if stop.signal:
        raise KeyboardInterrupt(in_python_terms(" ".join(ending)))
    if job.state != "done":
        raise RunStopped(in_python_terms(" ".join(ending)))
    if job.failed:
        ending.append("study.failures lists the failed fits, and study.replay(method, failed=True) shows one in full.")
    narrator.say(*ending, *driving.explain_precision(store, request, job))
    return job.id
