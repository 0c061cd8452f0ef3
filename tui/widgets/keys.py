"""The footer: the keys in force. Textual's own mounts a widget for each, which slows every change of focus."""

from rich.style import Style
from rich.text import Text
from textual import events

from breakeven.tui.widgets.canvas import Canvas


class Keys(Canvas):
    """The footer lists the keys in force, and a click on one presses it."""

    COMPONENT_CLASSES = {"keys--key"}

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.show(self._draw), immediate=True)
        self.show(self._draw)

    def notify_style_update(self) -> None:
        """Draw the keys again in the new theme's colours."""
        super().notify_style_update()
        self.show(self._draw)

    def _draw(self, width: int, _: int) -> Text:
        """The app's keys stand on the right, and those of the screen that do not fit are left to the help."""
        look = self.get_component_rich_style("keys--key")
        left, right = Text(), Text()
        seen = set()
        of_screen, of_widgets = [], []
        for node, binding, enabled, _tooltip in self.screen.active_bindings.values():
            if binding.show and enabled and binding.action not in seen:
                seen.add(binding.action)
                key = self.app.get_key_display(binding)
                item = Text.assemble(" ", (key, look), f" {binding.description} ")
                item.stylize(Style(meta={"key": binding.key}))
                if node is self.app:
                    right += item
                elif node is self.screen:
                    of_screen.append(item)
                else:
                    of_widgets.append(item)
        for item in of_screen + of_widgets:
            if left.cell_len + item.cell_len + right.cell_len <= width:
                left += item
        return left.append(" " * (width - left.cell_len - right.cell_len)).append_text(right)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
