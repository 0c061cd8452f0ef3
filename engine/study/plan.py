"""Planning: which fits are missing, in what order to make them, and about how long they will take."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from breakeven.engine.methods import libraries
from breakeven.engine.study.arms import Arm
from breakeven.engine.study.definitions import definition_of
from breakeven.engine.study.forecast import Forecast
from breakeven.engine.study.request import Study
from breakeven.engine.study.tasks import FitRequest, Task
from breakeven.store import queries, reading
from breakeven.store.layout import Store
from breakeven.store.queue import Job
from breakeven.store.rows import Stored
from breakeven.store.studies import Asked, requests

TASK_SECONDS = 0.25


class Gap(NamedTuple):
    """Replications still to be made for one method at one size."""

    n: int
    arm: Arm
    guess: float  # seconds for each
    wanted: range
    stored: Collection[int]


@dataclass(frozen=True)
class Plan:
    """The fits that some studies lack, and what the store must be told in order to show them."""

    studies: Sequence[Study]
    gaps: Sequence[Mapping[int, list[Gap]]]  # per study, by seed
    definitions: list[dict[str, Any]]  # rows that the store lacks, to show the studies as they are asked for now
    changed: list[str]  # scenarios of which some stored results will no longer apply
    asked: int
    missing: int
    shared: int  # missing fits that serve a second scenario of this plan too
    forecast: Forecast
    left_out: set[str]  # methods with missing fits that cannot be made here, for want of their library

    def unfinished(self) -> list[str]:
        """Name the studies that have fits to make."""
        pairs = zip(self.studies, self.gaps, strict=True)
        return [study.scenario.name for study, by_seed in pairs if any(by_seed.values())]

    def tasks(self) -> Iterator[Task]:
        """Yield the tasks by scenario, each seed's first replication first, so that a rough curve comes early."""
        for study, by_seed in zip(self.studies, self.gaps, strict=True):
            for replications in (range(1, 2), range(2, study.design.replications + 1)):
                for seed, gaps in by_seed.items():
                    yield from _batched(study, seed, gaps, replications)


def _batched(study: Study, seed: int, gaps: list[Gap], replications: range) -> Iterator[Task]:
    orders: list[FitRequest] = []
    seconds = 0.0
    for replication in replications if gaps else ():
        for gap in gaps:
            if replication in gap.wanted and replication not in gap.stored:
                orders.append(FitRequest(gap.n, replication, gap.arm, gap.guess))
                seconds += gap.guess
                if seconds >= TASK_SECONDS:
                    yield Task(study.scenario.data, seed, tuple(orders))
                    orders = []
                    seconds = 0.0
    if orders:
        yield Task(study.scenario.data, seed, tuple(orders))


def coarse_to_fine(sizes: Sequence[int]) -> list[int]:
    """Order sizes with both ends first, then the middle, then the middles between those, and so on."""
    rising = sorted(sizes)
    last = len(rising) - 1

    def coarseness(place: int) -> int:
        if place in (0, last):
            return len(rising)
        return place & -place  # the largest power of two that divides it

    return [rising[place] for place in sorted(range(len(rising)), key=coarseness, reverse=True)]


def make_plan(store: Store, studies: Sequence[Study], job: Job | None = None, *, drain: bool = True) -> Plan:
    """Plan the studies of a queued job or, without one, see what queueing them would take."""
    stored: Mapping[tuple[int, ...], Stored] = {}
    known: Mapping[str, queries.Definition] = {}
    earlier: dict[str, list[Asked]] = defaultdict(list)
    if reading.has_results(store):
        with reading.connect(store, drain=drain) as db:
            data_keys = {study.scenario.data.key for study in studies}
            stored = queries.stored_fits(db, data_keys, with_failed=not any(study.retry_failed for study in studies))
            known = queries.definitions(db)
            for asked in requests(db, [study.scenario.name for study in studies]):
                earlier[asked.scenario].append(asked)

    forecast = Forecast()
    counts = Counter[str]()
    claimed: dict[tuple[int, ...], int] = {}
    left_out: set[str] = set()
    gaps = [_gaps(study, stored, claimed, forecast, counts, left_out) for study in studies]
    definitions = []
    changed = []
    for study in studies:
        name = study.scenario.name
        row = definition_of(study.scenario, study.arms, study.grids())
        if not _is_recorded(row, known.get(name), earlier[name], job):
            definitions.append(row | ({"revision": job.id, "request": job.request} if job else {}))
        if name in known and _hides_results(row, known[name]):
            changed.append(name)
    total = sum(grid.fits for study in studies for grid in study.grids())
    return Plan(studies, gaps, definitions, changed, total, counts["missing"], counts["shared"], forecast, left_out)


def _is_recorded(
    row: dict[str, Any], current: queries.Definition | None, earlier: Sequence[Asked], job: Job | None
) -> bool:
    """Say whether the store already has this definition with this design. A job needs a row of its own."""
    alike = [each for each in earlier if (each.fingerprint, each.asked) == (row["fingerprint"], row["asked"])]
    if job:
        return any((each.request, each.revision) == (job.request, job.id) for each in alike)
    return bool(alike) and current is not None and current.fingerprint == row["fingerprint"]


def _hides_results(row: dict[str, Any], current: queries.Definition) -> bool:
    """Say whether the new definition has other data than the current one, or lacks one of its methods."""
    now = {method["method"]: method["method_key"] for method in row["methods"]}
    before = {method["method"]: method["method_key"] for method in current.methods}
    return current.data_key != row["data_key"] or not before.items() <= now.items()


def _absent(wanted: range, have: Collection[int]) -> int:
    """Count the wanted replications that are not stored. A range of stored ones starts at 1, and needs no search."""
    if isinstance(have, range):
        return len(range(max(wanted.start, len(have) + 1), wanted.stop))
    return sum(replication not in have for replication in wanted)


def _gaps(
    study: Study,
    stored: Mapping[tuple[int, ...], Stored],
    claimed: dict[tuple[int, ...], int],
    forecast: Forecast,
    counts: Counter[str],
    left_out: set[str],
) -> dict[int, list[Gap]]:
    """Find a study's gaps by seed, and add them to the plan's forecast, counts and methods left out.

    `claimed` holds the replications up to which an earlier study of the plan already makes a fit.
    """
    design = study.design
    data_key = study.scenario.data.key
    by_seed: dict[int, list[Gap]] = defaultdict(list)
    for n in coarse_to_fine(design.sizes):
        seeds = study.seeds_at(n)
        for arm in (study.arms[name] for name in design.methods):
            guess = arm.guess_seconds(study.scenario, n)
            for seed in seeds:
                gaps = by_seed[seed]
                key = (data_key, arm.key, seed, n)
                have, seconds = stored.get(key, (range(0), 0.0))
                first = min(claimed.get(key, 0), design.replications) + 1
                claimed[key] = max(claimed.get(key, 0), design.replications)
                wanted = range(first, design.replications + 1)
                missing = _absent(wanted, have)
                if first > 1:
                    counts["shared"] += _absent(range(1, first), have)
                if have:
                    forecast.learn(arm.learner, guess * len(have), seconds)
                if missing and not libraries.is_available(arm.learner):
                    left_out.add(arm.name)
                elif missing:
                    counts["missing"] += missing
                    forecast.expect(arm.learner, guess * missing)
                    gaps.append(Gap(n, arm, guess, wanted, have))
    return by_seed
