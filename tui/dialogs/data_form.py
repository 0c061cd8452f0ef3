"""What was understood of a data file, with the means to correct it before a run."""

import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.widgets import Input, Label, Static

from breakeven.engine.exhibits.data_preview import describe_column, describe_file
from breakeven.engine.printable import printable
from breakeven.engine.study.flags import flags_for
from breakeven.engine.words import counted
from breakeven.scenarios.spec import Scenario
from breakeven.scenarios.tables.model import Summary, Surveyed
from breakeven.scenarios.tables.questions import OpenQuestions
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.data_choices import TYPED, Choices, Reader, Understood
from breakeven.tui.dialogs.dialog import Dialog, field
from breakeven.tui.widgets.canvas import Caption, press
from breakeven.tui.widgets.grid import Grid

ROLE_KEYS = {
    "outcome": "o",
    "group": "g",
    "numeric": "n",
    "categorical": "c",
    "exclude": "x",
    "keep": "k",
    "limits": "l",
}
WIDEST_NAME = 24
_CONTROLS = {flag: f"key {key}" for flag, key in (ROLE_KEYS | {"positive": "e"}).items()}
_CONTROLS |= dict.fromkeys(TYPED, "field above")
_PLACEHOLDERS = {"missing": "999; age=-1", "name": "file-outcome", "grouping": "auto or off"}


class ColumnGrid(Grid):
    """This lists the file's columns. Its keys act on the highlighted one."""

    BINDINGS = [
        *(Binding(key, f"screen.role({role!r})", show=False) for role, key in ROLE_KEYS.items()),
        Binding("e", "screen.other_event", show=False),
        Binding("a", "screen.accept_answers", show=False),
        Binding("enter", "screen.go_on", show=False),
    ]


class DataForm(Dialog[Scenario]):
    """The form reads the file again after every correction, and closes with the scenario that it previewed."""

    AUTO_FOCUS = "ColumnGrid"
    CSS = """
    DataForm {
        .frame { width: 120; height: 44; padding: 0; }
        #reading { layout: grid; grid-size: 6 3; grid-columns: 10 1fr 11 1fr 10 1fr; height: 3; }
        Label { text-style: bold; padding-left: 1; }
        #understood { height: 4; }
        #remarks { height: auto; max-height: 30%; padding: 0 1; border-top: solid $border-blurred; }
        #remarks.questions { max-height: 45%; }
        #understood.questions { height: 2; }
        #remarks:focus { border-top: double $border; }
        #roles { height: 1; }
    }
    """

    def __init__(self, path: Path, choices: Choices | None = None) -> None:
        super().__init__()
        self._path = path
        self._choices = choices or Choices()
        self._reader = Reader(path)
        self._understood = Understood()
        self._worker = LatestOnlyWorker(self, lambda problem: self._show(Understood(problem=problem)))
        self._headline = Caption(id="understood")
        self._grid = ColumnGrid()
        self._remarks = Static()

    def compose(self) -> ComposeResult:
        with self.frame(printable(self._path.name), "enter go on · tab fields and remarks · esc close"):
            with Container(id="reading"):
                for key in TYPED:
                    yield Label(key.capitalize())
                    yield field(self._choices.typed.get(key, ""), _PLACEHOLDERS.get(key, "automatic"), key)
            yield self._headline
            yield self._grid
            with VerticalScroll(id="remarks"):
                yield self._remarks
            yield Caption(id="roles")

    def on_mount(self) -> None:
        keys = {"outcome": "o", "event": "e"} | ROLE_KEYS
        legend = Text(" ").join(Text.assemble((key, "bold"), f" {role}") for role, key in keys.items())
        self.query_one("#roles", Caption).say(legend)
        self._read()

    def _read(self) -> None:
        choices = self._choices
        self._headline.say(Text("Reading…", "dim"))
        self._worker.run(lambda: self._reader.understand(choices), self._show)

    def _show(self, understood: Understood) -> None:
        has_new_columns = [each.name for each in understood.columns] != self._names
        self._understood = understood
        self._headline.say(self._verdict())
        summary = understood.file.full_summary() if understood.file else None
        if understood.stop:
            about = _about_questions(understood.stop)
            remarks = _questions(understood.stop)
        elif summary:
            about = _about_columns(summary)
            remarks = _remarks(summary)
        else:
            about = {}
            remarks = []
        choices = self._choices.within(understood.columns)
        roles: dict[str, list[str]] = {}
        for column, role in choices.roles:
            roles.setdefault(column, []).append(role)
        rows = [_row(each, roles.get(each.name, []), about) for each in understood.columns]
        self._grid.show(["column", "your choice", "missing", "read as"], rows, right=[2])
        if has_new_columns:
            two_valued = [place for place, each in enumerate(understood.columns) if each.values]
            self._grid.point_at(two_valued[-1] if two_valued and not summary else 0)
        if not understood.columns and "--sheet" in (understood.problem or "") and self._grid.has_focus:
            self.query_one("#sheet").focus()
        self.query("#remarks, #understood").set_class(bool(understood.stop), "questions")
        self._remarks.update(Text("\n".join(map(_with_controls, remarks))))
        self.query_one("#remarks").display = bool(remarks)

    @property
    def _names(self) -> list[str]:
        return [each.name for each in self._understood.columns]

    def _verdict(self) -> Text:
        if problem := self._understood.problem:
            return Text.assemble(("✗ ", "bold red"), _with_controls(problem))
        if stop := self._understood.stop:
            heading = Text.assemble((f"✗ {counted(len(stop.questions), 'open question')}, below.", "bold red"))
            if stop.obstacle:
                return heading
            proposal = shlex.join(flags_for(stop.changes))
            return Text.assemble(heading, press("", "a", "to accept what is proposed:"), "\n", printable(proposal))
        if not (file := self._understood.file):
            count = counted(len(self._understood.columns), "column")
            return press(f"{count}. Move to the one to predict, which has two values.", "enter", "to choose it.")
        size, outcome = describe_file(file)[:2]
        left_out = file.summary.left_out
        note = f" {counted(len(left_out), 'column')} left out." if left_out else ""
        text = Text.assemble((size, "bold"), note, "\n", outcome, "\n")
        return text + press("Correct what is wrong.", "enter", "to queue the run.")

    @on(Input.Changed)
    def _typed(self) -> None:
        typed = {line.id or "": line.value.strip() for line in self.query(Input) if line.value.strip()}
        if typed != self._choices.typed:
            self._choices = replace(self._choices, typed=typed)
            self._read()

    @on(Input.Submitted)
    def _back_to_columns(self) -> None:
        self._grid.focus()

    def action_role(self, role: str) -> None:
        """Give the highlighted column this role, or take it back."""
        if columns := self._understood.columns:
            self._choices = self._choices.within(columns).toggled(columns[self._grid.row].name, role)
            self._read()

    def action_other_event(self) -> None:
        """Make the outcome's other value the event."""
        if file := self._understood.file:
            positive: str | None = file.summary.other
        else:
            columns = self._understood.columns
            outcome = self._choices.within(columns).columns("outcome")
            values = next((each.values for each in columns if each.name in outcome), ())
            positive = next((value for value in reversed(values) if value != self._choices.positive), None)
        if positive:
            self._choices = replace(self._choices, positive=positive)
            self._read()

    def action_accept_answers(self) -> None:
        """Accept what is proposed for all open questions, unless the file is being read again."""
        if (stop := self._understood.stop) and not self._worker.is_busy:
            self._choices = self._choices.within(self._understood.columns).accepting(stop.changes)
            self.query_one("#decimal", Input).value = self._choices.typed.get("decimal", "")
            self._read()

    def action_go_on(self) -> None:
        """Accept the preview that is on the screen. With no outcome yet, choose the highlighted column."""
        if self._worker.is_busy:
            return
        if self._understood.scenario:
            self.dismiss(self._understood.scenario)
        elif not self._choices.within(self._understood.columns).columns("outcome"):
            self.action_role("outcome")


