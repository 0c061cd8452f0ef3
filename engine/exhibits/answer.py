"""The answer in sentences. Every sentence that says who leads, and how surely, is written here."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits.curves import value_text
from breakeven.engine.exhibits.sizes_needed import by_target, needed_text
from breakeven.engine.printable import printable
from breakeven.engine.words import (
    FAMILIES,
    PATTERNS,
    capital_if_ours,
    compared_text,
    counted,
    decimals_for,
    is_calibration,
    listed,
    method_name,
    size_interval,
    size_text,
)
from breakeven.store.queries import FEWEST_SEEDS
from breakeven.store.rows import BreakEven, Difference, Firmness, Label


def sentences(study: StudyResults) -> list[str]:
    """Give a study's answer, and then the smaller print that goes with it."""
    if not study.break_even:
        return _recovered(study) or [headline(study), *_largest_values(study)]
    found = [headline(study), *_recovered(study)]
    if len(study.sizes) > 1:
        found += explain_sizes(study)
    if study.break_even.leader:
        found.append(estimand(study))
    return found


def catalog_sentences(studies: Studies) -> list[str]:
    """Sum up how the races of several studies end. There is nothing to say if none has a comparison."""
    drivers = [study.driver for study in studies if study.driver]
    if not drivers:
        return []
    leaders = Counter(row.leader for row in drivers)
    ends = {
        "machine learning leads in": leaders["ml"],
        "regression leads in": leaders["regression"],
        "the race is undecided in": leaders["undecided"],
        "there are too few seeds for a verdict in": leaders[None],
        "there is no comparison yet in": len(studies) - len(drivers),
    }
    verdicts = Counter(row.verdict for row in drivers).most_common()
    return [
        f"Of {counted(len(studies), 'scenario')}, each judged by {studies.measure_text} at its largest size, "
        f"{listed([f'{text} {count}' for text, count in ends.items() if count])}.",
        f"Verdicts on whole curves: {listed([f'{text} ({count})' for text, count in verdicts])}.",
    ]


def curves_name(study: StudyResults) -> str:
    """Say what crosses at the break-even size."""
    return "distances" if is_calibration(study.measure) else "means"


def _compared(study: StudyResults) -> str:
    return compared_text(study.measure, [study.threshold])


def headline(study: StudyResults) -> str:
    """Say who leads, from which size and by how much."""
    even = study.break_even
    if even is None:
        in_most = " in most fits" if is_calibration(study.measure) else ""
        return (
            f"No answer yet: that takes a size at which a regression and a machine-learning method both have "
            f"a value for {study.measure_text}{in_most} and fail on at most a tenth of their fits."
        )
    if even.verdict == "too few seeds":
        seeds = max(row.seeds for row in study.differences)
        means = f"{_means(study.differences[-1], study)}."
        if seeds >= FEWEST_SEEDS:
            return f"No verdict: the sizes of the test sets are not stored. {means}"
        return (
            f"No verdict from {counted(seeds, 'seed')}: it takes {FEWEST_SEEDS} on which every method has a value. "
            f"Run it with --seeds {','.join(str(seed + 1) for seed in range(FEWEST_SEEDS))} or more. {means}"
        )
    judged = [row for row in study.differences if row.leader]
    sentences = _race(even, judged, study)
    if thin := [f"{row.n:,}" for row in study.differences if not row.leader]:
        sentences.append(f"Left out for having fewer than {FEWEST_SEEDS} seeds: n = {listed(thin)}.")
    return " ".join(sentences)


