"""How a study's estimates err, for each kind of data. Results are seeds × sizes × methods, NaN where absent."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from breakeven.store.comparing.limits import Estimates, Floats

# A pilot's rows also shape the models that are trained on it, which testing on those rows does not show. These two
# constants scale that part. They were set on pilots from real cohorts; docs/uncertainty.md says how.
OVERLAP_OF_ROLES = 0.5
SHARE_OF_TRAINING_SPREAD = 0.3
EVENTS_PER_DEGREE = 3  # a few events carry most of the influence, so they limit how well its spread is known
LEAST_SHARE_OF_SIGNAL = 0.25  # of the spread in mean influences, when their noise is taken out


@dataclass(frozen=True)
class Cause:
    """One reason why estimates err, such as the luck of the splits."""

    errors: Floats  # as in `Estimates`
    degrees_of_freedom: Floats  # for each size


@dataclass(frozen=True)
class Race:
    """The methods' merits, and the pair that is compared at each size."""

    merits: Floats  # as in `Estimates`
    is_ml: NDArray[np.bool_]

    @property
    def best_ml(self) -> NDArray[np.intp]:
        """Give the position of each size's best machine-learning method. Of equals, the first is taken."""
        return np.where(self.is_ml, self.merits.round(12), -np.inf).argmax(axis=1)

    @property
    def best_regression(self) -> NDArray[np.intp]:
        """Give the position of each size's best regression."""
        return np.where(self.is_ml, -np.inf, self.merits.round(12)).argmax(axis=1)

    def gap(self, values: Floats) -> Floats:
        """Reduce the last axis, of methods, to the best machine-learning method less the best regression."""
        sizes = np.arange(len(self.merits))
        return values[..., sizes, self.best_ml] - values[..., sizes, self.best_regression]

    def variance(self, cause: Cause) -> Floats:
        """Give what a cause adds to the variance of each size's difference."""
        return (self.gap(cause.errors) ** 2).sum(axis=0)

    def estimates(self, chance: Cause, *others: Cause) -> Estimates:
        """Combine the luck of the seeds with any other causes. The degrees of freedom are Satterthwaite's."""
        causes = (chance, *others)
        variances = np.array([self.variance(cause) for cause in causes]) + 1e-30
        shares = variances / variances.sum(axis=0)
        degrees = 1 / (shares**2 / [cause.degrees_of_freedom for cause in causes]).sum(axis=0)
        skewness = _skewness_of_means(self.gap(chance.errors)) * shares[0] ** 1.5
        errors = np.concatenate([cause.errors for cause in causes])
        return Estimates(self.merits, self.is_ml, errors, degrees, skewness)


def mean_of(values: Floats, axis: int = 0) -> Floats:
    """Average the values that are there. Where there is none the mean is NaN, without numpy's warning."""
    count = np.isfinite(values).sum(axis=axis)
    return np.nansum(values, axis=axis) / np.where(count > 0, count, np.nan)


def between_seeds(values: Floats) -> Cause:
    """Give the error of a mean over seeds. A seed's luck at one size goes with its luck at the others."""
    seeds = np.isfinite(values).any(axis=2).sum(axis=0)
    degrees = np.maximum(seeds - 1.0, 1)
    return Cause(np.nan_to_num(values - mean_of(values)) / np.sqrt(np.maximum(seeds, 1) * degrees)[:, None], degrees)


def within_seeds(values: Floats) -> Cause:
    """Give the error that the training samples cause, when each seed is a truth and the truths are taken as given.

    `values` has an axis of replications after that of the seeds.
    """
    replications = np.isfinite(values).any(axis=3).sum(axis=1)
    seeds = (replications > 0).sum(axis=0)
    scale = seeds * np.sqrt(np.maximum(replications * (replications - 1), 1))
    errors = np.nan_to_num(values - mean_of(values, axis=1)[:, None]) / scale[:, None, :, None]
    return Cause(errors.reshape(-1, *values.shape[2:]), np.maximum(replications - 1.0, 0).sum(axis=0))


