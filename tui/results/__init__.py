"""The views of the Results screen. Each is one file and one line here."""

from breakeven.engine.exhibits.registry import FURTHER
from breakeven.tui.results import answer, curves, failures, further, odds_ratios, recovery, risks, splits, table
from breakeven.tui.results.shown import ResultsView

VIEWS: tuple[type[ResultsView], ...] = (
    curves.Curves,
    answer.AnswerView,
    recovery.Recovery,
    table.Table,
    splits.Splits,
    risks.Roc,
    risks.Calibration,
    odds_ratios.OddsRatios,
    *map(further.view_of, FURTHER),
    failures.Failures,
)
