"""The course of the race in sentences: who leads at which sizes, and where the lead changes hands."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.words import (
    FAMILIES,
    capital,
    capital_if_ours,
    counted,
    decimals_for,
    listed,
    method_name,
    rough_size,
    rows_needed,
    size_text,
)
from breakeven.store.queries import FEWEST_SEEDS
from breakeven.store.rows import BreakEven, Difference

MOST_TRUTHS_LISTED = 10
_TIE = 1e-11  # as in the views
_OTHER = {"ml": "regression", "regression": "ml"}


def explain_leads(study: StudyResults) -> list[str]:
    """Say who leads up to the largest size, and who at any sizes before that."""
    rows = _judged(study)
    if len(rows) < 2:
        return []
    family, last = _last_lead(rows)
    sentences = []
    if family:
        who = _who(last, family)
        if len(last) == len(rows):
            sentences.append(f"{who} leads at every size tried, from {rows[0].n:,} rows on.")
        elif len(last) > 1:
            sentences.append(f"{who} leads from {last[0].n:,} rows on.")
    for leader, group in groupby(rows[: len(rows) - len(last)], key=lambda row: row.leader):
        if leader in _OTHER:
            sentences.append(_earlier_lead(list(group), leader, is_again=leader == family))
    if thin := [f"{row.n:,}" for row in study.differences if not row.leader]:
        sentences.append(f"The results at {listed(thin)} rows are left out, for having under {FEWEST_SEEDS} seeds.")
    return sentences


def _judged(study: StudyResults) -> list[Difference]:
    return [row for row in study.differences if row.leader]


def _ahead(row: Difference) -> str | None:
    """Name the family that the size's own interval puts ahead."""
    if row.lower is not None and row.lower > _TIE:
        return "ml"
    return "regression" if row.upper is not None and row.upper < -_TIE else None


def _last_lead(rows: Sequence[Difference]) -> tuple[str | None, list[Difference]]:
    """Find who leads at the largest size, and the sizes down from there whose intervals all agree.

    Testing in this fixed order needs no allowance for the number of sizes. Any other lead has to show in the band.
    """
    family = _ahead(rows[-1])
    if family is None:
        return None, []
    return family, list(takewhile(lambda row: _ahead(row) == family, reversed(rows)))[::-1]


def _who(rows: Sequence[Difference], family: str) -> str:
    """Name the method, if it is its family's best all along these sizes, and else the family."""
    best = {row.best_ml if family == "ml" else row.best_regression for row in rows}
    return capital_if_ours(method_name(best.pop()) if len(best) == 1 else FAMILIES[family])


def _earlier_lead(rows: Sequence[Difference], family: str, *, is_again: bool) -> str:
    leads = "also leads" if is_again else "leads"
    most = max(abs(row.difference) for row in rows)
    by = f"{most:.{decimals_for(most)}f}"
    if len(rows) == 1:
        return f"{_who(rows, family)} {leads} at {rows[0].n:,} rows, by {by}."
    return f"{_who(rows, family)} {leads} from {rows[0].n:,} to {rows[-1].n:,} rows, by up to {by}."


def break_even_estimate(even: BreakEven | None) -> float | None:
    """Give the break-even size, unless its interval is open at both ends and so says nothing."""
    return even.n if even and (even.lower or even.upper) else None


def explain_break_even(study: StudyResults) -> str:
    """Give the break-even size, or the one side on which it is known to lie."""
    even = study.break_even
    rows = _judged(study)
    if even is None or len(rows) < 2:
        return ""
    family, _ = _last_lead(rows)
    shown_ahead = {row.leader for row in rows} & _OTHER.keys()
    if family == "regression" and "ml" not in shown_ahead:
        return f"If machine learning ever overtakes regression, it is not before {rows[-1].n:,} rows."
    if family and even.n and (even.upper or (even.lower and _OTHER[family] in shown_ahead)):
        size = rows_needed(even.n, even.lower if _OTHER[family] in shown_ahead else None, even.upper)
        if size:
            overtaking = f"{FAMILIES[family]} overtakes {FAMILIES[_OTHER[family]]}"
            return f"The break-even size, where {overtaking}, is {size}."
    if family or not even.lower:
        return ""
    if len(shown_ahead) > 1:
        return f"The lead does not change hands for good before {rough_size(even.lower)} rows."
    [early] = shown_ahead
    overtaking = f"{FAMILIES[_OTHER[str(early)]]} ever overtakes {FAMILIES[str(early)]}"
    return f"If {overtaking}, it is not before {rough_size(even.lower)} rows."


def explain_truths(study: StudyResults) -> list[str]:
    """Give the break-even size of each drawn truth. These follow the means, and have no intervals."""
    truths = study.truth_break_evens
    if len(truths) < 2 or len(study.differences) < 2:
        return []
    sentences: list[str] = []
    of_all = f"of the {counted(len(truths), 'simulated truth')}"
    for family in _OTHER:
        who = capital(FAMILIES[family])
        own = [truth for truth in truths if truth.leader == family]
        if sizes := [size_text(n) for n in sorted(truth.n for truth in own if truth.n)]:
            where = listed(sizes) if len(sizes) <= MOST_TRUTHS_LISTED else f"{sizes[0]} to {sizes[-1]}"
            sentences.append(f"{who} overtakes in {len(sizes):,} {of_all}, at about {where} rows.")
        if always := len(own) - len(sizes):
            sentences.append(f"{who} is ahead at every size in {always:,} {'of them' if sentences else of_all}.")
    return sentences
