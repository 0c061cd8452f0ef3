"""The Patterns screen: every scenario's label, through the views in `tui.patterns`."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from engine.display import words
from store import browsing
from store.browsing import Census
from tui.background import Lane
from tui.page import step
from tui.patterns import VIEWS
from tui.patterns.members import Survey
from tui.publishing import PublishingPage, Subject
from tui.session import Session
from tui.widgets.canvas import press


class PatternsPage(PublishingPage[Survey]):
    TITLE = "Patterns"
    HELP = (
        "A pattern names the shape of the race between the best regression and the best machine-learning method:\n"
        + "".join(f"  {letter}  {meaning}\n" for letter, meaning in words.PATTERNS.items())
        + "\nA label with ? is provisional: part of its design is not stored. Many labels turn on a gap smaller than "
        "its Monte Carlo error, so a faithful rerun does not repeat every published one."
    )
    VIEWS = VIEWS
    BINDINGS = [
        Binding("m", "measure", "Measure", tooltip="Choose the measure"),
        Binding("c", "catalog", "Catalog", tooltip="Next catalog"),
    ]

    def __init__(self, session: Session, titles: Sequence[str]) -> None:
        super().__init__(session, titles)
        first = session.scenarios[session.current or ""]
        self._catalog, self._measure = first.catalog, first.headline
        self._census: Census | None = None
        self._problem: str | None = None
        self._lane = Lane(self, self._failed)

    def body(self) -> ComposeResult:
        yield self.tabs
        yield self.placeholder
        yield from self.views

    def update(self) -> None:
        measures = tuple(dict.fromkeys([*browsing.crossed_measures(), self._measure]))
        self._lane.read(
            self.session, measures, lambda db: browsing.census(db, measures) if db else Census(measures), self._arrived
        )
        if self._census is None:
            self.redraw()

    def on_resize(self) -> None:
        if self._census:
            self.redraw()

    def _arrived(self, census: Census) -> None:
        self._census, self._problem = census, None
        self.redraw()

    def _failed(self, problem: str) -> None:
        self._census, self._problem = None, problem
        self.redraw()

    @property
    def _catalogs(self) -> list[str]:
        return sorted({label.catalog for label in self._census.labels if label.pattern}) if self._census else []

    @property
    def subject(self) -> Subject | None:
        return ([self._catalog], self._measure) if self._catalog in self._catalogs else None

    def redraw(self) -> None:
        if self._census is None or self._measure not in self._census.measures:
            self.explain(self._problem or "Labelling every scenario…", Text())
        elif not (catalogs := self._catalogs):
            self.explain(
                press("No scenario has a pattern yet.", "1", "for the catalog, and r there to run some."), Text()
            )
        else:
            self._catalog = step(catalogs, self._catalog, 0)
            note = Text(f"{self._catalog} · {self._measure}", "bold")
            self.present(Survey(self._census, self._catalog, self._measure), note)

    def action_catalog(self) -> None:
        if self._catalogs:
            self._catalog = step(self._catalogs, self._catalog, 1)
            self.redraw()

    def action_measure(self) -> None:
        def chosen(measure: str) -> None:
            self._measure = measure
            self.update()
            self.redraw()

        self.pick_measure(self._measure, chosen)
