"""A run in rounds. After the first, another makes what was lost meanwhile."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.errors import RunFailed
from engine.plan import Plan, make_plan
from engine.request import Study
from store.layout import Store

MOST_REPAIRS = 3


def rounds(store: Store, studies: Sequence[Study]) -> Iterator[Plan]:
    """Each plan is made once the one before has been carried out."""
    yield make_plan(store, studies)
    studies = [replace(study, retry_failed=False) for study in studies]
    for _ in range(MOST_REPAIRS + 1):
        plan = make_plan(store, studies)
        if not plan.missing and not plan.definitions:
            return
        yield plan
    raise RunFailed(f"Finished fits keep vanishing from {store.spool}. Check the disk, and what else writes there.")
