"""The random effects of a drawn truth: which interactions it has, and their coefficients."""

from collections.abc import Sequence
from math import comb

import numpy as np

from breakeven.scenarios.sources.draws import Draws
from breakeven.scenarios.sources.rows import Floats

Term = tuple[int, ...]  # the covariates that are multiplied


def draw_effects(effects: Sequence[int], distinct: Sequence[int], draws: Draws) -> tuple[tuple[Term, ...], Floats]:
    """Draw the terms and their coefficients, given the numbers of effects and of distinct coefficients by depth."""
    by_depth = [np.resize(draws.uniform(values), count) for count, values in zip(effects, distinct, strict=True)]
    covariates = effects[0]
    terms: list[Term] = [(covariate,) for covariate in range(covariates)]
    for depth, count in enumerate(effects[1:], start=2):
        terms += [combination_at(rank, covariates, depth) for rank in draws.sample(count, comb(covariates, depth))]
    return tuple(terms), np.concatenate(by_depth)


def combination_at(rank: int, items: int, size: int) -> Term:
    """Give the combination that stands at `rank` when all are listed in lexicographic order."""
    chosen: list[int] = []
    item = 0
    while len(chosen) < size:
        starting_here = comb(items - item - 1, size - len(chosen) - 1)
        if rank < starting_here:
            chosen.append(item)
        else:
            rank -= starting_here
        item += 1
    return tuple(chosen)
