"""Tables, code and whole charts as Rich text, for the command line and the app."""

from collections.abc import Iterable, Iterator, Mapping

from rich.text import Text

from breakeven.engine.printable import printable
from breakeven.engine.render import chart
from breakeven.engine.render.parts import Chart, Code, Table


def unwrapped(lines: Iterable[str]) -> Text:
    """Join lines that stay whole however narrow the terminal is."""
    return Text("\n".join(lines), no_wrap=True, overflow="ignore")


def heading(title: str) -> Text:
    """Set a title in bold, after a blank line."""
    return Text("\n" + printable(title), "bold")


def table_texts(table: Table) -> Iterator[Text]:
    """Give a table's title, rows and note. An empty table gives nothing."""
    if table.rows:
        yield heading(table.title)
        yield unwrapped(table.lines())
        if table.note:
            yield Text(printable(table.note), "dim")


def code_text(code: Code) -> Text:
    """Give the lines as they are, under their title."""
    return Text.assemble((code.title, "bold"), "\n", code.text, no_wrap=True, overflow="ignore")


def chart_texts(drawn: Chart, styles: Mapping[str, chart.Style], width: int, height: int) -> Iterator[Text]:
    """Draw one panel under the other, each with its legend."""
    styles = chart.styles_for(drawn.families) | dict(styles)  # a line such as "treat all" belongs to no method
    for panel in drawn.panels:
        if lines := chart.lines_of(panel.marks, styles):
            yield heading(f"{panel.y.label or drawn.y_label} by {panel.x.label or drawn.x_label}")
            yield chart.draw(lines, width, height, log_x=bool(panel.x.sizes), round_x=True)
            yield chart.legend(lines)
