"""The path of penalised logistic regression, for lasso, ridge and everything between.

It minimises  -loglik / n + λ (α ‖β‖₁ + (1 − α) ‖β‖² / 2)  over standardised columns, by the method of
Friedman, Hastie and Tibshirani (2010): reweighted least squares, solved by coordinate descent on the columns
that the strong rule keeps, with the optimality of the rest checked afterwards. The stopping rules are glmnet's.

Three things make it faster. Equal rows are one weighted row. Each λ starts from a straight line through the
last two solutions. Columns are single precision, whose rounding is a thousand times below the stopping rule.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels.jit import inline, kernel
from breakeven.engine.kernels.simd import (
    Lanes,
    aligned_zeros,
    convert,
    load,
    padded,
    reinterpret,
    repeat,
    store,
    total,
    where,
)

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]

LANES = 32
PATH_LENGTH = 100
TOLERANCE = 1e-7  # glmnet's `thresh`
MOST_SWEEPS = 100_000
SHORTEST_PATH = 5
WIDEST_STEP = 0.6
LARGEST_LOGIT = 20.7  # a risk within 1e-9 of 0 or 1
ROUNDING = 1e-6  # of a loss in single precision
UNKNOWN = -1.0


@dataclass(frozen=True)
class Path:
    """A path has one fitted model for each penalty, from the largest penalty down."""

    penalties: Floats
    coefficients: Floats  # penalties × (intercept, columns), on the columns' own scale
    converged: bool  # False if the path was cut short by the limit on sweeps


class _Work(NamedTuple):
    alpha: float
    tolerance: float
    is_long: bool
    columns: Singles  # line 0 is the intercept's
    cases: Singles  # per row, as a share of the sample
    controls: Singles
    weights: Singles
    residuals: Singles
    beta: Floats
    anchor: Floats  # beta when the weights were last set
    accepted: Floats  # the last beta that did not make matters worse
    curvature: Floats
    slopes: Floats
    is_strong: NDArray[np.bool_]
    active: Ints


def fit_path(
    columns: Floats,
    cases: Floats,
    controls: Floats,
    alpha: float,
    penalties: Floats | None = None,
    length: int = PATH_LENGTH,
    span: float | None = None,
    tolerance: float = TOLERANCE,
) -> Path:
    """Fit terms × rows, whose first line is ones. Rows with no cases and no controls take no part.

    Without `penalties` (which must fall) the path has glmnet's own, down to `span` times the first, and ends early as
    glmnet's does.
    """
    rows = np.flatnonzero(cases + controls)
    n = cases.sum() + controls.sum()
    terms = len(columns)
    by_row = aligned_zeros((4, padded(len(rows), LANES)), np.float32)
    by_row[0, : len(rows)] = cases[rows] / n
    by_row[1, : len(rows)] = controls[rows] / n
    standardised = aligned_zeros((terms, by_row.shape[1]), np.float32)
    centres, factors, slopes = np.zeros((3, terms))
    shares = np.zeros((3, by_row.shape[1]))
    shares[0, : len(rows)] = (cases + controls)[rows] / n
    shares[1, : len(rows)] = cases[rows] / n
    shares[1] -= shares[0] * (cases.sum() / n)
    _standardise(columns, rows, shares, standardised, centres, factors, slopes)

    largest = np.abs(slopes).max() / max(alpha, 1e-3)
    if penalties is None:
        ratio = span or (1e-2 if n < terms - 1 else 1e-4)
        steps = largest * ratio ** np.linspace(0, 1, length if largest > 1e-12 else 1)
    else:
        steps = _bridged(penalties, largest)
    path = np.zeros((len(steps), terms))
    path[0, 0] = np.log(cases.sum() / controls.sum())
    work = _Work(
        float(alpha),
        tolerance,
        span is not None,
        standardised,
        by_row[0],
        by_row[1],
        by_row[2],
        by_row[3],
        path[0].copy(),
        np.zeros(terms),
        np.zeros(terms),
        np.zeros(terms),
        slopes,
        np.arange(terms) == 0,
        np.zeros(terms, np.int64),
    )
    fitted, converged = _descend(work, steps, penalties is None, path)
    wanted = slice(fitted) if penalties is None else np.minimum(np.searchsorted(-steps, -penalties), fitted - 1)
    coefficients = path[wanted] * factors
    coefficients[:, 0] -= coefficients @ centres
    return Path(steps[:fitted] if penalties is None else penalties, coefficients, converged)


def _bridged(penalties: Floats, largest: float) -> Floats:
    """Newton's method needs a near start, so add steps from the empty model on, and across wide gaps."""
    steps = [max(largest, penalties[0])]
    for penalty in penalties:
        while penalty < WIDEST_STEP * steps[-1]:
            steps.append(WIDEST_STEP * steps[-1])
        if penalty < steps[-1]:
            steps.append(penalty)
    return np.array(steps)


