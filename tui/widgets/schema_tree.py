"""Example queries, and the store's views with their documented columns."""

from dataclasses import dataclass

from rich.text import Text
from textual.binding import Binding
from textual.message import Message
from textual.widgets import Tree

from breakeven.store import schema
from breakeven.tui import example_queries


@dataclass(frozen=True)
class Item:
    """A node's `text` is a query to run, or a column's name to put in the editor."""

    meaning: Text
    text: str
    is_query: bool


class SchemaTree(Tree[Item]):
    """The tree is built from the views that this release defines, so it needs no store."""

    ICON_NODE, ICON_NODE_EXPANDED = "▸ ", "▾ "
    BINDINGS = [
        Binding("right", "unfold(True)", show=False),
        Binding("left", "unfold(False)", show=False),
    ]

    @dataclass
    class Explained(Message):
        """The cursor is on a new node, which has this meaning."""

        text: Text

    @dataclass
    class Picked(Message):
        """The user has chosen a query or a column."""

        text: str
        is_query: bool

    def __init__(self) -> None:
        super().__init__("Store")
        self.show_root = False
        self.show_guides = False
        self.auto_expand = False
        self.guide_depth = 2
        examples = self.root.add(Text("Examples", "bold"), expand=True)
        for title, query in example_queries.EXAMPLES.items():
            examples.add_leaf(Text(title), Item(Text("Enter runs this example."), query, is_query=True))
        views = self.root.add(Text("Views", "bold"), expand=True)
        for _, view in sorted(schema.views().items()):
            node = views.add(
                Text(view.name), Item(_meaning(view.name, view.summary), example_queries.peek(view.name), is_query=True)
            )
            for column, meaning in view.columns.items():
                node.add_leaf(Text(column), Item(_meaning(f"{view.name}.{column}", meaning), column, is_query=False))

    def on_mount(self) -> None:
        self.cursor_line = 1

    def action_unfold(self, is_open: bool) -> None:
        """Open or close the node at the cursor. Closing one that is not open moves to its parent."""
        if (node := self.cursor_node) is None:
            return
        if is_open:
            node.expand()
        elif node.children and node.is_expanded:
            node.collapse()
        elif node.parent is not self.root:
            self.move_cursor(node.parent)

    def on_tree_node_highlighted(self, event: Tree.NodeHighlighted[Item]) -> None:
        self.post_message(self.Explained(event.node.data.meaning if event.node.data else Text()))

    def on_tree_node_selected(self, event: Tree.NodeSelected[Item]) -> None:
        if item := event.node.data:
            self.post_message(self.Picked(item.text, item.is_query))
        else:
            event.node.toggle()


def _meaning(name: str, meaning: str) -> Text:
    return Text.assemble((name, "bold"), f": {meaning}")
