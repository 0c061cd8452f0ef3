"""Refuse a formula that does not suit the data, before any fit is made with it."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from breakeven.scenarios.errors import ScenarioError, did_you_mean
from breakeven.scenarios.formulas import arithmetic, design
from breakeven.scenarios.formulas.predictors import Predictors
from breakeven.scenarios.formulas.terms import MOST_COLUMNS, Formula, is_truth, parse
from breakeven.scenarios.formulas.variables import Variable, variable_of
from breakeven.scenarios.sources.rows import Sample
from breakeven.scenarios.sources.source import Source
from breakeven.scenarios.tables.encode import MOST_INDICATORS


def check_names(text: str, data: Source) -> int:
    """Check all that needs no rows, and guess how many columns the formula has."""
    if is_truth(text):
        return _true_width(data)
    formula = parse(text)
    names = data.predictor_names()
    if names is None:
        return data.width
    _check_names(formula, names, data)
    return sum(math.prod(variable.width for variable in term) for term in formula.terms(names))


def check_values(text: str, data: Source, rows: Sample) -> int:
    """Check a formula on the source's `rows_to_check`, and count its columns, less those for gaps, spikes and codes."""
    if is_truth(text):
        return _true_width(data)
    formula = parse(text)
    predictors = Predictors(rows)
    _check_names(formula, predictors.names, data)
    terms = formula.terms(predictors.names)
    blocks = {}
    for variable in sorted(frozenset().union(*terms), key=lambda variable: variable.label):
        if not design.is_category(variable, predictors):
            _check_variable(variable, predictors)
        blocks[variable] = design.block_of(variable, predictors)
    columns = sum(
        math.prod(len(blocks[each].columns) + design.needs_every_level(each, term, terms, blocks) for each in term)
        for term in terms
    )
    if columns > MOST_COLUMNS:
        raise ScenarioError(f"it has {columns:,} columns; the limit is {MOST_COLUMNS:,}. Ask for fewer interactions.")
    return columns


def _true_width(data: Source) -> int:
    if data.true_width is None:
        raise ScenarioError(
            '"truth" needs outcomes that Breakeven simulates from terms, with effects, covariates or covariates_from. '
            "These data have no such model, so write the terms out."
        )
    if not data.true_width:
        raise ScenarioError("the true model has no terms. The method null fits it.")
    if data.true_width > MOST_COLUMNS:
        raise ScenarioError(f"the true model can have over {MOST_COLUMNS:,} columns, the limit. Use fewer effects.")
    return data.true_width


def _check_names(formula: Formula, names: Sequence[str], data: Source) -> None:
    outcome = data.data_file.summary.outcome if data.data_file and data.estimand == "real" else None
    if outcome and formula.outcome not in (None, "y", outcome):
        raise ScenarioError(f"the outcome is {outcome}, not {formula.outcome}. Leave out what stands before the ~.")
    known = set(names)
    for name in _names_in(formula):
        if name == outcome:
            raise ScenarioError(f"{name} is the outcome, so it cannot be a predictor. Remove it.")
        if name not in known:
            raise _unknown_column(name, names, data)
    if not formula.terms(names):
        raise ScenarioError("no term is left. The method null fits an intercept alone.")


def _names_in(formula: Formula) -> list[str]:
    """Name every column that is written, also in a term that is subtracted."""
    names = []
    waiting = [formula.tree]
    while waiting:
        node = waiting.pop()
        if node.kind in ("name", "call"):
            names += arithmetic.columns_in(variable_of(node).of)
        else:
            waiting += reversed(node.parts)
    return names


def _unknown_column(name: str, names: Collection[str], data: Source) -> ScenarioError:
    summary = data.data_file.summary if data.data_file else None
    if summary and name == summary.group:
        return ScenarioError(f"{name} makes the groups, so it is not a predictor. Remove it from the formula.")
    for column in summary.left_out if summary else ():
        if column.name == name:
            return ScenarioError(
                f"{name} is not among the predictors ({column.reason}). Remove it from the formula, or bring it in "
                "with the keys exclude, predictors or keep."
            )
    some = ", ".join(list(names)[:12]) + (", …" if len(names) > 12 else ".")
    return ScenarioError(f"no column is named {name}.{did_you_mean(name, names) or f' Columns: {some}'}")


def _check_variable(variable: Variable, predictors: Predictors) -> None:
    """No message quotes a value, since a run's error is kept with the store."""
    values = arithmetic.evaluate(variable.of, predictors)
    observed = predictors.is_observed(arithmetic.columns_in(variable.of))
    if not (np.abs(values[observed]) < design.LARGEST_VALUE).all():
        raise _undefined(variable, predictors)
    if variable.basis == "factor" and len(np.unique(values)) > MOST_INDICATORS + 1:
        raise ScenarioError(f"{variable.label} has over {MOST_INDICATORS + 1} levels. Use rcs() for a quantity.")


def _undefined(variable: Variable, predictors: Predictors) -> ScenarioError:
    for node in variable.of.walk():
        is_logarithm = node.kind == "call" and node.value in ("log", "log2", "log10")
        if is_logarithm and (arithmetic.evaluate(node.parts[0], predictors) <= 0).any():
            inner = node.parts[0].written()
            return ScenarioError(
                f"{node.written()} is undefined, because {inner} has values of 0 or less. Shift or bound it, as in "
                f"log1p({inner}) or log(pmax({inner}, 0.1)). If such a value means missing, name it in the key missing."
            )
    return ScenarioError(
        f"{variable.of.written()} is undefined or too large in some rows, as after a division by 0 or the root of a "
        "negative value. Shift or scale its columns, or bound them with pmax or pmin."
    )
