"""What a view of the Results screen is given, and how it asks for a change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

from textual.message import Message

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.render import chart
from breakeven.engine.words import at_threshold
from breakeven.tui.tabbed import View


@dataclass(frozen=True)
class Choice:
    """What the user has pointed at. It carries over to other scenarios, measures and views as far as it can."""

    method: str | None = None
    n: int | None = None
    side: int = 0  # which of two scenarios
    hidden: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Shown:
    findings: Sequence[StudyResults]  # one scenario's, or two to set side by side
    styles: dict[str, chart.Style]  # of the methods that have results; see NEEDS_FITS
    further: frozenset[tuple[str, str]] = frozenset()  # each study's name with those of its further exhibits
    choice: Choice = field(default_factory=Choice)

    def choosing(self, choice: Choice) -> "Shown":
        return replace(self, choice=choice)

    @property
    def measure(self) -> str:
        return self.findings[0].measure

    @property
    def at_threshold(self) -> str:
        """The words that follow the measure's name, if it depends on the threshold."""
        return at_threshold(self.measure, [each.threshold for each in self.findings])

    @property
    def is_calibration(self) -> bool:
        return any(point.is_calibration for each in self.findings for point in each.curves)

    @property
    def focused(self) -> StudyResults:
        return self.findings[self.choice.side % len(self.findings)]

    @property
    def sizes(self) -> list[int]:
        return sorted({point.n for study in self.findings for point in study.curves})

    @property
    def n(self) -> int:
        """The stored size nearest to the chosen one, or else the largest."""
        sizes = self.sizes
        wanted = self.choice.n or sizes[-1]
        return min(sizes, key=lambda n: abs(n - wanted))

    @property
    def method(self) -> str:
        return self.choice.method if self.choice.method in self.styles else next(iter(self.styles))

    @property
    def visible(self) -> dict[str, chart.Style]:
        """The methods that are not hidden, with the chosen one first, to be drawn on top."""
        names = sorted(self.styles, key=lambda name: name != self.method)
        return {name: self.styles[name] for name in names if name not in self.choice.hidden}


class ResultsView(View[Shown]):
    NEEDS_FITS: ClassVar[bool] = True
    HAS_VERDICT: ClassVar[bool] = True  # the answer stands under it

    def applies(self, study: StudyResults) -> bool:
        """Say whether the study gets this tab."""
        return True

    def studies_in(self, shown: Shown) -> list[StudyResults]:
        """List the studies in sight that get this tab."""
        return [study for study in shown.findings if self.applies(study)]

    def comes_first(self, study: StudyResults) -> bool:
        """Say whether the study opens on this tab."""
        return False


@dataclass
class Adjust(Message):
    """The change is a function, so that keys typed ahead each start from the result of the one before."""

    change: Callable[[Shown], Choice]
