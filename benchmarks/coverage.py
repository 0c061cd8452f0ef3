"""Coverage and power of the answers, by simulation with a known truth: python -m benchmarks.coverage [STUDIES]

No model is fitted. Made-up fits go into the store's tables, and its real views give the answers.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import duckdb
import numpy as np
from duckdb import DuckDBPyConnection
from scipy import optimize, stats

from breakeven.store import schema
from breakeven.store.comparing.refreshing import refresh

SIZES = (25, 50, 100, 200, 400, 800, 1600, 3200)
# AUC by seed of logistic, random_forest and xgboost in a default run of `effects = [10, 1]` at n = 2,000, where the gap
# is 0.021. The other two regressions follow logistic with a standard deviation under 0.0001.
MEASURED = np.array([
    [9352, 9364, 9268, 8552, 8869, 8886, 9352, 9153, 9330, 9327,
     9248, 9081, 9278, 9293, 8890, 9147, 9176, 9214, 9004, 8718],
    [9228, 9238, 9245, 9187, 9165, 9210, 9244, 9241, 9193, 9216,
     9151, 9267, 9103, 9240, 9197, 9283, 9184, 9228, 9168, 9188],
    [9353, 9363, 9351, 9318, 9355, 9311, 9352, 9327, 9330, 9328,
     9308, 9333, 9278, 9376, 9316, 9367, 9301, 9335, 9347, 9353],
]) / 10_000  # fmt: skip
Curve = Callable[[np.ndarray], np.ndarray]
Noise = Callable[[np.random.Generator, tuple[int, ...]], np.ndarray]  # of shape studies, seeds, methods, sizes


def line(at_300: float, per_log_n: float = 0.0) -> Curve:
    return lambda n: at_300 + per_log_n * np.log(n / 300)


def saturating(limit: float, deficit: float) -> Curve:
    return lambda n: limit - deficit / np.sqrt(n)


def independent(random: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    return 0.01 * random.normal(size=shape) + 0.03 * random.normal(size=(*shape[:2], 1, 1))


def correlated(random: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """A method's luck in a seed lasts over all sizes, with correlation 0.8."""
    return 0.009 * random.normal(size=(*shape[:3], 1)) + 0.0045 * random.normal(size=shape)


