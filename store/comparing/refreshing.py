"""Keeping the table `comparisons` in step with the fits. Only studies whose fits have changed are compared again."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from breakeven.store.comparing.differences import Results, differences
from breakeven.store.comparing.errors import mean_of
from breakeven.store.comparing.limits import Floats
from breakeven.store.contents import columns_of, quoted
from breakeven.store.measures import MEASURES
from breakeven.store.schema import expand, literal

REVISION = 1  # raise it when the same fits would give other comparisons
_STUDIES_AT_ONCE = 50
_INFLUENCES = expand("""(
    SELECT scenario, method, family, n, seed, replication, own.measure, own.sums
    FROM (SELECT *, unnest(influences) AS own FROM {study_fits} WHERE influences IS NOT NULL)
)""")
Columns = dict[str, Any]  # NumPy arrays, by the names of a query's columns


def refresh(db: DuckDBPyConnection) -> None:
    """Bring the comparisons of every study up to date, and remove those of studies that are gone."""
    method = literal(f"{REVISION} {' '.join(MEASURES)}")
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE signatures AS
        SELECT scenario, {method} || ' ' || sum(hash(data_key, method_key, method, family, n, seed, replication, run))
            AS signature
        FROM {expand("{study_fits}")} GROUP BY scenario;
        DELETE FROM compared WHERE (scenario, signature) NOT IN (SELECT (scenario, signature) FROM signatures);
        DELETE FROM comparisons WHERE scenario NOT IN (SELECT scenario FROM compared);
        DELETE FROM signatures WHERE scenario IN (SELECT scenario FROM compared);
    """)
    stale = db.execute("""
        SELECT scenario, source, data_rows FROM current_definitions SEMI JOIN signatures USING (scenario)
    """).fetchall()
    for start in range(0, len(stale), _STUDIES_AT_ONCE):
        insert(db, list(_compare(db, stale[start : start + _STUDIES_AT_ONCE])))
    db.execute("INSERT INTO compared BY NAME FROM signatures; DROP TABLE temp.signatures")


def insert(db: DuckDBPyConnection, rows: list[dict[str, Any]]) -> None:
    """Add rows to the table `comparisons`. They go as JSON, since binding parameters would make DuckDB load pandas."""
    shape = literal(json.dumps([columns_of(db, "comparisons")]))
    db.execute(f"""
        INSERT INTO comparisons BY NAME
        SELECT unnest(entry) FROM (SELECT unnest(from_json({literal(json.dumps(rows))}, {shape})) AS entry)
    """)


def _compare(db: DuckDBPyConnection, studies: list[tuple[str, str, int | None]]) -> Iterator[dict[str, Any]]:
    """Yield the comparisons of some studies, each given by its name, its kind of source and its number of rows."""
    among = f"scenario IN ({', '.join(literal(name) for name, _, _ in studies)})"
    overlaps = dict(db.execute(f"SELECT scenario, overlap FROM split_overlap WHERE {among}").fetchall())
    by_mean = [measure for measure in MEASURES.values() if measure.better != "nearer"]
    values = ", ".join(f"coalesce({quoted(each.name)}, 'nan') AS {quoted(each.name)}" for each in by_mean)
    share = "coalesce(test_cases / test_rows, 0.5) AS event_share"
    fits = _by_scenario(db, f"replication, {share}, {values}", expand("{study_fits}"), among)
    distances = _by_scenario(db, "1 AS replication, measure, value", "seed_distances", among)
    influences = _by_scenario(db, "replication, measure, sums", _INFLUENCES, among)

    for name, source, data_rows in studies:
        overlap = overlaps[name]
        known: dict[str, Any] = {"overlap": np.nan if overlap is None else overlap, "data_rows": data_rows}
        if name not in fits:
            continue
        event_share = round(float(fits[name]["event_share"].mean()), 6)
        known["rarer_share"] = min(event_share, 1 - event_share)
        grid = _Grid(fits[name])
        for measure in MEASURES.values():
            if measure in by_mean:
                results = Results(
                    grid.arrange(fits[name], fits[name][measure.name]),
                    measure.better == "higher",
                    *grid.axes,
                    truths_are_drawn=source == "drawn",
                    influences=_arrange_influences(grid, _of_measure(influences.get(name), measure.name)),
                    **known,
                )
            elif own := _of_measure(distances.get(name), measure.name):
                own_grid = _Grid(own)
                results = Results(own_grid.arrange(own, own["value"]), False, *own_grid.axes, is_mean=False, **known)
            else:
                continue
            for row in differences(results):
                yield {"scenario": name, "measure": measure.name, **row}


def _by_scenario(db: DuckDBPyConnection, columns: str, source: str, among: str) -> dict[str, Columns]:
    """Read the rows of the methods that may lead, as arrays for each study."""
    found = db.execute(f"""
        SELECT scenario, method, family = 'ml' AS is_ml, n, seed, {columns}
        FROM {source} SEMI JOIN (SELECT * FROM contenders WHERE {among}) USING (scenario, method, n)
        WHERE {among} AND family <> 'baseline' ORDER BY scenario
    """).fetchnumpy()
    names = np.asarray(found["scenario"])
    starts = np.flatnonzero(np.concatenate([[len(names) > 0], names[1:] != names[:-1]]))
    return {
        names[start]: {column: array[start:end] for column, array in found.items()}
        for start, end in zip(starts, [*starts[1:], len(names)], strict=False)
    }


def _of_measure(rows: Columns | None, measure: str) -> Columns | None:
    """Select the rows of one measure, if there are any."""
    if rows is None or not (is_own := rows["measure"] == measure).any():
        return None
    return {column: array[is_own] for column, array in rows.items()}


class _Grid:
    """The seeds, replications, sizes and methods of a study's rows, as the axes of an array."""

    def __init__(self, rows: Columns) -> None:
        self._seeds = np.unique(rows["seed"])
        self._sizes = np.unique(rows["n"])
        self._methods, first = np.unique(rows["method"].astype(str), return_index=True)
        self._shape = (len(self._seeds), rows["replication"].max(), len(self._sizes), len(self._methods))
        self.axes = (self._sizes, self._methods.tolist(), np.asarray(rows["is_ml"])[first])

    def arrange(self, rows: Columns, values: Floats) -> Floats:
        """Put a value, or an array of values, from each row in its place. Places without a row get NaN."""
        seed = np.searchsorted(self._seeds, rows["seed"])
        size = np.searchsorted(self._sizes, rows["n"])
        method = np.searchsorted(self._methods, rows["method"].astype(str))
        arranged = np.full((*self._shape, *values.shape[1:]), np.nan)
        arranged[seed, rows["replication"] - 1, size, method] = values
        return arranged


def _arrange_influences(grid: _Grid, rows: Columns | None) -> Floats | None:
    """Arrange the stored sums as seeds × sums × sizes × methods, averaged over each seed's replications."""
    if rows is None:
        return None
    by_replication = grid.arrange(rows, np.array(rows["sums"].tolist(), dtype=float))
    return np.moveaxis(mean_of(by_replication, axis=1), -1, 1)
