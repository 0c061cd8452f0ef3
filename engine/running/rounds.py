"""A run in rounds. After the first, another makes what was lost meanwhile, or adds seeds for precision."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice

from duckdb import DuckDBPyConnection

from breakeven.engine.analysis.precision import precision, seeds_for
from breakeven.engine.errors import RunFailed
from breakeven.engine.study.plan import Plan, make_plan
from breakeven.engine.study.request import Study
from breakeven.store import narrowing, reading
from breakeven.store import queries as answers  # SWEEP: use queries
from breakeven.store.layout import Store
from breakeven.store.queue import Job

MOST_REPAIRS = 3


def rounds(store: Store, studies: Sequence[Study], job: Job) -> Iterator[Plan]:
    """Yield the plans of a job. Each is made once the one before has been carried out."""
    while studies:
        yield make_plan(store, studies, job)
        studies = [replace(study, retry_failed=False) for study in studies]
        for repairs in count():
            plan = make_plan(store, studies, job)
            if not plan.missing and not plan.definitions:
                break
            if repairs == MOST_REPAIRS:
                raise RunFailed(f"Finished fits keep vanishing from {store.spool}. Check what else writes there.")
            yield plan
        if studies := [study for study in studies if study.precision]:
            with reading.connect(store) as db:
                narrowing.keep_up_to(db, job.scenarios, job.id)
                studies = [larger for study in studies if (larger := _with_more_seeds(db, study))]


def _with_more_seeds(db: DuckDBPyConnection, study: Study) -> Study | None:
    """The width of the intervals decides, never their position, so stopping favours neither family."""
    assert study.precision
    name = study.scenario.name
    seeds = study.design.seeds
    now = precision(db, name, study.scenario.headline)
    basis = answers.basis(db, name)
    overlap = basis.overlap if basis and basis.overlap else 0.0
    wanted = seeds_for(study.precision, now, overlap) or 0
    more = min(wanted - now.seeds, study.most_seeds - len(seeds))
    if more <= 0 or not now.seeds:
        return None
    taken = set(seeds)
    added = islice((seed for seed in count(1) if seed not in taken), more)
    return replace(study, design=study.design.model_copy(update={"seeds": (*seeds, *added)}))
