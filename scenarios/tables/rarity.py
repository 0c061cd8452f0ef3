"""Find the levels whose names could point to a patient."""

import numpy as np

from breakeven.scenarios.disclosure import FEWEST_ROWS
from breakeven.scenarios.tables.levels import TRUTH
from breakeven.scenarios.tables.model import Codes, Column, Floats
from breakeven.scenarios.tables.screening import names_a_person
from breakeven.scenarios.tables.sheet import fold


def with_rare_levels(column: Column, x: Floats, groups: Codes | None) -> Column:
    """Mark the levels that few rows have, or few groups, since one patient may have many rows.

    Yes and no say no more than the column's name does. A column that is named for patients has only rare levels.
    """
    if not column.levels or (column.kind == "binary" and all(fold(level) in TRUTH for level in column.levels)):
        return column
    present = ~np.isnan(x)
    codes = x[present].astype(np.int64)
    levels = len(column.levels)
    is_rare = (np.bincount(codes, minlength=levels) < FEWEST_ROWS) | names_a_person(column.name)
    if groups is not None:
        pairs = np.unique(groups[present] * levels + codes)
        fewest_groups = min(FEWEST_ROWS, (groups.max() + 1) / 2)  # the groups may be a handful of hospitals
        is_rare |= np.bincount(pairs % levels, minlength=levels) < fewest_groups
    return column.model_copy(update={"rare": frozenset(np.flatnonzero(is_rare).tolist())})
