"""The app: its screens, its watch on the store and the queue, and the ways from one screen to another."""

import os
from collections.abc import Iterable
from functools import partial
from typing import Any

from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import ModalScreen, Screen

from breakeven.engine.render import chart
from breakeven.engine.running import actions, words
from breakeven.engine.running.actions import Status
from breakeven.store.queue import ACTIVE, Job
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.dialogs.help import Help, offered_bindings
from breakeven.tui.dialogs.queue_form import QueueForm
from breakeven.tui.page import Page
from breakeven.tui.palette import ScenarioCommands
from breakeven.tui.screens import PAGES
from breakeven.tui.screens.results import ResultsPage
from breakeven.tui.session import AskToQueue, OpenResults, Session, Stamp
from breakeven.tui.themes import THEMES, theme_for

POLL_EVERY = 0.5  # seconds


class Breakeven(App[None]):
    """The app holds one page for each screen, and polls the store and the queue on behalf of them all."""

    TITLE = "Breakeven"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    COMMANDS = App.COMMANDS | {ScenarioCommands}
    BINDINGS = [
        *(
            Binding(str(number), f"go({page.TITLE!r})", f"Go to {page.TITLE}", show=False)
            for number, page in enumerate(PAGES, start=1)
        ),
        Binding("question_mark,f1", "help", "Help", key_display="?", tooltip="Explain this screen and its keys"),
        Binding("ctrl+p", "command_palette", "Menu", priority=True, tooltip="Find any command or scenario"),
        Binding("ctrl+t", "next_theme", "Switch theme: dark, light, terminal", show=False),
        Binding("q", "quit", "Quit", show=False, tooltip="Quit. Runs go on"),
    ]

    def __init__(self, session: Session, look: str = "auto") -> None:
        # Otherwise Textual would turn the terminal's default colours into greys, which is black on black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.session = session
        self.animation_level = "none"  # every frame would cross the network
        self._watch = LatestOnlyWorker(self)
        self._drain = LatestOnlyWorker(self)
        self._has_drained = False
        for theme in THEMES:
            self.register_theme(theme)
        self.theme = theme_for(look)
        titles = [page.TITLE or "" for page in PAGES]
        self._pages = {title: page(session, titles) for title, page in zip(titles, PAGES, strict=True)}
        for title in titles:
            self.add_mode(title, partial(self._pages.__getitem__, title))

    async def on_mount(self) -> None:
        await self.switch_mode(next(iter(self._pages)))
        self.poll()
        LatestOnlyWorker(self, lambda _: None).run(
            partial(actions.upgrade_in_background, self.session.store), lambda _: None
        )
        self.set_interval(POLL_EVERY, self.poll)

    def on_ready(self) -> None:
        self.call_after_refresh(LatestOnlyWorker(self).run, chart.load_plotext, lambda _: None)

    def delay_update(self, delay: float = 0.05) -> None:
        """Textual holds back a change of screen this long, which is all the time that a key may take."""
        super().delay_update(min(delay, 0.005))

    def poll(self) -> None:
        """Look at the queue and the store in a thread, and update the screen if either has changed."""
        self._watch.run(self.session.look, self._seen)

    def on_queue_changed(self) -> None:
        self.poll()

    def _seen(self, seen: tuple[Status, Stamp]) -> None:
        session = self.session
        status, _stamp = seen
        if not status.unpublished:
            self._has_drained = False
        elif not status.engine and not self._has_drained:
            self._has_drained = True  # once: an engine that could not publish them would fail again
            self._drain.run(partial(actions.start_publishing, session.store), lambda _: None)
        if seen == (session.status, session.stamp):
            return
        were_active = {job.id for job in session.active_jobs}
        session.status, session.stamp = seen
        for job in status.jobs:
            if job.id in were_active and job.state not in ACTIVE:
                self._announce(job)
        if isinstance(self.screen, Page):
            self.screen.catch_up()

    def _announce(self, job: Job) -> None:
        if job.state == "done":
            self.notify(f"Run {job.id} ({job.title}) is done: {words.job_progress(job)}.", markup=False, timeout=3)
        elif job.state in ("failed", "interrupted"):
            message = f"Run {job.id} ({job.title}) stopped. {job.message or ''} Resume it in Runs."
            self.notify(message, severity="error", markup=False, timeout=12)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "go" or not isinstance(self.screen, ModalScreen)

    async def action_go(self, title: str) -> None:
        """Show the screen that has this title."""
        await self.switch_mode(title)

    async def on_open_results(self, request: OpenResults) -> None:
        page = next(page for page in self._pages.values() if isinstance(page, ResultsPage))
        page.open(request, came_from=self.current_mode)
        await self.switch_mode(page.TITLE or "")

    def on_ask_to_queue(self, request: AskToQueue) -> None:
        async def queued(job: Job | None) -> None:
            if job is None:
                return
            self.poll()
            if len(job.scenarios) == 1:
                self.post_message(OpenResults(job.scenarios[0]))
            else:
                await self.switch_mode("Runs")

        self.push_screen(QueueForm(self.session.store, request.scenarios), queued)

    def action_help(self) -> None:
        """Open the help of the current screen, unless a dialog is in the way."""
        if isinstance(self.screen, Page):
            self.push_screen(Help(self.screen.TITLE or "", self.screen.HELP or "", offered_bindings(self.screen)))

    def action_next_theme(self) -> None:
        """Go round the themes. With NO_COLOR set, the theme stays as it is."""
        names = [theme.name for theme in THEMES]
        if not self.no_color:
            self.theme = names[(names.index(self.theme) + 1) % len(names)]

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for offer in offered_bindings(screen):
            if offer.is_command:
                yield SystemCommand(offer.meaning, f"Key: {offer.keys}", partial(self.run_action, *offer.action))
