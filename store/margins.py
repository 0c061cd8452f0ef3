"""Reading a store's answers against other margins than those that are stored. The store's file is not changed."""

from collections.abc import Mapping

from duckdb import DuckDBPyConnection

from breakeven.store import schema
from breakeven.store.queries import among
from breakeven.store.schema import literal

_BUILT_ON_ANSWERS = ("drivers", "driver_levels")


def use_margins(db: DuckDBPyConnection, measure: str, margins: Mapping[str, float]) -> None:
    """Make this connection judge each of these scenarios, in this measure, against the margin given for it."""
    of_measure = f"measure = {literal(measure)}"
    stored = dict(db.execute(f"SELECT scenario, margin FROM answers WHERE {of_measure}").fetchall())
    changed = {name: margin for name, margin in margins.items() if stored.get(name, margin) != margin}
    if not changed:
        return
    views = schema.views()
    parts = [f"SELECT * FROM (\n{views['answers'].sql}\n) WHERE NOT ({of_measure} AND {among('scenario', changed)})"]
    for margin in set(changed.values()):
        names = [name for name, own in changed.items() if own == margin]
        parts.append(f"SELECT * FROM answers_for({literal(margin)}) WHERE {of_measure} AND {among('scenario', names)}")
    db.execute(f"CREATE OR REPLACE TEMP VIEW answers AS {' UNION ALL '.join(parts)}")
    for name in _BUILT_ON_ANSWERS:
        db.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS {views[name].sql}")
