"""How often the true interactions are found, or which ones are found where no truth is known."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from duckdb import DuckDBPyConnection
from rich.text import Text
from textual.binding import Binding

from breakeven.engine.display import recovery as display
from breakeven.engine.render import chart
from breakeven.engine.render.text import printable, table_lines
from breakeven.store import recovery
from breakeven.store.recovery import RULES, Found, Model, Rate
from breakeven.tui.findings import Findings
from breakeven.tui.results.shown import Shown
from breakeven.tui.results.written import Written
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Drawing, chart_over, notice
from breakeven.tui.widgets.sheet import Part, unwrapped

STRAY = "Stray terms in a fit"


class Recovered(NamedTuple):
    rates: Sequence[Rate] = ()
    found: Sequence[Found] = ()
    models: Sequence[Model] = ()


class Recovery(Written[Recovered]):
    TITLE = "Recovery"
    BINDINGS = [
        Binding("t", "term", "Term", tooltip="Next true term, and then the stray terms"),
        Binding("f", "rule", "Rule", tooltip="The fair or the strict rule"),
        Binding("w", "models", "Tree", tooltip="Show one fit's tree or rule for each method, or go back"),
        Binding("s", "seed", "The tree or rule of the next seed", show=False),
        Binding("comma", "size(-1)", "Smaller size, for trees and found terms", show=False),
        Binding("full_stop", "size(1)", "Larger size, for trees and found terms", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._term = self._rule = self._seed = 0
        self._shows_models = False

    def applies(self, findings: Findings) -> bool:
        return findings.seeks_interactions

    def comes_first(self, findings: Findings) -> bool:
        return findings.seeks_interactions and not findings.is_race

    def depends_on(self, shown: Shown) -> tuple[int, bool, int]:
        return shown.n, self._shows_models, self._seed

    def read(self, db: DuckDBPyConnection, findings: Findings, shown: Shown) -> Recovered:
        name, n = findings.scenario.name, findings.nearest_size(shown.n)
        if not self._shows_models:
            rates = recovery.rates(db, name)
            return Recovered(rates, () if rates else recovery.found(db, name, n))
        fits = [fit for fit in recovery.fits_with_models(db, name) if fit.n == n]
        seeds = sorted({fit.seed for fit in fits})
        chosen = [fit for fit in fits if fit.seed == seeds[self._seed % len(seeds)]]
        return Recovered(models=[model for fit in chosen if (model := recovery.model(db, name, *fit))])

    def page(self, every: Sequence[tuple[Findings, Recovered]]) -> Iterator[Part]:
        if rated := {findings.scenario.name: read.rates for findings, read in every if read.rates}:
            yield self._charts(rated)
            yield Text()
        yield from super().page(every)

    def parts(self, findings: Findings, read: Recovered) -> Iterator[Part]:
        if read.rates:
            headings, rows = display.recovery_table(read.rates)
            yield unwrapped(table_lines(headings, rows, range(2, len(headings))))
            yield Text(display.RATES_NOTE, "dim")
        elif read.found:
            yield Text("The most frequent terms that raise risk (, and . change the size)", "bold")
            yield unwrapped(table_lines(*display.found_table(read.found), right=[2]))
            yield Text(display.FOUND_NOTE, "dim")
        elif read.models:
            yield Text("s: next seed · , and . size · w: back", "dim")
            for model in read.models:
                yield display.model_text(model)
                yield Text()
        else:
            yield Text(f"No {'tree or rule is stored' if self._shows_models else 'term was found'} at this size.")

    def _charts(self, rated: dict[str, Sequence[Rate]]) -> Drawing:
        rule = RULES[self._rule % len(RULES)]
        styles = chart.styles_for({rate.method: rate.family for rates in rated.values() for rate in rates})
        terms = [*dict.fromkeys(rate.term for rates in rated.values() for rate in rates), STRAY]
        term = terms[place := self._term % len(terms)]
        panels = {name: _lines(rates, term, rule, styles) for name, rates in rated.items()}
        every = [line for lines in panels.values() for line in lines]
        limits = 0.0, max(chart.y_range(every)[1], 1.0)
        title = Text.assemble((term if term == STRAY else f"Recovery of {printable(term)}", "bold"))
        title.append(f" by n{f', {rule} rule' * (term != STRAY)} ({place + 1} of {len(terms)})", "dim")

        def panel(name: str, width: int, height: int) -> list[Text]:
            lines = panels[name]
            drawing = partial(chart.draw, lines, y_limits=limits) if lines else notice("It has no such term.")
            heading = [Text.assemble("     ", (name, "bold"))] * (len(panels) > 1)
            rows = [*heading, *chart_over(drawing)(width, height - len(heading)).split()]
            for row in rows:
                row.truncate(width, pad=True)
            return rows

        def draw(width: int, height: int) -> Text:
            each = width // len(panels)
            columns = [panel(name, each, min(height - 2, 22)) for name in panels]
            rows = [Text.assemble(*row) for row in zip_longest(*columns, fillvalue=Text(" " * each))]
            return Text("\n").join([title, *rows, chart.legend(list({line.name: line for line in every}.values()))])

        return draw

    def action_term(self) -> None:
        self._term += 1
        self._from_the_top()

    def action_rule(self) -> None:
        self._rule += 1
        self._from_the_top()

    def action_models(self) -> None:
        self._shows_models = not self._shows_models
        self._from_the_top()

    def action_seed(self) -> None:
        self._seed, self._shows_models = self._seed + self._shows_models, True
        self._from_the_top()

    def _from_the_top(self) -> None:
        self.sheet.scroll_to(0, 0, animate=False, immediate=True)
        self.again()


def _lines(rates: Sequence[Rate], term: str, rule: str, styles: dict[str, chart.Style]) -> list[chart.Line]:
    wanted, lines = rates[0].term if term == STRAY else term, []  # every term's rows have the same stray count
    for method, style in styles.items():
        if own := [rate for rate in rates if (rate.method, rate.term, rate.rule) == (method, wanted, rule)]:
            values = [rate.stray if term == STRAY else rate.rate for rate in own]
            lines.append(chart.Line(method, style, [rate.n for rate in own], values))
    return lines