@kernel
def _standardise(
    columns: Floats,
    rows: Ints,
    shares: Floats,
    out: Singles,
    centres: Floats,
    factors: Floats,
    slopes: Floats,
) -> None:
    """`shares` holds each row's weight, its residual in the empty model, and a line to work in.

    A constant column becomes zeros, so it never enters.
    """
    for i in range(len(rows)):
        out[0, i] = factors[0] = 1
    for j in range(1, len(columns)):
        origin = columns[j, rows[0]]
        for i, row in enumerate(rows):
            shares[2, i] = columns[j, np.uint64(row)] - origin
        sums = squares = covariances = repeat(0.0, LANES)
        for i in range(0, out.shape[1], LANES):
            sums += load(shares, (0, i), LANES) * load(shares, (2, i), LANES)
        mean = total(sums)
        for i in range(0, out.shape[1], LANES):
            centred = load(shares, (2, i), LANES) - mean
            squares += load(shares, (0, i), LANES) * centred * centred
            covariances += load(shares, (1, i), LANES) * centred
        factor = 1 / np.sqrt(total(squares)) if total(squares) > 0 else 0.0
        for i in range(len(rows)):
            out[j, i] = (shares[2, i] - mean) * factor
        centres[j], factors[j], slopes[j] = origin + mean, factor, total(covariances) * factor


@kernel
def _descend(work: _Work, penalties: Floats, own_grid: bool, path: Floats) -> tuple[int, bool]:
    """Fill `path`. Returns how many penalties were fitted, and whether the last one asked for converged."""
    null_loss = last_loss = 0.0
    sweeps = 0
    for step, penalty in enumerate(penalties):
        cutoff = work.alpha * (2 * penalty - penalties[max(step - 1, 0)])
        stride = (
            np.log(penalty / penalties[step - 1]) / np.log(penalties[step - 1] / penalties[step - 2]) if step > 2 else 0
        )
        for j in range(len(work.beta)):
            work.is_strong[j] |= abs(work.slopes[j]) >= cutoff
            if stride:
                ahead = path[step - 1, j] + min(stride, 1.0) * (path[step - 1, j] - path[step - 2, j])
                work.beta[j] = ahead if j == 0 or ahead * path[step - 1, j] > 0 else 0.0
        settled = own_grid and step == 0  # glmnet's first model is the empty one, for ridge too
        # The last solution is the one to beat, so that neither the straight line nor a Newton step can overshoot.
        best = last_loss + _penalty(work, work.accepted, penalty) if step else np.inf
        while True:
            loss = _reweight(work)
            null_loss = null_loss or loss
            objective = loss + _penalty(work, work.beta, penalty)
            if not objective <= best + ROUNDING * null_loss and _step_back(work):
                settled = False
                continue
            best = objective
            for j in range(len(work.beta)):
                work.accepted[j] = work.beta[j]
            if settled and not (sweeps and _admit_violators(work, work.alpha * penalty)):
                break
            sweeps += _solve_weighted(work, penalty, work.tolerance * null_loss, MOST_SWEEPS - sweeps)
            if sweeps >= MOST_SWEEPS:
                return max(step, 1), False
            settled = _distance_moved(work) < work.tolerance * null_loss
        for j in range(len(work.beta)):
            path[step, j] = work.beta[j]
        # A long ridge path starts so flat that glmnet's rule alone would end it before it has begun.
        least_gain = min(1e-5 * null_loss, 0.01 * (null_loss - loss) if work.is_long else np.inf)
        is_spent = loss < 0.001 * null_loss or last_loss - loss < least_gain
        if own_grid and step + 1 >= SHORTEST_PATH and is_spent:
            return step + 1, True
        last_loss = loss
    return len(penalties), True


@inline
def _penalty(work: _Work, beta: Floats, penalty: float) -> float:
    size = 0.0
    for j in range(1, len(beta)):
        size += work.alpha * abs(beta[j]) + (1 - work.alpha) * beta[j] ** 2 / 2
    return penalty * size


@inline
def _step_back(work: _Work) -> bool:
    """Go half way back to the accepted beta. Says whether that was any distance at all."""
    moved = False
    for j in range(len(work.beta)):
        gap = work.beta[j] - work.accepted[j]
        moved |= not abs(gap) < 1e-9
        work.beta[j] = work.accepted[j] + (gap / 2 if abs(gap) < 1e6 else 0.0)
    return moved


