"""One fit from start to finish: sample, fit, score."""

import json
import time
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np
from filelock import FileLock

from engine.arms import Arm
from engine.kernels import cache as kernel_cache
from engine.measures import THRESHOLD, score
from engine.methods import METHODS, null
from engine.methods.contract import CannotFit, Prediction, Problem
from engine.methods.tuning import label
from engine.tasks import Failure, Order, Task
from scenarios.identity import identity, stream
from scenarios.population import Population, Sample, generate

population_of = lru_cache(maxsize=1)(generate)


@cache
def load_kernels(learner: str) -> None:
    """Compile or load a method's kernels by trying it out, so that no fit's time includes that."""
    method, marker = METHODS[learner], kernel_cache.compiled_marker(learner)
    x = stream("trial").normal(size=(20, 4))

    def try_out() -> None:
        for covariates in (x, np.sign(x)):
            method.fit(Problem(covariates, np.arange(20) < 10, covariates, 1, 0), method.settings())

    if marker.exists():
        try_out()
        return
    with FileLock(marker.with_suffix(".lock")):  # the other workers wait, then load what this one compiled
        try_out()
        marker.touch()


def prepare(task: Task) -> Population:
    for order in task.orders:
        load_kernels(order.arm.learner)
    return population_of(task.data, task.seed)


def perform(task: Task, population: Population) -> Iterator[dict[str, Any]]:
    """A row of the table `fits` for each order, in turn."""
    sample_of = lru_cache(maxsize=1)(population.sample)
    for order in task.orders:
        cell = {"seed": task.seed, "n": order.n, "replication": order.replication}
        outcome = _fit(order, population, sample_of(order.n, order.replication))
        yield {"data_key": task.data.key, "method_key": order.arm.key} | cell | outcome


def _fit(order: Order, population: Population, sample: Sample) -> dict[str, Any]:
    arm, failure = order.arm, order.failure
    cell = identity(population.key, order.n, order.replication)
    problem = Problem(sample.x, sample.y, population.test.x, arm.formula_order, cell)
    started = time.process_time()
    try:
        prediction = None if failure else _predict(arm, problem)
    except CannotFit as error:
        prediction, failure = None, Failure("error", str(error))
    except Exception as error:  # whatever a method raises fails that fit alone
        prediction, failure = None, Failure("error", f"{type(error).__name__}: {error}"[:500])
    seconds = time.process_time() - started
    prediction = prediction or null.fit(problem, arm.settings)
    labels = label(prediction.risks, THRESHOLD, arm.settings.tie_positive, problem.stream("ties"))
    return {
        "status": failure.status if failure else "ok",
        "cause": failure.cause if failure else None,
        "notes": "; ".join(prediction.notes) or None,
        "seconds": round(seconds, 6),
        "params": json.dumps(prediction.params),
        "redraws": sample.redraws,
    } | score(population.test.y, labels)


def _predict(arm: Arm, problem: Problem) -> Prediction:
    prediction = arm.method.fit(problem, arm.settings)
    if not ((prediction.risks >= 0) & (prediction.risks <= 1)).all():
        raise CannotFit("some risks are not numbers from 0 to 1")
    return prediction
