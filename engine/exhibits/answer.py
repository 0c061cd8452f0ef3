"""The answer in sentences, for a reader who knows no statistics.

The verdict comes first, then the course of the race, and then the small print.
"""

from collections import Counter
from itertools import groupby

from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits import certainty, course
from breakeven.engine.exhibits.curves import value_text
from breakeven.engine.exhibits.events import explain_events
from breakeven.engine.exhibits.sizes_needed import by_target, needed_words
from breakeven.engine.render.text import printable
from breakeven.engine.words import (
    FAMILIES,
    PATTERNS,
    compared_text,
    counted,
    decimals_for,
    is_calibration,
    listed,
    method_name,
    prose,
    rough_size,
    rows_needed,
)
from breakeven.scenarios.catalog import built_in_catalogs
from breakeven.store.queries import FEWEST_SEEDS
from breakeven.store.rows import Answer, Difference, Firmness, Label, SizeNeeded


def sentences(study: StudyResults) -> list[str]:
    """Give a study's answer as paragraphs, the verdict first."""
    if not study.answer:
        return _recovered(study) or [verdict(study), *_largest_values(study)]
    sizes_needed = explain_sizes(study) if len(study.sizes) > 1 else []
    paragraphs = [verdict(study), details(study), *_recovered(study), *sizes_needed, small_print(study)]
    return [paragraph for paragraph in paragraphs if paragraph]


def catalog_sentences(studies: Studies) -> list[str]:
    """Count the answers of several studies. There is nothing to say if none has a comparison."""
    found = [study.answer for study in studies if study.answer]
    if not found:
        return []
    answers = Counter(row.answer for row in found)
    ends = {
        "machine learning pays off in": answers["ML pays off"],
        "regression is enough in": answers["regression is enough"],
        "machine learning leads by what may not matter in": answers["ML leads"],
        "it is too close to call in": answers["too close to call"],
        "there are too few seeds for an answer in": answers["too few seeds"],
        "there is no comparison yet in": len(studies) - len(found),
    }
    counts = listed([f"{text} {count}" for text, count in ends.items() if count])
    margins = " or ".join(f"{margin:g}" for margin in sorted({row.margin for row in found}))
    return [
        f"Of {counted(len(studies), 'scenario')}, {counts}.",
        f"Each is judged by {studies.measure_text} at its largest size. To pay off, machine learning has to gain more "
        f"than {margins} (the margin).",
    ]


def headline(study: StudyResults) -> str:
    """Give the verdict and its details as one text."""
    return prose(verdict(study), details(study))


def verdict(study: StudyResults) -> str:
    """Give one of the four answers, with the gain at the largest size and the margin that it is held against."""
    found = study.answer
    if found is None:
        in_most = " in most fits" if is_calibration(study.measure) else ""
        return (
            f"No answer yet: that takes a size at which a regression and a machine-learning method both have "
            f"a value for {study.measure_text}{in_most} and fail on at most a tenth of their fits."
        )
    if found.gain_lower is None or found.gain_upper is None:
        return _too_few_seeds(study)
    at = f"{found.largest_n:,} rows"
    measure = _compared(study)
    digits = decimals_for(found.gain_lower, found.gain_upper, found.margin)
    gain, lower, upper = (f"{abs(value):.{digits}f}" for value in (found.gain, found.gain_lower, found.gain_upper))
    margin = f"the margin of {found.margin:g} that would make it worthwhile"
    if found.answer == "ML pays off":
        return (
            f"Machine learning pays off {_paying_sizes(found)}. At {at} it gains {gain} ({lower} to {upper}) in "
            f"{measure}, more than the margin of {found.margin:g} that makes it worthwhile."
        )
    if found.answer == "ML leads":
        return (
            f"Machine learning leads, but perhaps by too little to matter. At {at} it gains {gain} "
            f"({lower} to {upper}) in {measure}, which may be less than {margin}."
        )
    if found.answer == "too close to call":
        between = certainty.between_text(found.gain_lower, found.gain_upper)
        return (
            f"Too close to call: at {at} machine learning is {between} in {measure}. "
            f"It may gain nothing, or more than {margin}."
        )
    if found.gain_upper < 0:
        return f"Regression is enough. At {at} machine learning is {gain} ({upper} to {lower}) worse in {measure}."
    return f"Regression is enough. At {at} machine learning gains at most {upper} in {measure}, less than {margin}."


def _paying_sizes(found: Answer) -> str:
    if found.smallest_n == found.largest_n:
        return f"at {found.largest_n:,} rows, the only size compared"
    if found.pays_from_upper is None:
        return f"at every size tried, from {found.smallest_n:,} rows on"
    if found.pays_from is None:
        return f"from {rough_size(found.pays_from_upper)} rows on, and perhaps sooner"
    return f"from {rows_needed(found.pays_from, found.pays_from_lower, found.pays_from_upper)}"


def _too_few_seeds(study: StudyResults) -> str:
    seeds = max(row.seeds for row in study.differences)
    means = _means(study.differences[-1], study)
    if seeds >= FEWEST_SEEDS:
        return f"No verdict: the sizes of the test sets are not stored. {means}"
    return (
        f"No verdict from {counted(seeds, 'seed')}: it takes {FEWEST_SEEDS} on which every method has a value. "
        f"Run it with --seeds {','.join(str(seed + 1) for seed in range(FEWEST_SEEDS))} or more. {means}"
    )


