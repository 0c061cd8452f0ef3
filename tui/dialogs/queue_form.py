"""Queueing a run: which part of the design, and how long that will take."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.strip import Strip
from textual.widgets import Input, Label, SelectionList

from breakeven.engine import words
from breakeven.engine.render import chart
from breakeven.engine.running import actions
from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.request import parse_choices, with_threshold
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.spec import Scenario, Scoring
from breakeven.store.layout import Store
from breakeven.store.queue import Job
from breakeven.tui.background import Lane
from breakeven.tui.command_line import command_for
from breakeven.tui.dialogs.dialog import Dialog, field
from breakeven.tui.filtering import setting_text
from breakeven.tui.widgets.canvas import Caption

if TYPE_CHECKING:
    from breakeven.tui.app import Breakeven

_FIELDS = {"sizes": "Training sizes", "seeds": "Seeds, as 1,2 or 1-5", "replications": "Replications per seed"}
_MORE = {
    "threshold": ("Threshold: the risk that counts as positive", "each scenario's own"),
    "precision": ("Precision: add seeds until differences are ±", "no seeds are added"),
    "memory": ("Memory for all workers, in GB", "75% of the limit"),
    "scheduler": ("Address of a Dask scheduler", "none: this machine"),
}


class Order(NamedTuple):
    scenarios: list[Scenario]
    choices: dict[str, Any]
    workers: int | None
    memory: float | None
    scheduler: str | None


class MethodList(SelectionList[str]):
    def render_line(self, y: int) -> Strip:
        """Textual tells a ticked box from an empty one by colour alone."""
        line, place = super().render_line(y), y + self.scroll_offset.y
        if place >= self.option_count:
            return line
        mark = " ● " if self.get_option_at_index(place).value in self.selected else " ○ "
        return Strip.join([Strip([Segment(mark, self.rich_style + Style(meta={"option": place}))]), line.crop(3)])


class QueueForm(Dialog[Job]):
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
        self._store, self._scenarios = store, scenarios
        self._estimate = Caption(id="estimate")
        self._estimating, self._submitting = Lane(self, self._refuse), Lane(self, self._refuse)
        self._methods = MethodList(compact=True)
        self._retry = MethodList(("Make failed fits again", "retry"), compact=True, id="retry")
        self._others = Caption(id="others")
        self._designed: set[str] = set()

    def compose(self) -> ComposeResult:
        first, count = self._scenarios[0], len(self._scenarios)
        title = f"Queue {first.name if count == 1 else words.counted(count, 'scenario')}"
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
        """Of the methods that every chosen scenario can run."""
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
        """What the user has changed. The rest stays each scenario's own."""
        typed = {line.id or "": line.value.strip() for line in self.query(Input) if line.value.strip()}
        if set(self._methods.selected) != self._designed:
            typed["methods"] = ",".join(self._methods.selected)
        if self._retry.selected:
            typed["retry_failed"] = ""
        return typed

    def action_more(self) -> None:
        self.toggle_class("-more")
        self.set_focus(self.query_one("#threshold" if self.has_class("-more") else "#sizes"))

    @on(Input.Changed)
    @on(SelectionList.SelectedChanged)
    def _estimate_again(self) -> None:
        typed = self._typed()

        def estimate() -> actions.Estimate:
            order = _order(self._scenarios, typed)
            return actions.estimate(self._store, order.scenarios, order.choices, order.workers)

        others = [f"{name} {typed[name]}" for name in _MORE if name in typed] + ["retry"] * ("retry_failed" in typed)
        unset = Text("threshold, precision, memory, cluster, retry", "dim")
        self._others.say(Text.assemble(("ctrl+o ", "bold"), ", ".join(others) or unset))
        if self._methods.option_count:
            self._estimating.run(estimate, self._show)

    def _show(self, estimate: actions.Estimate) -> None:
        if self._submitting.is_busy:
            return
        typed = self._typed()
        note = "Kernels compile first, once, in under a minute. " * estimate.needs_compiling
        note += "That is the time on this machine, not the cluster. " * ("scheduler" in typed)
        note += "More seeds may follow. " * ("precision" in typed)
        note += "The run goes on if you close the app." * bool(estimate.missing)
        self._estimate.say(Text.assemble((words.explain_estimate(estimate), "bold"), "\n", (note, "dim")))

    def _refuse(self, problem: str) -> None:
        self._estimate.say(Text.assemble(("✗ ", "bold red"), problem.removeprefix("--")))

    def action_submit(self) -> None:
        typed = self._typed()

        def submit() -> tuple[Job, list[Scenario]]:
            scenarios, choices, workers, memory, scheduler = _order(self._scenarios, typed)
            command = command_for(scenarios, _kept_threshold(scenarios) | typed)
            job = actions.submit(self._store, scenarios, choices, command, workers, memory=memory, scheduler=scheduler)
            actions.start_engine(self._store)
            return job, scenarios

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


def _order(scenarios: Sequence[Scenario], typed: dict[str, str]) -> Order:
    workers = typed.get("workers")
    if workers is not None and not (workers.isdecimal() and len(workers) < 5 and 1 <= int(workers) <= 1024):
        raise ScenarioError(f"workers cannot take {workers!r}. Give a whole number from 1 to 1,024.")
    choices = parse_choices(**{name: typed[name] for name in (*_FIELDS, "methods") if name in typed})
    if precision := _number(typed, "precision", 1e-6, "a width of 0.000001 or more, such as 0.01"):
        choices["precision"] = precision
    if "retry_failed" in typed:
        choices["retry_failed"] = True
    threshold = _number(typed, "threshold", 0, "a risk between 0 and 1")
    memory = _number(typed, "memory", 0.3, "a number of GB, from 0.3")
    return Order(
        with_threshold(scenarios, threshold), choices, int(workers) if workers else None, memory, typed.get("scheduler")
    )


def _number(typed: dict[str, str], name: str, least: float, allowed: str) -> float | None:
    if name not in typed:
        return None
    try:
        number = float(typed[name])
    except ValueError:
        number = math.nan
    if not least <= number < math.inf:
        raise ScenarioError(f"{name} cannot take {typed[name]!r}. Give {allowed}.")
    return number


def _kept_threshold(scenarios: Sequence[Scenario]) -> dict[str, str]:
    """A scenario keeps the threshold of its last run, which its name or file alone would not give."""
    first, *others = {scenario.scoring.threshold for scenario in scenarios}
    return {} if others or first == Scoring().threshold else {"threshold": str(first)}
