"""Judge the intervals on real data: run pilots drawn from large cohorts, and compare each with its whole cohort.

    python -m benchmarks.pilots COHORTS RESULTS [--pilots 8] [--methods a,b] [--cases 1000,grouped]

COHORTS is a folder with NAME.csv.gz for each cohort below. Every finished run is kept in the folder RESULTS, so the
benchmark can be stopped, continued, or run by several processes at once. `--pilots 0` only prints the table.
"""

import argparse
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import breakeven

OUTCOMES = {
    "crash2": "died",
    "magic": "hadron",
    "gusto": "died_30d",
    "shoppers": "bought",
    "own_insurance": "insured_by_own_job",
    "flights_late": "late_15min",
    "nhanes_diabetes": "diabetes",
    "ist": "dead_or_dependent_6m",
    "nass_drivers": "died",
    "lending_club": "bad",
}
USUAL = tuple(OUTCOMES)[:8]
COHORT_ROWS = 16_000
MARGIN = 0.01


@dataclass(frozen=True)
class Case:
    """One kind of pilot."""

    cohorts: tuple[str, ...]
    rows: int
    sizes: tuple[int, ...]
    is_grouped: bool = False


CASES = {
    "1000": Case(USUAL, 1000, (50, 100, 190, 375, 750)),
    "300": Case(USUAL, 300, (50, 100, 190)),
    "3000": Case(USUAL, 3000, (190, 750, 2250)),
    "rare": Case(("nass_drivers", "lending_club"), 1000, (190, 375, 750)),  # about 5% events
    "grouped": Case(("crash2", "flights_late"), 1000, (190, 375, 700), is_grouped=True),
}


def read_cohort(folder: Path, name: str, *, is_grouped: bool) -> pd.DataFrame:
    """Read a cohort. To make it grouped, each patient gets one to four visits with the measurements disturbed."""
    cohort = pd.read_csv(folder / f"{name}.csv.gz", nrows=COHORT_ROWS)
    if not is_grouped:
        return cohort
    random = np.random.default_rng(0)
    visits = cohort.loc[cohort.index.repeat(random.integers(1, 5, len(cohort)))][:COHORT_ROWS]
    for column in visits.select_dtypes("number"):
        if visits[column].nunique() > 20:
            visits[column] = visits[column] + 0.3 * visits[column].std() * random.normal(size=len(visits))
    return visits.rename_axis("patient").reset_index()


def run_once(file: Path, frame: pd.DataFrame, **options: Any) -> None:
    """Run a study and keep its differences in AUC, unless this process or another has already begun to."""
    with suppress(FileExistsError), file.with_suffix(".begun").open("x"), TemporaryDirectory() as folder:
        study = breakeven.run(frame, store=Path(folder, "store.duckdb"), workers=1, quiet=True, **options)
        study.differences.query("measure == 'auc'").to_csv(file, index=False)


def run_pilot(cohorts: Path, results: Path, label: str, name: str, pilot: int, methods: list[str] | None) -> None:
    """Run one pilot, which is the next stretch of the cohort's shuffled rows, and the whole cohort if that is due."""
    case = CASES[label]
    cohort = read_cohort(cohorts, name, is_grouped=case.is_grouped)
    rows = cohort[pilot * case.rows : (pilot + 1) * case.rows]
    if len(rows) < case.rows:
        return
    options: dict[str, Any] = {"outcome": OUTCOMES[name], "methods": methods}
    grouping = {"group": "patient"} if case.is_grouped else {"grouping": "off"}
    alike = [each for each in CASES.values() if name in each.cohorts and each.is_grouped == case.is_grouped]
    run_once(results / f"{label}-{name}-{pilot}.csv", rows, sizes=case.sizes, **options, **grouping)
    all_sizes = sorted({n for each in alike for n in each.sizes})
    precise = {"precision": 0.005, "most_seeds": 150, "sizes": all_sizes}
    run_once(_truth_file(results, case, name), cohort, **options, **grouping, **precise)


def _truth_file(results: Path, case: Case, name: str) -> Path:
    return results / f"truth-{name}{'-grouped' if case.is_grouped else ''}.csv"


def judge(pilot: pd.DataFrame, truth: pd.Series) -> dict[str, float]:
    """Compare a pilot's intervals, band and answer with the cohort's differences."""
    pilot = pilot.set_index("n").sort_index()
    truth = truth[pilot.index]
    lower, upper, gain = pilot.lower.iloc[-1], pilot.upper.iloc[-1], truth.iloc[-1]
    is_wrong = (lower > MARGIN >= gain) or (upper < MARGIN <= gain) or (lower > 0 >= gain)
    return {
        "covered": truth.between(pilot.lower, pilot.upper).mean(),
        "band covers": truth.between(pilot.band_lower, pilot.band_upper).all(),
        "log half-width": np.log((pilot.upper - pilot.lower) / 2).mean(),
        "log band": np.log((pilot.band_upper - pilot.band_lower) / 2).mean(),
        "definite": lower > 0 or upper < MARGIN,
        "contradicted": is_wrong,
    }


def print_table(results: Path) -> None:
    """Print a row for each case that has results."""
    print("| Case | Pilots | Interval covers | Band covers | Half-width | Band's | Definite | Contradicted |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for label, case in CASES.items():
        judged = [
            judge(pd.read_csv(file), pd.read_csv(_truth_file(results, case, name), index_col="n").difference)
            for name in case.cohorts
            if _truth_file(results, case, name).exists()
            for file in results.glob(f"{label}-{name}-*.csv")
        ]
        if judged:
            mean = pd.DataFrame(judged).astype(float).mean()
            widths = f"{np.exp(mean['log half-width']):.4f} | {np.exp(mean['log band']):.4f}"
            print(
                f"| {label} | {len(judged)} | {mean['covered']:.0%} | {mean['band covers']:.0%} | {widths} | "
                f"{mean['definite']:.0%} | {mean['contradicted']:.0%} |"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cohorts", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--pilots", type=int, default=8, help="from each cohort, for each case")
    parser.add_argument("--methods", type=lambda text: text.split(","), help="default: the product's")
    parser.add_argument("--cases", type=lambda text: text.split(","), default=list(CASES))
    options = parser.parse_args()
    options.results.mkdir(exist_ok=True)
    for pilot in range(options.pilots):
        for label in options.cases:
            for name in CASES[label].cohorts:
                run_pilot(options.cohorts, options.results, label, name, pilot, options.methods)
    print_table(options.results)


if __name__ == "__main__":
    main()
