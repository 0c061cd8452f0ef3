"""The Results screen: one scenario, or two side by side, through the views in `tui.results`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from duckdb import DuckDBPyConnection
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from breakeven.engine import words
from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits.curves import method_styles
from breakeven.engine.exhibits.registry import further_exhibits
from breakeven.engine.printable import printable
from breakeven.engine.running.words import job_progress
from breakeven.engine.study import library
from breakeven.engine.study.request import check_number
from breakeven.scenarios.errors import ScenarioError
from breakeven.store.measures import MEASURES
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.dialogs.picker import Picker
from breakeven.tui.dialogs.prompt import Prompt
from breakeven.tui.dialogs.queue_form import typed_number
from breakeven.tui.dialogs.replications import Replications
from breakeven.tui.findings import read_findings
from breakeven.tui.page import step
from breakeven.tui.publishing import PublishingPage, Subject
from breakeven.tui.results import VIEWS
from breakeven.tui.results.shown import Adjust, Choice, ResultsView, Shown
from breakeven.tui.results.verdict import Verdict
from breakeven.tui.session import AskToQueue, OpenResults, Session
from breakeven.tui.widgets.canvas import Caption, press
from breakeven.tui.widgets.grid import Grid


class ResultsPage(PublishingPage[Shown]):
    """The screen for one scenario's results, or for two side by side."""

    TITLE = "Results"
    HELP = (
        "Each curve is a method's mean on the test set, over replications and then over seeds. Regression is blue and "
        "dotted, machine learning is orange and solid, and each method has a letter. The dashed line is the ceiling: "
        "what the true risks achieve on the same test sets.\n\n"
        "The strip under the chart shows the best method at each size, in its family's stroke. It goes by the means "
        "alone and counts hidden methods too, so look at the error bands before you trust a narrow lead.\n\n"
        "Left and right choose a size, up and down a method. The legend gives the values at that size.\n\n"
        "The answer under the chart goes by the paired differences, which the Answer tab shows. It holds the gain "
        "against a margin, which g changes until the app is closed. A scenario has only "
        "the tabs that apply to it. In a tab of text, the arrows scroll. R writes a report, and E exports a figure "
        "or a table."
    )
    VIEWS = VIEWS
    BINDINGS = [
        Binding("enter", "drill", "Fits", tooltip="List the replications behind this point, with their tuning"),
        Binding("m", "measure(1)", "Measure", tooltip="Next measure"),
        Binding("M", "choose_measure", "Choose a measure", show=False),
        Binding("g", "margin", "Set the margin: the least gain that justifies ML", show=False),
        Binding("o,slash", "choose", "Open", tooltip="Open another scenario"),
        Binding("c", "compare", "Compare", tooltip="Set a second scenario beside this one, or take it away"),
        Binding("n", "neighbour(1)", "Next scenario of the catalog", show=False),
        Binding("p", "neighbour(-1)", "Previous scenario of the catalog", show=False),
        Binding("r", "queue", "Queue this scenario", show=False),
        Binding("escape", "back", "Go back", show=False),
    ]

    def __init__(self, session: Session, titles: Sequence[str]) -> None:
        super().__init__(session, titles)
        self._beside: str | None = None
        self._measure: str | None = None  # until one is chosen, each scenario opens on its own headline
        self._margins: dict[str, float] = {}  # by measure, in place of each scenario's own
        self._came_from = titles[0]
        self._shown: Shown | None = None
        self._every_view = [view for view in self.views if isinstance(view, ResultsView)]
        self._first_view: ResultsView | None = None
        self._asked: object = None
        self._problem: str | None = None
        self._worker = LatestOnlyWorker(self, self._failed)
        self._heading = Caption(id="heading")
        self._verdict = Verdict(session)

    def body(self) -> ComposeResult:
        yield self._heading
        yield self.tabs
        yield self.placeholder
        yield from self._every_view
        yield self._verdict

    @property
    def subject(self) -> Subject | None:
        if self._shown and (names := [each.name for each in self._shown.findings if each.curves]):
            return list(dict.fromkeys(names)), self._shown.measure
        return None

    def open(self, request: OpenResults, came_from: str) -> None:
        """Turn to the scenario that another screen asked for, and remember where to go back to."""
        if came_from != self.TITLE:
            self._came_from = came_from
        self.session.current = request.scenario
        self._beside = request.beside
        self._measure = request.measure
        if self.is_current:
            self.update()

    def update(self) -> None:
        session, chosen = self.session, self._measure
        margins = dict(self._margins)
        names = tuple(name for name in (session.current, self._beside) if name)

        def query(db: DuckDBPyConnection | None) -> Shown:
            known = session.scenarios
            if any(name not in known for name in names):
                known = session.with_own(library.known_scenarios(db))
            if missing := [name for name in names if name not in known]:
                raise ScenarioError(f"The store has nothing yet for {missing[0]}.")
            measure = chosen or known[names[0]].headline
            findings = [read_findings(db, known[name], measure, is_own=name in session.own) for name in names]
            for study in findings:
                study.margin = margins.get(measure, study.margin)
            stored = [Studies(db, [study.scenario], measure) for study in findings if db and study.curves]
            further = frozenset((one.names[0], exhibit.name) for one in stored for exhibit in further_exhibits(one))
            return Shown(findings, method_styles(findings), further)

        if self._asked != (names, chosen):
            self._asked = names, chosen
            self._verdict.give_way()
        self._worker.read(session, (names, chosen, *margins.items()), query, self._arrived)
        if not self._shown or not self._shown.styles:
            self.redraw()

    def _arrived(self, shown: Shown) -> None:
        self._shown = shown.choosing(self._shown.choice if self._shown else Choice())
        self._problem = None
        self.redraw()

    def _failed(self, problem: str) -> None:
        self._shown = None
        self._problem = problem
        self.redraw()

    def redraw(self) -> None:
        shown = self._shown
        if shown is None:
            self._verdict.display = False
            self._heading.say("")
            self.explain(self._problem or "Reading…", Text())
            return
        self.set_class(len(shown.findings) > 1, "-compared")
        headings = [
            Text.assemble((each.name, "bold"), " ", (words.describe(each.scenario), "dim")) for each in shown.findings
        ]
        self._heading.say(*headings)
        note = Text(shown.measure, "bold")
        view = self._offer_views(shown)
        self._verdict.follow([each for each in shown.findings if view.HAS_VERDICT and each.is_race and each.curves])
        if shown.styles or not view.NEEDS_FITS:
            self.present(shown, note)
        else:
            self.explain(self._why_empty(shown.findings[0]), note)

    def _offer_views(self, shown: Shown) -> ResultsView:
        """The tab in view stays as long as the scenarios are of a kind that opens on the same one."""
        offered = [view for view in self._every_view if view.studies_in(shown)]
        first = next((view for view in offered if view.comes_first(shown.findings[0])), offered[0])
        chosen = next((view for view in offered if view is self.view and first is self._first_view), first)
        for view in self._every_view:
            if view not in offered:
                view.display = False
        self.views = list(offered)
        self._place = offered.index(chosen)
        self._first_view = first
        return chosen

    def _why_empty(self, study: StudyResults) -> Text:
        name = study.name
        for job in self.session.active_jobs:
            if name in job.scenarios:
                state = f"Run {job.id} is {job.state}: {job_progress(job)}."
                return Text(f"{state}\n{printable(job.message or 'Curves appear as the first fits arrive.')}")
        return press(f"{name} has no results yet.", "r", "to run it, or o to open another scenario.")

    def on_adjust(self, request: Adjust) -> None:
        if self._shown:
            self._shown = self._shown.choosing(request.change(self._shown))
            self.redraw()

    def _change(self, **state: Any) -> None:
        self.open(replace(OpenResults(self.session.current or "", self._measure, self._beside), **state), self.TITLE)

    def action_measure(self, by: int) -> None:
        """Step through the list of measures by so many places."""
        self._change(measure=step(list(MEASURES), self._measure or (self._shown.measure if self._shown else None), by))

    def action_choose_measure(self) -> None:
        """Offer the list of measures to choose from."""
        self.pick_measure(self._shown.measure if self._shown else "", lambda measure: self._change(measure=measure))

    def action_margin(self) -> None:
        """Ask for another margin for the measure in view."""
        if shown := self._shown:
            title = f"The least gain in {words.measure_name(shown.measure)} that justifies machine learning"
            self.app.push_screen(Prompt(title, f"{shown.focused.margin:g}"), partial(self._set_margin, shown.measure))

    def _set_margin(self, measure: str, typed: str | None) -> None:
        if typed is None:
            return
        margin = typed_number(typed)
        try:
            check_number("margin", margin)
        except ScenarioError as error:
            self.notify(printable(str(error).replace("--margin", "The margin")), severity="error", markup=False)
            return
        self._margins[measure] = float(margin)
        self.update()

    @property
    def chosen_margin(self) -> float | None:
        """The margin that the user set here for the measure in view, if any."""
        return self._margins.get(self._shown.measure) if self._shown else None

    def _picker(self, title: str, current: str | None) -> Picker:
        options = {name: words.describe(scenario) for name, scenario in self.session.scenarios.items()}
        return Picker(title, "scenario", options, current)

    def action_choose(self) -> None:
        """Offer the list of scenarios, and open the chosen one."""
        self.pick(self._picker("Open", self.session.current), lambda name: self._change(scenario=name))

    def action_compare(self) -> None:
        """Ask for a second scenario to set beside this one or, if there is one, take it away."""
        if self._beside:
            self._change(beside=None)
        elif self._shown:
            own = self._shown.findings[0].scenario
            picker = self._picker(f"Beside {own.name}", own.same_settings_as or own.name)
            self.pick(picker, lambda name: self._change(beside=name))

    def action_neighbour(self, by: int) -> None:
        """Open the scenario that is so many places further on in the same catalog."""
        if self._shown:
            catalog = self._shown.findings[0].scenario.catalog
            if names := [name for name, each in self.session.scenarios.items() if each.catalog == catalog]:
                self._change(scenario=step(names, self.session.current, by))

    def action_queue(self) -> None:
        """Open the queue form for the scenarios in sight."""
        if self._shown:
            scenarios = {each.name: each.scenario for each in self._shown.findings}
            self.post_message(AskToQueue(list(scenarios.values())))

    def action_drill(self) -> None:
        """List the fits behind the chosen point or, if there are no results yet, offer to queue the scenario."""
        if (shown := self._shown) and shown.styles:
            self.app.push_screen(
                Replications(self.session, shown.focused.scenario, shown.measure, shown.method, shown.n)
            )
        else:
            self.action_queue()

    def on_grid_opened(self, _: Grid.Opened) -> None:
        self.action_drill()

    async def action_back(self) -> None:
        """Return to the screen from which the results were opened."""
        await self.app.switch_mode(self._came_from)
