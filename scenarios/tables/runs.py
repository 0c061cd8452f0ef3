"""Find a patient's rows where they follow one another in the file, however much the measurements change."""

import numpy as np

from breakeven.scenarios.tables.likeness import FEW_ROWS, FIXED, STEADY, likeness_in, pairs_by
from breakeven.scenarios.tables.model import Codes, Mask
from breakeven.scenarios.tables.traits import Trait, first_rows


def runs_of_one_patient(traits: list[Trait], y: Mask) -> Codes:
    """Label each row with the first row of its run, or else with itself.

    A run lasts while the fixed columns stay. A file that is merely sorted has runs too, so they are believed only if
    the outcome, or most other columns, are more alike within a run than from one run to the next.
    """
    rows = np.arange(len(y))
    stays = {trait: (np.diff(trait.codes) == 0) & (trait.codes[1:] != trait.missing) for trait in traits}
    varied = [trait for trait in traits if trait.chance < 0.2]
    lead = max(varied, key=lambda trait: _beyond_chance(trait, stays[trait]), default=None)
    if lead is None or stays[lead].sum() < 10 or _beyond_chance(lead, stays[lead]) < 0.2:
        return rows
    fixed = [trait for trait in traits if _beyond_chance(trait, stays[trait][stays[lead]]) >= FIXED]
    ends = ~np.all([stays[trait] for trait in fixed], axis=0)
    runs = np.append(0, ends.cumsum())
    within, between = pairs_by(Trait.of(runs.astype(float), is_ordered=True))
    if likeness_in(Trait.of(y.astype(float), is_ordered=False), within, between) >= FIXED:
        return first_rows(runs)
    steady = [likeness_in(trait, within, between) >= STEADY for trait in traits if trait not in fixed]
    are_short = len(y) <= FEW_ROWS * (runs[-1] + 1)
    return first_rows(runs) if are_short and sum(steady) > max(len(steady) / 2, 1) else rows


def _beyond_chance(trait: Trait, stays: Mask) -> float:
    """One if the column always stays, and zero if it stays as often as in unrelated rows."""
    return float((stays.mean() - trait.chance) / (1 - trait.chance))
