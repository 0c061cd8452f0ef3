"""Taking scenarios out of stopped runs, so that resuming one never brings back what was edited or deleted."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from breakeven.engine.running.provenance import new_run_id
from breakeven.engine.study.request import RunRequest
from breakeven.engine.study.stored import scenario_of
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.spec import Scenario
from breakeven.store import queries, queue, reading
from breakeven.store.layout import Store
from breakeven.store.queue import ACTIVE, Job
from breakeven.store.writing import spool


def stopped_jobs(store: Store) -> list[Job]:
    """List the runs that did not finish and that no engine is going to make."""
    waiting = ACTIVE if queue.live_engine(store) else ("queued",)
    return [job for job in queue.jobs(store) if job.state not in (*waiting, "done")]


def drop_superseded(store: Store, jobs: Collection[Job]) -> list[Job]:
    """Take from these runs each scenario that a later run has defined otherwise. Returns the runs that lost one.

    What such a run asked for is withdrawn from the study, which therefore does not depend on how far the run had come.
    """
    if not jobs or not store.exists():
        return []
    with reading.connect(store) as db:
        definitions = queries.definitions(db)
    changed = []
    for job in jobs:
        later = {name for name in job.scenarios if name in definitions and definitions[name].revision > job.id}
        queued = _queued_scenarios(store, job) if later else []
        edited = [
            each.name for each in queued if each.name in later and _differ(each, scenario_of(definitions[each.name]))
        ]
        if edited:
            withdraw(store, job, edited)
            remove_scenarios(store, job, edited)
            changed.append(job)
    return changed


def withdraw(store: Store, job: Job, scenarios: Collection[str]) -> None:
    """Take back what the run asked for under these names. Its fits stay in the store, for any run to use."""
    run = new_run_id()
    spool.append(store, withdrawals=[{"scenario": name, "request": job.request, "run": run} for name in scenarios])


def remove_scenarios(store: Store, job: Job, scenarios: Collection[str]) -> None:
    """Take scenarios out of a run and its request file. A run that has none left leaves the queue."""
    left = [name for name in job.scenarios if name not in scenarios]
    with queue.editing(store) as jobs:
        for place in [place for place, each in enumerate(jobs) if each.id == job.id]:
            if not left or job.state == "done":
                del jobs[place]
                continue
            request = queue.request_of(store, job)
            request["scenarios"] = [each for each in request["scenarios"] if each["name"] in left]
            queue.write_request(store, job, request)
            jobs[place] = replace(jobs[place], scenarios=left, total=0, done=0)


def _queued_scenarios(store: Store, job: Job) -> list[Scenario]:
    with suppress(OSError, ValueError, ScenarioError):  # a run whose request is damaged says so if it is resumed
        return list(RunRequest.from_queued(queue.request_of(store, job), job).scenarios)
    return []


def _differ(queued: Scenario, stored: Scenario) -> bool:
    """Say whether an edit changed which fits the scenario asks for."""
    deciding = [(s.data.key, s.design, s.adds_seeds, s.scoring, s.formula_order, s.settings) for s in (queued, stored)]
    return deciding[0] != deciding[1]
