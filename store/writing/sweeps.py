"""The view `sweeps`, whose columns depend on the factors that the store holds."""

from duckdb import DuckDBPyConnection

from breakeven.store.contents import quoted
from breakeven.store.schema import literal, views


def update_view(db: DuckDBPyConnection) -> None:
    """Give the view a column for each factor, of the narrowest type that holds all its values."""
    factors = db.execute("""
        SELECT factor, CASE
            WHEN bool_and(regexp_full_match(value, '-?[0-9]{1,18}')) THEN 'BIGINT'
            WHEN count(number) = count(value) THEN 'DOUBLE'
            WHEN bool_and(lower(value) IN ('true', 'false')) THEN 'BOOLEAN'
            ELSE 'VARCHAR'
        END
        FROM factors GROUP BY factor ORDER BY factor
    """).fetchall()
    view = views()["sweeps"]
    columns = list(view.columns)
    taken = {"", *view.columns}
    for factor, kind in factors:
        name = factor
        while name.lower() in taken:  # DuckDB's names ignore case
            name += "_"
        taken.add(name.lower())
        columns.append(f"max(CASE factor WHEN {literal(factor)} THEN value END)::{kind} AS {quoted(name)}")
    query = view.sql.replace(", ".join(view.columns), ", ".join(columns), 1)
    db.execute(f"CREATE OR REPLACE VIEW sweeps AS {query}")
    db.execute(f"COMMENT ON VIEW sweeps IS {literal(view.summary)}")
