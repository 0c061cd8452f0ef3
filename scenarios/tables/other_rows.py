"""Notice a long file that has a patient's predictors on one row and the outcome on another."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from breakeven.scenarios.tables.model import Mask
from breakeven.scenarios.tables.questions import Question, to_exclude
from breakeven.scenarios.tables.sheet import Cells, listed
from breakeven.scenarios.tables.values import AmbiguousNumberError, Reading

FEWEST_PATIENTS = 10
FILLED_BESIDE_OUTCOME = 0.2  # of the patients who have the value on another row
LINKED = 0.8
MOST_OUTCOMES_PER_PATIENT = 2  # unless the identifier is known; a measurement's values repeat more than this


def other_rows_question(
    reading: Reading, candidates: Iterable[Cells], has_outcome: Mask, group: Cells | None
) -> Question | None:
    """Ask about columns that are filled on other rows of a patient than the outcome is, and so would be lost."""
    if np.count_nonzero(~has_outcome) < FEWEST_PATIENTS:
        return None
    stranded = {}
    for cells in candidates:
        with suppress(AmbiguousNumberError):  # asked about where the column is read as a predictor
            filled = reading.values(cells, np.arange(len(has_outcome))).present
            beside = np.count_nonzero(filled & has_outcome)
            elsewhere = filled & ~has_outcome
            if beside <= FILLED_BESIDE_OUTCOME * min(elsewhere.sum(), has_outcome.sum()) and elsewhere.any():
                stranded[cells.name] = elsewhere
    if not stranded:
        return None
    for link in [group] if group else reading.sheet.columns:
        identifiers = np.array(reading.identifiers(link), dtype=object)
        patients = set(identifiers[has_outcome]) - {""}
        fewest = FEWEST_PATIENTS if group else max(FEWEST_PATIENTS, has_outcome.sum() / MOST_OUTCOMES_PER_PATIENT)
        if len(patients) < fewest:
            continue
        linked = {name: len(patients.intersection(identifiers[rows])) for name, rows in stranded.items()}
        if max(linked.values()) >= LINKED * len(patients):
            names = [name for name, count in linked.items() if count]
            text = (
                f"predictors and the outcome are on different rows of one {link.name}, so {listed(names, 12)} would be "
                "lost. Save the file with one row for each patient, or give --exclude to go on without them."
            )
            return to_exclude("other rows", names, text)
    return None
