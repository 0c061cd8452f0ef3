"""What a view of the Results screen is given, and how it asks for a change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

from textual.message import Message

from breakeven.engine.render import chart
from breakeven.engine.words import at_threshold
from breakeven.tui.findings import Findings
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
    findings: Sequence[Findings]  # one scenario's, or two to set side by side
    styles: dict[str, chart.Style]  # of the methods that have results; see NEEDS_FITS
    choice: Choice = field(default_factory=Choice)

    def choosing(self, choice: Choice) -> "Shown":
        return replace(self, choice=choice)

    @property
    def measure(self) -> str:
        return self.findings[0].measure

    @property
    def at_threshold(self) -> str:
        """The words that follow the measure's name, if it depends on the threshold."""
        return at_threshold(self.measure, [each.scenario.scoring.threshold for each in self.findings])

    @property
    def is_calibration(self) -> bool:
        return any(point.is_calibration for each in self.findings for point in each.points)

    @property
    def focused(self) -> Findings:
        return self.findings[self.choice.side % len(self.findings)]

    @property
    def sizes(self) -> list[int]:
        return sorted({point.n for findings in self.findings for point in findings.points})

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

    def applies(self, findings: Findings) -> bool:
        """Whether the scenario gets this tab."""
        return True

    def comes_first(self, findings: Findings) -> bool:
        """Whether the scenario opens on this tab."""
        return False


@dataclass
class Adjust(Message):
    """The change is a function, so that keys typed ahead each start from the result of the one before."""

    change: Callable[[Shown], Choice]
