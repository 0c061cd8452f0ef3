"""The Runs screen: the queue, its controls, and the curves as they fill in."""

from collections.abc import Callable, Sequence
from typing import Any

from duckdb import DuckDBPyConnection
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.printable import printable
from breakeven.engine.running import actions, words
from breakeven.engine.study import library
from breakeven.store import queries
from breakeven.store.queue import ACTIVE, ENDED, Job
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.findings import read_findings
from breakeven.tui.page import Page
from breakeven.tui.session import OpenResults, QueueChanged, Session
from breakeven.tui.widgets.bars import bar, percent
from breakeven.tui.widgets.canvas import Caption, press
from breakeven.tui.widgets.grid import Grid
from breakeven.tui.widgets.preview import Preview

COLUMNS = ("run", "what", "state", "progress", "fits/s", "left", "failed")
MOST_ROWS_SHOWN = 6
_LOOKS = {"running": "bold", "failed": "bold red", "interrupted": "bold red", "done": "dim", "cancelled": "dim"}


class RunsPage(Page):
    """The queue, with the curves of the chosen run."""

    TITLE = "Runs"
    HELP = (
        "One engine serves the store's queue, from the top. It is a process of its own: closing the app or losing the "
        "connection does not stop it, and other apps and `engine status` see the same queue.\n\n"
        "Pausing and cancelling keep every finished fit. A run moved to the top takes over the workers.\n\n"
        "Each scenario gets one replication at every size first, so a rough whole curve comes early. Results lists the "
        "causes of failed fits."
    )
    BINDINGS = [
        Binding("enter", "open", "Results", tooltip="Open the results of the scenario in the chart"),
        Binding("p", "pause", "Pause", tooltip="Pause this run"),
        Binding("r", "resume", "Resume", tooltip="Resume this run, or try it again"),
        Binding("x,delete", "cancel", "Cancel", tooltip="Cancel this run. Finished fits are kept"),
        Binding("plus,K,shift+up", "move(-1)", "Sooner", tooltip="Move this run up the queue"),
        Binding("minus,J,shift+down", "move(1)", "Later", tooltip="Move this run down the queue"),
        Binding("t", "top", "Top", tooltip="Move this run to the top"),
    ]

    def __init__(self, session: Session, titles: Sequence[str]) -> None:
        super().__init__(session, titles)
        self._jobs: list[Job] = []
        self._latest = 0
        self._grid = Grid(classes="panel")
        self._note = Caption()
        self._preview = Preview(session)

    def body(self) -> ComposeResult:
        """Yield the queue, a note on the chosen run, and its curves."""
        yield self._grid
        yield self._note
        yield self._preview

    @property
    def _job(self) -> Job | None:
        return self._jobs[self._grid.row] if self._jobs else None

    @property
    def _waiting(self) -> list[int]:
        return [job.id for job in self._jobs if job.state not in ENDED]

    def update(self) -> None:
        """List the waiting runs in their order, and then the ended ones, newest first."""
        status = self.session.status
        chosen = self._job and self._job.id
        ended = sorted((job for job in status.jobs if job.state in ENDED), key=lambda job: -job.id)
        self._jobs = [job for job in status.jobs if job.state not in ENDED] + ended
        if (latest := max((job.id for job in self._jobs), default=0)) != self._latest:
            chosen = latest if self._latest else None  # a run that has just been queued takes the cursor
            self._latest = latest
        engine = status.engine
        title = f"Queue: engine on {engine.host}, PID {engine.pid}" if engine else "Queue: no engine is running"
        self._grid.border_title = Text(title)
        empty = press("Nothing has been queued.", "1", "for the catalog, and r there to run a scenario.")
        self._grid.show(COLUMNS, [self._row(job) for job in self._jobs], right=[4, 5, 6], empty=empty)
        self._grid.point_at(next((i for i, job in enumerate(self._jobs) if job.id == chosen), 0))
        self._grid.styles.height = min(len(self._jobs), MOST_ROWS_SHOWN) + 3 if self._jobs else "1fr"
        self._note.display = self._preview.display = bool(self._jobs)
        self.on_grid_moved()

    def on_resize(self) -> None:
        self.catch_up()

    def _row(self, job: Job) -> list[Any]:
        is_running = job.state == "running"
        title = Text(printable(job.title))
        title.truncate(40 if self.is_wide else 16, overflow="ellipsis")
        done, total = (1, 1) if job.state == "done" else (job.done, job.total)
        return [
            job.id,
            title,
            Text(job.state, _LOOKS.get(job.state, "")),
            bar(done, total, 30 if self.is_wide else 8).append(f" {percent(done, total):>4}"),
            words.job_rate(job) if job.done else "",
            words.duration(job.seconds_left) if is_running and job.seconds_left is not None else "",
            f"{job.failed:,}" if job.failed else "",
        ]

    def on_grid_moved(self) -> None:
        if not (job := self._job):
            return
        note = Text.assemble((printable(job.title), "bold"), f": {words.job_progress(job)}. ")
        note.append(printable(job.message or ""))
        if job.state in actions.RESUMABLE or (job.state in ACTIVE and not self.session.status.engine):
            note += press("", "r", "to start the engine." if job.state in ACTIVE else "to resume it.")
        self._note.say(note)
        session = self.session

        def read(db: DuckDBPyConnection | None) -> StudyResults | None:
            name = job.scenarios[0]
            if db and len(job.scenarios) > 1:
                name = queries.latest_scenario(db, job.scenarios) or name
            scenario = session.scenarios.get(name) or library.known_scenarios(db).get(name)
            return read_findings(db, scenario, scenario.headline, is_own=False) if scenario else None

        self._preview.follow(job.id, read, "Curves appear here as the first fits arrive.")

    def _act(self, action: Callable[[Job], object]) -> None:
        if job := self._job:
            LatestOnlyWorker(self).run(lambda: action(job), lambda _: self.post_message(QueueChanged()))

    def action_pause(self) -> None:
        """Pause the chosen run."""
        self._act(lambda job: actions.pause(self.session.store, [job.id]))

    def action_resume(self) -> None:
        """Resume the chosen run, or try it again."""
        self._act(lambda job: actions.resume(self.session.store, [job.id]))

    def action_cancel(self) -> None:
        """Cancel the chosen run."""
        self._act(lambda job: actions.cancel(self.session.store, [job.id]))

    def action_move(self, by: int) -> None:
        """Move the chosen run this many places down the queue."""
        if self._job and self._job.id in self._waiting:
            place = self._waiting.index(self._job.id) + by
            self._act(lambda job: actions.move(self.session.store, job.id, place))

    def action_top(self) -> None:
        """Move the chosen run to the top of the queue."""
        self.action_move(-len(self._jobs))

    @on(Grid.Opened)
    def action_open(self) -> None:
        """Open the results of the scenario in the chart."""
        if job := self._job:
            shown = self._preview.findings and self._preview.findings.scenario.name
            self.post_message(OpenResults(shown if shown and shown in job.scenarios else job.scenarios[0]))
