"""One study's differences between the families in one measure, at every size, with their limits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breakeven.store.comparing import errors
from breakeven.store.comparing.errors import Cause, Race, mean_of
from breakeven.store.comparing.limits import Floats, limits_of
from breakeven.store.schema import expand

FEWEST_SEEDS = int(expand("{fewest_seeds}"))


@dataclass(frozen=True)
class Results:
    """A study's values of one measure. Values are NaN where a fit is absent, undefined or takes no part."""

    values: Floats  # seeds × replications × sizes × methods
    higher_is_better: bool
    sizes: NDArray[np.int64]  # rising
    methods: list[str]
    is_ml: NDArray[np.bool_]
    truths_are_drawn: bool = False
    # The rest is for real data. `overlap` is test rows over all other rows, and NaN if the store does not know them.
    overlap: float = 0.0
    data_rows: int | None = None
    rarer_share: float = 0.5  # of the rows that have the rarer outcome
    influences: Floats | None = None  # seeds × sums × sizes × methods
    is_mean: bool = True  # false for calibration, whose values are made to stand in for a median


def differences(results: Results) -> list[dict[str, Any]]:
    """Give the rows of the table `comparisons`, less the scenario and the measure."""
    takes_part = np.isfinite(results.values).any(axis=(0, 1))
    if not takes_part.any():
        return []
    # Methods are compared on the samples that they all have, so that every difference is paired.
    is_shared = (np.isfinite(results.values) | ~takes_part).all(axis=3, keepdims=True)
    values = np.where(is_shared, results.values, np.nan)
    seed_means = mean_of(values, axis=1)
    means = mean_of(seed_means)
    merits = np.nan_to_num(means if results.higher_is_better else -means, nan=-np.inf)
    race = Race(merits, results.is_ml)
    has_value = np.isfinite(merits)
    is_compared = np.asarray(has_value[:, results.is_ml].any(axis=1) & has_value[:, ~results.is_ml].any(axis=1))

    rows = {}
    for size in np.flatnonzero(is_compared).tolist():
        ml = race.best_ml[size]
        regression = race.best_regression[size]
        rows[size] = {
            "n": int(results.sizes[size]),
            "best_regression": results.methods[regression],
            "best_ml": results.methods[ml],
            "difference": round(float(merits[size, ml] - merits[size, regression]), 12),
            "seeds": int(np.isfinite(seed_means[:, size, ml]).sum()),
            "regression": float(means[size, regression]),
            "ml": float(means[size, ml]),
            "regression_methods": int(has_value[size, ~results.is_ml].sum()),
            "ml_methods": int(has_value[size, results.is_ml].sum()),
        }
    if not np.isnan(results.overlap):
        for size, columns in _uncertainty(results, values, merits, is_compared).items():
            rows[size] |= columns
    return list(rows.values())


def _uncertainty(
    results: Results, values: Floats, merits: Floats, is_compared: NDArray[np.bool_]
) -> dict[int, dict[str, float]]:
    """Give the limits and standard errors of each size that has enough results for them, by its position."""
    sign = 1 if results.higher_is_better else -1
    replications = np.isfinite(values).any(axis=3).sum(axis=1)
    has_seeds = is_compared & ((replications > 0).sum(axis=0) >= FEWEST_SEEDS)
    has_replications = (replications != 1).all(axis=0) & (
        np.maximum(replications - 1, 0).sum(axis=0) >= FEWEST_SEEDS - 1
    )
    takes_truths_as_given = is_compared & has_replications & results.truths_are_drawn
    judged = np.flatnonzero(has_seeds | takes_truths_as_given)
    if not len(judged):
        return {}

    race = Race(merits[judged], results.is_ml)
    values = sign * values[:, :, judged]
    between = errors.between_seeds(mean_of(values, axis=1))
    chance = between
    if takes_truths_as_given.any():
        chance = errors.either(takes_truths_as_given[judged], errors.within_seeds(values), between)
    of_rows = _errors_of_the_rows(results, race, chance, judged, sign)
    limits = limits_of(race.estimates(chance, *of_rows))
    columns = {
        **vars(limits),
        "se_seeds": np.sqrt(race.variance(chance)),
        "se_rows": np.sqrt(sum((race.variance(cause) for cause in of_rows), np.zeros(len(judged)))),
    }
    found = {
        size: {name: round(float(column[at]), 12) for name, column in columns.items()}
        for at, size in enumerate(judged.tolist())
    }
    if (takes_truths_as_given & has_seeds).any():
        for_new_truths = limits_of(race.estimates(between))
        for at, size in enumerate(judged.tolist()):
            if takes_truths_as_given[size] and has_seeds[size]:
                found[size]["new_truths_lower"] = round(float(for_new_truths.lower[at]), 12)
                found[size]["new_truths_upper"] = round(float(for_new_truths.upper[at]), 12)
    return found


def _errors_of_the_rows(
    results: Results, race: Race, splits: Cause, judged: NDArray[np.intp], sign: int
) -> list[Cause]:
    """Give the causes of error that more seeds do not remove. Simulated data have none."""
    if not results.overlap or not results.data_rows:
        return []
    trained_share = results.sizes[judged] / results.data_rows
    if results.influences is not None:
        influences = sign * results.influences[:, :, judged]
        is_there = np.isfinite(influences[:, 0]) | ~np.isfinite(race.merits)
        if (is_there.all(axis=2).sum(axis=0) >= FEWEST_SEEDS).all():
            replications = results.values.shape[1]
            events = results.rarer_share * results.data_rows
            return errors.of_the_rows(race, splits, influences, trained_share, replications, events)
    return errors.of_the_rows_without_influences(
        race, splits, results.overlap, trained_share if results.is_mean else None
    )
