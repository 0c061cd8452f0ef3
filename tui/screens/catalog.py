"""The Catalog screen: browse, filter and queue scenarios."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from breakeven.engine import words
from breakeven.engine.exhibits.answer import explain_pattern
from breakeven.engine.study import library
from breakeven.engine.study.command_line import plain_file
from breakeven.engine.study.library import Entry
from breakeven.scenarios.catalog import read_catalog
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.spec import Scenario
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.data_choices import Choices
from breakeven.tui.dialogs.data_form import DataForm
from breakeven.tui.dialogs.dialog import field
from breakeven.tui.dialogs.file_prompt import FilePrompt
from breakeven.tui.dialogs.scenario_form import ScenarioForm
from breakeven.tui.filtering import derived_of, parse_filter, setting_text, settings_of
from breakeven.tui.findings import read_findings
from breakeven.tui.page import Page, step
from breakeven.tui.session import AskToQueue, OpenResults, Session
from breakeven.tui.widgets.bars import bar, percent
from breakeven.tui.widgets.canvas import Caption, press
from breakeven.tui.widgets.grid import Grid
from breakeven.tui.widgets.preview import Preview
from breakeven.tui.widgets.tabs import Tabs

FIRST_SCENARIO = "E-21"  # quick to run, and its curves cross
FIXED_COLUMNS = ("", "scenario", "stored", "pattern")
FIXED_WIDTH = 20  # of those columns, less the names
SHORT_HEADINGS = {"outcome_variance": "variance", "formula_order": "order", "distinct_coefficients": "coefficients"}


@dataclass(frozen=True)
class Listing:
    """A scenario as the list shows it and the filter searches it."""

    entry: Entry
    description: str
    settings: dict[str, str]
    facts: dict[str, Any]

    @property
    def scenario(self) -> Scenario:
        """The scenario that is listed."""
        return self.entry.scenario


def _listing(entry: Entry) -> Listing:
    scenario = entry.scenario
    settings = settings_of(scenario)
    found = {
        "pattern": entry.label.pattern,
        "thesis": entry.label.published_pattern,
        "stored": 100 * entry.progress.stored / max(entry.progress.planned, 1),
    }
    texts = {key: setting_text(value) for key, value in settings.items()}
    description = f"{scenario.name} ({scenario.catalog}): {words.describe(scenario)}"
    return Listing(entry, description, texts, facts=settings | derived_of(scenario) | found)


def _heading(key: str) -> str:
    return SHORT_HEADINGS.get(key, key)


class CatalogPage(Page):
    """One catalog's scenarios, with a description and a preview of the chosen one."""

    TITLE = "Catalog"
    HELP = (
        "A scenario is a source of data and a design: methods, training sizes, seeds and replications. Queue one to "
        "get its learning curves. Only the fits that the store lacks are made. For a study of your own, open a data "
        "file (o), write a new scenario (n) or vary this one (v).\n\n"
        "The columns are the share of the design that is stored, the pattern found here (? while it is provisional), "
        "the pattern in the thesis, and the settings in which the catalog's scenarios differ.\n\n"
        "The filter takes words and comparisons, and all must hold:\n"
        "  3-way binary           words in the name or the description\n"
        "  variance<0.1 order=2   any setting, by part of its name\n"
        "  effects=10,5 depth>1   lists are written with commas\n"
        "  thesis=F stored<100    and pattern=F"
    )
    AUTO_FOCUS = "Grid"
    BINDINGS = [
        Binding("enter", "open", "Open", tooltip="Open its results, or queue it if it has none"),
        Binding("r", "queue", "Run", tooltip="Queue the marked scenarios, or else this one"),
        Binding("o", "open_file", "File", tooltip="Open a data file of your own, or a scenario file"),
        Binding("n", "new", "New", tooltip="Write a new scenario"),
        Binding("v", "vary", "Vary", tooltip="Write a scenario that starts from this one"),
        Binding("slash", "filter", "Filter", tooltip="Filter by words or by settings"),
        Binding("c,right_square_bracket,right", "catalog(1)", "Catalog", tooltip="Next catalog"),
        Binding("space", "mark", "Mark", tooltip="Mark or unmark this scenario"),
        Binding("a", "mark_all", "All", tooltip="Mark or unmark every scenario in the list"),
        Binding("C,left_square_bracket,left", "catalog(-1)", "Previous catalog", show=False),
        Binding("m", "measure", "Measure", tooltip="Choose the measure whose patterns are listed"),
        Binding("escape", "clear", "Clear the filter, then the marks", show=False),
        Binding("down", "leave_filter", show=False),
    ]

    def __init__(self, session: Session, titles: Sequence[str]) -> None:
        super().__init__(session, titles)
        first = next(iter(session.own.values()), None) or session.scenarios[FIRST_SCENARIO]
        session.current = first.name
        self._catalog = first.catalog
        self._measure: str | None = None  # until one is chosen, each scenario's headline
        self._all = [_listing(library.unrun(scenario, self._measure)) for scenario in session.scenarios.values()]
        self._listed: list[Listing] = []
        self._marked: set[str] = set()
        self._problem: str | None = None
        self._is_read = session.stamp is None
        self._worker = LatestOnlyWorker(self, self._failed)
        self._tabs = Tabs(id="catalogs")
        self._grid = Grid()
        self._filter = field(placeholder="/ to filter: words, or settings as in variance<0.1 order=2", id="filter")
        self._about = Caption(id="about")
        self._preview = Preview(session)

    def body(self) -> ComposeResult:
        """Yield the catalogs' tabs, the list and the panels beside it."""
        yield self._tabs
        with Horizontal(id="browser"):
            with Vertical(id="scenarios", classes="panel"):
                yield self._filter
                yield self._grid
            with Vertical(id="side"):
                yield self._about
                yield self._preview

    def on_mount(self) -> None:
        if self.session.data_file:
            self.call_after_refresh(self._open_file, self.session.data_file)

    def update(self) -> None:
        """Read each scenario's progress and pattern in the background."""
        measure = self._measure
        own = self.session.own

        def query(db: DuckDBPyConnection | None) -> list[Listing]:
            return [_listing(entry) for entry in library.entries(db, measure, list(own.values()))]

        def arrived(listings: list[Listing]) -> None:
            if own is self.session.own:  # or else the next reading has what was added meanwhile
                self._all = listings
                self._problem = None
                self._is_read = True
                self.session.scenarios = {each.scenario.name: each.scenario for each in listings}
                self._list()

        if not self._listed:
            self._list()
        self._worker.read(self.session, (measure, *own.values()), query, arrived)
        self._describe()

    def _failed(self, problem: str) -> None:
        self._problem = problem
        self._is_read = True
        self._describe()

    def on_resize(self) -> None:
        self.call_after_refresh(self._list)

    @property
    def _catalogs(self) -> list[str]:
        return list(dict.fromkeys(each.scenario.catalog for each in self._all))

    @property
    def _current(self) -> Listing | None:
        return self._listed[self._grid.row] if self._listed else None

    def _list(self) -> None:
        catalogs = self._catalogs
        self._catalog = self._catalog if self._catalog in catalogs else catalogs[0]
        name = self._current.scenario.name if self._current else self.session.current
        members = [each for each in self._all if each.scenario.catalog == self._catalog]
        empty = press("No scenario of this catalog matches.", "esc", "to clear the filter.")
        try:
            holds = parse_filter(self._filter.value, list(dict.fromkeys(key for each in members for key in each.facts)))
            self._listed = [each for each in members if holds(each.description, each.facts)]
        except ScenarioError as error:
            self._listed = []
            empty = Text(str(error))
        is_published = any(each.scenario.published for each in members)
        keys = self._setting_columns(members, is_published)
        rows = [self._row(each, keys, is_published) for each in self._listed]
        columns = [*FIXED_COLUMNS, *(["thesis"] if is_published else []), *map(_heading, keys)]
        self._grid.show(columns, rows, right=[2], empty=empty)
        self._grid.point_at(next((i for i, each in enumerate(self._listed) if each.scenario.name == name), 0))
        count = f"{len(self._listed)} of {len(members)}" if len(rows) < len(members) else str(len(members))
        measures = library.describe_measures([each.entry for each in members])
        note = f"{len(self._marked)} marked" if self._marked else f"{count} listed"
        if measures:
            note += f" · {measures}"
        self._tabs.set(catalogs, catalogs.index(self._catalog), Text(note, "dim"))
        self._describe()

    def _setting_columns(self, members: Sequence[Listing], is_published: bool) -> list[str]:
        """Choose the settings that tell the scenarios apart, less the widest where there is no room."""
        widths = {}
        for key in dict.fromkeys(key for each in members for key in each.settings if key != "kind"):
            if len(values := {each.settings.get(key, "") for each in members}) > 1:
                widths[key] = max(len(_heading(key)), *map(len, values)) + 2
        names = max(len("scenario"), *(len(each.scenario.name) for each in members)) + 2
        room = (self._grid.size.width or self.app.size.width - 2) - FIXED_WIDTH - names - 2
        if is_published:
            room -= len("thesis") + 2
        while widths and sum(widths.values()) > room:
            first, *rest = widths
            del widths[max(rest or [first], key=widths.__getitem__)]
        return list(widths)

    def _row(self, listing: Listing, keys: Sequence[str], is_published: bool) -> list[Any]:
        _, progress, label = listing.entry
        return [
            "●" if listing.scenario.name in self._marked else " ",
            listing.scenario.name,
            percent(progress.stored, progress.planned) if progress.stored else Text("·", "dim"),
            Text(words.pattern_text(label), "bold"),
            *([label.published_pattern or ""] if is_published else []),
            *(listing.settings.get(key, "") for key in keys),
        ]

    def on_grid_moved(self) -> None:
        if self._current:
            self.session.current = self._current.scenario.name
        self._describe()

    def _describe(self) -> None:
        if self._problem or not self._current:
            self._about.border_title = Text("The store cannot be read" if self._problem else "")
            self._about.say(self._problem or "")
            return
        scenario, progress, label = self._current.entry
        text = Text(f"{words.describe(scenario)}\n").append(f"{words.describe_design(scenario.design)}.\n", "dim")
        if progress.stored:
            failed = f", {progress.failed:,} failed" if progress.failed else ""
            text += bar(progress.stored, progress.planned, 12)
            text.append(f" {progress.stored:,} of {progress.planned:,} fits{failed}. {explain_pattern(label)}")
        elif self._is_read:
            text += press("Not run yet.", "enter", "to run it and watch its curves.")
        if self._about.border_title != Text(scenario.name).markup:
            self._about.border_title = Text(scenario.name)
        self._about.say(text)
        if self.is_wide:
            is_own = scenario.name in self.session.own
            self._preview.follow(
                (scenario, label.measure),
                lambda db: read_findings(db, scenario, label.measure, is_own=is_own),
                "Its learning curves will appear here.",
            )

    @on(Input.Changed)
    def _filtered(self) -> None:
        self._list()
        self.on_grid_moved()

    @on(Input.Submitted)
    def action_leave_filter(self) -> None:
        """Go from the filter to the list."""
        self._grid.focus()

    def action_filter(self) -> None:
        """Go to the filter."""
        self.set_focus(self._filter)

    def action_clear(self) -> None:
        """Clear the filter or, if it is not in use, the marks."""
        if not self._filter.value and not self._filter.has_focus:
            self._marked.clear()
        self._filter.value = ""
        self._grid.focus()
        self._list()

    @on(Grid.Opened)
    def action_open(self) -> None:
        """Open the scenario's results, or offer to queue it if it has none."""
        if not self._current:
            return
        if self._current.entry.progress.stored or not self._is_read:
            self.post_message(OpenResults(self._current.scenario.name, self._measure))
        else:
            self.action_queue()

    def action_queue(self) -> None:
        """Offer to queue the marked scenarios, or else the chosen one."""
        marked = [each.scenario for each in self._all if each.scenario.name in self._marked]
        if scenarios := marked or ([self._current.scenario] if self._current else []):
            self.post_message(AskToQueue(scenarios))

    def action_open_file(self) -> None:
        """Ask for a data file or a scenario file."""
        file = plain_file(self._current.scenario) if self._current else None
        self.app.push_screen(FilePrompt(file.path if file else ""), self._open_file)

    def _open_file(self, path: Path | None) -> None:
        if path is None:
            return
        if path.suffix.casefold() == ".toml":
            LatestOnlyWorker(self).run(lambda: read_catalog(path).scenarios, self._adopt)
            return
        choices = None
        if self._current and (file := plain_file(self._current.scenario)) and file.path == str(path):
            choices = Choices.of(file, self._current.scenario.name)
        self.app.push_screen(DataForm(path, choices), lambda scenario: self._offer([scenario] if scenario else None))

    def action_new(self) -> None:
        """Open the form for a new scenario."""
        self.app.push_screen(ScenarioForm(), self._offer)

    def action_vary(self) -> None:
        """Open the form for a scenario that starts from the chosen one."""
        if self._current:
            self.app.push_screen(ScenarioForm(self._current.scenario), self._offer)

    def _offer(self, scenarios: Sequence[Scenario] | None) -> None:
        if scenarios:
            self._adopt(scenarios)
            self.post_message(AskToQueue(scenarios))

    def _adopt(self, scenarios: Sequence[Scenario]) -> None:
        """List the scenarios at once, with the cursor on the first."""
        self.session.adopt(scenarios)
        added = {each.name: _listing(library.unrun(each, self._measure)) for each in scenarios}
        self._all = [*added.values(), *(each for each in self._all if each.scenario.name not in added)]
        self._catalog = scenarios[0].catalog
        self.session.current = scenarios[0].name
        self._listed = []
        self._filter.value = ""
        self.update()

    def action_mark(self) -> None:
        """Mark or unmark the chosen scenario, and move down."""
        if self._current:
            self._marked ^= {self._current.scenario.name}
            self._grid.action_move(1, 0)
            self._list()

    def action_mark_all(self) -> None:
        """Mark all listed scenarios, or unmark them if all are marked."""
        names = {each.scenario.name for each in self._listed}
        self._marked = self._marked - names if names <= self._marked else self._marked | names
        self._list()

    def action_catalog(self, by: int) -> None:
        """Turn this many catalogs on, going round."""
        self._catalog = step(self._catalogs, self._catalog, by)
        self._filtered()

    @on(Tabs.Chosen, "#catalogs")
    def _chosen(self, event: Tabs.Chosen) -> None:
        self.action_catalog(event.place - self._catalogs.index(self._catalog))

    def action_measure(self) -> None:
        """Let the user choose the measure whose patterns are listed."""

        def chosen(measure: str) -> None:
            self._measure = measure
            self.update()

        self.pick_measure(self._current.entry.label.measure if self._current else "", chosen)
