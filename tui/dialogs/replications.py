"""The fits behind one point of a curve, with the hyperparameters that each one chose."""

import json
from collections import Counter
from typing import Any

from rich.text import Text
from textual.app import ComposeResult

from breakeven.engine import words
from breakeven.engine.render.text import cell_text
from breakeven.scenarios.spec import Scenario
from breakeven.store import queries
from breakeven.store.measures import MEASURES
from breakeven.store.rows import Fit
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.dialogs.dialog import Dialog
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Caption
from breakeven.tui.widgets.grid import Grid

MOST_VALUES_TALLIED = 4


class Replications(Dialog[None]):
    """A dialog that lists the fits behind one point of a curve, with the hyperparameters that each chose."""

    def __init__(self, session: Session, scenario: Scenario, measure: str, method: str, n: int) -> None:
        super().__init__()
        self._session = session
        self._measure = measure
        self._point = (scenario.name, method, n)
        self._threshold = scenario.scoring.threshold
        self._summary = Caption()
        self._grid = Grid(cells=True, pinned=2)

    def compose(self) -> ComposeResult:
        title = "{}: {} at n = {:,}, threshold {:g}".format(*self._point, self._threshold)
        with self.frame(title, "arrows move · esc close"):
            yield self._summary
            yield self._grid

    def on_mount(self) -> None:
        LatestOnlyWorker(self).read(
            self._session, None, lambda db: queries.fits_at(db, *self._point) if db else [], self._show
        )

    def _show(self, fits: list[Fit]) -> None:
        chosen: list[dict[str, Any]] = [json.loads(fit.params) for fit in fits]
        params = list(dict.fromkeys(name for each in chosen for name in each))
        others = [measure for measure in MEASURES if measure != self._measure]
        rows = [
            (
                *(fit.seed, fit.replication, _rounded(fit.measures[self._measure])),
                *(own.get(name, "") for name in params),
                *(fit.status, f"{fit.seconds:.3f}", *(_rounded(fit.measures[name]) for name in others)),
                fit.remark or "",
            )
            for fit, own in zip(fits, chosen, strict=True)
        ]
        columns = ["seed", "rep", self._measure, *params, "status", "seconds", *others, "remarks"]
        right = [2, *range(4 + len(params), len(columns) - 1)]
        self._grid.show(columns, rows, right=right, empty="No fit is stored at this point.")
        failed = sum(fit.status != "ok" for fit in fits)
        count = words.counted(len(fits), "fit")
        if len(fits) == queries.MOST_FITS_LISTED:
            count = f"The first {count}"
        tallies = [_tally(name, [each[name] for each in chosen if name in each]) for name in params]
        count += f", {failed:,} failed. " if failed else ". "
        self._summary.say(Text.assemble((count, "bold"), " ".join(tallies) or "Nothing was tuned."))


def _rounded(value: float | None) -> str | None:
    return None if value is None else f"{value:.4f}"


def _tally(name: str, values: list[Any]) -> str:
    counts = Counter(map(cell_text, values))
    common = ", ".join(f"{value} (×{count})" for value, count in counts.most_common(MOST_VALUES_TALLIED))
    rest = len(counts) - MOST_VALUES_TALLIED
    return f"{name}: {common}{f' and {rest} more' if rest > 0 else ''}."
