"""Maximum-likelihood logistic regression that takes the same steps as R's `glm`.

On separated data the answer is wherever the iterations stop, so the start, the clamps and the stopping rule
are all R's. The linear algebra is LAPACK's: Cholesky while that is accurate, QR when it is not.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack, qr, solve_triangular

from breakeven.engine.kernels import nearly_square

Floats = NDArray[np.float64]

MOST_STEPS = 25
TOLERANCE = 1e-8
MOST_FIRTH_STEPS = 500
FIRTH_TOLERANCE = 1e-6  # on the logits
DEPENDENT = 1e-10  # a column is dropped if no more than this share of its length is new
WELL_CONDITIONED = 1e-5  # Cholesky is used if at least this share of every column's length is new
BLOCK = 48
EPSILON = np.finfo(float).eps


@dataclass(frozen=True)
class Estimate:
    """A fit gives a coefficient for every term, and lists in `kept` the terms that it did not drop as dependent."""

    coefficients: Floats  # zero for a dropped column
    kept: NDArray[np.int64]
    steps: int
    converged: bool
    separated: bool

    @property
    def notes(self) -> tuple[str, ...]:
        """Name what went wrong with the fit, in the words that are stored with it."""
        notes = {
            "separation": self.separated,
            "not converged": not self.converged,
            "dependent columns dropped": len(self.kept) < len(self.coefficients),
        }
        return tuple(note for note, applies in notes.items() if applies)


def fit_logistic(columns: Floats, cases: Floats, controls: Floats) -> Estimate:
    """Fit terms × rows. A row stands for `cases + controls` equal rows of the sample."""
    counts = cases + controls
    # R starts each row at a risk of 1/4 or 3/4, by its outcome.
    weights = counts * 3 / 16
    gaps = (cases - controls) / counts * (np.log(3) + 4 / 3)
    deviance = 2 * counts.sum() * np.log(4 / 3)

    factor = _cholesky(columns, weights) if len(columns) <= len(counts) else None
    kept = np.arange(len(columns)) if factor is not None else _independent(columns)
    design = columns if len(kept) == len(columns) else columns[kept]
    saturated = len(kept) == len(counts)  # then every step fits exactly, and one solve at the end will do
    beta, logits = np.zeros(len(kept)), np.zeros(len(counts))
    shortcut = None
    for step in range(1, MOST_STEPS + 1):
        before = logits
        if saturated:
            logits = logits + gaps
        elif step > 1 and nearly_square.suits(design):
            shortcut = shortcut or nearly_square.NearlySquare(design, weights)
            beta += shortcut.solve(weights, gaps)
            logits = beta @ design
        else:
            factor = factor if step == 1 and factor is not None else _cholesky(design, weights)
            beta += _least_squares(design, weights, gaps, factor)
            logits = beta @ design
        risks, slopes = _inverse_link(logits)
        previous = deviance
        deviance = -2 * (cases @ np.log(risks) + controls @ np.log(1 - risks))
        if converged := bool(abs(deviance - previous) < TOLERANCE * (deviance + 0.1)):
            break
        weights = counts * slopes**2 / (risks * (1 - risks))
        gaps = (cases / counts - risks) / slopes

    coefficients = np.zeros(len(columns))
    coefficients[kept] = lapack.dgesv(design.T, logits)[2] if saturated else beta
    # A finite maximum ends with a vanishing step. Under separation each step still adds about 1 to some logit.
    return Estimate(coefficients, kept, step, converged, separated=bool(np.abs(logits - before).max() > 0.5))


def fit_firth(columns: Floats, cases: Floats, controls: Floats) -> Estimate:
    """Maximise the likelihood times Jeffreys' prior (Firth, 1993), whose maximum is always finite.

    Each step is Newton's for the sample with half of every row's leverage added as a case and half as a control.
    """
    counts = cases + controls
    is_independent = len(columns) <= len(counts) and _cholesky(columns, counts) is not None
    kept = np.arange(len(columns)) if is_independent else _independent(columns)
    basis, triangle = qr(columns[kept].T, mode="economic", check_finite=False)
    design = np.ascontiguousarray(basis.T)
    logits = design.T @ (design @ np.log((cases + 0.5) / (controls + 0.5)))  # the answer, if saturated
    change = logits
    best = -np.inf
    converged = False
    for step in range(1, MOST_FIRTH_STEPS + 1):  # noqa: B007 (the count is reported)
        risks, slopes = _inverse_link(logits)
        factor = _cholesky(design, counts * slopes)
        merit = -np.inf
        if factor is not None:
            loss = cases @ np.logaddexp(0, -logits) + controls @ np.logaddexp(0, logits)  # free of R's jumps
            merit = np.log(factor.diagonal()).sum() - loss
        if factor is None or merit < best - 1e-9:
            change = change / 2
            logits = logits - change
            continue
        whitened = blas.dtrsm(1.0, factor, design.T, side=1, lower=1, trans_a=1)
        leverage = counts * slopes * np.einsum("ij,ij->i", whitened, whitened)
        weights = (counts + leverage) * slopes
        gaps = (cases + leverage / 2 - (counts + leverage) * risks) / weights
        change = _least_squares(design, weights, gaps, _cholesky(design, weights)) @ design
        logits = logits + change
        best = merit
        if converged := bool(np.abs(change).max() < FIRTH_TOLERANCE):
            break
    coefficients = np.zeros(len(columns))
    coefficients[kept] = solve_triangular(triangle, design @ logits, check_finite=False)
    return Estimate(coefficients, kept, step, converged, separated=False)


def _inverse_link(logits: Floats) -> tuple[Floats, Floats]:
    """Risks and their derivatives. Past a logit of ±30 R jumps to within machine precision of 0 or 1."""
    extreme = np.abs(logits) > 30
    odds = np.exp(np.where(extreme, np.sign(logits) * -np.log(EPSILON), logits))
    return odds / (1 + odds), np.where(extreme, EPSILON, odds / (1 + odds) ** 2)


def _cholesky(design: Floats, weights: Floats) -> Floats | None:
    gram = blas.dsyrk(1.0, (design * np.sqrt(weights)).T, trans=1, lower=1)
    lengths = np.sqrt(gram.diagonal())
    factor, failed = lapack.dpotrf(gram, lower=1, clean=0, overwrite_a=1)
    return None if failed or not (factor.diagonal() > WELL_CONDITIONED * lengths).all() else factor


def _least_squares(design: Floats, weights: Floats, target: Floats, factor: Floats | None) -> Floats:
    if factor is not None:
        return lapack.dpotrs(factor, design @ (weights * target), lower=1)[0]
    roots = np.sqrt(weights)
    room = BLOCK * (len(design) + len(target))
    return lapack.dgels((design * roots).T, target * roots, lwork=room, overwrite_a=1)[1][: len(design)]


def _independent(columns: Floats) -> NDArray[np.int64]:
    """The columns that do not depend on earlier ones, by Gram-Schmidt in blocks, projecting twice."""
    rows = columns.shape[1]
    if len(columns) >= rows:  # often the first ones span all rows, which LU shows at a sixth of the cost
        square = columns[:rows].T
        pivots = lapack.dgetrf(square)[0].diagonal()
        if (pivots**2 > WELL_CONDITIONED**2 * np.einsum("ij,ij->j", square, square)).all():
            return np.arange(rows)
    basis = np.empty((min(columns.shape), rows))
    kept: list[int] = []
    for start in range(0, len(columns), BLOCK):
        block = columns[start : start + BLOCK]
        floors = DEPENDENT**2 * np.einsum("ij,ij->i", block, block)
        known = len(kept)
        block = _beyond(block, basis[:known])
        for j in np.flatnonzero(np.einsum("ij,ij->i", block, block) > floors):
            rest = _beyond(block[j], basis[known : len(kept)])
            if (squared_length := rest @ rest) > floors[j]:
                basis[len(kept)] = rest / np.sqrt(squared_length)
                kept.append(start + int(j))
                if len(kept) == rows:
                    return np.array(kept)
    return np.array(kept)


def _beyond(vectors: Floats, basis: Floats) -> Floats:
    for _ in range(2):
        vectors = vectors - (vectors @ basis.T) @ basis
    return vectors
