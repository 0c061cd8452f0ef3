"""Convergence diagnostics of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), for chains × draws."""

import numpy as np
from scipy.special import ndtri

from breakeven.engine.analysis.inference.design import Floats


def rhat(draws: Floats) -> float:
    """Return the larger of the rank-normalised split R-hats of the draws and of their distances from the median."""
    folded = np.abs(draws - np.median(draws))
    return max(_scale_reduction(_normal_scores(_split(values))) for values in (draws, folded))


def ess_bulk(draws: Floats) -> float:
    """Estimate the effective sample size for the centre of the posterior, from the normal scores of the ranks."""
    return _effective_size(_normal_scores(_split(draws)))


def ess_tail(draws: Floats) -> float:
    """Estimate the effective sample size for the 5% and the 95% quantile, and return the smaller."""
    return min(_effective_size(_split((draws <= cut).astype(float))) for cut in np.quantile(draws, [0.05, 0.95]))


def mcse_mean(draws: Floats) -> float:
    """Estimate the Monte Carlo standard error of the mean, allowing for autocorrelation."""
    return float(draws.std(ddof=1) / np.sqrt(_effective_size(_split(draws))))


def mcse_sd(draws: Floats) -> float:
    """Estimate the Monte Carlo standard error of the SD from that of the variance, by the delta method."""
    return float(mcse_mean((draws - draws.mean()) ** 2) / (2 * draws.std(ddof=1)))


def _split(draws: Floats) -> Floats:
    half = draws.shape[1] // 2
    return np.vstack([draws[:, :half], draws[:, -half:]])


def _normal_scores(draws: Floats) -> Floats:
    _, places, ties = np.unique(draws.ravel(), return_inverse=True, return_counts=True)
    ranks = np.cumsum(ties) - (ties - 1) / 2
    return ndtri((ranks - 3 / 8) / (draws.size + 1 / 4))[places].reshape(draws.shape)


def _variances(draws: Floats) -> tuple[float, float]:
    """Return the variance within chains, and that within and between them together."""
    within = float(draws.var(axis=1, ddof=1).mean())
    return within, within * (1 - 1 / draws.shape[1]) + float(draws.mean(axis=1).var(ddof=1))


def _scale_reduction(draws: Floats) -> float:
    within, total = _variances(draws)
    return float(np.sqrt(total / within)) if within else np.inf


def _effective_size(draws: Floats) -> float:
    """Autocorrelations are summed in pairs while those stay positive and falling (Geyer, 1992)."""
    length = draws.shape[1]
    within, total = _variances(draws)
    if not total > 0:
        return 1.0
    padded = 1 << (2 * length - 1).bit_length()
    power = np.abs(np.fft.rfft(draws - draws.mean(axis=1, keepdims=True), padded)) ** 2
    correlations = 1 - (within - np.fft.irfft(power.mean(axis=0))[:length] / length) / total
    correlations[0] = 1
    pairs = correlations[: length // 2 * 2].reshape(-1, 2).sum(axis=1)
    time = 2 * np.maximum(np.minimum.accumulate(pairs), 0).sum() - 1
    return float(draws.size / max(time, 1 / np.log10(draws.size)))
