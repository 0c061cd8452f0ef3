"""How many of the thesis's pattern labels recur in a store, how many others are within noise, and the confusion tables.

    python -m benchmarks.labels STORE

Each curve is redrawn by a wild bootstrap of the replications within seeds, with one normal weight per training sample
for all methods. The spread is widened to that of the gap between this store's mean and the thesis's.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from breakeven.store import reading, schema
from breakeven.store.layout import Store

MEASURES = ["accuracy", "sensitivity", "specificity"]
PATTERNS = list("ABCDEFG")
REDRAWS = 400
LEAST_SHARE = 0.025  # of the redraws, for a label to be within noise

SHARES = """
WITH residuals AS (
    SELECT
        scenario, measure, method, n, seed, replication, count(*) OVER own AS repeats,
        value - avg(value) OVER own AS residual
    FROM (UNPIVOT replications ON accuracy, sensitivity, specificity INTO NAME measure VALUE value)
    WHERE family <> 'baseline'
    WINDOW own AS (PARTITION BY scenario, measure, method, n, seed)
),
errors AS (
    SELECT
        scenario, measure, method, n, redraw, count(*) AS draws,
        avg(weight * residual * sqrt(repeats / (repeats - 1))) AS error
    FROM residuals JOIN weights USING (n, seed, replication)
    GROUP BY ALL
),
races AS (
    SELECT scenario, measure, redraw, n, {lead}
    FROM (
        SELECT
            scenario, measure, redraw, n, c.family, learner,
            mean + error * sqrt(1 + draws / (s.seeds * s.replications)) AS merit
        FROM errors
        JOIN curves c USING (scenario, measure, method, n)
        JOIN scenario_methods USING (scenario, method)
        JOIN (SELECT scenario, len(seeds) AS seeds, replications FROM current_definitions) s USING (scenario)
        WHERE {may_lead}
    )
    GROUP BY ALL
)
SELECT scenario, measure, label, count(*) / $redraws AS share
FROM (SELECT scenario, measure, {pattern} AS label FROM races GROUP BY scenario, measure, redraw)
GROUP BY ALL
"""


def labels_of(db: DuckDBPyConnection) -> pd.DataFrame:
    """Each published label with ours, and the labels that are within noise of ours."""
    samples = "SELECT DISTINCT n, seed, replication FROM replications"
    weights = db.execute(f"FROM ({samples}), range({REDRAWS}) AS t(redraw) ORDER BY ALL").df()
    db.register("weights", weights.assign(weight=np.random.default_rng(1).normal(size=len(weights))))
    shares = db.execute(schema.expand(SHARES), {"redraws": REDRAWS}).df()
    plausible = shares[shares.share >= LEAST_SHARE].groupby(["scenario", "measure"]).label.agg(set).rename("plausible")
    labels = db.execute("FROM patterns WHERE published_pattern IS NOT NULL AND pattern IS NOT NULL").df()
    return labels.join(plausible, on=["scenario", "measure"])


def confusion(labels: pd.DataFrame, rows: str, columns: str) -> list[str]:
    def counts(label: str) -> pd.DataFrame:
        wide = labels.pivot(index="scenario", columns="measure", values=label)
        return pd.crosstab(wide[rows], wide[columns]).reindex(index=PATTERNS, columns=PATTERNS, fill_value=0)

    cells = (counts("pattern").astype(str) + " (" + counts("published_pattern").astype(str) + ")").replace("0 (0)", "")
    lines = [[f"{rows} ↓ {columns} →", *PATTERNS], ["---", *["--:"] * len(PATTERNS)], *cells.itertuples()]
    return ["| " + " | ".join(line) + " |" for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("store", type=Path)
    with reading.connect(Store(parser.parse_args().store)) as db:
        labels = labels_of(db)
    labels["recurs"] = labels.pattern == labels.published_pattern
    labels["is_near"] = ~labels.recurs & labels.apply(lambda row: row.published_pattern in row.plausible, axis=1)
    print("| Catalog | Measure | Published labels | Recur | Others within noise | Beyond noise |")
    print("|---|---|--:|--:|--:|--:|")
    for (catalog, measure), own in labels.groupby(["catalog", "measure"]):
        recur, near = own.recurs.sum(), own.is_near.sum()
        print(f"| {catalog} | {measure} | {len(own)} | {recur} | {near} | {len(own) - recur - near} |")
    print(f"\nOn average {labels.plausible.map(len).mean():.1f} of the 7 labels are within noise. Beyond it:")
    for row in labels[~labels.recurs & ~labels.is_near].itertuples():
        print(f"{row.scenario} {row.measure}: published {row.published_pattern}, ours {row.pattern}")
    for catalog, own in labels.groupby("catalog"):
        for pair in combinations(MEASURES, 2):
            print(f"\n{catalog}\n", *confusion(own, *pair), sep="\n")


if __name__ == "__main__":
    main()
