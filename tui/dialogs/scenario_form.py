"""Writing a scenario file: its common settings as fields, or all of it as text."""

import os
import tomllib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Horizontal
from textual.widgets import Input, Label, TextArea

from breakeven.engine import words
from breakeven.engine.study.request import RunRequest
from breakeven.scenarios.catalog import parse_catalog
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.keys import Keys
from breakeven.scenarios.spec import Scenario
from breakeven.scenarios.writing import TEMPLATES, template, text_like, to_toml, write_new
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.dialogs.dialog import Dialog, field
from breakeven.tui.scenario_fields import FIELDS, fields_for, with_fields
from breakeven.tui.typed_paths import expanded, folder_of
from breakeven.tui.widgets.canvas import Caption
from breakeven.tui.widgets.tabs import Tabs

FIRST_TEMPLATE = "drawn"
LAST_TEMPLATE = "data"
_HINTS = {
    "path": "The file to write. The scenario is named after it.",
    "kinds": "← → choose. Each seed has a drawn truth of its own; the others are fixed.",
    "text": "docs/scenarios.md explains every key.",
}


class Kinds(Tabs, can_focus=True):
    """These tabs choose the kind of truth, by arrow keys as well as by mouse."""

    BINDINGS = [Binding("left", "screen.turn(-1)", show=False), Binding("right,space", "screen.turn(1)", show=False)]


class ScenarioForm(Dialog[Sequence[Scenario]]):
    """The text is the scenario. Fields are laid over it, and merged into it when it comes into view."""

    AUTO_FOCUS = "#path"
    BINDINGS = [
        Binding("ctrl+s", "save", "Save", priority=True),
        Binding("ctrl+o,f2", "switch", "Fields or text", priority=True),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]
    CSS = """
    ScenarioForm {
        .frame { width: 100; height: 32; padding: 0; }
        .line { height: 1; }
        Label { width: 15; padding-left: 1; text-style: bold; }
        Input, Kinds { width: 1fr; }
        .line:focus-within Label { text-style: bold reverse; }
        #fields { layout: grid; grid-size: 2; grid-rows: 1; height: 1fr; margin-top: 1; }
        #line-sweep, #line-file { column-span: 2; }
        #text { height: 1fr; margin-top: 1; display: none; }
        #hint { height: 2; }
        #in-words { height: 7; border-top: solid $border-blurred; }
        &.-text #text { display: block; }
        &.-text #fields, &.-text #hint { display: none; }
    }
    """

    def __init__(self, like: Scenario | None = None) -> None:
        super().__init__()
        self._like = like
        self._kind = 0
        self._drafts: dict[str, str] = {}  # the text of each kind, so that a look at another loses nothing
        self._keys: Keys = {}
        self._filled: dict[str, str] = {}
        self._path = field(id="path")
        self._kinds = Kinds(id="kinds")
        self._fields = {key: field(placeholder=each.default, id=key) for key, each in FIELDS.items()}
        self._editor = TextArea(id="text", compact=True, show_line_numbers=True, soft_wrap=False)
        self._editor.cursor_blink = False
        self._hint = Caption(id="hint")
        self._in_words = Caption(id="in-words")
        self._checking = LatestOnlyWorker(self, self._refuse)
        self._saving = LatestOnlyWorker(self, self._refuse)

    def compose(self) -> ComposeResult:
        title = f"Vary {self._like.name}" if self._like else "New scenario"
        with self.frame(title, "ctrl+s save · tab next · ctrl+o fields or full text · esc close"):
            yield Horizontal(Label("Save as"), self._path, classes="line")
            yield Horizontal(Label("Kind of truth"), self._kinds, classes="line")
            with Container(id="fields"):
                for key, line in self._fields.items():
                    yield Horizontal(Label(FIELDS[key].label), line, classes="line", id=f"line-{key}")
            yield self._editor
            yield self._hint
            yield self._in_words

    def on_mount(self) -> None:
        self._saving.run(partial(_starting_points, self._like), self._start)

    def _start(self, found: tuple[str, dict[str, str]]) -> None:
        name, self._drafts = found
        if not self._path.value:
            self._path.value = name
            self._path.select_all()
        self._show(next(iter(self._drafts.values())))

    def _show(self, text: str) -> None:
        """Text that is not TOML has no fields, so it stays in view."""
        self._kinds.set(list(self._drafts), self._kind)
        if text != self._editor.text:
            self._editor.load_text(text)
        try:
            self._keys = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError):
            self._keys = {}
            self.add_class("-text")
        self._filled = fields_for(self._keys)
        for key, line in self._fields.items():
            line.value = self._filled.get(key, "")
            self.query_one(f"#line-{key}").display = key in self._filled
        self._check()

    def _text(self) -> str | None:
        """Return the text with the fields merged in. If a field cannot be read, show why and return None."""
        typed = {key: text for key, was in self._filled.items() if (text := self._fields[key].value.strip()) != was}
        if self.has_class("-text") or not typed:
            return self._editor.text
        try:
            return to_toml(with_fields(self._keys, typed))
        except ScenarioError as error:
            self._checking.run(partial(str, error), self._refuse)  # after any check that is under way
            return None

    @on(Input.Changed)
    @on(TextArea.Changed)
    def _check(self) -> None:
        if self._drafts and (text := self._text()) is not None:
            self._checking.run(partial(_checked, self._path.value, text), self._describe)

    def _describe(self, scenarios: Sequence[Scenario]) -> None:
        first = scenarios[0]
        head = f"{len(scenarios):,} scenarios. The first is {first.name}" if len(scenarios) > 1 else first.name
        design = f" {words.describe_design(first.design)}."
        self._in_words.say(Text.assemble((f"✓ {head}\n", "bold"), words.describe(first), (design, "dim")))

    def _refuse(self, problem: str) -> None:
        self._in_words.say(Text.assemble(("✗ ", "bold red"), problem))

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        key = event.widget.id or ""
        self._hint.say(Text(FIELDS[key].meaning if key in FIELDS else _HINTS.get(key, ""), "italic"))

    def action_turn(self, by: int) -> None:
        """Go to another kind of truth, and keep the text of this one as its draft."""
        if self._drafts and (text := self._text()) is not None:
            kinds = list(self._drafts)
            self._drafts[kinds[self._kind]] = text
            self._kind = (self._kind + by) % len(kinds)
            self._show(self._drafts[kinds[self._kind]])

    def on_tabs_chosen(self, event: Tabs.Chosen) -> None:
        self.action_turn(event.place - self._kind)

    def action_switch(self) -> None:
        """Change between the fields and the full text."""
        if self._drafts and (text := self._text()) is not None:
            self.toggle_class("-text")
            self._show(text)
            self.set_focus(self._editor if self.has_class("-text") else self._kinds)

    @on(Input.Submitted)
    def action_save(self) -> None:
        """Check the scenario, write it to a new file and close the form with what the file defines."""
        if not self._saving.is_busy and (text := self._text()) is not None:
            self._saving.run(partial(_saved, self._path.value, text), self.dismiss)

    def action_close(self) -> None:
        """Close the form, unless its file is being written."""
        if not self._saving.is_busy:
            super().action_close()