def either(is_first: NDArray[np.bool_], first: Cause, second: Cause) -> Cause:
    """Take the first cause at some sizes, and the second at the others."""
    errors = np.concatenate([first.errors * is_first[:, None], second.errors * ~is_first[:, None]])
    return Cause(errors, np.where(is_first, first.degrees_of_freedom, second.degrees_of_freedom))


def of_the_rows(
    race: Race, splits: Cause, influences: Floats, trained_share: Floats, replications: int, events: float
) -> list[Cause]:
    """Give the error that comes from having these rows and not others of the population. More splits leave it.

    `influences` is seeds × sums × sizes × methods: sums of the test rows' influences on each fit's value, each with its
    own fixed random sign for every row. Averaged over the splits, a sum is one draw of the error that the rows cause as
    test rows. `trained_share` is each size over the number of rows, and `replications` are averaged in each split.
    `events` counts the rows with the rarer outcome.
    """
    sums = influences.shape[1]
    means = np.nan_to_num(mean_of(influences))
    gaps = race.gap(influences)
    seeds = np.isfinite(gaps[:, 0]).sum(axis=0)
    # How much one split's difference varies with the choice of its test rows.
    testing_variance = np.nansum((gaps - race.gap(means)) ** 2, axis=(0, 1)) / (sums * np.maximum(seeds - 1, 1))
    noise = testing_variance / np.maximum(seeds, 1)
    signal_share = np.maximum(1 - noise / ((race.gap(means) ** 2).mean(axis=0) + 1e-30), LEAST_SHARE_OF_SIGNAL)
    as_test_rows = means * np.sqrt(signal_share * (1 + OVERLAP_OF_ROLES * trained_share) / sums)[:, None]

    split_variance = race.variance(splits) * (splits.degrees_of_freedom + 1)
    training_share = np.maximum(1 - testing_variance / (split_variance + 1e-30), 0)
    as_training_rows = _scaled_spread(splits, SHARE_OF_TRAINING_SPREAD * trained_share * training_share * replications)
    degrees = 1 / (1 / sums + EVENTS_PER_DEGREE / max(events, 2 * EVENTS_PER_DEGREE))
    return [Cause(as_test_rows, np.full(len(seeds), degrees)), as_training_rows]


def of_the_rows_without_influences(
    race: Race, splits: Cause, overlap: float, trained_share: Floats | None = None
) -> list[Cause]:
    """Bound that error from the spread between splits alone, after Nadeau and Bengio (2003).

    Their factor, `overlap`, treats all the spread as the test rows' doing. At a small size most of it is the training
    sample's. So if `trained_share` is given, the test rows' part is capped at what the largest size shows.
    """
    factor = np.full(len(race.merits), overlap)
    if trained_share is not None:
        spread = race.variance(splits) * (splits.degrees_of_freedom + 1) + 1e-30
        factor = np.minimum(factor, overlap * spread[-1] / spread + SHARE_OF_TRAINING_SPREAD * trained_share)
    return [_scaled_spread(splits, factor)]


def _scaled_spread(splits: Cause, factor: Floats) -> Cause:
    """Make a cause whose variance is `factor` times that of one split."""
    scale = np.sqrt(factor * (splits.degrees_of_freedom + 1))
    return Cause(splits.errors * scale[:, None], splits.degrees_of_freedom)


def _skewness_of_means(errors: Floats) -> Floats:
    """Estimate the skewness of each size's mean, from its units' errors, as units × sizes.

    One size has too few units to tell, so the sizes share one estimate. It is lowered by its standard error, which
    leaves symmetric results alone, and raised for the way small samples understate skewness.
    """
    units = (errors != 0).sum(axis=0)
    usable = units >= 3
    if not usable.any():
        return np.zeros(len(units))
    counts, errors = units[usable], errors[:, usable]
    seen = np.sqrt(counts) * (errors**3).sum(axis=0) / (errors**2).sum(axis=0) ** 1.5
    chance = np.sqrt((6 * (counts - 2) / ((counts + 1) * (counts + 3))).sum()) / len(counts)
    skewness = np.sign(seen.mean()) * max(abs(seen.mean()) - chance, 0) * (1 + 12 / counts.mean())
    return skewness / np.sqrt(np.maximum(units, 1))
