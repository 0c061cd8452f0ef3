"""Medians and ranges over the splits of a data set."""

from collections.abc import Iterator

from textual.binding import Binding

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.exhibits import splits
from breakeven.engine.render.terminal import code_text
from breakeven.tui.results.shown import Shown
from breakeven.tui.results.written import Written
from breakeven.tui.widgets.document import Part


class Splits(Written):
    """The tab with medians and ranges over the splits, at the chosen size."""

    TITLE = "Splits"
    HAS_VERDICT = True
    BINDINGS = [
        Binding("comma", "size(-1)", "Smaller size", show=False),
        Binding("full_stop", "size(1)", "Larger size", show=False),
    ]

    def applies(self, study: StudyResults) -> bool:
        return study.is_real or study.has_one_size

    def comes_first(self, study: StudyResults) -> bool:
        return study.has_one_size

    def depends_on(self, shown: Shown) -> int:
        return shown.n

    def parts(self, study: StudyResults, shown: Shown) -> Iterator[Part]:
        if study.curves and (spreads := splits.narrow_text(study, study.nearest_size(shown.n))):
            yield code_text(spreads)
