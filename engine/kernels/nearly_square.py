"""Weighted least squares, over and over, for a design with few more rows than columns.

An LU factorisation picks as many heavy rows as there are columns, the basis, and writes the other rows as
combinations C of those. With t the basis's fitted values, and a and b the targets of the two sets of rows,

    |t − a|² + |C t − b|²   is least at   t = a + Cᵀ (I + C Cᵀ)⁻¹ (b − C a).

That system has one line per other row, not per column. New weights only rescale C, and the basis is picked anew once
they have made C large, which keeps the system well conditioned.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

Floats = NDArray[np.float64]

LARGEST_SQUARES = 1e9  # the sum over C, which bounds the system's condition number


def suits(design: Floats) -> bool:
    """Say whether this is quicker than the normal equations for a design of terms × rows."""
    terms, rows = design.shape
    return terms >= 100 and terms < rows < 2 * terms


class NearlySquare:
    """This solver keeps its factorisation of one design from one set of weights to the next."""

    def __init__(self, design: Floats, weights: Floats) -> None:
        """The terms must be independent."""
        self._design = design
        self._pick_basis(np.sqrt(weights))

    def solve(self, weights: Floats, target: Floats) -> Floats:
        """Return the coefficients that minimise the weighted sum of squared differences from `target`."""
        roots = np.sqrt(weights)
        if np.linalg.norm(combinations := self._combinations_at(roots)) ** 2 > LARGEST_SQUARES:
            self._pick_basis(roots)
            combinations = self._combinations
        system = blas.dsyrk(1.0, combinations, lower=1)
        system[np.diag_indices_from(system)] += 1
        a = (roots * target)[self._basis]
        b = (roots * target)[self._others]
        fitted = a + lapack.dposv(system, b - combinations @ a, lower=1, overwrite_a=1)[1] @ combinations
        return lapack.dgetrs(self._factors, np.arange(len(a)), fitted * (self._roots / roots)[self._basis])[0]

    def _pick_basis(self, roots: Floats) -> None:
        terms, rows = self._design.shape
        factors, swaps, _ = lapack.dgetrf((self._design * roots).T, overwrite_a=1)
        order = lapack.dlaswp(np.arange(rows, dtype=float)[:, None], swaps)[:, 0].astype(int)
        self._roots = roots
        self._basis = order[:terms]
        self._others = order[terms:]
        self._factors = np.asfortranarray(factors[:terms])
        self._combinations = blas.dtrsm(1.0, self._factors, factors[terms:], side=1, lower=1, diag=1)

    def _combinations_at(self, roots: Floats) -> Floats:
        change = roots / self._roots
        return self._combinations * change[self._others, None] / change[self._basis]
