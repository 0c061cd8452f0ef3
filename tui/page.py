"""What every screen has: the row of screens with the engine's state, a body and a footer."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.screen import Screen

from breakeven.engine.printable import printable
from breakeven.engine.running import words
from breakeven.store.measures import MEASURES
from breakeven.tui.dialogs.picker import Picker
from breakeven.tui.session import Session
from breakeven.tui.widgets.bars import percent
from breakeven.tui.widgets.keys import Keys
from breakeven.tui.widgets.tabs import Tabs

WIDE = 120  # columns, as in the style sheet's class -wide


class Page(Screen[None]):
    """A screen sets TITLE and HELP, yields its widgets from `body` and fills them in `update`."""

    def __init__(self, session: Session, titles: Sequence[str]) -> None:
        super().__init__()
        self.session = session
        self._titles = titles
        self._navigation = Tabs(id="navigation")

    def body(self) -> ComposeResult:
        """Yield the widgets that stand between the row of screens and the footer."""
        raise NotImplementedError

    def update(self) -> None:
        """Fill the widgets.

        This is called when the screen comes into view, and then whenever the store or the queue changes.
        """
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield self._navigation
        yield from self.body()
        yield Keys()

    @property
    def is_wide(self) -> bool:
        """Say whether the terminal has room for the wide layout."""
        return self.app.size.width >= WIDE

    def on_screen_resume(self) -> None:
        self.catch_up()

    def catch_up(self) -> None:
        """Bring the engine's state and the body up to date, once the screen is mounted."""
        if self._navigation.is_mounted:
            titles = [f"{number} {title}" for number, title in enumerate(self._titles, start=1)]
            self._navigation.set(titles, self._titles.index(self.TITLE or ""), self._engine_note())
            self.update()

    def _engine_note(self) -> Text:
        jobs = self.session.status.jobs
        if running := next((job for job in jobs if job.state == "running"), None):
            left = f", {words.duration(running.seconds_left)} left" if running.seconds_left is not None else ""
            return Text(f"● {percent(running.done, running.total)}{left}", "bold")
        for state in ("interrupted", "queued", "paused"):
            if count := sum(job.state == state for job in jobs):
                return Text(f"○ {words.counted(count, 'run')} {state}", "bold")
        return Text(printable(self.session.store.path.name), "dim")

    @on(Tabs.Chosen, "#navigation")
    async def _go(self, event: Tabs.Chosen) -> None:
        await self.app.switch_mode(self._titles[event.place])

    def pick(self, picker: Picker, then: Callable[[str], object]) -> None:
        """Open a picker and call `then` with the choice, unless the user backs out."""

        def chosen(choice: str | None) -> None:
            if choice is not None:
                then(choice)

        self.app.push_screen(picker, chosen)

    def pick_measure(self, current: str, then: Callable[[str], object]) -> None:
        """Let the user choose among all measures, starting at the current one."""
        self.pick(Picker("Measure", "measure", dict.fromkeys(MEASURES, ""), current), then)


def step(options: Sequence[str], current: str | None, by: int) -> str:
    """Return the option `by` places on, going round. If the current one is not among them, return the first."""
    if current not in options:
        return options[0]
    return options[(options.index(current) + by) % len(options)]
