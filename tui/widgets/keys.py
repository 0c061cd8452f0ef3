"""The footer: the keys in force. Textual's own mounts a widget for each, which slows every change of focus."""

from rich.style import Style
from rich.text import Text
from textual import events

from breakeven.tui.widgets.canvas import Canvas


class Keys(Canvas):
    COMPONENT_CLASSES = {"keys--key"}

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.show(self._draw), immediate=True)
        self.show(self._draw)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self.show(self._draw)

    def _draw(self, width: int, _: int) -> Text:
        """The app's keys stand on the right, and those of the screen that do not fit are left to the help."""
        look, left, right, seen = self.get_component_rich_style("keys--key"), Text(), Text(), set()
        items = []
        for node, binding, enabled, _tooltip in self.screen.active_bindings.values():
            if binding.show and enabled and binding.action not in seen:
                seen.add(binding.action)
                key = self.app.get_key_display(binding)
                item = Text.assemble(" ", (key, look), f" {binding.description} ")
                item.stylize(Style(meta={"key": binding.key}))
                if node is self.app:
                    right += item
                else:
                    items.append((node is not self.screen, item))
        for _is_local, item in sorted(items, key=lambda each: each[0]):
            if left.cell_len + item.cell_len + right.cell_len <= width:
                left += item
        return left.append(" " * (width - left.cell_len - right.cell_len)).append_text(right)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