@inline
def _exp(x: Lanes) -> Lanes:
    """eˣ for x from -87 to 0, as 2ᵏ times a Taylor polynomial of the remainder."""
    k = convert(x * 1.4426950408889634 - 0.5, np.int32)
    whole = convert(k, np.float32)
    r = x - whole * 0.693359375 + whole * 2.1219444005469e-4  # ln 2 in two parts, the first one exact
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * reinterpret((k + 127) << 23, np.float32)


@inline
def _log1p(x: Lanes) -> Lanes:
    """ln(1 + x) for x from 0 to 1, as the series of 2 artanh(x / (2 + x))."""
    s = x / (2 + x)
    q = s * s
    return s * (2 + q * (2 / 3 + q * (2 / 5 + q * (2 / 7 + q * (2 / 9 + q * (2 / 11 + q * (2 / 13)))))))


@inline
def _reweight(work: _Work) -> float:
    """Set weights and residuals at the current beta, and return the mean negative log likelihood."""
    size, logits = len(work.weights), work.residuals
    for i in range(0, size, LANES):
        store(logits, i, repeat(np.float32(0), LANES))
    for j, beta in enumerate(work.beta):
        work.anchor[j], work.curvature[j] = beta, UNKNOWN
        if beta:
            for i in range(0, size, LANES):
                store(logits, i, load(logits, i, LANES) + beta * load(work.columns, (j, i), LANES))
    loss = repeat(np.float32(0), LANES)
    for i in range(0, size, LANES):
        logit = load(logits, i, LANES)
        cases, controls = load(work.cases, i, LANES), load(work.controls, i, LANES)
        margin = max(logit, 0 - logit)
        odds = _exp(0 - min(margin, LARGEST_LOGIT))  # of the less likely class, which keeps small risks accurate
        risk, rows = odds / (1 + odds), cases + controls
        unlikely = where(logit > 0, controls, cases)
        surplus = unlikely - rows * risk
        store(work.residuals, i, where(logit > 0, 0 - surplus, surplus))
        store(work.weights, i, rows * risk * (1 - risk))
        loss += rows * _log1p(odds) + unlikely * margin
    return np.float64(total(loss))


@inline
def _slope(work: _Work, j: int) -> float:
    sums = repeat(np.float32(0), LANES)
    for i in range(0, len(work.residuals), LANES):
        sums += load(work.columns, (j, i), LANES) * load(work.residuals, i, LANES)
    return np.float64(total(sums))


@inline
def _update(work: _Work, j: int, penalty: float) -> float:
    """Minimise over one coefficient, and return the size of the change."""
    penalty = penalty if j else 0.0
    slope = work.slopes[j] = _slope(work, j)
    if work.beta[j] == 0 and abs(slope) <= work.alpha * penalty:
        return 0.0
    if work.curvature[j] == UNKNOWN:
        sums = repeat(np.float32(0), LANES)
        for i in range(0, len(work.weights), LANES):
            column = load(work.columns, (j, i), LANES)
            sums += column * column * load(work.weights, i, LANES)
        work.curvature[j] = total(sums)
    pull = slope + work.curvature[j] * work.beta[j]
    shrunk = np.copysign(max(abs(pull) - work.alpha * penalty, 0.0), pull)
    beta = shrunk / (work.curvature[j] + (1 - work.alpha) * penalty)
    change, work.beta[j] = beta - work.beta[j], beta
    for i in range(0, len(work.weights), LANES):
        weighted = load(work.columns, (j, i), LANES) * load(work.weights, i, LANES)
        store(work.residuals, i, load(work.residuals, i, LANES) - change * weighted)
    return work.curvature[j] * change * change


@inline
def _solve_weighted(work: _Work, penalty: float, enough: float, most: int) -> int:
    """Sweep the strong columns, then the non-zero ones until they rest, until a full sweep changes nothing."""
    sweeps, is_full, active = 0, True, 0
    while sweeps < most:
        sweeps += 1
        if is_full:
            active = 0
            for j in range(len(work.beta)):
                work.active[active] = j
                active += work.is_strong[j]
        moved, kept = 0.0, 0
        for j in work.active[:active]:
            moved = max(moved, _update(work, j, penalty))
            work.active[kept] = j
            kept += j == 0 or work.beta[j] != 0
        if is_full and moved < enough:
            break
        is_full, active = moved < enough, kept
    return sweeps


@inline
def _distance_moved(work: _Work) -> float:
    moved = 0.0
    for j in range(len(work.beta)):
        moved = max(moved, work.curvature[j] * (work.beta[j] - work.anchor[j]) ** 2)
    return moved


@inline
def _admit_violators(work: _Work, threshold: float) -> bool:
    found = False
    for j in range(len(work.beta)):
        if not work.is_strong[j]:
            work.slopes[j] = _slope(work, j)
            work.is_strong[j] = abs(work.slopes[j]) > threshold
            found |= work.is_strong[j]
    return found
