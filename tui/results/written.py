"""A view that reads more from the store when it comes into sight, and lays that out as a document."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from rich.text import Text
from textual.app import ComposeResult

from breakeven.engine.analysis.results import StudyResults
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.results.charted import beside
from breakeven.tui.results.shown import Adjust, ResultsView, Shown
from breakeven.tui.session import Session
from breakeven.tui.widgets.document import Document, Part


class Written(ResultsView):
    """A tab that reads from the store when it comes into sight, and shows a document."""

    HAS_VERDICT = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.shown: Shown | None = None
        self.document = Document()
        self._worker = LatestOnlyWorker(self, lambda problem: self.document.show([Text(problem)]))
        self._page: tuple[Hashable, list[Part]] = None, []

    def depends_on(self, shown: Shown) -> Hashable:
        """Give what the page depends on, besides the scenarios, the measure and the store."""
        return None

    def parts(self, study: StudyResults, shown: Shown) -> Iterator[Part]:
        """Lay out one study. This is called in a thread, where the study can read the store."""
        raise NotImplementedError

    def page(self, studies: Sequence[StudyResults], shown: Shown) -> Iterator[Part]:
        """Put one study under the other."""
        for place, study in enumerate(studies):
            if place:
                yield Text()
            if len(shown.findings) > 1:
                yield Text(study.name, "bold reverse")
            yield from self.parts(study, shown)

    def compose(self) -> ComposeResult:
        yield self.document

    def present(self, shown: Shown) -> None:
        self.shown = shown
        own = [study for study in self.studies_in(shown) if study.curves or not self.NEEDS_FITS]
        key = tuple(study.name for study in own), shown.measure, self.depends_on(shown)
        self._worker.read(
            self.session,
            (key, *own),
            lambda db: (key, list(self.page([each.through(db) for each in own], shown))),
            self._got,
        )
        self.document.show(self._page[1] if self._page[0] == key else [Text("Reading…")])

    def _got(self, page: tuple[Hashable, list[Part]]) -> None:
        self._page = page
        if self.display:
            self.again()

    def again(self) -> None:
        """Present the same results anew, after a change in the page."""
        if self.shown:
            self.present(self.shown)

    def action_size(self, by: int) -> None:
        """Move the chosen size up or down by so many places, if there are results."""
        self.post_message(
            Adjust(lambda s: replace(s.choice, n=beside(s.sizes, s.n, by)) if s.styles else s.choice),
        )
