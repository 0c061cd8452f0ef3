"""A view that reads more from the store when it comes into sight, and lays that out on a sheet."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from duckdb import DuckDBPyConnection
from rich.text import Text
from textual.app import ComposeResult

from breakeven.tui.background import Lane
from breakeven.tui.findings import Findings
from breakeven.tui.results.charted import beside
from breakeven.tui.results.shown import Adjust, ResultsView, Shown
from breakeven.tui.session import Session
from breakeven.tui.widgets.sheet import Part, Sheet

Read = TypeVar("Read")


class Written(ResultsView, Generic[Read]):
    HAS_VERDICT = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.shown: Shown | None = None
        self.sheet = Sheet()
        self._lane = Lane(self, lambda problem: self.sheet.show([Text(problem)]))
        self._read: tuple[Hashable, list[tuple[Findings, Read]]] = None, []

    def depends_on(self, shown: Shown) -> Hashable:
        """What `read` depends on, besides the scenarios, the measure and the store."""
        return None

    def read(self, db: DuckDBPyConnection, findings: Findings, shown: Shown) -> Read:
        """Called in a thread, for each scenario to which the view applies."""
        raise NotImplementedError

    def parts(self, findings: Findings, read: Read) -> Iterator[Part]:
        raise NotImplementedError

    def page(self, every: Sequence[tuple[Findings, Read]]) -> Iterator[Part]:
        """One scenario under the other."""
        for place, (findings, read) in enumerate(every):
            if self.shown and len(self.shown.findings) > 1:
                yield Text.assemble("\n" * place, (findings.scenario.name, "bold reverse"))
            yield from self.parts(findings, read)

    def compose(self) -> ComposeResult:
        yield self.sheet

    def present(self, shown: Shown) -> None:
        self.shown = shown
        own = [each for each in shown.findings if self.applies(each) and (each.points or not self.NEEDS_FITS)]
        key = tuple(each.scenario.name for each in own), shown.measure, self.depends_on(shown)
        self._lane.read(
            self.session, key, lambda db: (key, [(each, self.read(db, each, shown)) for each in own if db]), self._got
        )
        self.sheet.show(self.page(self._read[1]) if self._read[0] == key else [Text("Reading…")])

    def _got(self, read: tuple[Hashable, list[tuple[Findings, Read]]]) -> None:
        self._read = read
        if self.display:
            self.again()

    def again(self) -> None:
        if self.shown:
            self.present(self.shown)

    def action_size(self, by: int) -> None:
        self.post_message(
            Adjust(lambda s: replace(s.choice, n=beside(s.sizes, s.n, by)) if s.styles else s.choice),
        )
