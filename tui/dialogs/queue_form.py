"""Queueing a run: which part of the design, and how long that will take."""

import shlex
from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.strip import Strip
from textual.widgets import Input, Label, SelectionList

from engine import actions
from engine.arms import arms_of
from engine.display import chart, words
from engine.request import parse_choices
from scenarios.errors import ScenarioError
from scenarios.spec import Scenario
from store.layout import Store
from store.queue import Job
from tui.background import Lane
from tui.dialogs.dialog import Dialog, field
from tui.filtering import setting_text
from tui.widgets.canvas import Caption

_FIELDS = {"sizes": "Training sizes", "seeds": "Seeds, as 1,2 or 1-5", "replications": "Replications per seed"}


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
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, store: Store, scenarios: Sequence[Scenario]) -> None:
        super().__init__()
        self._store, self._scenarios = store, scenarios
        self._estimate = Caption(id="estimate")
        self._estimating, self._submitting = Lane(self, self._refuse), Lane(self, self._refuse)
        self._methods = MethodList(compact=True)
        self._designed: set[str] = set()

    def compose(self) -> ComposeResult:
        first, count = self._scenarios[0], len(self._scenarios)
        title = f"Queue {first.name if count == 1 else words.counted(count, 'scenario')}"
        with self.frame(title, "enter queue · tab next · space tick · esc close"):
            with Horizontal():
                with Vertical(id="design"):
                    for name, label in _FIELDS.items():
                        own = {setting_text(getattr(scenario.design, name)) for scenario in self._scenarios}
                        yield Label(label)
                        yield field(placeholder=own.pop() if len(own) == 1 else "each scenario's own", id=name)
                    yield Label("Workers")
                    yield field(placeholder="automatic", id="workers")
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
        return typed

    @on(Input.Changed)
    @on(SelectionList.SelectedChanged)
    def _estimate_again(self) -> None:
        if self._methods.option_count:
            typed = self._typed()
            self._estimating.run(lambda: actions.estimate(self._store, self._scenarios, *_parsed(typed)), self._show)

    def _show(self, estimate: actions.Estimate) -> None:
        note = "Kernels compile first, once, in under a minute. " * estimate.needs_compiling
        note += "The run goes on if you close the app." * bool(estimate.missing)
        self._estimate.say(Text.assemble((words.explain_estimate(estimate), "bold"), "\n", (note, "dim")))

    def _refuse(self, problem: str) -> None:
        self._estimate.say(Text.assemble(("✗ ", "bold red"), problem.removeprefix("--")))

    def action_submit(self) -> None:
        typed = self._typed()

        def submit() -> Job:
            choices, workers = _parsed(typed)
            options = [part for name, text in typed.items() for part in (f"--{name}", text)]
            command = shlex.join(["breakeven", *(scenario.name for scenario in self._scenarios), *options])
            job = actions.submit(self._store, self._scenarios, choices, command, workers)
            actions.start_engine(self._store)
            return job

        if not self._submitting.is_busy:
            self._submitting.run(submit, self.dismiss)

    def action_close(self) -> None:
        if not self._submitting.is_busy:
            super().action_close()


def _parsed(typed: dict[str, str]) -> tuple[dict[str, object], int | None]:
    design = dict(typed)
    workers = design.pop("workers", None)
    if workers is not None and not (workers.isdecimal() and len(workers) < 5 and 1 <= int(workers) <= 1024):
        raise ScenarioError(f"workers cannot take {workers!r}. Give a whole number from 1 to 1,024.")
    return parse_choices(**design), int(workers) if workers else None
