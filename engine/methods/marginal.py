"""Ridge logistic regression with a penalty for each group of columns, chosen by marginal likelihood.

A ridge penalty is a normal prior whose variance is its inverse. Each Newton step on the coefficients is followed by
MacKay's update of the variances: a group's sum of squared coefficients over its effective number of parameters. No rows
are held out, so in a small sample the choice is much steadier than that of cross-validation.
"""

from dataclasses import dataclass

import numpy as np

from breakeven.engine.methods.contract import Floats, Ints
from breakeven.engine.methods.scales import sigmoid

TYPICAL_VARIANCE = 0.1  # of a coefficient, before any data are seen
PRIOR_PARAMETERS = 2.0  # a variance is drawn to the common one as if by this many more parameters
MOST_STEPS = 200
MOST_HALVINGS = 30


@dataclass(frozen=True)
class GroupedFit:
    """A fitted model, with what was learnt about each group of columns."""

    intercept: float
    coefficients: list[Floats]  # for each group
    variances: Floats
    effective_parameters: float  # without the intercept
    converged: bool


def fit_groups(groups: list[Floats], cases: Floats, controls: Floats, tolerance: float) -> GroupedFit:
    """Fit groups of columns, each as terms × rows. It stops when a step's weighted mean square is under `tolerance`."""
    narrowed = [_narrowed(group) for group in groups]
    columns = np.vstack([np.ones(len(cases)), *(own for own, _ in narrowed)])
    group_of = np.repeat(np.arange(len(groups)), [len(own) for own, _ in narrowed])
    counts = cases + controls
    beta = np.zeros(len(columns))
    beta[0] = np.log(cases.sum() / controls.sum())
    variances = np.full(len(groups), TYPICAL_VARIANCE)
    for number in range(MOST_STEPS):
        penalties = np.concatenate([[0], 1 / variances[group_of]])
        risks = sigmoid(beta @ columns)
        weights = counts * risks * (1 - risks)
        weighted = columns * np.sqrt(weights)
        covariance = np.linalg.inv(weighted @ weighted.T + np.diag(penalties))
        step = covariance @ (columns @ (cases - counts * risks) - penalties * beta)
        beta = _descended(beta, step, columns, cases, controls, penalties)
        effective = (1 - penalties * covariance.diagonal())[1:]
        converged = number > 0 and np.sum((step @ weighted) ** 2) < tolerance * counts.sum()
        if converged:
            break
        variances = _variances(beta[1:], effective, group_of, len(groups))
    parts = [beta[1:][group_of == place] for place in range(len(groups))]
    coefficients = [part if back is None else back @ part for part, (_, back) in zip(parts, narrowed, strict=True)]
    return GroupedFit(beta[0], coefficients, variances, float(effective.sum()), bool(converged))


def _narrowed(group: Floats) -> tuple[Floats, Floats | None]:
    """Rotate a group with more terms than rows into as many as rows, and give the way back. Ridge cannot tell."""
    if len(group) <= group.shape[1]:
        return group, None
    back, own = np.linalg.qr(group)
    return own, back


def _descended(
    beta: Floats, step: Floats, columns: Floats, cases: Floats, controls: Floats, penalties: Floats
) -> Floats:
    """Take the step, halved until it does not raise the penalised loss."""

    def loss(candidate: Floats) -> float:
        logits = candidate @ columns
        return float((cases + controls) @ np.logaddexp(0, logits) - cases @ logits + penalties @ candidate**2 / 2)

    before = loss(beta)
    for _ in range(MOST_HALVINGS):
        if loss(beta + step) <= before:
            return beta + step
        step = step / 2
    return beta


def _variances(beta: Floats, effective: Floats, group_of: Ints, count: int) -> Floats:
    """Estimate each group's variance. A group about which the data say little stays near the common variance."""
    squares = np.bincount(group_of, beta**2, count)
    parameters = np.bincount(group_of, effective, count)
    common = (squares.sum() + PRIOR_PARAMETERS * TYPICAL_VARIANCE) / (parameters.sum() + PRIOR_PARAMETERS)
    return (squares + PRIOR_PARAMETERS * common) / (parameters + PRIOR_PARAMETERS)
