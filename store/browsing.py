"""The queries behind the app's screens, with typed rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import mode
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from breakeven.store import old_queries as queries
from breakeven.store.old_queries import Label, Lead, Point, _select
from breakeven.store.schema import MEASURES, literal, views

MOST_FITS_LISTED = 20_000


class SeedMean(NamedTuple):
    method: str
    seed: int
    n: int
    value: float | None


class Confusion(NamedTuple):
    catalog: str
    measure_a: str
    measure_b: str
    pattern_a: str
    pattern_b: str
    scenarios: int


class Pair(NamedTuple):
    scenario: str
    measure: str
    pattern: str | None
    exploratory: str
    exploratory_pattern: str | None
    complete: bool


class Typical(NamedTuple):
    catalog: str
    measure: str
    pattern: str
    scenario: str


class Scoring(NamedTuple):
    scenario: str
    catalog: str
    headline: str
    threshold: float


class Fit(NamedTuple):
    seed: int
    replication: int
    status: str
    remark: str | None
    seconds: float
    params: str
    measures: dict[str, Any]


@dataclass(frozen=True)
class Census:
    """Every scenario's pattern, and the views that build on those."""

    measures: Sequence[str] = ()
    labels: Sequence[Label] = ()
    confusion: Sequence[Confusion] = ()
    pairs: Sequence[Pair] = ()
    typical: Sequence[Typical] = ()
    scorings: Sequence[Scoring] = ()

    def headline(self, catalog: str) -> str:
        """The commonest headline measure of a stored catalog."""
        return mode(row.headline for row in self.scorings if row.catalog == catalog)

    def thresholds(self, catalog: str) -> list[float]:
        return [row.threshold for row in self.scorings if row.catalog == catalog]


def curves_and_leads(db: DuckDBPyConnection, scenario: str, measure: str) -> tuple[list[Point], list[Lead]]:
    """The fits are read once, into a table that hides `curves` from the SQL of `leads`."""
    wanted = f"scenario = {literal(scenario)} AND measure = {literal(measure)}"
    db.execute(f"CREATE TEMP TABLE curves AS SELECT * FROM curves WHERE {wanted}")
    try:
        points = queries.curves(db, scenario, measure)
        return points, _select(db, Lead, f"({views()['leads'].sql})", "n", {"scenario": scenario}) if points else []
    finally:
        db.execute("DROP TABLE temp.curves")


def seed_means(db: DuckDBPyConnection, scenario: str, measure: str) -> list[SeedMean]:
    return _select(db, SeedMean, "seed_means", "method, seed, n", {"scenario": scenario, "measure": measure})


def fits_at(db: DuckDBPyConnection, scenario: str, method: str, n: int) -> list[Fit]:
    rows = db.execute(f"""
        SELECT seed, replication, status, coalesce(cause, notes), seconds, params, {", ".join(MEASURES)}
        FROM replications WHERE scenario = {literal(scenario)} AND method = {literal(method)} AND n = {int(n)}
        ORDER BY seed, replication LIMIT {MOST_FITS_LISTED}
    """).fetchall()
    return [Fit._make((*row[:6], dict(zip(MEASURES, row[6:], strict=True)))) for row in rows]


def latest_scenario(db: DuckDBPyConnection, among: Sequence[str]) -> str | None:
    """The one that gained a fit last."""
    rows = db.execute(f"""
        SELECT scenario
        FROM (SELECT data_key, method_key, max(rowid) AS latest FROM fits GROUP BY ALL)
        JOIN scenario_methods USING (data_key, method_key)
        WHERE scenario IN ({", ".join(map(literal, among))})
        ORDER BY latest DESC, scenario LIMIT 1
    """).fetchall()
    return rows[0][0] if rows else None


def crossed_measures() -> list[str]:
    """The measures that the view `pattern_confusion` sets against each other."""
    return [measure for measure in MEASURES if literal(measure) in views()["pattern_confusion"].sql]


def census(db: DuckDBPyConnection, measures: Sequence[str]) -> Census:
    """For the given measures and every stored scenario's headline.

    Labelling reads every fit, so it is done once, into a table that hides `patterns` from the other views' SQL.
    """
    scorings = _select(db, Scoring, "current_definitions", "scenario")
    measures = tuple(dict.fromkeys([*measures, *(row.headline for row in scorings)]))
    # With `measure IN (...)`, DuckDB would work out the other measures too.
    chosen = " UNION ALL ".join(f"SELECT * FROM patterns WHERE measure = {literal(name)}" for name in measures)
    db.execute(f"CREATE TEMP TABLE patterns AS {chosen}")
    try:
        return Census(
            measures,
            queries.labels(db),
            _select(db, Confusion, f"({views()['pattern_confusion'].sql})", "ALL"),
            _select(db, Pair, f"({views()['pattern_pairs'].sql})", "length(scenario), scenario"),
            _select(db, Typical, f"({views()['typical_scenarios'].sql})", "ALL"),
            scorings,
        )
    finally:
        db.execute("DROP TABLE temp.patterns")


@contextmanager
def drivers_once(db: DuckDBPyConnection, catalog: str, measure: str) -> Iterator[None]:
    """Meanwhile `drivers` and `driver_levels` read one table of this catalog's answers, and not every fit again."""
    wanted = f"catalog = {literal(catalog)} AND measure = {literal(measure)}"
    db.execute(f"CREATE TEMP TABLE drivers AS SELECT * FROM drivers WHERE {wanted}")
    db.execute(f"CREATE TEMP VIEW driver_levels AS {views()['driver_levels'].sql}")
    try:
        yield
    finally:
        db.execute("DROP VIEW temp.driver_levels; DROP TABLE temp.drivers")


def peek(view: str) -> str:
    return f"SELECT * FROM {view} LIMIT 1000"


EXAMPLES = {
    "Patterns": """\
SELECT catalog, measure, pattern, count(*) AS scenarios
FROM patterns
WHERE pattern IS NOT NULL
GROUP BY ALL ORDER BY ALL""",
    "One set of curves": """\
SELECT n, mean, method, se
FROM curves
WHERE scenario = (SELECT min(scenario) FROM scenarios)
  AND measure = 'accuracy'
ORDER BY method, n""",
    "Where ML last trails": """\
SELECT scenario, max(n) FILTER (leader = 'regression') AS last_behind, max(n) AS largest
FROM leads
WHERE measure = 'accuracy'
GROUP BY ALL ORDER BY last_behind NULLS FIRST, scenario""",
    "Lead by depth": """\
SELECT n, avg(ml - regression) AS ml_lead, 'depth ' || interaction_depth AS depth
FROM leads JOIN scenarios USING (scenario)
WHERE measure = 'accuracy'
GROUP BY ALL ORDER BY depth, n""",
    "Unlike the thesis": """\
SELECT scenario, measure, pattern, published_pattern, complete
FROM patterns
WHERE pattern <> published_pattern
ORDER BY ALL""",
    "Tuning choices": """\
SELECT method, n, params, count(*) AS fits
FROM replications
WHERE params <> '{}'
GROUP BY ALL ORDER BY fits DESC LIMIT 200""",
    "Time per fit": """\
SELECT n, avg(seconds) AS seconds, method
FROM replications
GROUP BY ALL ORDER BY method, n""",
}
