"""The Patterns screen: every scenario's label, through the views in `tui.patterns`."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from breakeven.engine import words
from breakeven.store.census import CROSSED_MEASURES, Census, take_census
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.page import step
from breakeven.tui.patterns import VIEWS
from breakeven.tui.patterns.crossed import Crossed
from breakeven.tui.patterns.members import Survey
from breakeven.tui.publishing import PublishingPage, Subject
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Caption, press


class PatternsPage(PublishingPage[Survey]):
    """The patterns of one catalog for one measure."""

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
        self._catalog = session.scenarios[session.current or ""].catalog
        self._chosen_measure: str | None = None  # until one is chosen, each catalog is shown in its own headline
        self._census: Census | None = None
        self._problem: str | None = None
        self._worker = LatestOnlyWorker(self, self._failed)
        self._threshold = Caption()
        self._threshold.styles.height = 1

    def body(self) -> ComposeResult:
        """Yield the tabs, their views and the line that states the threshold."""
        yield self.tabs
        yield self.placeholder
        yield from self.views
        yield self._threshold

    def update(self) -> None:
        """Take the census in the background."""
        chosen = [self._chosen_measure] if self._chosen_measure else []
        measures = tuple(dict.fromkeys([*CROSSED_MEASURES, *chosen]))
        self._worker.read(
            self.session, measures, lambda db: take_census(db, measures) if db else Census(measures), self._arrived
        )
        if self._census is None:
            self.redraw()

    def on_resize(self) -> None:
        if self._census:
            self.redraw()

    def _arrived(self, census: Census) -> None:
        self._census = census
        self._problem = None
        self.redraw()

    def _failed(self, problem: str) -> None:
        self._census = None
        self._problem = problem
        self.redraw()

    @property
    def _catalogs(self) -> list[str]:
        return sorted({label.catalog for label in self._census.labels if label.pattern}) if self._census else []

    @property
    def _measure(self) -> str:
        if self._chosen_measure is None and self._census and self._catalog in self._catalogs:
            return self._census.headline(self._catalog)
        return self._chosen_measure or self.session.scenarios[self.session.current or ""].headline

    @property
    def subject(self) -> Subject | None:
        """The catalog and the measure that a report or an export would cover."""
        return ([self._catalog], self._measure) if self._catalog in self._catalogs else None

    def redraw(self) -> None:
        """Fill the tab in view, or say why there is nothing to show."""
        self._threshold.display = False
        if self._census is None or (self._chosen_measure and self._chosen_measure not in self._census.measures):
            self.explain(self._problem or "Labelling every scenario…", Text())
        elif not (catalogs := self._catalogs):
            advice = press("No scenario has a pattern yet.", "1", "for the catalog, and r there to run some.")
            self.explain(advice, Text())
        else:
            self._catalog = step(catalogs, self._catalog, 0)
            note = Text(f"{self._catalog} · {self._measure}", "bold")
            self._state_threshold(self._census.thresholds(self._catalog))
            self.present(Survey(self._census, self._catalog, self._measure), note)

    def _state_threshold(self, thresholds: Sequence[float]) -> None:
        """On a line of its own, because a narrow screen cuts the note beside the tabs."""
        measures = CROSSED_MEASURES if isinstance(self.view, Crossed) else [self._measure]
        if threshold := words.at_threshold(measures[0], thresholds):
            names = words.listed([words.measure_name(measure) for measure in measures])
            self._threshold.say(Text(f"{names.capitalize()}{threshold}", "dim"))
            self._threshold.display = True

    def action_catalog(self) -> None:
        """Turn to the next catalog that has patterns."""
        if self._catalogs:
            self._catalog = step(self._catalogs, self._catalog, 1)
            self.redraw()

    def action_measure(self) -> None:
        """Let the user choose the measure."""

        def chosen(measure: str) -> None:
            self._chosen_measure = measure
            self.update()
            self.redraw()

        self.pick_measure(self._measure, chosen)
