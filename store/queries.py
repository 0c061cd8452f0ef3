"""The one reader of the store. Each query is written once, and gives the typed rows of `store.rows`.

A query that takes `names` gives a list of rows for each of those scenarios. A view costs little more for a catalog
than for one scenario, so ask for all of them at once.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TypeVar

from duckdb import DuckDBPyConnection

from breakeven.store import rows
from breakeven.store.measures import MEASURES
from breakeven.store.rows import Definition
from breakeven.store.schema import expand, literal

Row = TypeVar("Row")
Names = Collection[str]
ByScenario = dict[str, list[Row]]

FEWEST_SEEDS = int(expand("{fewest_seeds}"))
CALIBRATED_WITHIN = float(expand("{calibrated_within}"))
MOST_FITS_LISTED = 20_000


def among(column: str, names: Names) -> str:
    """Write the condition that a column has one of these values."""
    return f"{column} IN ({', '.join(map(literal, names))})" if names else "false"


def _conditions(equal: Mapping[str, object]) -> str:
    # Literals, not parameters: binding a parameter makes DuckDB import pandas, which takes longer than the query.
    conditions = [f"{column} = {literal(value)}" for column, value in equal.items() if value is not None]
    return " AND ".join(conditions) or "true"


def _columns(row: Any) -> str:
    return ", ".join(row._fields)


def select(db: DuckDBPyConnection, row: Callable[..., Row], source: str, order: str, **equal: object) -> list[Row]:
    """Read the columns that `row` names, where each column in `equal` has its value. None stands for any value."""
    query = f"SELECT {_columns(row)} FROM {source} WHERE {_conditions(equal)} ORDER BY {order}"
    return [row(*values) for values in db.execute(query).fetchall()]


def _by_scenario(
    db: DuckDBPyConnection, row: Callable[..., Row], source: str, names: Names, order: str = "ALL", **equal: object
) -> ByScenario[Row]:
    where = f"{among('scenario', names)} AND {_conditions(equal)}"
    query = f"SELECT scenario AS own, {_columns(row)} FROM {source} WHERE {where} ORDER BY {order}"
    found: ByScenario[Row] = {name: [] for name in names}
    for name, *values in db.execute(query).fetchall():
        found[name].append(row(*values))
    return found


# Results


def curves(db: DuckDBPyConnection, names: Names, measure: str) -> ByScenario[rows.Point]:
    """Read a point for each method and size, with regression first and sizes ascending."""
    return _by_scenario(db, rows.Point, "curves", names, "family DESC, method, n", measure=measure)


def ceilings(db: DuckDBPyConnection, names: Names, measure: str) -> ByScenario[rows.Ceiling]:
    """Read what the true risks achieve. A scenario with no known truth has no row."""
    return _by_scenario(db, rows.Ceiling, "ceilings", names, measure=measure)


def seed_means(db: DuckDBPyConnection, names: Names, measure: str) -> ByScenario[rows.SeedMean]:
    """Read each seed's mean over its replications, for every method and size."""
    return _by_scenario(db, rows.SeedMean, "seed_means", names, measure=measure)


def leads(db: DuckDBPyConnection, names: Names, measure: str) -> ByScenario[rows.Lead]:
    """Read each family's best method at each size, from the smallest size up."""
    return _by_scenario(db, rows.Lead, "leads", names, "n", measure=measure)


def differences(db: DuckDBPyConnection, names: Names, measure: str) -> ByScenario[rows.Difference]:
    """Read the gain of machine learning with its interval and band, from the smallest size up."""
    return _by_scenario(db, rows.Difference, "differences", names, "n", measure=measure)


def break_evens(db: DuckDBPyConnection, names: Names, measure: str) -> ByScenario[rows.BreakEven]:
    """Read where the lead changes hands for the last time, with the band's verdict."""
    return _by_scenario(db, rows.BreakEven, "break_even", names, measure=measure)


def answers(db: DuckDBPyConnection, names: Names, measure: str, margin: float) -> ByScenario[rows.Answer]:
    """Read which of the four answers holds against this margin, whatever margin is stored."""
    return _by_scenario(db, rows.Answer, f"answers_for({literal(margin)})", names, measure=measure)


def truth_break_evens(db: DuckDBPyConnection, names: Names, measure: str) -> ByScenario[rows.TruthBreakEven]:
    """Read the break-even size under each seed's own truth, in the order of the seeds."""
    return _by_scenario(db, rows.TruthBreakEven, "truth_break_evens", names, "seed", measure=measure)


