"""A screen from which what it shows can be written to a report or exported."""

import os
import re
from collections.abc import Sequence
from functools import partial

from textual.binding import Binding

from breakeven.engine.printable import printable
from breakeven.store import reading
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.dialogs.picker import Picker
from breakeven.tui.dialogs.prompt import Prompt
from breakeven.tui.engine_subprocess import EngineSubprocess, Finished
from breakeven.tui.tabbed import Shown, TabbedPage

Subject = tuple[Sequence[str], str]  # scenarios or a catalog, and a measure


class PublishingPage(TabbedPage[Shown]):
    """A page whose results can be written as a report or exported."""

    BINDINGS = [
        Binding("R", "report", "Write an HTML report", show=False),
        Binding("E", "export", "Export a figure, a table or a view", show=False),
    ]

    @property
    def subject(self) -> Subject | None:
        """What a report or an export would cover, or None while there are no results in sight."""
        raise NotImplementedError

    @property
    def chosen_margin(self) -> float | None:
        """The margin that the screen goes by, if it is not each scenario's own."""
        return None

    def _subject_or_say(self) -> Subject | None:
        if self.subject is None:
            self.notify("There are no results here to write yet.", severity="warning")
        return self.subject

    def action_report(self) -> None:
        """Ask for a file name, and write a report of what is shown."""
        if subject := self._subject_or_say():
            self._ask_where("report", *subject, f"{_stem(subject[0])}.html")

    def action_export(self) -> None:
        """Ask which figure, table or view to export, of those that the shown results have."""
        if subject := self._subject_or_say():
            LatestOnlyWorker(self).run(partial(self._exportable, subject[0]), partial(self._ask_what, *subject))

    def _exportable(self, targets: Sequence[str]) -> dict[str, str]:
        from breakeven.engine.publishing.listing import exportable  # not needed for the first paint

        with reading.connect_published(self.session.store) as db:
            items = exportable(db, targets)
        return {item.name + suffix: f"{item.kind}: {item.about}" for item in items for suffix in item.suffixes}

    def _ask_what(self, targets: Sequence[str], measure: str, options: dict[str, str]) -> None:
        def chosen(file: str) -> None:
            self._ask_where("export", [file.rpartition(".")[0], *targets], measure, f"{_stem(targets)}-{file}")

        if self.is_active:
            self.pick(Picker("Export", "file", options), chosen)

    def _ask_where(self, command: str, words: Sequence[str], measure: str, suggestion: str) -> None:
        def write(path: str, **flags: None) -> None:
            self.notify(printable(f"Writing {path}…"), markup=False, timeout=3)
            options = {"output": path, "measure": measure, **flags}
            if self.chosen_margin:
                options["margin"] = str(self.chosen_margin)
            EngineSubprocess(self.session.store, command, words, options).start(self, self._written)

        def named(path: str | None) -> None:
            if path and os.path.lexists(os.path.expanduser(path)):
                choices = {"keep": "Write nothing", "replace": path}
                picker = Picker("That file exists", "choice", choices)
                self.pick(picker, lambda choice: write(path, force=None) if choice == "replace" else None)
            elif path:
                write(path)

        self.app.push_screen(Prompt(f"Write the {command} to", suggestion), named)

    def _written(self, outcome: Finished) -> None:
        if outcome.problem:
            self.notify(outcome.problem, severity="error", markup=False, timeout=12)
        else:
            self.notify("\n".join(map(printable, outcome.output.splitlines())), markup=False, timeout=12)


def _stem(targets: Sequence[str]) -> str:
    return re.sub(r"[^\w.=-]+", "_", "_".join(targets)).strip("._-")[:100] or "results"
