"""The views of the Patterns screen. Each is one file and one line here."""

from tui.patterns import counts, crossed, pairs, published, settings
from tui.patterns.members import Survey
from tui.tabbed import View

VIEWS: tuple[type[View[Survey]], ...] = (
    counts.Counts,
    crossed.Crossed,
    published.Published,
    pairs.Pairs,
    settings.Settings,
)
