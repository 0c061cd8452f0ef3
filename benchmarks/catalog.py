"""CPU time of a random sample of the exploratory catalog's cells: ours, the thesis's pipeline and the fastest peers.

python -m benchmarks.catalog [--cells 30] [--seed 1]
"""

import argparse
import random

from benchmarks.methods import compare, start, time_in_r
from engine import fitting
from engine.arms import arms_of
from engine.tasks import Order
from scenarios.catalog import resolve
from scenarios.population import generate

# The thesis also cross-validated logistic regression, which has nothing to tune. It is charged one fit here.
IN_THE_THESIS = {"logistic": "glm", "lasso": "glmnet", "knn": "caret", "random_forest": "randomForest"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cells", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    start()
    generator, scenarios = random.Random(options.seed), resolve(["exploratory"])
    totals = [0.0, 0.0, 0.0]
    print("| Scenario | n | Ours, s | The thesis's pipeline, s | Fastest peers, s |\n|---|--:|--:|--:|--:|")
    for scenario in generator.choices(scenarios, k=options.cells):
        n, arms = generator.choice(scenario.design.sizes), arms_of(scenario)
        population, seconds = generate(scenario.data, generator.choice(scenario.design.seeds)), [0.0, 0.0, 0.0]
        for method, package in IN_THE_THESIS.items():
            ours, peers = compare(arms[method], population, n)
            sample = population.sample(n, 1)
            problem = fitting.problem_of(Order(n, 1, arms[method], 0), population, sample)
            thesis = peers.get(package) or time_in_r(arms[method], problem, sample.test.y, package)
            fastest = min(timing.seconds for timing in (thesis, *peers.values()))
            seconds = [a + b for a, b in zip(seconds, (ours.seconds, thesis.seconds, fastest), strict=True)]
        totals = [a + b for a, b in zip(totals, seconds, strict=True)]
        print(f"| {scenario.name} | {n} | " + " | ".join(f"{each:.3g}" for each in seconds) + " |", flush=True)
    print(f"\n{totals[1] / totals[0]:.0f}× the thesis's pipeline, {totals[2] / totals[0]:.1f}× the fastest peers.")


if __name__ == "__main__":
    main()
