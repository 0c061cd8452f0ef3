"""CPU time of a random sample of the exploratory catalog's cells: ours, the thesis's pipeline and the fastest peers.

python -m benchmarks.catalog [--per-size 3] [--seed 1]
"""

import argparse
import random

import numpy as np

from benchmarks.methods import compare, start, time_in_r
from breakeven.engine.fitting import fitting
from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.tasks import FitRequest
from breakeven.scenarios.catalog import resolve

# The thesis also cross-validated logistic regression, which has nothing to tune. It is charged one fit here.
IN_THE_THESIS = {"logistic": "glm", "lasso": "glmnet", "knn": "caret", "random_forest": "randomForest"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--per-size", type=int, default=3, choices=range(1, 7))
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    start()
    generator, scenarios = random.Random(options.seed), resolve(["exploratory"])
    sizes, cells = scenarios[0].design.sizes * options.per_size, []
    print("| Scenario | n | Ours, s | The thesis's pipeline, s | Fastest peers, s |\n|---|--:|--:|--:|--:|")
    for n, scenario in zip(sizes, generator.sample(scenarios, len(sizes)), strict=True):
        population = scenario.data.population(generator.choice(scenario.design.seeds))
        arms, seconds = arms_of(scenario), np.zeros(3)
        for method, package in IN_THE_THESIS.items():
            ours, peers = compare(arms[method], population, n)
            sample = population.sample(n, 1)
            problem = fitting.problem_of(FitRequest(n, 1, arms[method], 0), population, sample)
            thesis = peers.get(package) or time_in_r(arms[method], problem, sample.test.y, package)
            fastest = min(timing.seconds for timing in (thesis, *peers.values()))
            seconds += (ours.seconds, thesis.seconds, fastest)
        cells.append(seconds)
        print(f"| {scenario.name} | {n} | " + " | ".join(f"{each:.3g}" for each in seconds) + " |", flush=True)
    totals = np.sum(cells, axis=0)
    resampled = np.random.default_rng(options.seed).choice(cells, (10_000, len(cells))).sum(axis=1)
    print(f"\nOurs: {totals[0]:.3g} s. Ratios of the sums, with 95% bootstrap intervals:")
    for column, name in ((1, "The thesis's pipeline"), (2, "Fastest peers")):
        lower, upper = np.quantile(resampled[:, column] / resampled[:, 0], (0.025, 0.975))
        print(f"{name}: {totals[column]:.0f} s, {totals[column] / totals[0]:.3g}× ({lower:.3g} to {upper:.3g})")


if __name__ == "__main__":
    main()
