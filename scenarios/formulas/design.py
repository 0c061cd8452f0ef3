"""From a formula and a sample to the design matrix that a regression is fitted to."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from breakeven.scenarios.formulas import arithmetic, bases
from breakeven.scenarios.formulas.predictors import Named, Predictors
from breakeven.scenarios.formulas.terms import Term, is_truth, parse
from breakeven.scenarios.formulas.variables import Variable
from breakeven.scenarios.sources.rows import Rows, Sample
from breakeven.scenarios.tables.encode import Role, learn_encoding
from breakeven.scenarios.tables.model import Column, Floats, Mask

LARGEST_VALUE = 1e50  # a larger one counts as infinite, since products and squares of it would be


class Block(NamedTuple):
    """The columns of one variable. Those of a category are indicators for all its levels but the reference."""

    columns: Named
    is_category: bool


def with_formula(sample: Sample, text: str) -> Sample:
    """Give the sample with the formula's columns in place of its own. They are learnt from its training rows."""
    if is_truth(text):
        assert sample.true_columns
        columns = list(sample.true_columns(np.vstack([sample.x, sample.test.x])).items())
    else:
        predictors = Predictors(sample)
        columns = _design(parse(text).terms(predictors.names), predictors)
    x, x_test = np.split(np.column_stack([column for _, column in columns]), [len(sample.x)])
    names = tuple(name for name, _ in columns)
    return replace(sample, x=x, test=Rows(x_test, sample.test.y), names=names, raw_columns=None, true_columns=None)


def _design(terms: set[Term], predictors: Predictors) -> Named:
    """Lay the terms out by degree and then as the data have their columns, so that only the meaning decides."""

    def place(variable: Variable) -> tuple[int, str]:
        return predictors.positions[arithmetic.columns_in(variable.of)[0]], json.dumps(variable)

    variables = sorted(frozenset().union(*terms), key=place)
    blocks = {variable: block_of(variable, predictors) for variable in variables}
    ranks = {variable: rank for rank, variable in enumerate(variables)}
    complete: set[Term] = {frozenset()}  # the terms that have all their lower-order terms beside them
    columns: Named = []
    for term in sorted(terms, key=lambda term: (len(term), sorted(ranks[variable] for variable in term))):
        if all(term - {variable} in complete for variable in term):
            complete.add(term)
        factors = []
        for variable in sorted(term, key=ranks.__getitem__):
            own = blocks[variable].columns
            if needs_every_level(variable, term, terms, blocks):
                own = [(f"{variable.label}=(reference)", 1 - np.sum([column for _, column in own], axis=0)), *own]
            elif len(term) > 1 and term in complete:
                own = [(name, _centred(column, predictors.is_training)) for name, column in own]
            factors.append(own)
        for chosen in product(*factors):
            columns.append((":".join(name for name, _ in chosen), np.prod([column for _, column in chosen], axis=0)))
    return columns + _indicators(variables, predictors)


def needs_every_level(variable: Variable, term: Term, terms: set[Term], blocks: Mapping[Variable, Block]) -> bool:
    """Say whether a category's reference needs a column too: `sex:age` without `age` is a slope for each sex."""
    return blocks[variable].is_category and len(term) > 1 and term - {variable} not in terms


def _centred(column: Floats, is_training: Mask) -> Floats:
    """A product of uncentred columns is nearly a sum of main effects, which a penalty cannot tell apart."""
    training = column[is_training]
    return column if np.isin(training, (0, 1)).all() else column - training.mean()


def _indicators(variables: Iterable[Variable], predictors: Predictors) -> Named:
    """Give the indicators that the encoding has for the predictors in use, each of them once."""
    positions: set[int] = set()
    for variable in variables:
        roles: tuple[Role, ...] = ("gap", "spike")
        if variable.column and variable.basis == "factor":  # each value has its indicator already
            roles = ("gap",)
        elif variable.column and not variable.basis:  # nothing says that its numbers are quantities
            roles = ("gap", "spike", "code")
        for name, role in product(arithmetic.columns_in(variable.of), roles):
            positions.update(predictors.encoded(name, role))
    return predictors.encoded_columns(sorted(positions))


def is_category(variable: Variable, predictors: Predictors) -> bool:
    """Say whether a variable is one of the data's categorical columns, with nothing done to it."""
    return variable.column is not None and variable.basis in ("", "factor") and predictors.has_levels(variable.column)


def block_of(variable: Variable, predictors: Predictors) -> Block:
    """Learn a variable's columns from the training rows, and give them for all rows."""
    if variable.column and is_category(variable, predictors):
        return Block(predictors.encoded_columns(predictors.encoded(variable.column, "own")), is_category=True)
    values = arithmetic.evaluate(variable.of, predictors)
    values = np.where(np.abs(values) < LARGEST_VALUE, values, np.nan)
    if variable.basis == "factor":
        matrix = _levels(predictors.raw(variable.column) if variable.column else values, predictors.is_training)
    else:
        # The data were checked before the run, but a filled-in value or a rare simulated one can still be undefined.
        training = np.nan_to_num(values[arithmetic.rows_to_learn_from(variable.of, values, predictors)])
        matrix = _basis(variable, np.where(np.isnan(values), np.median(training), values), training)
    # Columns are numbered, because a knot or a level could be one patient's value.
    names = [f"{variable.label}[{number + 1}]" for number in range(len(matrix))] if variable.basis else [variable.label]
    is_condition = not variable.basis and variable.of.kind in arithmetic.LOGICAL
    return Block(list(zip(names, matrix, strict=True)), is_category=variable.basis == "factor" or is_condition)


def _basis(variable: Variable, x: Floats, training: Floats) -> Floats:
    if variable.basis == "poly":
        return bases.orthogonal_polynomial(x, training, variable.width)
    if variable.basis == "rcs":
        knots = np.array(variable.knots) if variable.knots else bases.knots_as_rms(training, variable.width + 1)
        return bases.restricted_cubic_spline(x, knots)
    if variable.basis == "ns":
        return bases.natural_spline(x, training, variable.width, variable.knots, variable.boundary)
    return np.array([x**power for power in range(1, variable.width + 1)])


def _levels(values: Floats, is_training: Mask) -> Floats:
    """Encode numbers as a file's categorical column is encoded."""
    levels = np.unique(values[~np.isnan(values)])
    codes = np.where(np.isnan(values), np.nan, np.searchsorted(levels, values))[:, None]
    column = Column(name="factor", kind="categorical", levels=tuple(map(str, range(len(levels)))))
    return learn_encoding(codes[is_training], [column]).apply(codes).T
