"""Every stored scenario's pattern, and the views that build on those."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

from duckdb import DuckDBPyConnection

from breakeven.store import queries
from breakeven.store.rows import Confusion, Definition, Label, Pair, Typical
from breakeven.store.schema import literal, views

CROSSED_MEASURES = ("accuracy", "sensitivity", "specificity")  # those of the view `pattern_confusion`
_VIEWS_OF_PATTERNS = ("pattern_confusion", "pattern_pairs", "typical_scenarios")


@dataclass(frozen=True)
class Census:
    """All that the Patterns screen shows, read at one moment."""

    measures: Sequence[str] = ()
    labels: Sequence[Label] = ()
    confusion: Sequence[Confusion] = ()
    pairs: Sequence[Pair] = ()
    typical: Sequence[Typical] = ()
    definitions: Sequence[Definition] = ()

    def headline(self, catalog: str) -> str:
        """Give the commonest headline measure of a stored catalog."""
        return mode(row.headline for row in self.definitions if row.catalog == catalog)

    def thresholds(self, catalog: str) -> list[float]:
        """Give the threshold of each of a catalog's stored scenarios."""
        return [row.threshold for row in self.definitions if row.catalog == catalog]


def take_census(db: DuckDBPyConnection, measures: Sequence[str]) -> Census:
    """Label every scenario for the given measures and for every stored scenario's headline.

    Labelling reads every fit, so it is done once, into a temporary table that the other views read meanwhile.
    """
    definitions = queries.definitions(db)
    measures = tuple(dict.fromkeys([*measures, *(row.headline for row in definitions.values())]))
    # With `measure IN (...)`, DuckDB would work out the other measures too.
    chosen = " UNION ALL ".join(f"SELECT * FROM patterns WHERE measure = {literal(name)}" for name in measures)
    db.execute(f"CREATE TEMP TABLE patterns AS {chosen}")
    try:
        for name in _VIEWS_OF_PATTERNS:
            db.execute(f"CREATE TEMP VIEW {name} AS {views()[name].sql}")
        return Census(
            measures,
            [label for own in queries.labels(db, definitions, None).values() for label in own],
            queries.confusion(db, None),
            queries.pairs(db),
            queries.typical(db, None, None),
            list(definitions.values()),
        )
    finally:
        for name in _VIEWS_OF_PATTERNS:
            db.execute(f"DROP VIEW IF EXISTS temp.{name}")
        db.execute("DROP TABLE temp.patterns")
