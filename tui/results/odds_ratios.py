"""The odds ratios of a data set, by maximum likelihood and by Bayes."""

from collections.abc import Hashable, Iterator
from functools import partial

from rich.text import Text
from textual.binding import Binding

from breakeven.engine.analysis.results import StudyResults, odds_ratios_of
from breakeven.engine.exhibits.odds_ratios import inference_lines
from breakeven.engine.render.terminal import unwrapped
from breakeven.tui.engine_subprocess import EngineSubprocess, Finished
from breakeven.tui.results.shown import Shown
from breakeven.tui.results.written import Written
from breakeven.tui.session import QueueChanged, Session
from breakeven.tui.widgets.canvas import press
from breakeven.tui.widgets.document import Part


class OddsRatios(Written):
    """The tab with a data set's odds ratios, which needs no fits."""

    TITLE = "Odds ratios"
    NEEDS_FITS = False
    BINDINGS = [Binding("i", "infer", "Compute", tooltip="Compute the odds ratios, and store them")]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._computing: set[str] = set()
        self._problems: dict[str, str | None] = {}

    def applies(self, study: StudyResults) -> bool:
        return study.is_real

    def depends_on(self, shown: Shown) -> Hashable:
        return frozenset(self._computing), tuple(self._problems.items())

    def parts(self, study: StudyResults, shown: Shown) -> Iterator[Part]:
        name = study.name
        rows = odds_ratios_of(study.db, study.scenario) if study.db else []
        if name in self._computing:
            yield Text("Computing the odds ratios…", "bold")
        elif problem := self._problems.get(name):
            yield Text(problem, "bold")
        elif not rows:
            yield press(f"{name} has no odds ratios yet.", "i", "to compute them.")
        if rows:
            yield unwrapped(inference_lines(rows))

    def action_infer(self) -> None:
        """Start computing the odds ratios of each study in sight, unless that is under way."""
        if self.shown is None:
            return
        for study in self.studies_in(self.shown):
            name = study.name
            if name in self.session.own and not study.curves:
                self._problems[name] = "The store does not have this scenario as it stands. Run it first, with r."
            elif name not in self._computing:
                self._computing.add(name)
                EngineSubprocess(self.session.store, "infer", [name], {}).start(self, partial(self._computed, name))
        self.again()

    def _computed(self, name: str, outcome: Finished) -> None:
        self._computing.discard(name)
        self._problems[name] = outcome.problem
        self.post_message(QueueChanged())  # so that the app looks at the store now
        self.again()