def sizes_needed(db: DuckDBPyConnection, names: Names, target: rows.Target | None) -> ByScenario[rows.SizeNeeded]:
    """Find the sizes for the given target, or else for the default ones."""
    source = "sizes_needed"
    if target:
        macro = "sizes_needed_within" if target.of_ceiling else "sizes_needed_for"
        source = f"{macro}({literal(target.measure)}, {literal(target.value)})"
    return _by_scenario(db, rows.SizeNeeded, source, names, "of_ceiling, measure, family DESC, method, assurance DESC")


def roc_curves(db: DuckDBPyConnection, names: Names, n: int) -> ByScenario[rows.RocPoint]:
    """Read each method's mean ROC curve at one size, in the order in which it is drawn."""
    return _by_scenario(db, rows.RocPoint, "roc_curves", names, "family DESC, method, false_positive_rate", n=n)


def calibration_curves(db: DuckDBPyConnection, names: Names, n: int) -> ByScenario[rows.CalibrationPoint]:
    """Read each method's observed and predicted risks at one size, by tenths of risk."""
    return _by_scenario(db, rows.CalibrationPoint, "calibration_curves", names, "family DESC, method, tenth", n=n)


def decision_curves(db: DuckDBPyConnection, names: Names, n: int) -> ByScenario[rows.DecisionPoint]:
    """Read each method's net benefit at one size, from the lowest threshold up."""
    return _by_scenario(db, rows.DecisionPoint, "decision_curves", names, "family DESC, method, threshold", n=n)


def with_decision_curves(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.CurveCount]:
    """Count the fits that have a decision curve, which costs much less than reading the curves."""
    counts = (
        "(SELECT scenario, method, n, count(*) AS fits FROM {study_fits} WHERE net_benefits IS NOT NULL GROUP BY ALL)"
    )
    return _by_scenario(db, rows.CurveCount, expand(counts), names)


def events(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.Events]:
    """Find the expected events at each size. They are unknown until a simulated study has a fit."""
    return _by_scenario(db, rows.Events, "(FROM expected_events WHERE events IS NOT NULL)", names, "n")


def split_summary(db: DuckDBPyConnection, names: Names, n: int) -> ByScenario[rows.Spread]:
    """Read each method's medians and ranges over the splits, at one size."""
    return _by_scenario(db, rows.Spread, "split_summary", names, "method", n=n)


def labels(db: DuckDBPyConnection, names: Names, measure: str | None) -> ByScenario[rows.Label]:
    """Find the patterns for one measure, or with None for every measure."""
    return _by_scenario(db, rows.Label, "patterns", names, measure=measure)


def firmness(db: DuckDBPyConnection, names: Names, measure: str) -> ByScenario[rows.Firmness]:
    """Read how often each scenario's pattern recurs when its seeds are resampled."""
    return _by_scenario(db, rows.Firmness, "pattern_firmness", names, measure=measure)


def drivers(db: DuckDBPyConnection, names: Names, measure: str) -> ByScenario[rows.Driver]:
    """Read each scenario's answer beside its settings."""
    return _by_scenario(db, rows.Driver, "drivers", names, measure=measure)


def factors(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.Factor]:
    """Read the value that each factor of a sweep has in each scenario."""
    return _by_scenario(db, rows.Factor, "factors", names)


def recovery(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.Rate]:
    """Read how often each method finds each true term, by size and scoring rule."""
    return _by_scenario(db, rows.Rate, "recovery", names, "method, n, term_number, rule")


def found_terms(db: DuckDBPyConnection, names: Names, n: int | None) -> ByScenario[rows.Found]:
    """Find the terms of each method and size, the most frequent first."""
    return _by_scenario(db, rows.Found, "found_interactions", names, "method, n, found_in DESC, covariates, term", n=n)


def models(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.Model]:
    """Find the tree or rule of each seed's first replication."""
    return _by_scenario(db, rows.Model, "(SELECT * FROM found_fits WHERE model IS NOT NULL)", names, "method, n, seed")


def levels(db: DuckDBPyConnection, catalog: str, measure: str) -> list[rows.Level]:
    """Read a catalog's results, counted by the levels of each setting."""
    return select(db, rows.Level, "driver_levels", "setting, number, level", catalog=catalog, measure=measure)


def confusion(db: DuckDBPyConnection, catalog: str | None) -> list[rows.Confusion]:
    """Read the counts of scenarios by their patterns on two measures, in one catalog or in all."""
    return select(db, rows.Confusion, "pattern_confusion", "ALL", catalog=catalog)


def typical(db: DuckDBPyConnection, catalog: str | None, measure: str | None) -> list[rows.Typical]:
    """Read the median scenario of each pattern. None stands for every catalog, or every measure."""
    return select(db, rows.Typical, "typical_scenarios", "ALL", catalog=catalog, measure=measure)


