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
    """Everything that a tab of Results draws from: the studies, their methods' styles and the user's choices."""

    findings: Sequence[StudyResults]  # one scenario's, or two to set side by side
    styles: dict[str, chart.Style]  # of the methods that have results; see NEEDS_FITS
    further: frozenset[tuple[str, str]] = frozenset()  # each study's name with those of its further exhibits
    choice: Choice = field(default_factory=Choice)

    def choosing(self, choice: Choice) -> "Shown":
        """Give the same results with another choice of size, method and side."""
        return replace(self, choice=choice)

    @property
    def measure(self) -> str:
        """The measure in view, which studies that stand side by side share."""
        return self.findings[0].measure

    @property
    def at_threshold(self) -> str:
        """The words that follow the measure's name, if it depends on the threshold."""
        return at_threshold(self.measure, [each.threshold for each in self.findings])

    @property
    def is_calibration(self) -> bool:
        """Whether the curves are of a measure that is judged fit by fit."""
        return any(point.is_calibration for each in self.findings for point in each.curves)

    @property
    def focused(self) -> StudyResults:
        """The study that the keys act on, of the one or two in sight."""
        return self.findings[self.choice.side % len(self.findings)]

    @property
    def sizes(self) -> list[int]:
        """The sizes at which any study in sight has results, from the smallest up."""
        return sorted({point.n for study in self.findings for point in study.curves})

    @property
    def n(self) -> int:
        """The stored size nearest to the chosen one, or else the largest."""
        sizes = self.sizes
        wanted = self.choice.n or sizes[-1]
        return min(sizes, key=lambda n: abs(n - wanted))

    @property
    def method(self) -> str:
        """The chosen method or, if that has no results here, the first that has."""
        return self.choice.method if self.choice.method in self.styles else next(iter(self.styles))

    @property
    def visible(self) -> dict[str, chart.Style]:
        """The methods that are not hidden, with the chosen one first, to be drawn on top."""
        chosen = [name for name in self.styles if name == self.method]
        names = chosen + [name for name in self.styles if name not in chosen]
        return {name: self.styles[name] for name in names if name not in self.choice.hidden}


class ResultsView(View[Shown]):
    """A tab of the Results screen."""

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
