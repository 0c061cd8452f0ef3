"""The columns of a regression formula: all products of covariates up to an order.

A term is a line of covariate numbers, filled up with -1. The intercept is the empty product.
"""

from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels.jit import inline, kernel

Floats = NDArray[np.float64]
Terms = NDArray[np.int64]


@lru_cache(maxsize=8)
def formula_terms(covariates: int, order: int) -> Terms:
    """List the intercept, then the terms by degree and in lexicographic order, as R's `(.)^order` has them."""
    return np.array(
        [
            term + (-1,) * (order - degree)
            for degree in range(order + 1)
            for term in combinations(range(covariates), degree)
        ]
    )


def products(x: Floats, terms: Terms) -> Floats:
    """Multiply out the terms. `x` is rows × covariates, and the result is terms × rows."""
    columns = np.empty((len(terms), len(x)))
    _fill(np.ascontiguousarray(x.T), terms, columns)
    return columns


def linear_predictor(x: Floats, terms: Terms, coefficients: Floats) -> Floats:
    """Compute `coefficients @ products(x, terms)`, one column at a time and skipping zeros."""
    predictor = np.zeros(len(x))
    _accumulate(np.ascontiguousarray(x.T), terms, np.ascontiguousarray(coefficients), np.empty(len(x)), predictor)
    return predictor


@inline
def _product(covariates: Floats, term: Terms, column: Floats) -> None:
    for row in range(len(column)):
        column[row] = 1
    for j in term:
        if j >= 0:
            for row in range(len(column)):
                column[row] *= covariates[j, row]


@kernel
def _fill(covariates: Floats, terms: Terms, columns: Floats) -> None:
    for t in range(len(terms)):
        _product(covariates, terms[t], columns[t])


@kernel
def _accumulate(covariates: Floats, terms: Terms, coefficients: Floats, column: Floats, predictor: Floats) -> None:
    for t, coefficient in enumerate(coefficients):
        if coefficient:
            _product(covariates, terms[t], column)
            for row in range(len(column)):
                predictor[row] += coefficient * column[row]
