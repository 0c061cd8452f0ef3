"""How far an answer can be trusted, in sentences: what it speaks of, and what would sharpen it."""

import math

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.words import counted, decimals_for, rough_size
from breakeven.store.queries import FEWEST_SEEDS
from breakeven.store.rows import Answer

MOST_SEEDS_ADVISED = 1000
ROWS_SHARE = 0.8  # of the variance that settling allows. If the rows alone take more, further splits are hopeless
WORTH_MORE_SPLITS = 0.15  # the share of an interval's width that they must be able to remove


def _takes_truths_as_given(study: StudyResults) -> bool:
    """Say whether the intervals are for the drawn truths that were run, as they are with several replications."""
    return any(
        row.new_truths_lower is not None or (row.leader is not None and row.seeds < FEWEST_SEEDS)
        for row in study.differences
    )


def estimand(study: StudyResults) -> str:
    """Say what the answer speaks of."""
    if study.basis is None:
        return ""
    if study.basis.source == "real":
        rows = f"{study.basis.data_rows:,} " if study.basis.data_rows else ""
        subject = f"the population that the {rows}rows came from"
    elif study.basis.source == "fixed":
        subject = "the one truth that was simulated"
    elif _takes_truths_as_given(study):
        subject = "the average over the simulated truths that were run, one for each seed"
    else:
        subject = "the average over simulated truths of this kind"
    return f"The answer speaks of {subject}. Ranges are 95% intervals."


def explain_new_truths(study: StudyResults) -> str:
    """Give the interval for truths that were not run, if the answer is for those that were."""
    if not _takes_truths_as_given(study):
        return ""
    row = [row for row in study.differences if row.leader][-1]
    if row.new_truths_lower is None or row.new_truths_upper is None:
        return f"It takes {FEWEST_SEEDS} seeds to speak of new truths of this kind."
    between = between_text(row.new_truths_lower, row.new_truths_upper)
    return f"Averaged over new truths of this kind, machine learning would be {between} at {row.n:,} rows."


def between_text(lower: float, upper: float) -> str:
    """Write the interval of a gain without minus signs, as in "between 0.020 worse and 0.015 better"."""
    digits = decimals_for(lower, upper)
    low, high = (f"{abs(limit):.{digits}f}" for limit in (lower, upper))
    if lower >= 0:
        return f"between {low} and {high} better"
    return f"between {high} and {low} worse" if upper <= 0 else f"between {low} worse and {high} better"


def explain_narrowing(study: StudyResults) -> str:
    """Say, for real data, whether more splits would narrow the interval at the largest size."""
    found = study.answer
    if not study.is_real or found is None or found.se_seeds is None or not found.se_rows:
        return ""
    removable = 1 - found.se_rows / math.hypot(found.se_seeds, found.se_rows)
    interval = f"the range at {found.largest_n:,} rows"
    if removable < WORTH_MORE_SPLITS:
        return f"More splits of these rows would hardly narrow {interval}: only more patients would."
    return (
        f"More splits of these rows could narrow {interval} by up to {removable:.0%}, and only more patients further."
    )


def explain_settling(study: StudyResults) -> str:
    """Say what it would take to decide an open answer, supposing that the estimated gain stays where it is."""
    found = study.answer
    if found is None or found.answer not in ("too close to call", "ML leads"):
        return ""
    of_seeds = (found.se_seeds or 0) ** 2
    of_rows = (found.se_rows or 0) ** 2
    allowed = (of_seeds + of_rows) * _share_that_settles(found) ** 2
    data_rows = study.basis.data_rows if study.basis else None
    opening = "If the estimate holds, settling it would take"
    if allowed * MOST_SEEDS_ADVISED <= of_seeds + of_rows:
        return "The gain is so near the margin that no study of a practical size would tell on which side it lies."
    if of_rows < ROWS_SHARE * allowed:
        factor = max(of_seeds / (allowed - of_rows), 1.25)
        if _takes_truths_as_given(study):
            now = study.scenario.design.replications
            wanted = _rounded_up(factor * now)
            return f"{opening} about {wanted:,} replications in place of {now:,}: run it with --replications {wanted}."
        wanted = _rounded_up(factor * found.seeds)
        if wanted <= MOST_SEEDS_ADVISED:
            seeds = counted(wanted, "split" if study.is_real else "seed")
            return f"{opening} about {seeds} in place of {found.seeds:,}: run it with --seeds 1-{wanted}."
    if of_rows >= ROWS_SHARE * allowed and data_rows:
        patients = rough_size(_rounded_up(data_rows * of_rows / (ROWS_SHARE * allowed)))
        return f"{opening} data on roughly {patients} patients in place of {data_rows:,}, and not just more splits."
    return f"{opening} more than {MOST_SEEDS_ADVISED:,} {'splits' if study.is_real else 'seeds'}."


def _share_that_settles(found: Answer) -> float:
    """Give the share of its width at which the interval would first lead to another answer."""
    assert found.gain_lower is not None and found.gain_upper is not None
    floor = 0.0 if found.answer == "too close to call" else found.margin  # what the lower limit has to clear
    shares = [0.0]
    if found.gain > floor:
        shares.append((found.gain - floor) / (found.gain - found.gain_lower))
    if found.gain < found.margin:
        shares.append((found.margin - found.gain) / (found.gain_upper - found.gain))
    return max(shares)


def _rounded_up(count: float) -> int:
    """Round up to two significant digits, and to tens from ten on."""
    step = 1 if count <= 10 else max(10, 10 ** (math.floor(math.log10(count)) - 1))
    return int(step * math.ceil(count / step))
