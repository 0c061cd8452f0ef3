"""The views of the Patterns screen. Each is one class and one line here."""

from breakeven.tui.patterns import counts, crossed, pairs, settings
from breakeven.tui.patterns.members import Survey
from breakeven.tui.tabbed import View

VIEWS: tuple[type[View[Survey]], ...] = (
    counts.Counts,
    crossed.Crossed,
    crossed.Published,
    pairs.Pairs,
    settings.Settings,
)
