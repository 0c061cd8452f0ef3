"""`engine run`: queue a run, see it through, and show its results."""

import shlex
import sys

from breakeven.engine.cli import browse, rough
from breakeven.engine.cli.show import MOST_CHARTS, Showing, show
from breakeven.engine.cli.terminal import progress_display, say, stop_signals
from breakeven.engine.errors import Exit
from breakeven.engine.exhibits.data_preview import describe_file
from breakeven.engine.running import actions, driving, words
from breakeven.engine.running.estimate import estimate
from breakeven.engine.study.request import RunRequest
from breakeven.store.layout import Store


def run(store: Store, request: RunRequest, *, dry_run: bool = False, detach: bool = False) -> Exit:
    """Make the fits that the request lacks, and print the results."""
    for file in request.files:
        say("\n".join(describe_file(file)) + "\n")
    expected = estimate(store, request)
    if dry_run:
        print(words.explain_estimate(expected))
        return Exit.DONE

    with stop_signals() as stop:
        job = actions.submit(store, request, shlex.join(["engine", *sys.argv[1:]])) if expected.needs_run else None
        say(*words.explain_start(expected, on_cluster=bool(request.scheduler)))
        if job and detach:
            actions.start_engine(store)
            print(f"Queued as run {job.id}. `engine status` shows its progress.")
            return Exit.DONE
        if job:
            with progress_display(job.id) as watch:
                job = driving.run_to_end(store, job, stop, rough.in_rounds(store, request, job, watch, say))
            say(*words.explain_ending(job))
            if job.state != "done":
                return Exit.INTERRUPTED

    number = job.id if job else None
    if len(request.names) > MOST_CHARTS and any(scenario.published for scenario in request.scenarios):
        browse.list_scenarios(store, request.names, after_run=number)
    else:
        show(store, request.names, Showing(), after_run=number)
    if job:
        say(*driving.explain_precision(store, request, job))
    return Exit.DONE
