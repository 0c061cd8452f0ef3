"""From a sample to its odds ratios."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from breakeven.engine.analysis.inference import notes
from breakeven.engine.analysis.inference.design import Design, Flags, Floats, dependencies, design_of
from breakeven.engine.analysis.inference.frequentist import Maximum, maximise, wald_summary
from breakeven.engine.analysis.inference.likelihood import log_likelihood
from breakeven.engine.analysis.inference.posterior import coefficient_summary, odds_ratio_summary
from breakeven.engine.analysis.inference.result import INTERCEPT, Inference, Status, Term
from breakeven.engine.analysis.inference.sampler import PRIOR_SD, sample_posterior
from breakeven.engine.analysis.inference.separation import find_separation
from breakeven.scenarios.errors import ScenarioError

MOST_COLUMNS = 100
MOST_ROWS = 250_000
MOST_VALUES = 10_000_000
LARGEST_VALUE = 1e50  # fourth powers of the coefficients must stay in range
RISKS_AVERAGED = 100_000_000  # rows × draws, for the posterior mean risks
PULL = 0.1  # of a standard error: a prior that does more is not vague
MAY_BE_ZERO = ("coefficient", "p_value")


def check_size(rows: int, columns: int) -> None:
    """Refuse a sample that is too large for inference, before any time is spent on it."""
    if columns > MOST_COLUMNS:
        raise ScenarioError(
            f"Inference takes at most {MOST_COLUMNS} columns after encoding; found {columns:,}. "
            "Use fewer columns or merge levels."
        )
    if rows > MOST_ROWS or rows * columns > MOST_VALUES:
        raise ScenarioError(
            f"Inference takes at most {MOST_ROWS:,} rows and {MOST_VALUES:,} values; found {rows:,} × {columns}. "
            "Use fewer columns or a sample of the rows."
        )


def infer(x: Floats, y: Flags, names: Sequence[str]) -> Inference:
    """Estimate each column's odds ratio, by maximum likelihood and by Bayes.

    `x` is rows × columns, complete and encoded, without an intercept.
    """
    x, y = np.asarray(x, dtype=float), np.asarray(y)
    _check(x, y, names)
    # One thread, as sums must not depend on the number of cores. An odds ratio that overflows becomes None.
    with threadpool_limits(1), np.errstate(over="ignore", invalid="ignore"):
        return _analyse(np.column_stack([np.ones(len(x)), x]), y.astype(bool), [INTERCEPT, *names])


def _check(x: Floats, y: Flags, names: Sequence[str]) -> None:
    if y.ndim != 1 or x.shape != (len(y), len(names)):
        raise ScenarioError(
            f"The values have shape {x.shape}, with {y.size:,} outcomes and {len(names)} names. "
            "Give an outcome for each row and a name for each column."
        )
    if not len(names):
        raise ScenarioError("There is no column to estimate an odds ratio for. Give at least one besides the outcome.")
    check_size(*x.shape)
    if not np.isin(y, (0, 1)).all():
        raise ScenarioError("The outcome has values other than true and false. Code it as 0 and 1.")
    if y.all() or not y.any():
        raise ScenarioError(f"{int(y.sum()):,} of {len(y):,} rows are events. Give rows with both outcomes.")
    if len(y) <= len(names) + 1:
        raise ScenarioError(
            f"{len(y):,} rows are too few to estimate {len(names) + 1} coefficients. Use fewer columns or more rows."
        )
    for name, largest in zip(names, np.abs(x).max(axis=0), strict=True):
        if not np.isfinite(largest):
            raise ScenarioError(f"The column {name!r} has missing or infinite values. Leave out those rows.")
        if largest and not 1 / LARGEST_VALUE < largest < LARGEST_VALUE:
            raise ScenarioError(f"The values of {name!r} are too large or small ({largest:.0e}). Change its units.")


def _analyse(columns: Floats, y: Flags, names: list[str]) -> Inference:
    dropped = dependencies(columns)
    absent: dict[int, Status] = {j: "aliased" if any(parents) else "constant" for j, parents in dropped.items()}
    said = [notes.on_dropped(names[j], [names[k] for k in parents if k]) for j, parents in dropped.items()]
    kept = [j for j in range(len(names)) if j not in dropped]

    design = design_of(columns[:, kept], y)
    separation = find_separation(design)
    overlap = ~separation.rows[design.source]
    certain = len(y) - int(overlap.sum())
    if certain:
        # The likelihood's supremum is the fit to the overlapping rows. What they leave open has no estimate.
        free = dependencies(columns[overlap][:, kept]) if overlap.any() else {k: [] for k in range(len(kept))}
        involved = [kept[k] for k in sorted(set(free).union(*free.values()))]
        absent |= dict.fromkeys(involved, "separated")
        causes = [names[kept[k]] for k in separation.causes]
        said.append(
            notes.on_separation(causes, [names[j] for j in involved], certain, len(y), jointly=separation.jointly)
        )
        kept = [j for k, j in enumerate(kept) if k not in free]

    terms = tuple(Term(name, absent.get(j, "estimated")) for j, name in enumerate(names))
    outline = Inference(terms, n=len(y), events=int(y.sum()), separated_rows=certain, notes=tuple(said))
    if not kept:
        return outline
    if certain:
        design = design_of(columns[overlap][:, kept], y[overlap])
    return _with_estimates(outline, design, kept)


def _with_estimates(outline: Inference, design: Design, kept: list[int]) -> Inference:
    maximum = maximise(design)
    sample = sample_posterior(design, maximum.at)
    draws = sample.draws @ design.to_units.T
    is_pulled = _pulled_by_prior(design, maximum, sample.mode)

    terms = list(outline.terms)
    pulled = []
    for k, j in enumerate(kept):
        if terms[j].status == "estimated":
            values = wald_summary(maximum.coefficients[k], maximum.se[k]) | coefficient_summary(draws[..., k])
            if j > 0:  # the intercept has no odds ratio
                values |= odds_ratio_summary(draws[..., k])
            terms[j] = Term(terms[j].term, "estimated", **_representable(values))
            if is_pulled[k]:
                pulled.append(terms[j].term)
    said = list(outline.notes)
    if not maximum.as_glm:
        said.append(notes.STOPPED_SHORT)
    said += notes.on_terms(terms, pulled)
    return replace(
        outline,
        terms=tuple(terms),
        notes=tuple(said),
        log_likelihood=float(log_likelihood(design.rows @ maximum.at, design.counts)),
        frequentist_mse=_squared_error(design, maximum.at[None]) / outline.n,
        bayesian_mse=_squared_error(design, sample.draws.reshape(-1, len(kept))) / outline.n,
        chains=draws.shape[0],
        draws=draws.shape[0] * draws.shape[1],
        acceptance=float(sample.acceptance),
        converged=not notes.poorly_sampled(terms),
    )


def _pulled_by_prior(design: Design, maximum: Maximum, mode: Floats) -> Flags:
    is_moved = np.abs(design.to_units @ mode - maximum.coefficients) > PULL * maximum.se
    return is_moved | (np.hypot(1, maximum.se / PRIOR_SD) > 1 + PULL)


def _representable(values: Mapping[str, float]) -> dict[str, float]:
    """Leave out what overflowed, and an odds ratio that underflowed to zero."""
    return {
        field: float(value) for field, value in values.items() if np.isfinite(value) and (value or field in MAY_BE_ZERO)
    }


def _squared_error(design: Design, draws: Floats) -> float:
    """The sum over rows of (outcome − risk)², each risk averaged over the draws."""
    most_draws = min(10_000, RISKS_AVERAGED // len(design.rows))
    draws = draws[:: math.ceil(len(draws) / most_draws)]
    blocks = np.array_split(design.rows, 1 + len(design.rows) * len(draws) // 200_000)
    misses = np.concatenate([expit(block @ -draws.T).mean(axis=1) for block in blocks])
    return float(design.counts @ misses**2)
