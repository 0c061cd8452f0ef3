"""Learning curves."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from duckdb import DuckDBPyConnection
from rich.text import Text
from textual.binding import Binding

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.exhibits.seeds import explain_fewer_seeds
from breakeven.engine.render import chart
from breakeven.engine.words import at_threshold
from breakeven.store import queries
from breakeven.store.rows import SeedMean
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.findings import curve_lines, leaders
from breakeven.tui.results.charted import Charted, Plot
from breakeven.tui.results.shown import Shown
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Drawing, chart_over, notice

MOST_SEEDS_DRAWN = 30
SeedMeans = dict[tuple[str, str], list[SeedMean]]  # by scenario and measure


def _seed_means(names: Sequence[str], measure: str, db: DuckDBPyConnection | None) -> SeedMeans:
    return {(name, measure): own for name, own in queries.seed_means(db, names, measure).items()} if db else {}


class Curves(Charted):
    """The tab with each method's learning curve."""

    TITLE = "Curves"
    BINDINGS = [
        Binding("e", "bands", "SE", tooltip="Show or hide bands: a standard error, or calibration's quartiles"),
        Binding("s", "seeds", "Seeds", tooltip="Show or hide a line for each seed of this method"),
        Binding("l", "log", "Log", show=False, tooltip="Log or linear sizes"),
        Binding("t", "ceiling", "Show or hide the ceiling: what the true risks achieve", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._log = self._ceiling = True
        self._bands = self._seeds = False
        self._seed_means: SeedMeans = {}
        self._worker = LatestOnlyWorker(self)

    def applies(self, study: StudyResults) -> bool:
        return not study.has_one_size

    def plots(self, shown: Shown) -> Sequence[Plot]:
        if self._seeds:
            names = tuple(study.name for study in shown.findings)
            self._worker.read(
                self.session, (names, shown.measure), partial(_seed_means, names, shown.measure), self._arrived
            )
        lines = [self._lines(shown, study) for study in shown.findings]
        every = [line for own in lines for line in own]
        draw = partial(chart.draw, log_x=self._log, y_limits=chart.y_range(every) if every else None, cursor=shown.n)
        undefined = notice(f"No visible method has a finite {shown.measure}.")
        plots: list[Plot] = []
        for study, own in zip(shown.findings, lines, strict=True):
            drawing: Drawing = partial(draw, own, leaders=leaders(study, shown.styles)) if own else undefined
            if fewer_seeds := explain_fewer_seeds(study.curves):
                drawing = chart_over(drawing, Text(fewer_seeds, "dim"))
            plots.append((self._title(shown, study), drawing))
        return plots

    def _title(self, shown: Shown, study: StudyResults) -> str:
        title = shown.measure + at_threshold(shown.measure, [study.threshold])
        if shown.is_calibration:
            title = f"median {title}"
        if self._bands:
            title += " and quartiles" if shown.is_calibration else " ±SE"
        title += " by log n" if self._log else " by n"
        return f"{title}, seeds\N{NO-BREAK SPACE}of\N{NO-BREAK SPACE}{shown.method}" if self._seeds else title

    def references(self, shown: Shown) -> Sequence[tuple[chart.Style, str, Sequence[str]]]:
        values = [f"{each.ceiling.mean:.3f}" if each.ceiling else "" for each in shown.findings]
        return [(chart.CEILING, "ceiling", values)] if self._ceiling and any(values) else []

    def action_ceiling(self) -> None:
        """Show or hide the line of what the true risks achieve."""
        self._ceiling = not self._ceiling
        self.again()

    def _lines(self, shown: Shown, study: StudyResults) -> list[chart.Line]:
        lines = curve_lines(study, shown.visible, bands=self._bands, ceiling=self._ceiling)
        if self._seeds and lines and lines[0].name == shown.method:
            means = self._seed_means.get((study.name, study.measure), [])
            own = [mean for mean in means if mean.method == lines[0].name and chart.is_drawable(mean.value)]
            seeds = [list(group) for _, group in groupby(own, key=lambda mean: mean.seed)][:MOST_SEEDS_DRAWN]
            strands = [([mean.n for mean in seed], [mean.value or 0.0 for mean in seed]) for seed in seeds]
            lines[0] = replace(lines[0], strands=strands)
        return lines

    def _arrived(self, seed_means: SeedMeans) -> None:
        self._seed_means = seed_means
        self.again()

    def action_log(self) -> None:
        """Switch the axis of sizes between logarithmic and linear."""
        self._log = not self._log
        self.again()

    def action_bands(self) -> None:
        """Show or hide the bands of standard errors, or of quartiles for calibration."""
        self._bands = not self._bands
        self.again()

    def action_seeds(self) -> None:
        """Show or hide a line for each seed of the chosen method."""
        self._seeds = not self._seeds
        self.again()
