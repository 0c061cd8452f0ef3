"""Simulated covariates. Each is a rising function of a standard normal variable, and those can be correlated."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from breakeven.scenarios.base import Distinct, Name, Number, Spec
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.expressions import BINARY, NUMERIC
from breakeven.scenarios.identity import IdentityEntries
from breakeven.scenarios.sources.rows import Floats

MOST_COVARIATES = 20_000
Chance = Annotated[Number, Field(gt=0, lt=1)]
Correlation = Annotated[Number, Field(ge=-0.95, le=0.95)]
_KEYS = {
    "normal": {"mean", "sd"},
    "binary": {"p"},
    "sign": set(),
    "lognormal": {"median", "log_sd"},
    "uniform": {"low", "high"},
    "categorical": {"levels", "shares"},
}


class Covariate(Spec):
    """The distribution of one simulated covariate."""

    distribution: Literal["normal", "binary", "sign", "lognormal", "uniform", "categorical"] = "normal"
    mean: Number = 0.0
    sd: Annotated[Number, Field(gt=0)] = 1.0
    p: Chance = 0.5
    median: Annotated[Number, Field(gt=0)] = 1.0
    log_sd: Annotated[Number, Field(gt=0, le=2)] = 1.0
    low: Number = 0.0
    high: Number = 1.0
    levels: Annotated[Distinct[Name], Field(max_length=100)] | None = None
    shares: tuple[Chance, ...] | None = None

    @model_validator(mode="before")
    @classmethod
    def _keys_tell_the_distribution(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {
                "distribution": next((name for name, keys in _KEYS.items() if keys & given.keys()), "normal")
            } | given
        return {"distribution": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_a_distribution(self) -> Self:
        allowed = _KEYS[self.distribution]
        if stray := self.model_dump(exclude_defaults=True).keys() - allowed - {"distribution"}:
            raise ValueError(
                f"a {self.distribution} covariate takes {' and '.join(sorted(allowed))}, not {min(stray)}."
            )
        if self.low >= self.high:
            raise ValueError("low must be below high.")
        if self.distribution == "categorical" and len(self.levels or ()) < 2:
            raise ValueError('a categorical covariate needs two or more levels, such as levels = ["a", "b", "c"].')
        if self.shares and (len(self.shares) != len(self.levels or ()) or abs(sum(self.shares) - 1) > 0.011):
            raise ValueError("shares needs one number for each level, and they must add up to 1.")
        return self

    @property
    def kind(self) -> str | Sequence[str]:
        """The levels of a categorical covariate, or else whether it is binary or numeric."""
        return self.levels or (BINARY if self.distribution == "binary" else NUMERIC)

    def identity_entries(self) -> IdentityEntries:
        """Give each setting that samples depend on, with the value at which the identity leaves it out."""
        return {
            "distribution": (self.distribution, "normal"),
            "mean": (self.mean, 0.0),
            "sd": (self.sd, 1.0),
            "p": (self.p, 0.5),
            "median": (self.median, 1.0),
            "log_sd": (self.log_sd, 1.0),
            "low": (self.low, 0.0),
            "high": (self.high, 1.0),
            "levels": (self.levels, None),
            "shares": (self.shares, None),
        }

    def of(self, z: Floats) -> Floats:
        """Turn standard normal values into values of this covariate."""
        if self.distribution == "normal":
            return self.mean + self.sd * z
        if self.distribution == "lognormal":
            return self.median * np.exp(self.log_sd * z)
        if self.distribution == "uniform":
            from scipy.special import ndtr

            return self.low + (self.high - self.low) * ndtr(z)
        if self.distribution == "sign":
            return np.where(z > 0, 1.0, -1.0)
        shares = np.array(self.shares or [1.0] * len(self.levels) if self.levels else [1 - self.p, self.p])
        cuts = [NormalDist().inv_cdf(share) for share in shares.cumsum()[:-1] / shares.sum()]
        return np.searchsorted(cuts, z).astype(float) if self.levels else (z > cuts[0]).astype(float)


def names_in(entry: str) -> list[str]:
    """List the covariates that an entry names: `x1..x5` stands for five covariates."""
    span = re.fullmatch(r"(.*?)(\d{1,9})\.\.\1(\d{1,9})", entry)
    if span and not 0 <= int(span[3]) - int(span[2]) < MOST_COVARIATES:
        raise ValueError(f"{entry} must count upwards, over at most {MOST_COVARIATES:,} covariates.")
    return [f"{span[1]}{i}" for i in range(int(span[2]), int(span[3]) + 1)] if span else [entry]


class Blocks:
    """Blocks of like covariates, with one correlation within each block and one between any two.

    A block's variables are its own mean plus independent deviations from it. Only the blocks' means need a
    joint draw, so the cost is in proportion to the number of covariates.
    """

    def __init__(self, entries: Mapping[str, Covariate], overall: float, pairs: Mapping[frozenset[str], float]) -> None:
        self.names = [names_in(entry) for entry in entries]
        self._covariates = list(entries.values())
        self._factor = None
        if not overall and not pairs:
            return
        sizes = np.array([len(names) for names in self.names], float)
        latent = np.zeros((len(sizes), len(sizes)))
        for i, (entry, covariate) in enumerate(entries.items()):
            for k, (other, partner) in enumerate(list(entries.items())[: i + (sizes[i] > 1)]):
                wanted = pairs.get(frozenset((entry, other)), overall)
                latent[i, k] = latent[k, i] = _latent(covariate, partner, wanted)
                if np.isnan(latent[i, k]):
                    raise ScenarioError(
                        f"{other} and {entry} cannot have a correlation of {wanted}: their distributions differ "
                        "too much. Lower it."
                    )
        self._deviations = np.sqrt(1 - latent.diagonal())
        try:
            self._factor = np.linalg.cholesky(latent * np.sqrt(np.outer(sizes, sizes)) + np.diag(self._deviations**2))
        except np.linalg.LinAlgError:
            raise ScenarioError("No set of covariates has all of those correlations at once. Weaken some.") from None

    def draw(self, rows: int, random: np.random.Generator) -> dict[str, Floats]:
        """Draw the covariates with their correlations, and give each column under its name."""
        means = None if self._factor is None else self._factor @ random.standard_normal((len(self.names), rows))
        columns: dict[str, Floats] = {}
        for block, (names, covariate) in enumerate(zip(self.names, self._covariates, strict=True)):
            z = random.standard_normal((len(names), rows))
            if means is not None:
                z -= z.mean(axis=0)
                z *= self._deviations[block]
                z += means[block] / len(names) ** 0.5
            columns.update(zip(names, covariate.of(z), strict=True))
        return columns


@lru_cache(maxsize=10_000)
def _latent(one: Covariate, other: Covariate, wanted: float) -> float:
    """The correlation of the normal variables that gives the covariates the wanted Pearson correlation, or NaN.

    By Mehler's formula the latter is a power series in the former, with products of Hermite coefficients.
    """
    if not wanted or one.distribution == other.distribution == "normal":
        return wanted
    latent = np.linspace(-0.995, 0.995, 1991)
    reached = np.polynomial.polynomial.polyval(latent, _hermite(one) * _hermite(other))
    return float(np.interp(wanted, np.maximum.accumulate(reached), latent, np.nan, np.nan))


@lru_cache(maxsize=1000)
def _hermite(covariate: Covariate) -> Floats:
    z = np.linspace(-10, 10, 20_000)
    weights = np.exp(-z * z / 2) / np.exp(-z * z / 2).sum()
    values = covariate.of(z) - weights @ covariate.of(z)
    weighted = weights * values / np.sqrt(weights @ values**2)
    coefficients = []
    before = np.zeros_like(z)
    current = np.ones_like(z)
    for degree in range(300):
        coefficients.append(weighted @ current)
        before, current = current, (z * current - degree**0.5 * before) / (degree + 1) ** 0.5
    return np.array(coefficients)