def _starting_points(like: Scenario | None) -> tuple[str, dict[str, str]]:
    """Return a name that no file has yet, and the text of each kind of scenario."""
    stem = f"my-{like.name.partition(':')[0].removeprefix('my-')}".replace(os.sep, "-") if like else "my-scenario"
    name = f"{stem}.toml"
    number = 1
    while os.path.lexists(name):
        number += 1
        name = f"{stem}-{number}.toml"
    drafts = {"as it is": text_like(like)} if like else {}
    between = [kind for kind in TEMPLATES if kind not in (FIRST_TEMPLATE, LAST_TEMPLATE)]
    kinds = [FIRST_TEMPLATE, *between, LAST_TEMPLATE]
    return name, drafts | {kind: template(kind) for kind in kinds}


def _path_of(typed: str) -> Path:
    name = typed.strip()
    if name.removeprefix(folder_of(name)).casefold() in ("", ".toml"):
        raise ScenarioError("Give the file a name, under Save as.")
    return expanded(name if name.casefold().endswith(".toml") else f"{name}.toml")


def _checked(typed: str, text: str) -> Sequence[Scenario]:
    path = _path_of(typed)
    if os.path.lexists(path):
        raise ScenarioError(f"{path} exists already. Choose another name.")
    scenarios = parse_catalog(path, text).scenarios
    _ = RunRequest(scenarios).studies  # this raises what would stop a run
    return scenarios


def _saved(typed: str, text: str) -> Sequence[Scenario]:
    scenarios = _checked(typed, text)
    write_new(_path_of(typed), text, check=False)
    return scenarios
