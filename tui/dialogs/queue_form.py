"""Queueing a run: which part of the design, and how long that will take."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.strip import Strip
from textual.widgets import Input, Label, SelectionList

from breakeven.engine.render import chart
from breakeven.engine.running import actions
from breakeven.engine.running.estimate import Estimate, estimate
from breakeven.engine.running.words import explain_estimate
from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.command_line import command_line
from breakeven.engine.study.request import ChosenDesign, RunRequest
from breakeven.engine.words import counted
from breakeven.scenarios.spec import Scenario
from breakeven.store.layout import Store
from breakeven.store.queue import Job
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.dialogs.dialog import Dialog, field
from breakeven.tui.filtering import setting_text
from breakeven.tui.widgets.canvas import Caption

if TYPE_CHECKING:
    from breakeven.tui.app import Breakeven

_FIELDS = {"sizes": "Training sizes", "seeds": "Seeds, as 1,2 or 1-5", "replications": "Replications per seed"}
_MORE = {
    "threshold": ("Threshold: the risk that counts as positive", "each scenario's own"),
    "margin": ("Margin: the least gain that justifies ML", "each scenario's own"),
    "precision": ("Precision: add seeds until differences are ±", "automatic, unless seeds are given"),
    "memory": ("Memory for all workers, in GB", "75% of the limit"),
    "scheduler": ("Address of a Dask scheduler", "none: this machine"),
}


class MethodList(SelectionList[str]):
    """A list of things to tick."""

    def render_line(self, y: int) -> Strip:
        """Textual tells a ticked box from an empty one by colour alone."""
        line = super().render_line(y)
        place = y + self.scroll_offset.y
        if place >= self.option_count:
            return line
        mark = " ● " if self.get_option_at_index(place).value in self.selected else " ○ "
        return Strip.join([Strip([Segment(mark, self.rich_style + Style(meta={"option": place}))]), line.crop(3)])


class QueueForm(Dialog[Job]):
    """Asks which part of the scenarios' design to run, and queues it."""

    AUTO_FOCUS = "#sizes"
    BINDINGS = [
        Binding("enter", "submit", "Queue", priority=True),
        Binding("ctrl+o,f2", "more", "More options", priority=True),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]
    CSS = """
    QueueForm {
        #more, &.-more #design { display: none; }
        &.-more #more { display: block; }
        #retry { max-height: 1; }
    }
    """

    def __init__(self, store: Store, scenarios: Sequence[Scenario]) -> None:
        super().__init__()
        self._store = store
        self._scenarios = scenarios
        self._estimate = Caption(id="estimate")
        self._estimating = LatestOnlyWorker(self, self._refuse)
        self._submitting = LatestOnlyWorker(self, self._refuse)
        self._methods = MethodList(compact=True)
        self._retry = MethodList(("Make failed fits again", "retry"), compact=True, id="retry")
        self._others = Caption(id="others")
        self._designed: set[str] = set()

    def compose(self) -> ComposeResult:
        first = self._scenarios[0]
        count = len(self._scenarios)
        title = f"Queue {first.name if count == 1 else counted(count, 'scenario')}"
        with self.frame(title, "enter queue · tab next · space tick · ctrl+o more · esc close"):
            with Horizontal():
                with Vertical(id="design"):
                    for name, label in _FIELDS.items():
                        own = {_shortly(getattr(scenario.design, name)) for scenario in self._scenarios}
                        yield Label(label)
                        yield field(placeholder=own.pop() if len(own) == 1 else "each scenario's own", id=name)
                    yield Label("Workers")
                    yield field(placeholder="automatic", id="workers")
                    yield self._others
                with Vertical(id="more"):
                    thresholds = {setting_text(scenario.scoring.threshold) for scenario in self._scenarios}
                    for name, (label, default) in _MORE.items():
                        is_known = name == "threshold" and len(thresholds) == 1
                        yield Label(label)
                        yield field(placeholder=min(thresholds) if is_known else default, id=name)
                    yield self._retry
                with Vertical(id="methods"):
                    yield Label("Methods")
                    yield self._methods
            yield self._estimate

    def on_mount(self) -> None:
        self._estimate.say(Text("Estimating…", "dim"))
        self._estimating.run(self._families, self._offer)

    def _families(self) -> dict[str, str]:
        """Give the family of each method that every chosen scenario can run."""
        arms = [arms_of(scenario) for scenario in self._scenarios]
        return {name: arm.family for name, arm in arms[0].items() if all(name in each for each in arms)}

    def _offer(self, families: dict[str, str]) -> None:
        self._designed = {name for scenario in self._scenarios for name in scenario.design.methods} & set(families)
        self._methods.add_options(
            (Text(name, chart.family_colour(family)), name, name in self._designed) for name, family in families.items()
        )
        self._methods.highlighted = 0
        self._estimate_again()

    def _typed(self) -> dict[str, str]:
        """Give what the user has changed. The rest stays each scenario's own."""
        typed = {line.id or "": line.value.strip() for line in self.query(Input) if line.value.strip()}
        if set(self._methods.selected) != self._designed:
            typed["methods"] = ",".join(self._methods.selected)
        if self._retry.selected:
            typed["retry_failed"] = ""
        return typed

    def action_more(self) -> None:
        """Show or hide the further options, and move the focus to a field that is in sight."""
        self.toggle_class("-more")
        self.set_focus(self.query_one("#threshold" if self.has_class("-more") else "#sizes"))

    @on(Input.Changed)
    @on(SelectionList.SelectedChanged)
    def _estimate_again(self) -> None:
        typed = self._typed()

        others = [f"{name} {typed[name]}" for name in _MORE if name in typed]
        if "retry_failed" in typed:
            others.append("retry")
        unset = Text("threshold, margin, precision, memory…", "dim")
        self._others.say(Text.assemble(("ctrl+o ", "bold"), ", ".join(others) or unset))
        if self._methods.option_count:
            self._estimating.run(lambda: estimate(self._store, _request(self._scenarios, typed)), self._show)

    def _show(self, expected: Estimate) -> None:
        if self._submitting.is_busy:
            return
        typed = self._typed()
        notes = []
        if expected.needs_compiling:
            notes.append("Kernels compile first, once, in under a minute.")
        if "scheduler" in typed:
            notes.append("That is the time on this machine, not the cluster.")
        if expected.missing:
            notes.append("The run goes on if you close the app.")
        self._estimate.say(Text.assemble((explain_estimate(expected), "bold"), "\n", (" ".join(notes), "dim")))

    def _refuse(self, problem: str) -> None:
        self._estimate.say(Text.assemble(("✗ ", "bold red"), problem.removeprefix("--")))

    def action_submit(self) -> None:
        """Queue the run that the form describes, and see that an engine serves it."""
        typed = self._typed()

        def submit() -> tuple[Job, list[Scenario]]:
            request = _request(self._scenarios, typed)
            job = actions.submit(self._store, request, command_line(request))
            actions.start_engine(self._store)
            return job, [study.scenario for study in request.studies]

        if not self._submitting.is_busy:
            if "scheduler" in typed:
                self._estimate.say(Text(f"Connecting to {typed['scheduler']}…", "dim"))
            self._submitting.run(submit, self._queued)

    def _queued(self, result: tuple[Job, list[Scenario]]) -> None:
        """The results of a user's scenario are shown only while the app has it as it was run, threshold and all."""
        job, scenarios = result
        session = cast("Breakeven", self.app).session
        session.adopt([scenario for scenario in scenarios if scenario.name in session.own])
        self.dismiss(job)

    def action_close(self) -> None:
        if not self._submitting.is_busy:
            super().action_close()


def _shortly(value: int | tuple[int, ...]) -> str:
    if isinstance(value, tuple) and len(value) > 2 and value == tuple(range(value[0], value[0] + len(value))):
        return f"{value[0]}-{value[-1]}"
    return setting_text(value)


def _request(scenarios: Sequence[Scenario], typed: dict[str, str]) -> RunRequest:
    numeric = ("threshold", "margin", "precision", "workers", "memory")
    numbers = {name: typed_number(typed[name]) for name in numeric if name in typed}
    return RunRequest(
        scenarios=scenarios,
        design=ChosenDesign.parse(**{name: typed[name] for name in (*_FIELDS, "methods") if name in typed}),
        retry_failed="retry_failed" in typed,
        scheduler=typed.get("scheduler"),
        **numbers,
    )


def typed_number(text: str) -> Any:
    """Read a typed number. Anything else is passed on, for the request to refuse by name."""
    try:
        number = float(text)
    except ValueError:
        return text
    return int(number) if number.is_integer() else number
