"""Changes of scale that several methods share."""

from collections.abc import Callable

import numpy as np

from breakeven.engine.methods.contract import Floats, Outcomes


def standardiser(x: Floats) -> Callable[[Floats], Floats]:
    """Give the function that scales to mean 0 and standard deviation 1 in `x`. A constant column becomes 0."""
    shifted = x - x[0]  # exact zeros in a constant column
    centre = shifted.mean(axis=0)
    shifted -= centre
    spread = np.sqrt(np.einsum("ij,ij->j", shifted, shifted) / max(len(x) - 1, 1))
    centre = centre + x[0]
    factor = 1 / np.where(spread > 0, spread, np.inf)
    return lambda rows: (rows - centre) * factor


def is_binary(x: Floats) -> Outcomes:
    """Say which columns have two values at most."""
    return np.all((x == x.min(axis=0)) | (x == x.max(axis=0)), axis=0)


def sigmoid(logits: Floats) -> Floats:
    """Turn logits into risks, without overflow."""
    return 1 / (1 + np.exp(np.minimum(-logits, 700)))


def margins_to_risks(margins: Floats, y: Outcomes) -> Callable[[Floats], Floats]:
    """Fit Platt's (1999) sigmoid to held-out margins. It always rises, so it cannot reverse a ranking."""
    from breakeven.engine.kernels.scoring import fit_line

    cases = np.count_nonzero(y)
    targets = np.where(y, (cases + 1) / (cases + 2), 1 / (len(y) - cases + 2))
    centre = margins.mean()
    spread = max(margins.std(), 1e-6)
    scaled = (margins - centre) / spread
    intercept, slope = fit_line(scaled, targets, 1 - targets, True, 0.0)
    if not slope > 0.01:
        intercept, slope = fit_line(scaled, targets, 1 - targets, False, 0.01)
    return lambda new: sigmoid(intercept + slope * (new - centre) / spread)
