"""The odds ratios of a data set, by maximum likelihood and by Bayes."""

from collections.abc import Iterator, Sequence
from functools import partial

from duckdb import DuckDBPyConnection
from rich.text import Text
from textual.binding import Binding

from breakeven.engine.exhibits.odds_ratios import inference_lines
from breakeven.store import inference
from breakeven.tui.errand import Errand, Outcome
from breakeven.tui.findings import Findings
from breakeven.tui.results.shown import Shown
from breakeven.tui.results.written import Written
from breakeven.tui.session import QueueChanged, Session
from breakeven.tui.widgets.canvas import press
from breakeven.tui.widgets.sheet import Part, unwrapped


class OddsRatios(Written[list[str]]):
    TITLE = "Odds ratios"
    NEEDS_FITS = False
    BINDINGS = [Binding("i", "infer", "Compute", tooltip="Compute the odds ratios, and store them")]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._computing: set[str] = set()
        self._problems: dict[str, str | None] = {}

    def applies(self, findings: Findings) -> bool:
        return findings.is_real

    def read(self, db: DuckDBPyConnection, findings: Findings, shown: Shown) -> list[str]:
        rows = inference.inference(db, findings.scenario.name)
        # The name may have stood for other data when these were computed.
        return inference_lines(rows) if rows and rows[0].data_key == findings.scenario.data.key else []

    def page(self, every: Sequence[tuple[Findings, list[str]]]) -> Iterator[Part]:
        """With no store, nothing was read."""
        return super().page(every or [(findings, []) for findings in self._real])

    def parts(self, findings: Findings, read: list[str]) -> Iterator[Part]:
        name = findings.scenario.name
        if name in self._computing:
            yield Text("Computing the odds ratios…", "bold")
        elif problem := self._problems.get(name):
            yield Text(problem, "bold")
        elif not read:
            yield press(f"{name} has no odds ratios yet.", "i", "to compute them.")
        yield unwrapped(read)

    @property
    def _real(self) -> list[Findings]:
        return [each for each in self.shown.findings if each.is_real] if self.shown else []

    def action_infer(self) -> None:
        for findings in self._real:
            name = findings.scenario.name
            if name in self.session.own and not findings.points:
                self._problems[name] = "The store does not have this scenario as it stands. Run it first, with r."
            elif name not in self._computing:
                self._computing.add(name)
                Errand(self.session.store, "infer", [name], {}).start(self, partial(self._computed, name))
        self.again()

    def _computed(self, name: str, outcome: Outcome) -> None:
        self._computing.discard(name)
        self._problems[name] = outcome.problem
        self.post_message(QueueChanged())  # so that the app looks at the store now
        self.again()
