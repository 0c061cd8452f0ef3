"""Clean tables with a logistic truth, under random names and types, and what a flaw in one looks like."""

import string
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

OUTCOME = "outcome"


@dataclass(frozen=True)
class Flaw:
    """One kind of flaw, with the means to plant it and to see whether the product noticed."""

    name: str
    plant: Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]  # may leave notes in the result's `attrs`
    is_caught: Callable[[Path, pd.DataFrame], bool]  # given the saved file and the frame that it was saved from
    is_alarm: Callable[[Path, pd.DataFrame], bool]  # whether a clean file is treated as if it had the flaw


def random_name(random: np.random.Generator) -> str:
    """Make up a column's name that says nothing about it."""
    return "".join(random.choice(list(string.ascii_lowercase), 7))


def clean_table(random: np.random.Generator) -> pd.DataFrame:
    """Draw 200 to 2,000 independent rows of 4 to 20 predictors, with 10% to 50% events."""
    rows = int(np.exp(random.uniform(np.log(200), np.log(2000))))
    shared = random.normal(size=rows)
    columns, logit = {}, np.zeros(rows)
    for _ in range(random.integers(4, 21)):
        loading = random.uniform(0, 0.6)
        latent = loading * shared + np.sqrt(1 - loading**2) * random.normal(size=rows)
        values, signal = _column(latent, random)
        columns[random_name(random)] = values
        logit += random.normal() * (signal - signal.mean()) / (signal.std() or 1)
    logit = logit / logit.std() * random.uniform(0.5, 1.8) + random.uniform(-2.4, 0)
    return pd.DataFrame(columns | {OUTCOME: (random.random(rows) < 1 / (1 + np.exp(-logit))).astype(int)})


def _column(latent: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Give a column as it is written, and the numbers in which the true logit is linear."""
    kind = random.choice(["measurement", "whole", "skewed", "count", "binary", "category"])
    if kind == "category":
        levels = int(random.integers(3, 8))
        codes = np.digitize(latent, np.sort(random.normal(size=levels - 1)))
        return np.array([random_name(random) for _ in range(levels)])[codes], random.normal(size=levels)[codes]
    if kind == "measurement":
        values = np.round(random.uniform(0, 100) + random.uniform(1, 20) * latent, random.integers(1, 4))
    elif kind == "whole":
        values = np.rint(random.uniform(50, 130) + random.uniform(8, 15) * latent).astype(int)
    elif kind == "skewed":
        values = np.round(np.exp(random.uniform(0, 4) + random.uniform(0.3, 1) * latent), 1)
    elif kind == "count":
        values = random.poisson(np.exp(random.uniform(-0.5, 2) + 0.4 * latent))
    else:
        values = (latent > random.uniform(-1, 1.3)).astype(int)
    return values, values.astype(float)
