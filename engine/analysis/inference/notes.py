"""Sentences that say why a number is missing or needs care."""

from collections.abc import Sequence

from breakeven.engine.analysis.inference.result import Term
from breakeven.engine.words import counted, listed

HIGHEST_RHAT = 1.01
LOWEST_ESS = 400
STOPPED_SHORT = (
    "R's glm stops short of the maximum likelihood on these data, so its numbers differ from these, "
    "which are at the maximum. Check the columns for wild values."
)


def on_dropped(name: str, parents: Sequence[str]) -> str:
    """Say why a column is left out: it is a linear function of its `parents`, or constant if it has none."""
    if not parents:
        return f"{name} is constant, so it is left out."
    return (
        f"{name} is aliased: it is a linear function of {listed(parents)}, so it is left out, "
        "and any effect that it has is counted in theirs."
    )


def on_separation(causes: Sequence[str], involved: Sequence[str], rows: int, n: int, *, jointly: bool) -> str:
    """Say which columns predict `rows` of the `n` outcomes perfectly, and which terms lose their estimate."""
    cause = f"a combination of {listed(causes)}" if jointly else listed(causes)
    advice = "Leave out a column that separates, merge rare levels, or use Firth's regression."
    if rows == n:
        return (
            f"Complete separation, by {cause}: the outcome of every row is predicted perfectly, "
            f"so no odds ratio can be estimated. {advice}"
        )
    return (
        f"Quasi-complete separation, by {cause}: the outcome of {counted(rows, 'row')} is predicted perfectly, "
        f"so there is no estimate for {listed(involved)}. Both fits take those rows as certain, and estimate "
        f"any other terms from the remaining {n - rows:,}. {advice}"
    )


def poorly_sampled(terms: Sequence[Term]) -> list[str]:
    """Name the estimated terms whose R-hat is too high or whose effective sample size is too low."""
    return [
        term.term
        for term in terms
        if term.status == "estimated"
        and ((term.rhat or float("inf")) > HIGHEST_RHAT or min(term.ess_bulk or 0, term.ess_tail or 0) < LOWEST_ESS)
    ]


def _has_rough_interval(term: Term) -> bool:
    ends = (term.hpd_lower, term.hpd_lower_mcse), (term.hpd_upper, term.hpd_upper_mcse)
    return any(end is not None and (error is None or error > end / 5) for end, error in ends)


def on_terms(terms: Sequence[Term], pulled: Sequence[str]) -> list[str]:
    """Give one sentence for each kind of trouble that some terms have. `pulled` names those that the prior moves."""
    ratios = [term for term in terms[1:] if term.status == "estimated"]
    sentences = (
        (
            poorly_sampled(terms),
            f"The chains have not converged for {{}} (R-hat above {HIGHEST_RHAT} or an effective sample size "
            f"below {LOWEST_ESS}). Do not report the Bayesian results. "
            "Transform very skewed columns, merge rare levels or use fewer columns.",
        ),
        (
            [term.term for term in ratios if term.posterior_mean is None],
            "No posterior mean or SD is given for the odds ratio of {}: a far tail dominates them, "
            "so they would be Monte Carlo noise. Report the median and the interval.",
        ),
        (
            [term.term for term in ratios if term.posterior_mean is not None and term.posterior_sd is None],
            "No posterior SD is given for the odds ratio of {}: a far tail dominates it, "
            "so it would be Monte Carlo noise. Report the interval.",
        ),
        (
            [term.term for term in ratios if _has_rough_interval(term)],
            "For {}, an end of the HPD interval has a Monte Carlo error above a fifth of its value. "
            "Read it as an order of magnitude.",
        ),
        (
            [term.term for term in ratios if not 1e-6 < (term.se or 0) < 10 or abs(term.coefficient or 0) > 20],
            "An odds ratio for one unit of {} is too extreme, or too near 1, to be read. "
            "Change the units, or leave out columns that nearly repeat others.",
        ),
        (
            pulled,
            "The N(0, 10000) priors are not vague in these units: they move or narrow the estimate for {}. "
            "Centre columns that lie far from zero, and rescale those with very small values.",
        ),
    )
    return [sentence.format(listed(names)) for names, sentence in sentences if names]