def details(study: StudyResults) -> str:
    """Give what follows the verdict: the methods, the leads, the break-even size and what would settle it."""
    found = study.answer
    if found is None or found.answer == "too few seeds":
        return ""
    limit = ""
    if found.answer == "regression is enough":
        limit = "Larger samples were not tried."
    elif found.answer != "ML pays off" and found.pays_from_lower:
        limit = f"A lasting pay-off would not begin before {rough_size(found.pays_from_lower)} rows."
    [last] = [row for row in study.differences if row.n == found.largest_n]
    return prose(
        _means(last, study),
        explain_events(study, found.largest_n),
        *course.explain_leads(study),
        course.explain_break_even(study),
        limit,
        *course.explain_truths(study),
        certainty.explain_settling(study),
    )


def small_print(study: StudyResults) -> str:
    """Say what the answer speaks of, and what would narrow its interval."""
    if study.answer is None or study.answer.answer == "too few seeds":
        return ""
    return prose(certainty.estimand(study), certainty.explain_new_truths(study), certainty.explain_narrowing(study))


def _compared(study: StudyResults) -> str:
    return compared_text(study.measure, [study.threshold])


def _means(row: Difference, study: StudyResults) -> str:
    what = _compared(study) if is_calibration(study.measure) else f"the mean {_compared(study)}"
    return (
        f"With {row.n:,} rows {what} is {row.regression:.3f} for "
        f"{method_name(row.best_regression)} and {row.ml:.3f} for {method_name(row.best_ml)}."
    )


def shows_pattern(study: StudyResults) -> bool:
    """Say whether the study's pattern is given. It follows the means alone, so a user's own study does without."""
    return study.scenario.catalog in built_in_catalogs() and study.label is not None and not study.has_one_size


def explain_firmness(firm: Firmness | None) -> str:
    """Say how often resamples of the seeds keep the pattern."""
    if firm is None:
        return ""
    if firm.firmness is None:
        return f"Saying how firm that label is takes {FEWEST_SEEDS} seeds."
    other = f"; {_percent(firm.runner_up_share)} give {firm.runner_up}" if firm.runner_up_share else ""
    return f"{_percent(firm.firmness).capitalize()} of resamples of the seeds keep that label{other}."


def _percent(share: float) -> str:
    return "over 99%" if 0.99 < share < 1 else "under 1%" if 0 < share < 0.01 else f"{share:.0%}"


def explain_sizes(study: StudyResults) -> list[str]:
    """Name, for each target, the method of each family that needs the fewest rows."""
    sentences = []
    for target, group in by_target(study).items():
        judged = [row for row in group if row.assurance == "average" and row.verdict != "too few seeds"]
        fewest = [min(members, key=_fewest_first) for _, members in groupby(judged, key=lambda row: row.family)]
        parts = [f"{_who_needs(row)} needs {needed_words(row)}" for row in fewest if needed_words(row)]
        if parts:
            usually = "in most fits" if is_calibration(group[0].measure) else "on average"
            others = [FAMILIES[row.family] for row in fewest if not needed_words(row)]
            unknown = [f"For {family} it is too uncertain to say." for family in others]
            sentences.append(prose(f"To reach {target} {usually}, {', and '.join(parts)}.", *unknown))
    return sentences


def _fewest_first(row: SizeNeeded) -> tuple[bool, float, float]:
    return row.n is None, row.n or 0, row.lower or 0


def _who_needs(row: SizeNeeded) -> str:
    """Name the method, or its family if even that best one does not reach the target."""
    return method_name(row.method) if row.n else FAMILIES[row.family]


def explain_pattern(label: Label) -> str:
    """Say what a scenario's pattern is and means."""
    published = f" The thesis has {label.published_pattern}." if label.published_pattern else ""
    if label.pattern is None:
        return f"No pattern yet: that takes two sizes with both regression and machine learning.{published}"
    provisional = "" if label.complete else " (provisional)"
    return (
        f"Pattern {label.pattern}{provisional}: {PATTERNS[label.pattern]}. That is a shape, not a verdict.{published}"
    )


def _largest_values(study: StudyResults) -> list[str]:
    if not study.curves:
        return []
    n = study.sizes[-1]
    values = listed([f"{value_text(point)} for {printable(point.method)}" for point in study.curves if point.n == n])
    if is_calibration(study.measure):
        return [f"At n = {n:,} the median {study.measure_text} (with the fits that are calibrated) is {values}."]
    return [f"At n = {n:,} the mean {study.measure_text} (± standard error) is {values}."]


def _recovered(study: StudyResults) -> list[str]:
    """Give, at the largest size, the range of each method's rates over the true terms, and then its stray terms."""
    rates = study.recovery
    if not rates:
        return []
    n = max(rate.n for rate in rates)
    shares = []
    strays = []
    for method, group in groupby((r for r in rates if (r.n, r.rule) == (n, "fair")), lambda rate: rate.method):
        own = list(group)
        limits = dict.fromkeys(f"{pick(rate.rate for rate in own):.1%}" for pick in (min, max))
        shares.append(f"{' to '.join(limits)} of fits by {method_name(method)}")
        strays.append(f"{own[0].stray:.1f} for {method_name(method)}")
    terms = "each true term" if len({rate.term for rate in rates}) > 1 else "the true term"
    return [
        f"At n = {n:,}, {terms} is recovered in {listed(shares)}.",
        f"That is under the fair rule. Stray terms per fit: {listed(strays)}.",
    ]
