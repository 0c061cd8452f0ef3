"""Compare the default regression methods with mgcv's penalised GAM, on the same samples of real cohorts.

    python -m benchmarks.gam COHORTS RESULTS [--sizes 100,190,400] [--seeds 6] [--no-gam]

COHORTS is a folder with NAME.csv.gz for each cohort below. The GAM (see gam.R) gets the same encoded columns as the
methods. It is slow, so its predictions are kept in the folder RESULTS. A sample that it cannot fit is left out for all.
"""

import argparse
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks import pilots
from breakeven.engine.fitting.fitting import load_kernels
from breakeven.engine.methods import METHODS
from breakeven.engine.methods.contract import Problem
from breakeven.engine.study.arms import settings_for
from breakeven.scenarios.catalog import resolve
from breakeven.scenarios.sources.rows import Sample

OUTCOMES = pilots.OUTCOMES | {"support_6m": "died_180d", "vietnam_pharmacy": "any_visit"}
REGRESSIONS = ["logistic", "lasso", "spline_logistic"]
COHORT_ROWS = 8000


def samples(cohorts: Path, results: Path, name: str, sizes: list[int], seeds: int) -> Iterator[tuple[int, int, Sample]]:
    """Yield each size and seed with the sample that a run on the cohort's first rows would draw."""
    pd.read_csv(cohorts / f"{name}.csv.gz", nrows=COHORT_ROWS).to_csv(results / f"{name}.csv", index=False)
    file = results / f"{name}.toml"
    file.write_text(f'file = "{name}.csv"\noutcome = "{OUTCOMES[name]}"\ngrouping = "off"\n')
    [scenario] = resolve([str(file)])
    table = scenario.data.load_table()
    for seed in range(1, seeds + 1):
        population = scenario.data.population(seed, table)
        for n in sizes:
            yield n, seed, population.sample(n, 1)


def fit_gams(by_stem: dict[Path, Sample]) -> None:
    """Have R predict the test rows of each sample for which it has not yet done so."""
    missing = [stem for stem in by_stem if not Path(f"{stem}.gam.csv").exists()]
    for stem in missing:
        sample = by_stem[stem]
        for part, rows in (("train", sample), ("test", sample.test)):
            frame = pd.DataFrame(rows.x).add_prefix("x")
            frame.insert(0, "y", rows.y.astype(int))
            frame.to_csv(f"{stem}.{part}.csv", index=False)
    if missing:
        subprocess.run(["nice", "Rscript", Path(__file__).with_suffix(".R"), *missing], check=True)


def gam_auc(stem: Path, sample: Sample) -> float:
    """Score the GAM's predictions. The result is NaN if it failed."""
    logits = pd.read_csv(f"{stem}.gam.csv").logit
    return np.nan if logits.isna().any() else roc_auc_score(sample.test.y, logits)


def our_aucs(sample: Sample, seed: int) -> dict[str, float]:
    """Score each default regression method, and time the splines."""
    problem = Problem(sample.x, sample.y, sample.test.x, 1, seed)
    scores = {}
    for name in REGRESSIONS:
        load_kernels(name)
        started = time.process_time()
        risks = METHODS[name].fit(problem, settings_for(METHODS[name])).risks
        if name == "spline_logistic":
            scores["spline seconds"] = time.process_time() - started
        scores[name] = roc_auc_score(sample.test.y, risks)
    return scores


def print_tables(fits: pd.DataFrame) -> None:
    """Print each cohort's means at each size, and then the means over the cohorts."""
    complete = fits.dropna()
    means = complete.groupby(["n", "cohort"]).mean()
    means["best"] = means[REGRESSIONS].max(axis=1)
    if "gam" in means:
        means["shortfall"] = means.gam - means.best
        print(f"The GAM failed on {len(fits) - len(complete)} of {len(fits)} samples.")
    print(means.round(4).to_string(), means.groupby("n").mean().round(4).to_string(), sep="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cohorts", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--sizes", type=lambda text: [int(n) for n in text.split(",")], default=[100, 190, 400])
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--no-gam", action="store_true", help="score the default methods alone")
    options = parser.parse_args()
    options.results.mkdir(exist_ok=True)
    fits = []
    for name in OUTCOMES:
        drawn = list(samples(options.cohorts, options.results, name, options.sizes, options.seeds))
        stems = [options.results / f"{name}-{n}-{seed}" for n, seed, _ in drawn]
        if not options.no_gam:
            fit_gams({stem: sample for stem, (_, _, sample) in zip(stems, drawn, strict=True)})
        for stem, (n, seed, sample) in zip(stems, drawn, strict=True):
            gam = {} if options.no_gam else {"gam": gam_auc(stem, sample)}
            fits.append({"cohort": name, "n": n} | our_aucs(sample, seed) | gam)
    print_tables(pd.DataFrame(fits))


if __name__ == "__main__":
    main()
