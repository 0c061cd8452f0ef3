"""C.Logic (Prince Nelson, 2023), reconstructed: joint dichotomization, then logic regression.

Both steps have their own kernels because no Python library has either.
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from breakeven.engine.methods import search
from breakeven.engine.methods.conditions import Covariate, risk_words
from breakeven.engine.methods.contract import (
    Candidate,
    Count,
    Floats,
    Method,
    NotNegative,
    Outcomes,
    Parameter,
    Positive,
    Prediction,
    Problem,
    Settings,
    Shape,
)
from breakeven.engine.methods.one_model import models_learned, tuned_model
from breakeven.scenarios.implicants import prime_implicants

PARAMETERS = {
    "leaves": Parameter(Annotated[Count, Field(le=8)], (8,)),
    "leaf_penalty": Parameter(NotNegative, (0.1,), larger_is_simpler=True),
    "errors": Parameter(Literal["balanced", "counted"], ("balanced",)),
    "corners": Parameter(Literal["any", "high"], ("any",)),
    "steps": Parameter(Annotated[int, Field(strict=True, ge=1, le=10**9)], (50_000,)),
    "hottest": Parameter(Positive, (100.0,)),
    "coldest": Parameter(Positive, (0.1,)),
}
Term = list[tuple[int, bool]]  # columns, and whether each is high


@dataclass(frozen=True)
class Rule:
    """An OR of terms, with the cases and rows of the sample that meet it and that do not."""

    terms: list[Term]
    cuts: dict[int, float]
    inside: tuple[int, int]
    outside: tuple[int, int]


def learn(x: Floats, y: Outcomes, chosen: Candidate, key: int) -> Rule:
    """Find the rule for one candidate. It has no terms if none raises the risk."""
    n = len(y)
    cases = int(np.count_nonzero(y))
    terms, cuts = _search(x, y, chosen, key) if 0 < cases < n else ([], {})
    met = _meets(terms, cuts, x)
    rows = int(np.count_nonzero(met))
    met_cases = int(np.count_nonzero(met & y))
    if met_cases * n <= cases * rows:  # counted errors can favour a rule that merely covers the larger class
        return Rule([], {}, (0, 0), (cases, n))
    return Rule(terms, cuts, (met_cases, rows), (cases - met_cases, n - rows))


def _search(x: Floats, y: Outcomes, chosen: Candidate, key: int) -> tuple[list[Term], dict[int, float]]:
    from breakeven.engine.kernels.annealing import Costs, Schedule, anneal
    from breakeven.engine.kernels.dichotomize import joint_cuts

    varying = np.flatnonzero((x != x[0]).any(axis=0))
    if not len(varying):
        return [], {}
    columns = np.ascontiguousarray(x.T[varying], float)
    n = len(y)
    cases = int(np.count_nonzero(y))
    cuts = joint_cuts(columns, y, any_corner=chosen["corners"] == "any")
    weights = (n / (2 * cases), n / (2 * (n - cases))) if chosen["errors"] == "balanced" else (1.0, 1.0)
    costs = Costs(*weights, chosen["leaf_penalty"] * n**0.5)
    schedule = Schedule(chosen["steps"], float(chosen["hottest"]), float(chosen["coldest"]))
    tree = anneal(columns > cuts[:, None], y, costs, schedule, chosen["leaves"], key)
    if tree is None:
        return [], {}
    leaves = [(int(varying[predictor]), high) for predictor, high in tree.leaves]
    return terms_of(leaves, tree.is_or), {int(varying[each]): float(cuts[each]) for each, _ in tree.leaves}


def terms_of(leaves: Term, is_or: list[bool]) -> list[Term]:
    """Give the prime implicants of a full logic tree, from its truth table."""
    used = sorted({column for column, _ in leaves})
    assignments = np.arange(2 ** len(used))
    nodes = {8 + place: (assignments >> used.index(column) & 1) == high for place, (column, high) in enumerate(leaves)}
    for node in range(7, 0, -1):
        nodes[node] = (np.logical_or if is_or[node] else np.logical_and)(nodes[2 * node], nodes[2 * node + 1])
    table = int.from_bytes(np.packbits(nodes[1], bitorder="little").tobytes(), "little")
    return [[(used[variable], high) for variable, high in each] for each in prime_implicants(table, len(used))]


def _meets(terms: list[Term], cuts: dict[int, float], x: Floats) -> Outcomes:
    is_high = {column: x[:, column] > cut for column, cut in cuts.items()}
    met = np.zeros(len(x), bool)
    for term in terms:
        met |= np.all([is_high[column] == high for column, high in term], axis=0)
    return met


def risks(rule: Rule, new: Floats) -> Floats:
    """Give each row the share of cases among the training rows on its side of the rule."""
    inside, outside = (cases / max(rows, 1) for cases, rows in (rule.inside, rule.outside))
    return np.where(_meets(rule.terms, rule.cuts, new), inside, outside)


def _words(problem: Problem, rule: Rule, covariates: dict[int, Covariate]) -> str:
    if not rule.terms:
        return f"all rows: {risk_words(problem, *rule.outside)}"
    terms = [" and ".join(covariates[j].words(high, rule.cuts[j]) for j, high in term) for term in rule.terms]
    inside = risk_words(problem, *rule.inside)
    outside = risk_words(problem, *rule.outside)
    return "if " + "\nor ".join(terms) + f"\nthen {inside}\nelse {outside}"


def fit(problem: Problem, settings: Settings) -> Prediction:
    """Find a rule, and predict the share of cases on each row's side of it."""
    key = int(problem.stream("c_logic").integers(2**63))
    tuning, rule = tuned_model(problem, settings, PARAMETERS, partial(learn, key=key), risks)
    covariates = {column: Covariate.of(problem, column) for column in rule.cuts}
    terms = [[covariates[j].condition(high, rule.cuts[j]) for j, high in term] for term in rule.terms]
    return Prediction(
        risks(rule, problem.x_new), tuning.best, tuning=tuning, terms=terms, model=_words(problem, rule, covariates)
    )


def seconds(shape: Shape, settings: Settings) -> float:
    """Guess how long one tuned fit takes."""
    pairs = shape.continuous * (shape.covariates - shape.continuous / 2)
    annealing = search.typical(settings.space["steps"], 0) * (3e-8 + 4e-12 * shape.n)
    return models_learned(settings) * (annealing + pairs * (1e-5 + 1e-9 * shape.n))


METHOD = Method(
    name="c_logic",
    title="C.Logic",
    letter="C",
    description="Joint dichotomization of the covariates, then logic regression.",
    family="ml",
    revision=1,
    fit=fit,
    seconds=seconds,
    parameters=PARAMETERS,
    finds_interactions=True,
)
