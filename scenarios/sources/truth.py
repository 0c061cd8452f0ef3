"""A logistic truth: its terms, and the intercept and scale that give it the prevalence and strength asked for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from breakeven.scenarios import expressions
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.expressions import Kinds
from breakeven.scenarios.sources.rows import Floats, RawColumns, TrueColumns, risks_of
from breakeven.scenarios.tables.encode import origins_of

Columns = Mapping[str, Floats]
POINTS = 2000  # that stand for the signal's distribution
LARGEST_SCALE = 200.0  # on a signal with standard deviation 1
HIGHEST_ORDER = 10


@dataclass(frozen=True)
class Targets:
    """What a truth is scaled to have. A value that is None is left as it comes."""

    intercept: float | None = None
    prevalence: float | None = None
    true_auc: float | None = None
    outcome_variance: float | None = None


class Signal:
    """The sum of coefficient × term."""

    def __init__(self, terms: Mapping[str, float], kinds: Kinds) -> None:
        self._terms = [(text, expressions.parse(text, kinds), coefficient) for text, coefficient in terms.items()]
        self.covariates = {name for _, node, _ in self._terms for name in expressions.covariates_in(node)}

    def __call__(self, columns: Columns) -> Floats:
        signal = np.zeros(len(next(iter(columns.values()))))
        with np.errstate(all="ignore"):
            for text, node, coefficient in self._terms:
                signal += coefficient * expressions.evaluate(node, columns)
                if not np.isfinite(signal).all():
                    raise ScenarioError(f"The term {text} is undefined or infinite on some rows. Change it.")
        return signal


def encode(columns: Columns, kinds: Kinds) -> dict[str, Floats]:
    """Give the columns that methods get: a categorical covariate becomes an indicator for each level but the first."""
    encoded = {}
    for name, column in columns.items():
        levels = kinds[name]
        if isinstance(levels, str):
            encoded[name] = column
        else:
            encoded |= {f"{name}={level}": 1.0 * (column == code) for code, level in enumerate(levels) if code}
    return encoded


def decode(x: Floats, x_test: Floats, kinds: Kinds) -> RawColumns:
    """Undo `encode` for a sample and its test rows: a covariate's indicators become one column of codes again."""
    levels = {position: kind for position, kind in enumerate(kinds.values()) if not isinstance(kind, str)}
    origins = origins_of(np.repeat(range(len(kinds)), _widths(kinds)))
    training, test = (np.stack(list(_decoded(each, kinds).values()), axis=1) for each in (x, x_test))
    return RawColumns(training, test, tuple(kinds), levels, origins)


def _widths(kinds: Kinds) -> list[int]:
    return [1 if isinstance(kind, str) else len(kind) - 1 for kind in kinds.values()]


def _decoded(encoded: Floats, kinds: Kinds) -> Columns:
    columns = {}
    start = 0
    for name, width in zip(kinds, _widths(kinds), strict=True):
        columns[name] = encoded[:, start : start + width] @ np.arange(1, width + 1)
        start += width
    return columns


def true_columns(terms: Callable[[], Iterable[str]], kinds: Kinds) -> TrueColumns:
    """Make the function that gives a column for each term. Few runs ask for it, so terms are listed only then."""

    def of_rows(encoded: Floats) -> Columns:
        columns = _decoded(encoded, kinds)
        return {text: Signal({text: 1.0}, kinds)(columns) for text in terms()}

    return of_rows


def calibrate(signal: Floats, targets: Targets) -> tuple[float, float]:
    """Find the intercept and the scale, from the signal on many rows."""
    values, weights = _compressed(signal)
    centre = float(weights @ values)
    spread = signal.std()
    prevalence = targets.prevalence

    def intercept_at(scale: float) -> float:
        if prevalence is None:
            return targets.intercept or 0.0
        reach = 40 + scale * np.abs(values - centre).max()
        at_centre = _root(
            lambda a: float(weights @ risks_of(a + scale * (values - centre))) - prevalence, -reach, reach
        )
        return at_centre - scale * centre

    def strength(scale: float) -> float:
        risks = risks_of(intercept_at(scale) + scale * values)
        if targets.true_auc is None:
            return -float(weights @ (risks * (1 - risks)))
        cases = weights * risks
        controls = weights * (1 - risks)
        return cases @ (controls.cumsum() - controls / 2) / (cases.sum() * controls.sum())

    if targets.true_auc is None and targets.outcome_variance is None:
        return intercept_at(1.0), 1.0
    name = "true_auc" if targets.true_auc else "outcome_variance"
    wanted = targets.true_auc or -(targets.outcome_variance or 0)  # negated, so that strength rises with the scale
    largest = LARGEST_SCALE / spread if spread > 0 else 0.0
    weakest = strength(0.0)
    strongest = strength(largest)
    if abs(wanted - weakest) < 1e-9:
        return intercept_at(0.0), 0.0
    if not weakest < wanted <= strongest:
        low, high = sorted((abs(weakest), abs(strongest)))
        raise ScenarioError(
            f"{name} = {abs(wanted)} is out of reach: these terms and this prevalence allow {low:.3f} to {high:.3f}. "
            + ("Change one of them." if targets.true_auc else "Set true_auc instead.")
        )
    scale = _root(lambda each: strength(each) - wanted, 0.0, largest)
    return intercept_at(scale), scale


def _root(function: Callable[[float], float], low: float, high: float) -> float:
    from scipy.optimize import brentq

    return brentq(function, low, high, xtol=1e-13, rtol=1e-10, maxiter=500)


def _compressed(signal: Floats) -> tuple[Floats, Floats]:
    """Rising values with their weights: the distinct ones if they are few, else the means of equal shares."""
    values, counts = np.unique(signal, return_counts=True)
    if len(values) <= POINTS:
        return values, counts / len(signal)
    bins = (counts.cumsum() - 1) * POINTS // len(signal)
    sizes = np.bincount(bins, counts)
    return np.bincount(bins, counts * values)[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0] / len(signal)


def unexpressed(columns: Sequence[Floats], signal: Floats) -> list[float]:
    """Give 1 − adjusted R² of the signal on products of the columns, by formula order, while that is cheap."""
    rows = min(len(signal), 5000)
    signal = signal[:rows]
    centred = [column[:rows] - column[:rows].mean() for column in columns]
    design = [np.ones(rows)]
    shares = []
    for order in range(1, HIGHEST_ORDER + 1):
        if np.ptp(signal) == 0 or len(design) + comb(len(columns), order) > min(1000 if order == 1 else 250, rows // 3):
            break
        design += [np.prod(factors, axis=0) for factors in combinations(centred, order)]
        matrix = np.array(design)
        matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-300)
        fitted = np.linalg.solve(matrix @ matrix.T + 1e-10 * np.eye(len(matrix)), matrix @ signal) @ matrix
        share = ((signal - fitted) ** 2).sum() / (rows - len(matrix)) / signal.var(ddof=1)
        shares.append(round(min(float(share), 1.0), 6))
        if not shares[-1] or order >= len(columns):
            return shares + shares[-1:] * (HIGHEST_ORDER - order)
    return shares
