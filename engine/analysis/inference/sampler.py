"""Posterior draws by split Hamiltonian Monte Carlo (Shahbaba, Lan, Johnson and Neal, 2014).

In coordinates where a normal approximation is standard, its part of the motion is an exact rotation, and only the
posterior's departure from it is integrated in steps. A large sample, whose gradient is dear, is nearly normal and
needs one or two steps a draw; a skewed posterior gets more. Metropolis' rule makes the draws exact either way.
"""

from dataclasses import dataclass

import numpy as np

from breakeven.engine.analysis.inference.design import Design, Floats
from breakeven.engine.analysis.inference.likelihood import log_likelihood, peak
from breakeven.scenarios.identity import stream

PRIOR_SD = 100.0
QUARTER_TURN = np.pi / 2  # carries a normal draw to an independent one
TARGET_ACCEPTANCE = 0.9
FEWEST_DRAWS, MOST_DRAWS = 4_000, 40_000
# Work is counted in multiplications, never on the clock, so that a result is repeatable.
USUAL_WORK, MOST_WORK = 4e9, 2e11
ROW_WORK = 30  # a row's exponential, in multiplications
MOST_LEAPS = 32
BLOCK = 32_768  # margins that stay in the cache


@dataclass(frozen=True)
class Sample:
    """A sample holds the draws that follow the warm-up, and the share of their proposals that was accepted."""

    draws: Floats  # chains × draws × terms, on the design's scale
    mode: Floats
    acceptance: float


class _Posterior:
    """The log posterior less that of a standard normal, at coefficients `centre + spread @ z`, for each chain's z."""

    def __init__(self, design: Design, centre: Floats, spread: Floats, chains: int) -> None:
        self.centre = centre
        self.spread = spread
        self._prior = design.to_units / PRIOR_SD
        size = BLOCK // chains
        self._blocks = [
            (np.ascontiguousarray(design.rows[start : start + size].T), design.counts[start : start + size])
            for start in range(0, len(design.rows), size)
        ]

    def coefficients(self, z: Floats) -> Floats:
        return self.centre + z @ self.spread.T

    def excess(self, z: Floats, *, with_height: bool = True) -> tuple[Floats, Floats]:
        """Return the height and the slope of the excess, for each chain."""
        at = self.coefficients(z)
        shrunk = at @ self._prior.T
        height = (np.sum(z**2, axis=1) - np.sum(shrunk**2, axis=1)) / 2
        slope = -shrunk @ self._prior
        for columns, counts in self._blocks:
            margins = at @ columns
            if with_height:
                height += log_likelihood(margins, counts)
            slope += (counts / (1 + np.exp(np.minimum(margins, 700)))) @ columns.T
        return height, slope @ self.spread + z


def sample_posterior(design: Design, start: Floats) -> Sample:
    """Find the mode from `start`, tune the step and the normal approximation, and then draw.

    The random stream is fixed, so the same design always gives the same draws.
    """
    rows, terms = design.rows.shape
    work = rows * (terms + ROW_WORK)
    chains = 32 if work < 50_000 else 8
    most_leaps = int(np.clip(MOST_WORK / (work * FEWEST_DRAWS), 2, MOST_LEAPS))
    random = stream("inference")
    mode, spread = peak(design, start, design.to_units / PRIOR_SD)
    posterior = _Posterior(design, mode, spread, chains)

    z, step, _ = _run(posterior, _scattered(posterior, chains, random), 1.0, 50, most_leaps, random, adapt=True)
    for length in (100, 200):
        if step > QUARTER_TURN / 3:  # the normal at the mode serves well, and an estimated one would be noisier
            break
        z, step, _ = _run(posterior, z[:, -1], step, length, most_leaps, random, adapt=True)
        shift, stretch = _moments(z.reshape(-1, terms))
        posterior = _Posterior(design, posterior.coefficients(shift), posterior.spread @ stretch, chains)
        z = (z - shift) @ np.linalg.inv(stretch).T
    z, step, _ = _run(posterior, z[:, -1], step, 50, most_leaps, random, adapt=True)

    draws = np.clip(USUAL_WORK / (work * _leaps(step, most_leaps)), FEWEST_DRAWS, MOST_DRAWS)
    z, _, acceptance = _run(posterior, z[:, -1], step, int(draws) // chains, most_leaps, random, adapt=False)
    return Sample(posterior.coefficients(z), mode, acceptance)


def _scattered(posterior: _Posterior, chains: int, random: np.random.Generator) -> Floats:
    """Starts twice as wide as the approximation, drawn in where the posterior falls away much faster than it."""
    z = 2 * random.standard_normal((chains, len(posterior.centre)))
    floor = posterior.excess(np.zeros_like(z))[0] - 5
    while (too_low := posterior.excess(z)[0] < floor).any():
        z[too_low] *= 0.7
    return z


def _moments(z: Floats) -> tuple[Floats, Floats]:
    """The mean and a root of the covariance, which leans towards the identity when draws are few."""
    trust = len(z) / (len(z) + 10 * z.shape[1])
    covariance = trust * np.atleast_2d(np.cov(z.T)) + (1 - trust) * np.eye(z.shape[1])
    return z.mean(axis=0), np.linalg.cholesky(covariance)


def _leaps(step: float, most: int) -> int:
    return min(int(np.ceil(QUARTER_TURN / step)), most)


def _run(
    posterior: _Posterior,
    z: Floats,
    step: float,
    length: int,
    most_leaps: int,
    random: np.random.Generator,
    *,
    adapt: bool,
) -> tuple[Floats, float, float]:
    """Advance all chains together. Returns their draws, the step size and the share of proposals accepted."""
    draws = np.empty((len(z), length, z.shape[1]))
    accepted = 0.0
    log_steps = []
    height, slope = posterior.excess(z)
    for turn in range(length):
        leaps = _leaps(step, most_leaps)
        # Varied angles let a chain leave a steep flank, and keep it from cycling.
        angle = min(step, QUARTER_TURN / leaps) * random.uniform(0.6, 1.3, (len(z), 1))
        cos, sin = np.cos(angle), np.sin(angle)
        momentum = random.standard_normal(z.shape)
        energy = np.sum(z**2 + momentum**2, axis=1) / 2 - height
        new, new_slope = z, slope
        for leap in range(1, leaps + 1):
            momentum = momentum + angle / 2 * new_slope
            new, momentum = cos * new + sin * momentum, cos * momentum - sin * new
            new_height, new_slope = posterior.excess(new, with_height=leap == leaps)
            momentum = momentum + angle / 2 * new_slope
        chance = np.exp(np.minimum(energy - np.sum(new**2 + momentum**2, axis=1) / 2 + new_height, 0))
        moves = random.random(len(z)) < chance
        z = np.where(moves[:, None], new, z)
        slope = np.where(moves[:, None], new_slope, slope)
        height = np.where(moves, new_height, height)
        draws[:, turn] = z
        accepted += moves.mean()
        if adapt:
            step = min(step * np.exp(3 * (chance.mean() - TARGET_ACCEPTANCE) / np.sqrt(turn + 4)), 1.2 * QUARTER_TURN)
            log_steps.append(np.log(step))
    if adapt:
        step = float(np.exp(np.mean(log_steps[length // 2 :])))
    return draws, step, accepted / length
