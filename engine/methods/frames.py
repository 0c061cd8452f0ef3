"""Raw columns as a data frame, for an estimator that does its own encoding."""

from typing import TYPE_CHECKING

import numpy as np

from breakeven.engine.methods.contract import Floats, Problem

if TYPE_CHECKING:
    import pandas as pd

MISSING_CODE = -1  # in pandas


def as_frame(problem: Problem, rows: Floats) -> "pd.DataFrame":
    """Copy rows of a problem into a frame. A categorical column has all its levels, whichever these rows have."""
    import pandas as pd

    frame = pd.DataFrame(rows, columns=[problem.name(column) for column in range(rows.shape[1])], copy=True)
    for column, levels in problem.levels.items():
        codes = np.nan_to_num(rows[:, column], nan=MISSING_CODE).astype(int)
        frame[problem.name(column)] = pd.Categorical.from_codes(codes, categories=pd.Index(list(levels)))
    return frame
