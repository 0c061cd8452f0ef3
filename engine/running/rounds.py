"""A run in rounds. After the first, another makes what was lost meanwhile, or adds seeds where they help."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from duckdb import DuckDBPyConnection

from breakeven.engine.analysis.precision import seeds_by_default, seeds_for_precision
from breakeven.engine.errors import RunFailed
from breakeven.engine.study.plan import Plan, make_plan
from breakeven.engine.study.request import Study
from breakeven.store import narrowing, queries, reading
from breakeven.store.layout import Store
from breakeven.store.queue import Job
from breakeven.store.studies import requests

MOST_REPAIRS = 3


def rounds(store: Store, studies: Sequence[Study], job: Job) -> Iterator[Plan]:
    """Yield the plans of a job. Each is made once the one before has been carried out."""
    if any(study.adds_seeds for study in studies):
        with reading.connect(store) as db:
            studies = _as_left_by(db, job, studies)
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
        if studies := [study for study in studies if study.adds_seeds]:
            with reading.connect(store) as db:
                narrowing.keep_up_to(db, job.scenarios, job.id)
                studies = with_more_seeds(db, studies)


def with_more_seeds(db: DuckDBPyConnection, studies: Sequence[Study]) -> list[Study]:
    """Give those of the studies that more seeds would narrow, with these seeds.

    The width of the intervals decides, never their position, so stopping favours neither family.
    """
    larger = []
    for measure in {study.scenario.headline for study in studies}:
        alike = {study.scenario.name: study for study in studies if study.scenario.headline == measure}
        for name, rows in queries.differences(db, alike, measure).items():
            study = alike[name]
            wanted = {}
            for row in (row for row in rows if row.n in study.design.sizes):
                if study.precision:
                    seeds = seeds_for_precision(row, study.precision)
                else:
                    seeds = seeds_by_default(row, study.margin, is_largest=row is rows[-1])
                seeds = min(seeds, study.most_seeds)
                if seeds > max(row.seeds, len(study.seeds_at(row.n))):
                    wanted[row.n] = seeds
            if wanted:
                larger.append(replace(study, seed_counts={**study.seed_counts, **wanted}))
    return larger


def _as_left_by(db: DuckDBPyConnection, job: Job, studies: Sequence[Study]) -> list[Study]:
    """Give a resumed job the seeds that it had added, so that it goes on as if it had never been stopped."""
    counts: dict[str, dict[int, int]] = {study.scenario.name: {} for study in studies}
    for earlier in requests(db, counts):
        if earlier.request == job.request:
            for grid in earlier.asked:
                for n in grid["sizes"]:
                    counts[earlier.scenario][n] = max(len(grid["seeds"]), counts[earlier.scenario].get(n, 0))
    return [replace(study, seed_counts=counts[study.scenario.name]) for study in studies]
