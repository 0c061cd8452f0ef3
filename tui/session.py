"""What every screen shares: the store, what was last seen of it, and the requests that lead from screen to screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from textual.message import Message

from breakeven.engine.running import actions
from breakeven.engine.running.actions import Status
from breakeven.engine.study import library
from breakeven.scenarios.spec import Scenario
from breakeven.store.layout import Store
from breakeven.store.queue import ACTIVE, Job

Stamp = tuple[int, ...] | None


class Session:
    """One session is shared by all screens. It holds the scenarios on offer and the last known state of the queue."""

    def __init__(self, store: Store, own: Sequence[Scenario] = (), data_file: Path | None = None) -> None:
        self.store = store
        self.own = {scenario.name: scenario for scenario in own}  # from the files opened or written this time
        self.data_file = data_file  # to be previewed at the start
        self.scenarios = self.with_own(library.known_scenarios(None))
        self.status = Status(None, [], 0)
        self.stamp = stamp_of(store)
        self.current: str | None = None  # the scenario last pointed at

    def with_own(self, known: dict[str, Scenario]) -> dict[str, Scenario]:
        """Add the user's scenarios. They come first, and stand as they are now, not as the store last saw them."""
        return self.own | known | self.own

    def adopt(self, scenarios: Sequence[Scenario]) -> None:
        """Add scenarios from the user's files.

        The dictionaries are replaced, not changed, because threads read them.
        """
        self.own = self.own | {scenario.name: scenario for scenario in scenarios}
        self.scenarios = self.with_own(self.scenarios)

    def look(self) -> tuple[Status, Stamp]:
        """Read the state of the queue and the stamp of the store. This takes no lock."""
        return actions.status(self.store), stamp_of(self.store)

    @property
    def active_jobs(self) -> list[Job]:
        """List the jobs that were still active at the last look."""
        return [job for job in self.status.jobs if job.state in ACTIVE]


def stamp_of(store: Store) -> Stamp:
    """Return something that changes whenever the store's file does, or None if there is no file."""
    try:
        stat = store.path.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size


@dataclass
class OpenResults(Message):
    """This asks the app to show a scenario's results, perhaps for one measure or beside another scenario."""

    scenario: str
    measure: str | None = None
    beside: str | None = None


@dataclass
class AskToQueue(Message):
    """This asks the app to open the queue form for these scenarios."""

    scenarios: Sequence[Scenario]


class QueueChanged(Message):
    """This app has changed the queue, so it is worth a look before the next poll."""
