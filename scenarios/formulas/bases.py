"""Polynomials and splines, with the columns that R gives them.

Each takes the values of all rows and those to learn from, and gives columns × rows. Where the training values are too
few for the shape that was asked for, it gives fewer columns, down to a straight line.
"""

from collections.abc import Sequence

import numpy as np

from breakeven.scenarios.tables.model import Floats

TIED_SHARE = 0.05  # rms moves an outer knot off an extreme value that this share of the rows has
SMALL_SAMPLE = 100  # below this, rms puts the outer knots at the fifth value from each end


def orthogonal_polynomial(x: Floats, training: Floats, degree: int) -> Floats:
    """Give the basis of `stats::poly`: in the training rows each degree has length 1 and is orthogonal to the rest."""
    centred = np.concatenate([training, x]) - training.mean()
    learnt = slice(len(training))
    columns = [np.full(len(centred), len(training) ** -0.5)]
    for _ in range(min(degree, len(np.unique(training)) - 1)):
        column = centred * columns[-1]
        for lower in columns:
            column = column - (column[learnt] @ lower[learnt]) * lower
        columns.append(column / np.linalg.norm(column[learnt]))
    return np.array(columns)[1:, len(training) :] if len(columns) > 1 else x[None]


def restricted_cubic_spline(x: Floats, knots: Floats) -> Floats:
    """Give the basis of `rms::rcs`: the line, and truncated cubes combined so as to be straight past the last knot."""
    if len(knots) < 3:
        return x[None]
    cubes = np.maximum(x - knots[:, None], 0) ** 3
    slopes = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
    bends = (slopes[:-1] - slopes[-1]) * (knots[-1] - knots[:-2, None])
    return np.vstack([x, bends / (knots[-1] - knots[0]) ** 2])


def knots_as_rms(training: Floats, count: int) -> Floats:
    """Place knots by the rules of `Hmisc::rcspline.eval`: at quantiles, with exceptions for ties and small samples."""
    values, rows = np.unique(training, return_counts=True)
    if len(values) - 2 <= count:
        return values[1:-1]
    is_tied = rows / len(training) >= TIED_SHARE
    first = [values[1]] if is_tied[0] and not is_tied[1:-1].any() else []
    last = [values[-2]] if is_tied[-1] and not is_tied[1:-1].any() else []
    rest = np.sort(training[(training > max(first, default=-np.inf)) & (training < min(last, default=np.inf))])
    free = count - len(first) - len(last)
    if free == 1:
        return np.unique([*first, np.median(rest), *last])

    outer = 0.1 if count == 3 else 0.05 if count <= 6 else 0.025
    knots = np.quantile(rest, np.linspace(0.5 if free == 2 else outer, 1 - outer, free))
    if len(np.unique(knots)) < min(free, 3):
        knots = np.quantile(rest, np.linspace(outer, 1 - outer, 2 * free))
    if 5 <= len(rest) < SMALL_SAMPLE:
        if not first:
            knots[0] = rest[4]
        if not last:
            knots[free - 1] = rest[-5]
    return np.unique([*first, *knots, *last])


def natural_spline(x: Floats, training: Floats, df: int, knots: Sequence[float], boundary: Sequence[float]) -> Floats:
    """Give the basis of `splines::ns`: cubic B-splines with no curvature at the boundary, and straight past it."""
    from scipy.interpolate import BSpline

    low, high = boundary or (training.min(), training.max())
    within = training[(low <= training) & (training <= high)]
    if not knots and len(within):
        knots = np.quantile(within, np.arange(1, df) / df).tolist()
    if low == high:
        return x[None]
    inner = sorted({knot for knot in knots if low < knot < high})
    splines = BSpline([low] * 4 + inner + [high] * 4, np.eye(len(inner) + 4)[:, 1:], 3)
    nearest = np.clip(x, low, high)
    values = splines(nearest) + (x - nearest)[:, None] * splines(nearest, nu=1)
    rotation, _ = np.linalg.qr(splines([low, high], nu=2).T, mode="complete")
    return (values @ rotation[:, 2:]).T