def _race(even: BreakEven, rows: Sequence[Difference], study: StudyResults) -> list[str]:
    runs = [list(run) for _, run in groupby(rows, key=lambda row: row.leader)]
    decided = [run for run in runs if run[0].leader != "undecided"]
    last = rows[-1]
    interval = size_interval(even.lower, even.upper, even.smallest_n, even.largest_n)
    every = f"at every size from {rows[0].n:,} to {last.n:,}" if len(rows) > 1 else "at the only size compared"
    crossing = f"n ≈ {size_text(even.n)} ({interval})" if even.n else ""
    crossed = [f"The {curves_name(study)} last cross at {crossing}."] if crossing else []
    if last.leader == "undecided":
        gap = (
            f"At n = {last.n:,} the advantage of {method_name(last.best_ml)} over {method_name(last.best_regression)} "
            f"is {_gap(last, 1, _compared(study))}."
        )
        if _excludes_zero(last):
            gap += " That interval is for one size; the band over all sizes includes zero."
        if not decided:
            return ["Undecided: neither family is shown to lead.", gap]
        return [*map(_stretch, decided), "Beyond that it is undecided.", *crossed, gap]
    by = f"by {_gap(last, 1 if last.leader == 'ml' else -1, _compared(study))} at n = {last.n:,}"
    winner = _side(runs[-1])
    if winner == FAMILIES[str(last.leader)]:
        by += f" with {method_name(_best(last))}"
    if len(runs) == 1:
        return [f"{capital_if_ours(winner)} leads {every}, {by}."]
    if len(decided) == 2 and decided[0] is runs[0] and decided[0][0].leader != last.leader:
        return [
            f"{capital_if_ours(_side(runs[0]))} leads up to {crossing}.",
            f"{capital_if_ours(winner)} leads from there, {by}.",
        ]
    ending = f"{capital_if_ours(winner)} leads from n = {runs[-1][0].n:,}, {by}."
    earlier = decided[:-1]
    if earlier and all(_side(run) == winner for run in earlier):
        ending, earlier = f"{ending} It also leads {listed([_where(run) for run in earlier])}.", []
    rest = ["At the other sizes it is undecided."] if len(decided) < len(runs) else []
    return [*map(_stretch, earlier), ending, *rest, *crossed]


def _excludes_zero(row: Difference) -> bool:
    return row.lower is not None and row.upper is not None and (row.lower > 0 or row.upper < 0)


def _best(row: Difference) -> str:
    return row.best_ml if row.leader == "ml" else row.best_regression


def _side(run: Sequence[Difference]) -> str:
    """The method, if it is its family's best all along these sizes, and else the family."""
    best = {_best(row) for row in run}
    return method_name(best.pop()) if len(best) == 1 else FAMILIES[str(run[0].leader)]


def _stretch(run: Sequence[Difference]) -> str:
    return f"{capital_if_ours(_side(run))} leads {_where(run)}."


def _where(run: Sequence[Difference]) -> str:
    return f"from n = {run[0].n:,} to {run[-1].n:,}" if len(run) > 1 else f"at n = {run[0].n:,}"


def _means(row: Difference, study: StudyResults) -> str:
    what = _compared(study) if is_calibration(study.measure) else f"the mean {_compared(study)}"
    return (
        f"At n = {row.n:,} {what} is {row.regression:.3f} for "
        f"{method_name(row.best_regression)} and {row.ml:.3f} for {method_name(row.best_ml)}"
    )


def _gap(row: Difference, sign: int, compared: str) -> str:
    lower, upper = sorted(sign * limit for limit in (row.lower, row.upper) if limit is not None)
    digits = decimals_for(lower, upper)
    gap, low, high = (f"{value + 0:.{digits}f}" for value in (sign * row.difference, lower, upper))
    return f"{gap} ({low} to {high}) in {compared}"


def estimand(study: StudyResults) -> str:
    """Say what was estimated."""
    if study.basis is None:
        return ""
    rows = f"{study.basis.data_rows:,} " if study.basis.data_rows else ""
    return {
        "drawn": "Intervals are 95%, for performance averaged over truths that each seed draws anew.",
        "fixed": "Intervals are 95%, for performance under one fixed truth, averaged over training samples.",
        "real": f"Seeds are splits of the same {rows}rows, so this is an answer for this data set, not for its "
        "population. The 95% intervals are widened for that reuse, and more seeds cannot shrink them to nothing.",
    }[study.basis.source]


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
        parts = []
        for family, members in groupby(judged, key=lambda row: row.family):
            first = min(members, key=lambda row: (row.n is None, row.n, row.lower or 0))
            who = method_name(first.method) if first.n else FAMILIES[family]
            size = needed_text(first)
            parts.append(f"{who} n {'' if size[0] in '≤>' else '≈ '}{size}")
        if parts:
            usually = "in most fits" if is_calibration(group[0].measure) else "on average"
            sentences.append(f"For {target} {usually}: {', '.join(parts)}.")
    return sentences


def explain_pattern(label: Label) -> str:
    """Say what a scenario's pattern is and means."""
    published = f" The thesis has {label.published_pattern}." if label.published_pattern else ""
    if label.pattern is None:
        return f"No pattern yet: that takes two sizes with both regression and machine learning.{published}"
    provisional = "" if label.complete else " (provisional)"
    return f"Pattern {label.pattern}{provisional}: {PATTERNS[label.pattern]}.{published}"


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
