"""How often the true interactions are found, or which ones are found where no truth is known."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import zip_longest

from rich.text import Text
from textual.binding import Binding

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.exhibits import found, recovery
from breakeven.engine.printable import printable
from breakeven.engine.render import chart
from breakeven.engine.render.terminal import code_text, unwrapped
from breakeven.store import queries
from breakeven.store.rows import Rate
from breakeven.tui.results.shown import Shown
from breakeven.tui.results.written import Written
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Drawing, chart_over, notice
from breakeven.tui.widgets.document import Part

STRAY = "Stray terms in a fit"


class Recovery(Written):
    """The tab that shows how often the true terms are found or, with no known truth, which terms are."""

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

    def applies(self, study: StudyResults) -> bool:
        return study.seeks_interactions

    def comes_first(self, study: StudyResults) -> bool:
        return study.seeks_interactions and not study.is_race

    def depends_on(self, shown: Shown) -> tuple[int, ...]:
        return shown.n, self._shows_models, self._seed, self._term, self._rule

    def page(self, studies: Sequence[StudyResults], shown: Shown) -> Iterator[Part]:
        if not self._shows_models and (rated := {each.name: each.recovery for each in studies if each.recovery}):
            yield self._charts(rated, shown.styles)
            yield Text()
        yield from super().page(studies, shown)

    def parts(self, study: StudyResults, shown: Shown) -> Iterator[Part]:
        n = study.nearest_size(shown.n) if study.curves else shown.n
        if self._shows_models:
            yield from self._models(study, n)
        elif study.recovery:
            table = recovery.table(study.recovery, is_padded=True)
            yield from (unwrapped(table.lines()), Text(table.note, "dim"))
        elif (table := found.table(study, n)).rows:
            yield Text(f"{table.title} (, and . change the size)", "bold")
            yield from (unwrapped(table.lines()), Text(table.note, "dim"))
        else:
            yield Text("No term was found at this size.")

    def _models(self, study: StudyResults, n: int) -> Iterator[Text]:
        models = [model for model in study.read(queries.models) if model.n == n]
        seeds = sorted({model.seed for model in models})
        if not models:
            yield Text("No tree or rule is stored at this size.")
            return
        yield Text("s: next seed · , and . size · w: back", "dim")
        for model in models:
            if model.seed == seeds[self._seed % len(seeds)]:
                yield from (code_text(found.model_code(model)), Text())

    def _charts(self, rated: Mapping[str, Sequence[Rate]], styles: Mapping[str, chart.Style]) -> Drawing:
        rule = list(recovery.RULES)[self._rule % len(recovery.RULES)]
        terms = [*recovery.terms_of([rate for rates in rated.values() for rate in rates]), None]  # None: stray terms
        place = self._term % len(terms)
        term = terms[place]
        panels = {name: chart.lines_of(recovery.series(rates, term, rule), styles) for name, rates in rated.items()}
        every = [line for lines in panels.values() for line in lines]
        limits = 0.0, max(chart.y_range(every)[1], 1.0)
        subject, rest = (f"Recovery of {printable(term)}", f" by n, {rule} rule") if term else (STRAY, " by n")
        title = Text.assemble((subject, "bold"), (f"{rest} ({place + 1} of {len(terms)})", "dim"))

        def panel(name: str, width: int, height: int) -> list[Text]:
            lines = panels[name]
            drawing = partial(chart.draw, lines, y_limits=limits) if lines else notice("It has no such term.")
            heading = [Text.assemble("     ", (name, "bold"))] if len(panels) > 1 else []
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
        """Go on to the next true term, and after the last to the stray terms."""
        self._term += 1
        self._from_the_top()

    def action_rule(self) -> None:
        """Switch between the fair and the strict scoring rule."""
        self._rule += 1
        self._from_the_top()

    def action_models(self) -> None:
        """Switch between the results and one fit's tree or rule for each method."""
        self._shows_models = not self._shows_models
        self._from_the_top()

    def action_seed(self) -> None:
        """Show the trees or rules or, if they are in sight already, those of the next seed."""
        if self._shows_models:
            self._seed += 1
        self._shows_models = True
        self._from_the_top()

    def _from_the_top(self) -> None:
        self.document.scroll_to(0, 0, animate=False, immediate=True)
        self.again()
