"""Asking for one line of text."""

from textual.app import ComposeResult
from textual.widgets import Input

from breakeven.tui.dialogs.dialog import Dialog, field


class Prompt(Dialog[str]):
    """The prompt closes with the typed text, which cannot be blank."""

    def __init__(self, title: str, value: str) -> None:
        super().__init__()
        self._heading = title
        self._value = value

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "enter confirm · esc close"):
            yield field(self._value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value.strip():
            self.dismiss(event.value.strip())