def skewed(random: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """An exponential seed effect that only the first method feels, twice the size of the noise in a difference."""
    noise = 0.005 * random.normal(size=shape)
    noise[:, :, :1] -= 0.014 * (random.exponential(size=(*shape[:2], 1, 1)) - 1)
    return noise


def very_skewed(random: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """The difference itself is exponential."""
    noise = np.zeros(shape)
    noise[:, :, :1] -= 0.014 * (random.exponential(size=(*shape[:2], 1, shape[3])) - 1)
    return noise


def as_measured(random: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Seeds drawn with replacement from those of a real run."""
    residuals = (MEASURED - MEASURED.mean(axis=1, keepdims=True))[[0, 0, 0, 1, 2]].T
    return residuals[random.integers(len(residuals), size=shape[:2])][..., None] + np.zeros(shape)


def normal_as_measured(random: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Normal seeds with that run's covariance."""
    seeds = random.multivariate_normal([0] * 3, np.cov(MEASURED), shape[:2])
    return seeds[..., [0, 0, 0, 1, 2], None] + np.zeros(shape)


@dataclass(frozen=True)
class Truth:
    regression: Sequence[Curve]
    ml: Sequence[Curve]
    noise: Noise = independent
    measure: str = "auc"
    sizes: Sequence[int] = SIZES

    def gap(self, n: np.ndarray) -> np.ndarray:
        def best(curves: Sequence[Curve]) -> np.ndarray:
            values = np.array([curve(n) for curve in curves])
            if self.measure == "calibration_slope":  # the median distance from 1, under the noise `independent`
                sd = np.hypot(0.01, 0.03)
                values = -stats.foldnorm.median(abs(values - 1) / sd, scale=sd)
            return values.max(axis=0)

        return best(self.ml) - best(self.regression)


RISING, FLAT = line(0.8, 0.02), line(0.8)
CROSSING = {
    "one method a side": Truth([FLAT], [RISING]),
    "one against six, all tied": Truth([FLAT], [RISING] * 6),
    "near ties, three against two": Truth([FLAT, line(0.799), line(0.797)], [RISING, line(0.798, 0.02)]),
    "curved, correlated sizes": Truth([saturating(0.82, 0.4)], [saturating(0.86, 1.0)], correlated),
    "skewed seed effects": Truth([FLAT], [RISING], skewed),
    "calibration slope": Truth([line(0.96, -0.02)], [line(1.04, -0.015)], measure="calibration_slope"),
}
EQUAL = {
    "one method a side": Truth([FLAT], [FLAT]),
    "one against six": Truth([FLAT], [FLAT] * 6),
    "correlated sizes": Truth([FLAT], [FLAT], correlated),
    "skewed seed effects": Truth([FLAT], [FLAT], skewed),
    "calibration slopes of 1": Truth([line(1)], [line(1)], measure="calibration_slope"),
}
EXTREME = Truth([FLAT], [RISING], very_skewed)
GAP = Truth([FLAT] * 3, [line(0.8074), line(0.82)], as_measured, sizes=(16, 32, 63, 126, 251, 501, 1000, 2000))


@cache
def _store() -> DuckDBPyConnection:
    db = duckdb.connect(config={"threads": 1})
    schema.create_tables(db)
    schema.create_views(db)
    return db


def _emptied_store() -> DuckDBPyConnection:
    """Creating the views takes longer than most simulations, so one store in memory serves them all."""
    db = _store()
    db.execute("".join(f"DROP TABLE {table};" for table in schema.tables()))
    schema.create_tables(db)
    return db


def made_up_store(
    values: np.ndarray, families: Sequence[str], sizes: Sequence[int], measure: str = "auc"
) -> DuckDBPyConnection:
    """A scenario for each study in `values`: studies × seeds × methods × sizes. They replace the last call's."""
    db = _emptied_store()
    methods = [
        {"method": f"m{k}", "learner": f"m{k}", "family": family, "method_key": k, "in_design": True, "settings": ""}
        | dict.fromkeys(("finds_interactions", "plain", "penalised"), False)
        for k, family in enumerate(families)
    ]
    grid = {"sizes": list(sizes), "seeds": list(range(values.shape[1])), "replications": 1}
    asked = [{"method": method["method"], "method_key": method["method_key"], **grid} for method in methods]
    db.execute(f"""
        INSERT INTO definitions BY NAME
        SELECT
            i::VARCHAR AS scenario, '' AS run, 1 AS revision, 0 AS fingerprint, 'made up' AS catalog, i AS data_key,
            0 AS scoring_key, 'auc' AS headline, 0.5 AS threshold, 'drawn' AS source, [] AS factors,
            {list(sizes)} AS sizes, range({values.shape[1]}) AS seeds, 1 AS replications, {methods} AS methods,
            [] AS published, '' AS spec, false AS built_in, '' AS request, {asked} AS asked
        FROM range({len(values)}) AS t(i)
    """)
    study, seed, method, size = np.indices(values.shape).reshape(4, -1)
    columns = {"data_key": study, "seed": seed, "method_key": method, "n": np.array(sizes)[size]}
    db.register("made_up", columns | {measure: values.ravel()})
    db.execute("""
        INSERT INTO fits BY NAME
        SELECT *, 1 AS replication, '' AS run, 'ok' AS status, 0 AS seconds, '' AS params, 0 AS redraws FROM made_up
    """)
    refresh(db)
    return db


def compare_again(db: DuckDBPyConnection) -> None:
    """Work the differences out anew, after the made-up fits were edited."""
    db.execute("DELETE FROM compared")
    refresh(db)


def simulate(truth: Truth, seeds: int, studies: int) -> DuckDBPyConnection:
    means = np.array([curve(np.array(truth.sizes)) for curve in (*truth.regression, *truth.ml)])
    values = means + truth.noise(np.random.default_rng(seeds), (studies, seeds, *means.shape))
    families = ["regression"] * len(truth.regression) + ["ml"] * len(truth.ml)
    return made_up_store(values, families, truth.sizes, truth.measure)


def coverage(truth: Truth, seeds: int, studies: int) -> dict[str, float]:
    db, gaps = simulate(truth, seeds, studies), truth.gap(np.array(truth.sizes))
    where = f"WHERE measure = '{truth.measure}'"
    rows = db.execute(f"SELECT lower, upper, band_lower, band_upper FROM differences {where} ORDER BY scenario, n")
    lower, upper, band_lower, band_upper = np.array(rows.fetchall()).T.reshape(4, studies, -1)
    even = optimize.brentq(lambda n: truth.gap(np.array(n)), truth.sizes[0], truth.sizes[-1])
    # "Throughout" denies that there is a break-even size, so it is a miss.
    [(covered, closed)] = db.execute(f"""
        SELECT
            avg((verdict NOT LIKE '%throughout' AND {even} BETWEEN coalesce(lower, 0) AND coalesce(upper, 1e9))::INT),
            avg((lower IS NOT NULL AND upper IS NOT NULL)::INT)
        FROM break_even {where}
    """).fetchall()
    return {
        "interval": ((lower <= gaps) & (gaps <= upper)).mean(),
        "band": ((band_lower <= gaps) & (gaps <= band_upper)).all(axis=1).mean(),
        "break-even": covered,
        "closed": closed,
    }


def undecided(truth: Truth, seeds: int, studies: int) -> float:
    query = f"SELECT avg((verdict = 'undecided')::INT) FROM break_even WHERE measure = '{truth.measure}'"
    return simulate(truth, seeds, studies).execute(query).fetchall()[0][0]


def power(truth: Truth, studies: int) -> dict[str, float]:
    query = (
        "SELECT avg((lower > 0)::INT), avg((leader = 'ml')::INT) FROM differences WHERE measure = 'auc' AND n = 2000"
    )
    return dict(zip(("interval", "band"), simulate(truth, 20, studies).execute(query).fetchall()[0], strict=True))


def needed_coverage(seeds: int, studies: int) -> dict[str, float]:
    """For the size at which AUC reaches 0.8, where single fits are normal with sd √(0.01² + 0.03²)."""
    curve, sd = saturating(0.88, 1.0), np.hypot(0.01, 0.03)
    db, covered = simulate(Truth([curve], []), seeds, studies), {}
    for assurance, mean in (("average", 0.8), ("80%", 0.8 + stats.norm.ppf(0.8) * sd)):
        [(covered[assurance],)] = db.execute(f"""
            SELECT avg(({(0.88 - mean) ** -2} BETWEEN coalesce(lower, 0) AND coalesce(upper, 1e9))::INT)
            FROM sizes_needed_for('auc', 0.8) WHERE assurance = '{assurance}'
        """).fetchall()
    return covered


def real_coverage(seeds: int, studies: int, rows: int = 200, tested: int = 50) -> float:
    """Two equally good rules are scored on splits of one data set, in which one of them is luckier."""
    random = np.random.default_rng(seeds)
    right = random.random((studies, 1, 2, rows)) < 0.8
    held_out = random.random((studies, seeds, 1, rows)).argsort(axis=-1) < tested
    db = made_up_store((right & held_out).sum(axis=-1, keepdims=True) / tested, ["regression", "ml"], [100], "accuracy")
    db.execute(f"UPDATE definitions SET source = 'real', data_rows = {rows}; UPDATE fits SET test_rows = {tested}")
    compare_again(db)
    query = "SELECT avg((0 BETWEEN lower AND upper)::INT) FROM differences WHERE measure = 'accuracy'"
    return db.execute(query).fetchall()[0][0]


def main(studies: int) -> None:
    def show(what: str, shares: Mapping[str, float]) -> None:
        print(f"{what:60}", *(f"{name} {share:6.1%}" for name, share in shares.items()), sep="  ", flush=True)

    for seeds in (5, 20):
        for name, truth in (CROSSING | {"exponential differences": EXTREME}).items():
            show(f"{seeds} seeds, {name}", coverage(truth, seeds, studies))
        for name, truth in (EQUAL | {"exponential differences": replace(EXTREME, ml=[FLAT])}).items():
            show(f"{seeds} seeds, equally good, {name}", {"undecided": undecided(truth, seeds, studies)})
        show(f"{seeds} seeds, size needed", needed_coverage(seeds, studies))
    for seeds in (5, 20, 200):
        show(f"{seeds} splits of real data", {"interval": real_coverage(seeds, studies)})
    for noise in (as_measured, normal_as_measured):
        for place, sizes in (("largest", GAP.sizes), ("second largest", (*GAP.sizes[1:], 4000))):
            show(f"power at the {place} size, {noise.__name__}", power(replace(GAP, noise=noise, sizes=sizes), studies))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
