"""One fit from start to finish: sample, fit, score."""

import json
import os
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from breakeven.engine import measures
from breakeven.engine.kernels import cache as kernel_cache
from breakeven.engine.methods import LEARNERS, estimator, null
from breakeven.engine.methods.conditions import PatientProblem
from breakeven.engine.methods.contract import CannotFit, Floats, Prediction, Problem
from breakeven.engine.methods.scales import is_binary
from breakeven.engine.methods.searched import NOT_TUNED
from breakeven.engine.study.arms import Arm, settings_for
from breakeven.engine.study.formulas import check_formulas
from breakeven.engine.study.tasks import Failure, FitRequest, Rows, Task
from breakeven.scenarios import user_code
from breakeven.scenarios.formulas.design import with_formula
from breakeven.scenarios.identity import identity, stream
from breakeven.scenarios.outcomes.contract import Decision, Mask
from breakeven.scenarios.sources import rows as source
from breakeven.scenarios.sources.rows import Population, Sample
from breakeven.scenarios.sources.source import Source
from breakeven.scenarios.spec import Scoring
from breakeven.scenarios.tables.model import Table

_last_population: dict[tuple[int, int], Population] = {}
LONGEST_CAUSE = 500
MESSAGE_WITHHELD = "its message could quote the data; `engine replay` shows it"


@dataclass(frozen=True)
class Attempt:
    """What came of trying one fit."""

    prediction: Prediction  # the null model's, after a failure
    failure: Failure | None
    seconds: float
    warned: list[warnings.WarningMessage]
    error: BaseException | None


@cache
def load_kernels(learner: str) -> None:
    """Compile or load a method's kernels by trying it out, so that no fit's time includes that."""
    method = LEARNERS[learner]
    marker = kernel_cache.compiled_marker(learner)
    x = stream("trial").normal(size=(12, 2))
    y = np.arange(12) < 6

    def try_out() -> None:
        measures.take(measures.prepare(y, np.linspace(0.1, 0.9, 12), y, Scoring()))
        for written in () if method is estimator.METHOD else ({}, *method.trials):
            method.fit(Problem(np.sign(x), y, x, 1, 0), settings_for(method, folds=2, candidates=2, **written))

    if marker.exists():
        try_out()
        return
    kernel_cache.create()
    with FileLock(marker.with_suffix(".lock")):  # the other workers wait, then load what this one compiled
        try_out()
        marker.touch()


def prepare(task: Task, table: Table | None = None) -> Population:
    """Load what a task's fits need, and give its population. The last one is kept for the next task."""
    for bundle in task.code:
        user_code.receive(bundle)
    for arm in {request.arm.key: request.arm for request in task.orders if not request.failure}.values():
        load_kernels(arm.learner)
        if arm.settings.estimator:
            estimator.check(arm.settings)
    check_formulas(
        task.data, [request.arm for request in task.orders], max(request.n for request in task.orders), table
    )
    if (key := (task.data.key, task.seed)) not in _last_population:
        _last_population.clear()
        _last_population[key] = task.data.population(task.seed, table)
    return _last_population[key]


def perform(task: Task, population: Population) -> Iterator[Rows]:
    """Make the fits in turn, and yield what to store for each. The population's own row goes with the first."""
    sample_of = lru_cache(maxsize=1)(population.sample)
    scoring = task.orders[0].arm.scoring
    keys = {"data_key": task.data.key, "seed": task.seed}
    rows = {"populations": [keys | _of_truth(population, scoring)]} if population.truth else {}
    for request in task.orders:
        with _without_output() if task.data.is_private else nullcontext():
            sample = as_given_to(request.arm, sample_of(request.n, request.replication))
            problem = problem_of(request, population, sample, task.data)
            made = attempt(request, problem, with_message=not task.data.is_private)
        fit = keys | {"method_key": request.arm.key, "n": request.n, "replication": request.replication}
        yield rows | {"fits": [fit | row_of(request, problem, sample, made, population.test_signs)]}
        rows = {}


@contextmanager
def _without_output() -> Iterator[None]:
    """What a user's code prints may be rows, and an engine in the background keeps its output in the store's folder."""

    def point_at(descriptors: tuple[int, int]) -> None:
        for printer, own, other in zip((sys.stdout, sys.stderr), (1, 2), descriptors, strict=True):
            printer.flush()
            os.dup2(other, own)

    with (
        Path(os.devnull).open("wb") as nowhere,
        os.fdopen(os.dup(1), "wb") as out,
        os.fdopen(os.dup(2), "wb") as errors,
    ):
        point_at((nowhere.fileno(), nowhere.fileno()))
        try:
            yield
        finally:
            point_at((out.fileno(), errors.fileno()))


