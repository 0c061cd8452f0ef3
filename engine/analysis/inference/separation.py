"""Separation (Albert and Anderson, 1984): a direction in which no margin falls and some rise without end.

The rows whose margins can rise are *separated*; the others *overlap*. Rows that positive weights can balance
(Σ wᵢ rowᵢ = 0) overlap, since no margin among them can rise unless another falls. A fit's residuals are nearly such
weights, which settles most samples at once. Linear programmes decide the rows that are left.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from breakeven.engine.analysis.inference.design import Design, Flags, Floats
from breakeven.engine.analysis.inference.frequentist import glm
from breakeven.engine.kernels.irls import DEPENDENT
from breakeven.scenarios.errors import ScenarioError

LIGHTEST = 1e-6  # a smaller residual balances nothing that rounding could not
ATTEMPTS = 8
ZERO = 1e-9  # for the margin of a row of length 1
RISING = 1e-7
CONSTRAINTS_ADDED = 200


@dataclass(frozen=True)
class Separation:
    """This marks the rows whose outcome is predicted perfectly, if any, and the columns that are to blame."""

    rows: Flags  # of the design
    causes: list[int]  # columns that separate without the rest
    jointly: bool  # whether they do so only together


def find_separation(design: Design) -> Separation:
    """Find every separated row. Blame the columns that separate alone, or else a set with none to spare."""
    fitted = glm(design).coefficients
    balanced = _balanced(design.rows, design.counts * expit(-design.rows @ fitted))
    directions = _null_space(design.rows[balanced])
    separated = np.zeros(len(design.rows), bool)
    # A separated row constrains nothing more: enough of its direction makes up for any later one.
    while (rising := _rising(design.rows[~separated], directions)).any():
        separated[np.flatnonzero(~separated)[rising]] = True
    if not separated.any():
        return Separation(separated, [], jointly=False)
    if alone := [j for j in range(1, len(fitted)) if _separates_alone(design.rows[:, j], design.rows[:, 0] > 0)]:
        return Separation(separated, alone, jointly=False)
    return Separation(separated, _needed(design.rows, directions, np.abs(fitted)), jointly=True)


def _balanced(rows: Floats, residuals: Floats) -> Flags:
    """Rows that provably overlap. With f the weighted least-squares fit to 1, the weights w (1 − f) balance."""
    chosen = residuals > LIGHTEST
    for _ in range(ATTEMPTS):
        if not chosen.any():
            break
        roots = np.sqrt(residuals[chosen])
        fit = rows[chosen] @ np.linalg.lstsq(rows[chosen] * roots[:, None], roots, rcond=1e-14)[0]
        if fit.max() < 0.5:
            return chosen
        chosen[np.flatnonzero(chosen)[fit >= 0.5]] = False
    return np.zeros(len(rows), bool)


def _null_space(rows: Floats) -> Floats:
    if not len(rows):
        return np.eye(rows.shape[1])
    _, values, vectors = np.linalg.svd(np.linalg.qr(rows / np.linalg.norm(rows, axis=1, keepdims=True), mode="r"))
    return vectors[np.sum(values > DEPENDENT) :].T


def _rising(rows: Floats, directions: Floats) -> Flags:
    """The rows that rise when the sum of margins is maximised and none may fall. Constraints join as they break."""
    rising = np.zeros(len(rows), bool)
    seen = rows @ directions
    lengths = np.linalg.norm(seen, axis=1)
    moving = lengths > ZERO * np.linalg.norm(rows, axis=1)
    if not moving.any():
        return rising
    from scipy.optimize import linprog  # slow to import, and seldom needed

    seen = seen[moving] / lengths[moving, None]
    objective = -seen.mean(axis=0)
    binding = np.zeros(len(seen), bool)
    while True:
        solved = linprog(
            objective / max(np.abs(objective).max(), ZERO),
            A_ub=-seen[binding],
            b_ub=np.zeros(binding.sum()),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": ZERO / 10},
        )
        if not solved.success:
            raise ScenarioError(
                "Cannot tell whether the outcome is separated. "
                "Leave out columns that nearly repeat others, and check for wild values."
            )
        margins = seen @ solved.x
        broken = np.flatnonzero((margins < -ZERO) & ~binding)
        if not len(broken):
            rising[moving] = margins > RISING
            return rising
        binding[broken[np.argsort(margins[broken])[:CONSTRAINTS_ADDED]]] = True


def _separates_alone(signed: Floats, is_case: Flags) -> bool:
    cases = signed[is_case]
    controls = -signed[~is_case]
    return bool(cases.min() >= controls.max() or cases.max() <= controls.min())


def _needed(rows: Floats, directions: Floats, strengths: Floats) -> list[int]:
    """Columns that separate together, none of them to spare. The weakest are dropped first."""
    needed = []
    for j in 1 + np.argsort(strengths[1:]):
        if np.linalg.norm(directions[j]) > ZERO:
            without = directions @ _null_space(directions[[j]])
            if _rising(rows, without).any():
                directions = without
            else:
                needed.append(int(j))
    return sorted(needed)
