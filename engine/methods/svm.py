"""Support vector machines (C-SVM) on standardised columns, with a linear, polynomial or radial kernel.

They have their own solver because one kernel matrix then serves all folds, and it is several times faster than LIBSVM.
"""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from breakeven.engine.methods import search
from breakeven.engine.methods.contract import (
    Candidate,
    Count,
    Floats,
    Method,
    Outcomes,
    Parameter,
    Positive,
    Prediction,
    Problem,
    Range,
    Settings,
    Shape,
    Tuning,
    fixed,
)
from breakeven.engine.methods.scales import margins_to_risks, standardiser
from breakeven.engine.methods.tuning import can_validate, folds_of, held_out_values, mean_loss

Kernel = Callable[[Floats, Floats, Candidate], Floats]

LARGEST_N = 10_000  # the kernel matrix takes 8 n² bytes
ROWS_AT_ONCE = 500
FROM_DISTANCES = "from distances"


def linear(a: Floats, b: Floats, _: Candidate) -> Floats:
    """Give the inner product of each row of `a` with each row of `b`."""
    return a @ b.T


def polynomial(a: Floats, b: Floats, candidate: Candidate) -> Floats:
    """Give (scale × inner product + 1) to the power of the degree, for each pair of rows."""
    base = (a * candidate["scale"]) @ b.T + 1
    power = base
    for _ in range(candidate["degree"] - 1):
        power = power * base
    return power


def radial(a: Floats, b: Floats, candidate: Candidate) -> Floats:
    """Give exp(−sigma × squared distance) for each pair of rows."""
    exponents = 2 * a @ b.T
    exponents -= np.einsum("ij,ij->i", a, a)[:, None]
    exponents -= np.einsum("ij,ij->i", b, b)
    exponents *= candidate["sigma"]
    return np.exp(np.clip(exponents, -100, 0, out=exponents), out=exponents)  # subnormal numbers are slow


def _sigma_range(problem: Problem) -> Range:
    """kernlab's `sigest`, widened as caret's random search widens it."""
    x = standardiser(problem.x)(problem.x)
    first, second = problem.stream("pairs").integers(len(x), size=(2, max(len(x) // 2, 1)))
    squared = ((x[first] - x[second]) ** 2).sum(axis=1)
    low, high = -np.log(np.quantile(squared[squared > 0] if squared.any() else [1.0], [0.9, 0.1]))
    return Range(low=np.exp(low - 0.75 * (high - low)), high=np.exp(high + 0.75 * (high - low)), log=True)


def _fit(kernel: Kernel, parameters: dict[str, Parameter], problem: Problem, settings: Settings) -> Prediction:
    from breakeven.engine.kernels.distinct import distinct_rows
    from breakeven.engine.kernels.smo import Machine

    scaled = standardiser(problem.x)
    rows = distinct_rows(np.c_[problem.x, problem.y])
    points = scaled(rows.x[:, :-1])
    signs = 2 * rows.x[:, -1] - 1
    machine = Machine(signs, settings.value("iterations"), settings.value("tolerance"))
    candidates = search.candidates(problem, settings, parameters)
    fold = folds_of(problem, settings)
    validating = can_validate(problem)

    def use(candidate: Candidate) -> None:
        if machine.kernel != (own := {name: value for name, value in candidate.items() if name != "C"}):
            machine.kernel = own
            machine.set_kernel(lambda some: kernel(points[some], points, candidate))

    def held_out_margins(candidate: Candidate) -> Floats:
        def predict(held_out: Outcomes) -> Floats:
            return machine.solve(candidate["C"] * rows.tally(~held_out)).margins[rows.index[held_out]]

        use(candidate)
        return held_out_values(problem, fold, 1, predict)[0]

    tuning = Tuning(candidates)
    if validating:
        margins = np.array([held_out_margins(candidate) for candidate in candidates])
        if settings.tune_on == "accuracy" and problem.scoring.threshold == 0.5:
            risks = (np.sign(margins) + 1) / 2
        else:
            risks = np.array([margins_to_risks(each, problem.y)(each) for each in margins])
        tuning = Tuning(candidates, mean_loss(problem, settings, risks, fold))
    use(tuning.best)
    solution = machine.solve(tuning.best["C"] * rows.tally(np.ones(len(fold), bool)))
    to_risks = margins_to_risks(margins[tuning.place] if validating else solution.margins[rows.index], problem.y)

    support = solution.weights != 0
    queries = distinct_rows(problem.x_new)
    blocks = np.array_split(scaled(queries.x), len(queries.x) // ROWS_AT_ONCE + 1)
    sums = np.concatenate([kernel(block, points[support], tuning.best) @ solution.weights[support] for block in blocks])
    new = (sums + solution.offset)[queries.index]
    notes = () if solution.converged else ("not converged",)
    return Prediction(to_risks(new), params=tuning.best, notes=notes, tuning=tuning, margins=new)


def _method(
    *, name: str, kernel_name: str, letter: str, kernel: Kernel, effort: float, tuned: dict[str, Parameter]
) -> Method:
    parameters = tuned | {
        "iterations": fixed(Annotated[int, Field(strict=True, ge=1, le=10**9)], 1_000_000),
        "tolerance": fixed(Annotated[Positive, Field(ge=1e-8)], 1e-3),
    }

    def seconds(shape: Shape, settings: Settings) -> float:
        return search.count(settings, 15) * (settings.folds + 1) * (3e-5 + effort * shape.n**1.6)

    return Method(
        name=name,
        title=f"the {kernel_name} SVM",
        letter=letter,
        description=f"A support vector machine with a {kernel_name} kernel.",
        family="ml",
        revision=1,
        fit=partial(_fit, kernel, parameters),
        seconds=seconds,
        parameters=parameters,
        largest_n=LARGEST_N,
        standardises=True,
        remarks=("Risks come from Platt's sigmoid; at a threshold of 0.5 the label is the sign of the margin.",),
    )


_COST = Parameter(Positive, Range(low=2**-5, high=2**7, log=True))
LINEAR = _method(
    name="svm_linear",
    kernel_name="linear",
    letter="V",
    kernel=linear,
    effort=1e-7,
    tuned={"C": Parameter(Positive, tuple(4.0**k for k in range(-4, 3)))},
)
POLYNOMIAL = _method(
    name="svm_poly",
    kernel_name="polynomial",
    letter="P",
    kernel=polynomial,
    effort=3e-8,
    tuned={
        "degree": Parameter(Annotated[Count, Field(le=10)], (2, 3)),
        "C": _COST,
        "scale": Parameter(Positive, Range(low=1e-3, high=0.5, log=True)),
    },
)
RADIAL = _method(
    name="svm_radial",
    kernel_name="radial",
    letter="D",
    kernel=radial,
    effort=2e-8,
    tuned={
        "C": _COST,
        "sigma": Parameter(Positive, FROM_DISTANCES, {FROM_DISTANCES: _sigma_range}, range_rules=(FROM_DISTANCES,)),
    },
)