def pairs(db: DuckDBPyConnection) -> list[rows.Pair]:
    """Read each in-depth scenario's pattern beside that of its exploratory twin."""
    return select(db, rows.Pair, "pattern_pairs", "length(scenario), scenario")


def inference(db: DuckDBPyConnection, name: str) -> list[rows.InferenceRow]:
    """Find the latest odds ratios under a name, the intercept first."""
    return select(db, rows.InferenceRow, "inference", "place", name=name)


def inference_names(db: DuckDBPyConnection) -> list[str]:
    """List the names under which odds ratios are stored."""
    return [name for (name,) in db.execute("SELECT DISTINCT name FROM inferences ORDER BY name").fetchall()]


# What was run


def definitions(db: DuckDBPyConnection) -> dict[str, Definition]:
    """Read the definition that each name stands for now."""
    return {row.scenario: row for row in select(db, Definition, "current_definitions", "scenario")}


def bases(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.Basis]:
    """Read what each scenario's seeds stand for, and how far its splits overlap."""
    return _by_scenario(db, rows.Basis, "current_definitions JOIN split_overlap USING (scenario)", names)


def basis(db: DuckDBPyConnection, scenario: str) -> rows.Basis | None:
    """Read one scenario's row of `bases`, or give None if it has none."""
    return next(iter(bases(db, [scenario])[scenario]), None)


def progress(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.Progress]:
    """Read how many of each study's planned fits are stored."""
    return _by_scenario(db, rows.Progress, "progress", names)


def seed_counts(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.SeedCount]:
    """Count the seeds that each study asked for at each size, whether or not they are fitted yet."""
    source = "(SELECT scenario, n, count(DISTINCT seed) AS seeds FROM study_points GROUP BY ALL)"
    return _by_scenario(db, rows.SeedCount, source, names)


def truths(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.Truth]:
    """Read each truth's prevalence, and the share of it that the regression formula cannot express."""
    return _by_scenario(db, rows.Truth, "scenarios", names)


def failures(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.Failure]:
    """Read the counts of failed fits by method, size and cause."""
    return _by_scenario(db, rows.Failure, "failures", names)


def methods_run(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.MethodRun]:
    """Read the methods that have at least one fit in each study, with regression first."""
    source = "scenario_methods SEMI JOIN replications USING (scenario, method)"
    return _by_scenario(db, rows.MethodRun, source, names, "family DESC, method")


def counts(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.Count]:
    """Count the fits and failures of each method and size, and find their smallest and largest test set."""
    source = f"""(
        SELECT
            scenario, method, family, n, count(*) AS fits, count(CASE WHEN status <> 'ok' THEN 1 END) AS failed,
            min(test_rows) AS fewest_test_rows, max(test_rows) AS most_test_rows
        FROM {expand("{study_fits}")} GROUP BY ALL
    )"""
    return _by_scenario(db, rows.Count, source, names)


def notes(db: DuckDBPyConnection, names: Names) -> list[rows.Note]:
    """Count the notes on successful fits. A fit that scenarios share counts in each."""
    source = f"""(
        SELECT method, notes, count(*) AS fits FROM replications
        WHERE {among("scenario", names)} AND status = 'ok' AND notes <> '' GROUP BY ALL
    )"""
    return select(db, rows.Note, source, "ALL")


def blocks(db: DuckDBPyConnection, names: Names) -> ByScenario[rows.Block]:
    """Describe each scenario's stored fits as full grids that do not overlap, the largest first."""
    source = f"""(
        WITH by_seed AS (
            SELECT scenario, method, n, seed, max(replication) AS replications, count(*) = max(replication) AS whole
            FROM replications WHERE {among("scenario", names)} GROUP BY scenario, method, n, seed
        ), by_size AS (
            SELECT scenario, method, n, replications, whole, list_sort(list(seed)) AS seeds FROM by_seed GROUP BY ALL
        ), by_method AS (
            SELECT scenario, method, seeds, replications, whole, list_sort(list(n)) AS sizes FROM by_size GROUP BY ALL
        )
        SELECT scenario, sizes, seeds, replications, whole, list_sort(list(method)) AS methods
        FROM by_method GROUP BY ALL
    )"""
    order = "len(methods) * len(sizes) * len(seeds) * replications DESC, methods, sizes, seeds"
    return {
        name: [row._replace(methods=tuple(row.methods), sizes=tuple(row.sizes), seeds=tuple(row.seeds)) for row in own]
        for name, own in _by_scenario(db, rows.Block, source, names, order).items()
    }


