"""The measures of a fit, taken on the test set. One that is undefined is None."""

import numpy as np

from engine.methods.contract import Outcomes

SCORING_REVISION = 1  # raise it when the same risks would give other measures
THRESHOLD = 0.5


def score(y: Outcomes, labels: Outcomes) -> dict[str, float | None]:
    cases, found = np.count_nonzero(y), np.count_nonzero(y & labels)
    controls, cleared = len(y) - cases, np.count_nonzero(~y & ~labels)
    return {
        "accuracy": (found + cleared) / len(y),
        "sensitivity": found / cases if cases else None,
        "specificity": cleared / controls if controls else None,
    }
