"""`engine delete` and `engine merge`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from breakeven.engine.cli.terminal import say
from breakeven.engine.errors import Exit
from breakeven.engine.running import superseding
from breakeven.engine.study import library
from breakeven.engine.words import counted, listed
from breakeven.scenarios.errors import ScenarioError
from breakeven.store import queries, queue, reading
from breakeven.store.errors import StoreError
from breakeven.store.layout import Store
from breakeven.store.queue import ACTIVE
from breakeven.store.writing import publisher, upkeep

MOST_NAMED = 5


def delete(store: Store, targets: list[str], *, confirmed: bool) -> Exit:
    """Delete the results of these scenarios, after asking unless that is already confirmed."""
    with reading.connect(store) as db:
        stored = queries.definitions(db)
        names = [each.name for each in library.pick(targets, library.known_scenarios(db)) if each.name in stored]
        if not names:
            raise ScenarioError(f"Nothing is stored for {listed(targets)}. `engine list` shows what is.")
        fits = upkeep.fits_only_of(db, names)
    for job in queue.jobs(store):
        if job.state in ACTIVE and queue.live_engine(store) and set(job.scenarios) & set(names):
            raise StoreError(f"Run {job.id} is still adding to that. Stop it first: engine cancel {job.id}")
    what = f"{counted(fits, 'fit')} of {listed(names) if len(names) <= MOST_NAMED else counted(len(names), 'scenario')}"
    if not confirmed:
        if not sys.stdin.isatty():
            raise ScenarioError(f"That would delete {what} for good. Add --yes to confirm.")
        say(f"Delete {what} for good? Fits that other scenarios share are kept. [y/N]")
        if input().strip().casefold() not in ("y", "yes"):
            say("Nothing was deleted.")
            return Exit.INTERRUPTED
    publisher.publish(store, edit=lambda db: upkeep.delete(db, names))
    for job in queue.jobs(store):
        if set(job.scenarios) & set(names):
            superseding.remove_scenarios(store, job, names)
    print(f"Deleted {what}.")
    return Exit.DONE


def merge(store: Store, other: Store) -> None:
    """Add the results of another store to this one."""
    if other == store or not reading.has_results(other):
        raise StoreError(f"{other.path} is {'this very store' if other == store else 'not there'}. Name another store.")
    outcome: list[upkeep.Merged] = []
    with TemporaryDirectory(prefix="breakeven-") as folder:
        copy = reading.private_copy(other, Path(folder))
        reading.make_ready(store)
        publisher.publish(store, edit=lambda db: outcome.append(upkeep.merge(db, copy)))
    [merged] = outcome
    print(f"Added {counted(merged.added, 'fit')}; {merged.already_here:,} were here already.")
    if merged.hidden:
        print(
            f"{other.path.name} defines {listed(merged.hidden)} differently. Its fits are stored, and show once you "
            "run its definition, under that name or another."
        )