def _distinct_fits(names: Names) -> str:
    """Select the fits of these studies, each once however many of them share it."""
    return f"""
        (SELECT DISTINCT data_key, method_key, seed, n, replication, run, redraws
        FROM {expand("{study_fits}")} WHERE {among("scenario", names)})
    """


def redraws(db: DuckDBPyConnection, names: Names) -> list[rows.Redraws]:
    """Count each training sample once, however many methods and scenarios share it."""
    samples = f"SELECT n, max(redraws) AS redraws FROM {_distinct_fits(names)} GROUP BY data_key, seed, n, replication"
    source = f"(SELECT n, count(*) AS samples, sum(redraws) AS redraws FROM ({samples}) GROUP BY n)"
    return select(db, rows.Redraws, source, "n")


def runs(db: DuckDBPyConnection, names: Names, inferences: Names) -> list[rows.Run]:
    """Find the runs that made these scenarios' fits or these inferences."""
    found = db.execute(f"""
        SELECT strftime(started_at, '%Y-%m-%d %H:%M'), command, versions, machine, fits
        FROM runs JOIN (
            SELECT run, count(*) AS fits FROM {_distinct_fits(names)} GROUP BY run
            UNION SELECT run, 0 FROM inference WHERE {among("name", inferences)}
        ) USING (run)
        ORDER BY started_at, run
    """).fetchall()
    return [rows.Run(*row) for row in found]


def having_rows(db: DuckDBPyConnection, view: str, names: Names) -> set[str]:
    """Find those of the scenarios that have a row in one of our views."""
    query = f"SELECT DISTINCT scenario FROM {view} WHERE {among('scenario', names)}"
    return {name for (name,) in db.execute(query).fetchall()}


def latest_scenario(db: DuckDBPyConnection, names: Names) -> str | None:
    """Find the one of these scenarios that gained a fit last."""
    row = db.execute(f"""
        SELECT scenario
        FROM (SELECT data_key, method_key, max(rowid) AS latest FROM fits GROUP BY ALL)
        JOIN scenario_methods USING (data_key, method_key)
        WHERE {among("scenario", names)} ORDER BY latest DESC, scenario LIMIT 1
    """).fetchone()
    return row[0] if row else None


# Single fits


def fits_at(db: DuckDBPyConnection, scenario: str, method: str, n: int) -> list[rows.Fit]:
    """List the fits behind one point of a curve."""
    found = db.execute(f"""
        SELECT seed, replication, status, coalesce(cause, notes), seconds, params, {", ".join(MEASURES)}
        FROM replications WHERE {_conditions({"scenario": scenario, "method": method, "n": n})}
        ORDER BY seed, replication LIMIT {MOST_FITS_LISTED}
    """).fetchall()
    return [rows.Fit._make((*row[:6], dict(zip(MEASURES, row[6:], strict=True)))) for row in found]


def first_fit(
    db: DuckDBPyConnection, scenario: str, method: str, cell: Mapping[str, int | None], *, failed: bool
) -> dict[str, Any] | None:
    """Find the first stored fit with those of `seed`, `n` and `replication` that are given, as a row of `fits`."""
    where = _conditions({"scenario": scenario, "method": method, **cell})
    if failed:
        where += " AND status <> 'ok'"
    query = f"SELECT * FROM {expand('{study_fits}')} WHERE {where} ORDER BY n, seed, replication LIMIT 1"
    row = db.execute(query).fetchone()
    return None if row is None else dict(zip((column[0] for column in db.description), row, strict=True))


def stored_fits(
    db: DuckDBPyConnection, data_keys: Iterable[int], *, with_failed: bool
) -> dict[tuple[int, ...], rows.Stored]:
    """Find fits by data key, method key, seed and size. Only a group with holes has its replications listed."""
    key = "data_key, method_key, seed, n"
    found = db.execute(f"""
        WITH kept AS NOT MATERIALIZED (
            SELECT {key}, replication, seconds FROM fits
            WHERE data_key IN ({", ".join(str(int(each)) for each in data_keys)}) AND ({with_failed} OR status = 'ok')
        ),
        groups AS MATERIALIZED (
            SELECT {key}, count(*) AS fits, max(replication) AS last, sum(seconds) AS seconds FROM kept GROUP BY ALL
        )
        SELECT {key}, fits, listed, seconds FROM groups LEFT JOIN (
            SELECT {key}, list(replication) AS listed
            FROM kept SEMI JOIN (SELECT * FROM groups WHERE fits < last) USING ({key}) GROUP BY ALL
        ) USING ({key})
    """).fetchall()
    return {row[:4]: rows.Stored(frozenset(row[5]) if row[5] else range(1, row[4] + 1), row[6]) for row in found}
