"""The sample as the fits see it, and which of its columns repeat others."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from breakeven.engine.kernels.irls import DEPENDENT

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Design:
    """Distinct rows, centred and scaled, with the sign of a control's row reversed.

    So `rows @ coefficients` is each row's *margin*: the logit of the outcome that it had.
    """

    rows: Floats
    counts: Floats
    to_units: Floats  # takes coefficients of `rows` to those of the user's columns
    source: NDArray[np.intp]  # for each row of the sample, its place in `rows`


def design_of(columns: Floats, y: Flags) -> Design:
    """Scale and sign the rows, and merge those that are equal. `columns` start with the intercept.

    Medians set the scale, so that one wild value does not flatten the rest.
    """
    centres = np.median(columns, axis=0)
    centres[0] = 0
    centred = columns - centres
    scales = np.array([np.median(np.abs(column[column != 0])) for column in centred.T])
    signed = np.ascontiguousarray(centred / scales * np.where(y, 1.0, -1.0)[:, None] + 0.0)  # no negative zeros
    as_bytes = signed.view(f"V{signed.strides[0]}").ravel()
    _, first, source, counts = np.unique(as_bytes, return_index=True, return_inverse=True, return_counts=True)
    to_units = np.diag(1 / scales)
    to_units[0] -= centres / scales
    return Design(signed[first], counts.astype(float), to_units, source)


def dependencies(columns: Floats) -> dict[int, list[int]]:
    """Map each column that is a linear combination of earlier ones to those that the combination needs."""
    triangle = np.linalg.qr(columns, mode="r")
    lengths = np.linalg.norm(triangle, axis=0)
    units = triangle / np.where(lengths > 0, lengths, 1)
    kept = [0]
    found = {}
    for j in range(1, columns.shape[1]):
        factor = np.asarray(np.linalg.qr(units[:, [*kept, j]], mode="r"))
        rank = len(kept)
        if len(factor) > rank and abs(factor[rank, rank]) > DEPENDENT:
            kept.append(j)
            continue
        inverse = np.linalg.inv(factor[:rank, :rank])
        # How much of column j would be left over without each of the others.
        needed = np.abs(inverse @ factor[:rank, rank]) / np.linalg.norm(inverse, axis=1)
        found[j] = [kept[k] for k in np.flatnonzero(needed > DEPENDENT)]
    return found
