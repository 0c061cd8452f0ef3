"""Scenarios in the command palette."""

from functools import partial
from typing import TYPE_CHECKING, cast

from textual.command import Hit, Hits, Provider
from textual.content import Content

from breakeven.tui.session import AskToQueue, OpenResults

if TYPE_CHECKING:
    from breakeven.tui.app import Breakeven

MOST_SCENARIOS = 10


class ScenarioCommands(Provider):
    """This offers "Open NAME" and "Queue NAME" for every scenario that the app knows."""

    async def search(self, query: str) -> Hits:
        """Yield both commands for the shortest names that hold the typed text."""
        wanted = query.casefold().strip().removeprefix("open ").removeprefix("queue ")
        preferred = "Queue" if query.casefold().startswith("queue ") else "Open"
        scenarios = cast("Breakeven", self.app).session.scenarios
        for name in sorted((name for name in scenarios if wanted in name.casefold()), key=len)[:MOST_SCENARIOS]:
            for verb, request in (("Open", OpenResults(name)), ("Queue", AskToQueue([scenarios[name]]))):
                score = len(wanted) / len(name) * (1 if verb == preferred else 0.99)
                text = f"{verb} {name}"
                yield Hit(score, Content(text), partial(self.app.post_message, request), text=text)
