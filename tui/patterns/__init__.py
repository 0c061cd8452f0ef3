"""The views of the Patterns screen. Each is one file and one line here."""

from breakeven.tui.patterns import counts, crossed, pairs, published, settings
from breakeven.tui.patterns.members import Survey
from breakeven.tui.tabbed import View

VIEWS: tuple[type[View[Survey]], ...] = (
    counts.Counts,
    crossed.Crossed,
    published.Published,
    pairs.Pairs,
    settings.Settings,
)
