"""The views of the Results screen. Each is one file and one line here."""

from tui.results import curves, failures, risks, table
from tui.results.shown import Shown
from tui.tabbed import View

VIEWS: tuple[type[View[Shown]], ...] = (
    curves.Curves,
    table.Table,
    risks.Roc,
    risks.Calibration,
    failures.Failures,
)
