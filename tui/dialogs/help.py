"""Help for the current screen, with its keys taken from the bindings in force."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Input, Static, TextArea, Tree

from breakeven.tui.dialogs.dialog import Dialog

_UNLISTED = ("screen.copy_text", "app.focus_next", "app.focus_previous")


class Offer(NamedTuple):
    """An offer is something that a key does now, worded for the help and the command palette."""

    keys: str
    meaning: str
    action: tuple[str, DOMNode]
    is_command: bool  # whether the palette lists it


def offered_bindings(screen: Screen[Any]) -> list[Offer]:
    """List what can be done now, less the keys for typing and scrolling."""
    offers: dict[str, Offer] = {}
    for node, binding, enabled, _ in screen.active_bindings.values():
        is_ours = not isinstance(node, Input | TextArea | Tree | VerticalScroll) and not binding.system
        if is_ours and enabled and binding.description and binding.action not in _UNLISTED:
            is_command = binding.action != "command_palette"
            meaning = binding.tooltip or binding.description
            offer = Offer(screen.app.get_key_display(binding), meaning, (binding.action, node), is_command)
            offers.setdefault(binding.action, offer)
    return list(offers.values())


class Help(Dialog[None]):
    """This dialog shows a screen's explanation above the table of its keys."""

    BINDINGS = [Binding("question_mark,f1,q", "close", "Close")]

    def __init__(self, title: str, text: str, offers: Sequence[Offer]) -> None:
        super().__init__()
        self._heading = title
        self._text = text
        self._offers = offers

    def compose(self) -> ComposeResult:
        keys = Table.grid(padding=(0, 2))
        keys.add_column(justify="right", style="bold")
        for offer in self._offers:
            keys.add_row(Text(offer.keys), Text(offer.meaning))
        keys.add_row("tab", "Go to the next part of the screen")
        text = Text(self._text + "\n")
        text.highlight_regex(r"(?m)^  \S+(?: \S+)*(?=  )", "bold")
        with self.frame(f"Help: {self._heading}", "↑↓ scroll · esc close"), VerticalScroll():
            yield Static(text)
            yield Static(keys)