def as_given_to(arm: Arm, sample: Sample) -> Sample:
    """Give the sample in the form that the arm's settings and formula ask for."""
    if arm.settings.columns == "raw":
        sample = sample.as_raw()
    if arm.settings.formula is not None:
        sample = with_formula(sample, arm.settings.formula)
    if arm.settings.scored_on == "all rows":
        both = source.Rows(np.vstack([sample.x, sample.test.x]), np.concatenate([sample.y, sample.test.y]))
        sample = replace(sample, x=both.x, y=both.y, test=both, groups=None)
    if arm.formula_order > 1 and not sample.centred:
        # A product of uncentred covariates is nearly a sum of main effects, which a penalty cannot tell apart.
        centre = np.where(is_binary(sample.x), 0, sample.x.mean(axis=0))
        sample = replace(sample, x=sample.x - centre, test=source.Rows(sample.test.x - centre, sample.test.y))
    return sample


def problem_of(request: FitRequest, population: Population, sample: Sample, data: Source | None = None) -> Problem:
    """Pose the problem. Give `data` if the fit will be stored or shown: it decides how a model is described."""
    kind = PatientProblem if data and data.file_behind else Problem
    return kind(
        x=sample.x,
        y=sample.y,
        x_new=sample.test.x,
        formula_order=request.arm.formula_order,
        key=identity(population.key, request.n, request.replication),
        scoring=request.arm.scoring,
        groups=sample.groups,
        names=sample.names,
        levels=sample.levels,
        outcome=population.outcome,
    )


def attempt(request: FitRequest, problem: Problem, *, with_message: bool = True) -> Attempt:
    """Fit and predict. If that fails, or is already known to, the null model's prediction stands in."""
    arm = request.arm
    failure = request.failure
    error = None
    prediction = null.fit(problem, arm.settings)
    started = time.process_time()
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            if not failure:
                prediction = _predict(arm, problem)
        except (Exception, SystemExit) as raised:  # whatever a method raises fails that fit alone
            message = str(raised) if with_message else MESSAGE_WITHHELD
            cause = str(raised) if isinstance(raised, CannotFit) else f"{type(raised).__name__}: {message}"
            failure = Failure("memory" if isinstance(raised, MemoryError) else "error", _storable(cause))
            error = raised
    return Attempt(prediction, failure, time.process_time() - started, warned or [], error)


def _storable(text: str) -> str:
    return " ".join(text.replace("\0", "").split())[:LONGEST_CAUSE]


def _predict(arm: Arm, problem: Problem) -> Prediction:
    prediction = arm.method.fit(problem, arm.settings)
    outcome = problem.outcome
    if not outcome.are_valid(prediction.risks):
        raise CannotFit(f"some {outcome.prediction_name}s are not {outcome.valid_predictions}")
    tuning = prediction.tuning
    has_choice = tuning and (len(tuning.candidates) > 1 or arm.method.stops_early(arm.settings.space))
    if tuning and has_choice and tuning.losses is None:
        return replace(prediction, notes=(*prediction.notes, NOT_TUNED))
    return prediction


def labels_of(arm: Arm, problem: Problem, prediction: Prediction) -> Mask:
    """Label the new rows. At a threshold of one half, a method that has margins goes by their sign."""
    decision = Decision(arm.scoring.threshold, arm.settings.tie_positive, lambda: problem.stream("ties"))
    if prediction.margins is not None and decision.threshold == 0.5:
        return replace(decision, threshold=0).labels(prediction.margins)
    return decision.labels(prediction.risks)


def row_of(
    request: FitRequest, problem: Problem, sample: Sample, made: Attempt, signs: Floats | None = None
) -> dict[str, Any]:
    """Give the columns of the table `fits` that say how a fit went. `signs` are the population's `test_signs`."""
    prediction = made.prediction
    y = sample.test.y
    notes = [*prediction.notes, *dict.fromkeys(warning.category.__name__ for warning in made.warned)]
    scored = measures.prepare(y, prediction.risks, labels_of(request.arm, problem, prediction), problem.scoring)
    is_compared = request.arm.family != "baseline"
    return {
        "status": made.failure.status if made.failure else "ok",
        "cause": made.failure.cause if made.failure else None,
        "notes": "; ".join(notes) or None,
        "seconds": round(made.seconds, 6),
        "params": json.dumps(prediction.params),
        "terms": prediction.terms and [[condition._asdict() for condition in term] for term in prediction.terms],
        "model": prediction.model if request.replication == 1 else None,
        "redraws": sample.redraws,
        "test_rows": len(y),
        "test_cases": problem.outcome.events(y),
        **measures.take(scored, problem.outcome),
        "influences": measures.influences(scored, signs, problem.outcome)
        if signs is not None and is_compared
        else None,
        **(measures.curves(scored.ranking) if request.replication == 1 else {}),
    }


def _of_truth(population: Population, scoring: Scoring) -> dict[str, Any]:
    """Give the columns of the table `populations`."""
    assert population.truth
    y = population.truth.y
    risks = population.truth.risks
    labels = Decision(scoring.threshold, 0.5, lambda: stream(population.key, "ties")).labels(risks)
    known = {
        "scoring_key": measures.ceiling_key(scoring),
        "prevalence": risks.mean(),
        "unexpressed": [*population.truth.unexpressed, None],
    }
    return known | measures.take(measures.prepare(y, risks, labels, scoring), population.outcome)
