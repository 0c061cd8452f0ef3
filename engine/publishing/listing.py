"""What can be exported, and as which files. This does not import matplotlib."""

from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from breakeven.engine.analysis.results import open_studies
from breakeven.engine.exhibits.exhibit import Exhibit
from breakeven.engine.exhibits.registry import every_exhibit
from breakeven.store import exporting, schema

SUFFIXES = {
    "figure": (".pdf", ".svg", ".png"),
    "table": (".md", ".tex"),
    "view": (".csv", ".parquet"),
    "text": (".txt",),
}


class Item(NamedTuple):
    """One thing that `engine export` can write."""

    kind: str  # a key of SUFFIXES
    name: str
    about: str

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The file suffixes in which this item can be written."""
        return SUFFIXES[self.kind]


def items_of(exhibits: Sequence[Exhibit]) -> list[Item]:
    """List the exhibits' figures, then their tables, then their texts."""
    items = [Item("figure", each.name, each.about_chart) for each in exhibits]
    items += [Item("table", each.name, each.about_tables) for each in exhibits]
    items += [Item("text", each.name, each.about_text) for each in exhibits]
    return [item for item in items if item.about]


def exportable(db: DuckDBPyConnection, targets: Sequence[str] = ()) -> list[Item]:
    """List what the store can give for these scenarios or catalogs. Without targets, list its views."""
    items = []
    if targets:
        studies = open_studies(db, targets)
        exhibits = [each for each in every_exhibit() if each.needs.is_met(studies)]
        crowded = {each.name for each in exhibits if not each.has_room_for(studies)}
        items = [item for item in items_of(exhibits) if item.kind != "figure" or item.name not in crowded]
    for name, columns in exporting.relations(db).items():
        can_be_cut = "scenario" in columns or "catalog" in columns or name == "inference"
        if name in schema.views() and (can_be_cut or not targets):
            items.append(Item("view", name, schema.views()[name].summary.partition(". ")[0].removesuffix(".")))
    return items
