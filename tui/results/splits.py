"""Medians and ranges over the splits of a data set."""

from collections.abc import Iterator

from duckdb import DuckDBPyConnection
from rich.text import Text
from textual.binding import Binding

from breakeven.engine.display.splits import split_table
from breakeven.tui.findings import Findings
from breakeven.tui.results.shown import Shown
from breakeven.tui.results.written import Written
from breakeven.tui.widgets.sheet import Part, unwrapped


class Splits(Written[list[str]]):
    TITLE = "Splits"
    HAS_VERDICT = True
    BINDINGS = [
        Binding("comma", "size(-1)", "Smaller size", show=False),
        Binding("full_stop", "size(1)", "Larger size", show=False),
    ]

    def applies(self, findings: Findings) -> bool:
        return findings.is_real or findings.has_one_size

    def comes_first(self, findings: Findings) -> bool:
        return findings.has_one_size

    def depends_on(self, shown: Shown) -> int:
        return shown.n

    def read(self, db: DuckDBPyConnection, findings: Findings, shown: Shown) -> list[str]:
        return split_table(db, findings.scenario, findings.nearest_size(shown.n))

    def parts(self, findings: Findings, read: list[str]) -> Iterator[Part]:
        yield Text("".join(read[:1]), "bold")
        yield unwrapped(read[1:])