def _about_columns(summary: Summary) -> dict[str, tuple[Any, Any]]:
    """Give each column its count of missing values, and say how it is used."""
    about: dict[str, tuple[Any, Any]] = {
        each.name: (each.missing or "", describe_column(each)) for each in summary.columns
    }
    for each in summary.left_out:
        reason = "" if each.reason == "named in --exclude" else f": {printable(each.reason)}"
        about[each.name] = "", Text(f"left out{reason}", "italic")
    about[summary.outcome] = "", Text(printable(f"outcome: the event is {summary.event}"), "bold")
    if summary.group:
        about[summary.group] = "", Text(f"{summary.groups:,} groups", "bold")
    return about


def _about_questions(stop: OpenQuestions) -> dict[str, tuple[Any, Any]]:
    """Give each column the number of the question about it, and the proposed answer."""
    about: dict[str, tuple[Any, Any]] = {}
    for number, question in enumerate(stop.questions, start=1):
        keys = " and ".join(dict.fromkeys(f"--{answer.key}" for answer in question.answers))
        about |= dict.fromkeys(question.columns, ("", Text(f"question {number}: {keys}?", "bold")))
    return about


def _questions(stop: OpenQuestions) -> list[str]:
    lines = [f"{number}. {question.text}" for number, question in enumerate(stop.questions, start=1)]
    return [*lines, f"After that, {stop.obstacle}"] if stop.obstacle else lines


def _row(column: Surveyed, roles: list[str], about: dict[str, tuple[Any, Any]]) -> list[Any]:
    name = Text(printable(column.name))
    name.truncate(WIDEST_NAME, overflow="ellipsis")
    likely = f"{column.kind}: {', '.join(column.values)}" if column.values else column.kind
    return [name, ", ".join(roles), *about.get(column.name, ("", likely))]


def _remarks(summary: Summary) -> list[str]:
    return [*(f"Dropped {counted(each.rows, 'row')}: {each.reason}." for each in summary.dropped), *summary.remarks]


def _with_controls(message: str) -> str:
    """The reader's messages name flags, so each is followed by what stands for it here."""
    flags = rf"--({'|'.join(_CONTROLS)})\b(?: off\b)?"
    return re.sub(flags, lambda flag: f"{flag[0]} ({_CONTROLS[flag[1]]})", printable(message))
