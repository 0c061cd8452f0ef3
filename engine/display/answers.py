"""One scenario's answer in sentences, tables and JSON. Everything here is plain text, never markup."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from duckdb import DuckDBPyConnection

from breakeven.engine.display.points import explain_fewer_seeds, most_seeds, seeds_mark
from breakeven.engine.render.text import Table, printable
from breakeven.engine.words import (
    FAMILIES,
    METHOD_NAMES,
    at_threshold,
    counted,
    decimals_for,
    listed,
    measure_name,
    measure_text,
    method_name,
    range_text,
    size_interval,
    size_text,
    with_interval,
)
from breakeven.store import answers
from breakeven.store import old_queries as queries
from breakeven.store.answers import FEWEST_SEEDS, Basis, BreakEven, Difference, Direction, Firmness, SizeNeeded, Target
from breakeven.store.old_queries import Label


@dataclass(frozen=True)
class Answer:
    scenario: str
    measure: str
    basis: Basis | None
    break_even: BreakEven | None
    differences: list[Difference]
    label: Label | None
    firmness: Firmness | None
    sizes_needed: list[SizeNeeded]
    directions: Mapping[str, Direction]

    @property
    def thresholds(self) -> list[float]:
        """The stored threshold, or none for a scenario that has not been run."""
        return [self.basis.threshold] if self.basis else []

    @property
    def measure_text(self) -> str:
        return measure_text(self.measure, self.thresholds)

    @property
    def curves_name(self) -> str:
        """What crosses at the break-even size."""
        return "means" if self.directions[self.measure].ideal is None else "distances"

    @property
    def compared(self) -> str:
        """What the families are compared in."""
        return compared_text(self.directions[self.measure], self.thresholds)


def compared_text(direction: Direction, thresholds: Sequence[float]) -> str:
    """The quantity in which a difference is given."""
    if direction.ideal is None:
        return measure_text(direction.measure, thresholds)
    return f"the {measure_name(direction.measure)}'s typical distance from {direction.ideal:g}"


def answer_of(db: DuckDBPyConnection, scenario: str, measure: str, targets: Sequence[Target] = ()) -> Answer:
    """Everything that is said about one scenario. Without `targets`, sizes are those for the default ones."""
    asked: Sequence[Target | None] = targets or [None]
    return Answer(
        scenario,
        measure,
        answers.basis(db, scenario),
        answers.break_even(db, scenario, measure),
        answers.differences(db, scenario, measure),
        next(iter(queries.labels(db, scenario, measure)), None),
        answers.firmness(db, scenario, measure),
        [row for target in asked for row in answers.sizes_needed(db, scenario, target)],
        answers.directions(db),
    )


def headline(answer: Answer) -> str:
    """Who leads, from which size and by how much."""
    even = answer.break_even
    if even is None:
        in_most = "" if answer.directions[answer.measure].ideal is None else " in most fits"
        return (
            f"No answer yet: that takes a size at which a regression and a machine-learning method both have "
            f"a value for {answer.measure_text}{in_most} and fail on at most a tenth of their fits."
        )
    if even.verdict == "too few seeds":
        seeds = max(row.seeds for row in answer.differences)
        means = f"{_means(answer.differences[-1], answer)}."
        if seeds >= FEWEST_SEEDS:
            return f"No verdict: the sizes of the test sets are not stored. {means}"
        return (
            f"No verdict from {counted(seeds, 'seed')}: it takes {FEWEST_SEEDS} on which every method has a value. "
            f"Run it with --seeds {','.join(str(seed + 1) for seed in range(FEWEST_SEEDS))} or more. {means}"
        )
    judged = [row for row in answer.differences if row.leader]
    sentences = _race(even, judged, answer)
    if thin := [f"{row.n:,}" for row in answer.differences if not row.leader]:
        sentences.append(f"Left out for having fewer than {FEWEST_SEEDS} seeds: n = {listed(thin)}.")
    return " ".join(sentences)


def _race(even: BreakEven, rows: Sequence[Difference], answer: Answer) -> list[str]:
    runs = [list(run) for _, run in groupby(rows, key=lambda row: row.leader)]
    decided = [run for run in runs if run[0].leader != "undecided"]
    last, interval = rows[-1], size_interval(even.lower, even.upper, even.smallest_n, even.largest_n)
    every = f"at every size from {rows[0].n:,} to {last.n:,}" if len(rows) > 1 else "at the only size compared"
    crossing = f"n ≈ {size_text(even.n)} ({interval})" if even.n else ""
    crossed = [f"The {answer.curves_name} last cross at {crossing}."] if crossing else []
    if last.leader == "undecided":
        gap = (
            f"At n = {last.n:,} the advantage of {method_name(last.best_ml)} over {method_name(last.best_regression)} "
            f"is {_gap(last, 1, answer.compared)}."
        )
        if _excludes_zero(last):
            gap += " That interval is for one size; the band over all sizes includes zero."
        if not decided:
            return ["Undecided: neither family is shown to lead.", gap]
        return [*map(_stretch, decided), "Beyond that it is undecided.", *crossed, gap]
    by = f"by {_gap(last, 1 if last.leader == 'ml' else -1, answer.compared)} at n = {last.n:,}"
    winner = _side(runs[-1])
    if winner == FAMILIES[str(last.leader)]:
        by += f" with {method_name(_best(last))}"
    if len(runs) == 1:
        return [f"{_capital(winner)} leads {every}, {by}."]
    if len(decided) == 2 and decided[0] is runs[0] and decided[0][0].leader != last.leader:
        return [f"{_capital(_side(runs[0]))} leads up to {crossing}.", f"{_capital(winner)} leads from there, {by}."]
    ending = f"{_capital(winner)} leads from n = {runs[-1][0].n:,}, {by}."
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
    return f"{_capital(_side(run))} leads {_where(run)}."


def _where(run: Sequence[Difference]) -> str:
    return f"from n = {run[0].n:,} to {run[-1].n:,}" if len(run) > 1 else f"at n = {run[0].n:,}"


def _capital(text: str) -> str:
    """Only our own names get a capital: a user's name for a method stays as it is."""
    is_ours = text in METHOD_NAMES.values() or text in FAMILIES.values()
    return text[0].upper() + text[1:] if is_ours else text


def _means(row: Difference, answer: Answer) -> str:
    what = f"the mean {answer.compared}" if answer.directions[answer.measure].ideal is None else answer.compared
    return (
        f"At n = {row.n:,} {what} is {row.regression:.3f} for "
        f"{method_name(row.best_regression)} and {row.ml:.3f} for {method_name(row.best_ml)}"
    )


def _gap(row: Difference, sign: int, compared: str) -> str:
    lower, upper = sorted(sign * limit for limit in (row.lower, row.upper) if limit is not None)
    digits = decimals_for(lower, upper)
    gap, low, high = (f"{value + 0:.{digits}f}" for value in (sign * row.difference, lower, upper))
    return f"{gap} ({low} to {high}) in {compared}"


def estimand(answer: Answer) -> str:
    """What was estimated."""
    if answer.basis is None:
        return ""
    rows = f"{answer.basis.data_rows:,} " if answer.basis.data_rows else ""
    return {
        "drawn": "Intervals are 95%, for performance averaged over truths that each seed draws anew.",
        "fixed": "Intervals are 95%, for performance under one fixed truth, averaged over training samples.",
        "real": f"Seeds are splits of the same {rows}rows, so this is an answer for this data set, not for its "
        "population. The 95% intervals are widened for that reuse, and more seeds cannot shrink them to nothing.",
    }[answer.basis.source]


def explain_firmness(firm: Firmness | None) -> str:
    if firm is None:
        return ""
    if firm.firmness is None:
        return f"Saying how firm that label is takes {FEWEST_SEEDS} seeds."
    other = f"; {_percent(firm.runner_up_share)} give {firm.runner_up}" if firm.runner_up_share else ""
    return f"{_percent(firm.firmness).capitalize()} of resamples of the seeds keep that label{other}."


def _percent(share: float) -> str:
    return "over 99%" if 0.99 < share < 1 else "under 1%" if 0 < share < 0.01 else f"{share:.0%}"


def differences_table(answer: Answer) -> Table:
    most = most_seeds(answer.differences)
    rows = [
        [
            f"{row.n:,}{seeds_mark(row, most)}",
            printable(row.best_regression),
            printable(row.best_ml),
            *with_interval(row.difference, row.lower, row.upper),
            with_interval(row.difference, row.band_lower, row.band_upper)[1],
            {None: "too few seeds", "ml": "ML"}.get(row.leader, str(row.leader)),
        ]
        for row in answer.differences
    ]
    note = "Both allow for choosing each family's best. The band holds over all sizes at once, and names the leader."
    return Table(
        f"Advantage of machine learning in {answer.compared}",
        ["n", "regression", "ML", "difference", "95% interval", "95% band", "leader"],
        rows,
        f"{note} {explain_fewer_seeds(answer.differences)}".strip(),
    )


def target_text(target: Target, direction: Direction, thresholds: Sequence[float] = ()) -> str:
    name, threshold = measure_name(target.measure), at_threshold(target.measure, thresholds)
    if target.of_ceiling:
        return f"{name} within {target.value:g} of the ceiling{threshold}"
    if direction.ideal is not None:
        return f"{name} {range_text(direction.ideal, abs(target.value - direction.ideal))}"
    return f"{name} {'≥' if direction.better == 'higher' else '≤'} {target.value:g}{threshold}"


def needed_text(row: SizeNeeded) -> str:
    if row.verdict == "too few seeds":
        return row.verdict
    if row.upper == row.smallest_n:
        return f"≤ {row.smallest_n:,}"
    if row.lower == row.largest_n:
        return f"> {row.largest_n:,}"
    if row.n is None:
        size = f"> {row.largest_n:,}"
    else:
        size = f"≤ {row.smallest_n:,}" if row.verdict == "from the start" else size_text(row.n)
    return f"{size} ({size_interval(row.lower, row.upper, row.smallest_n, row.largest_n)})"


def _by_target(answer: Answer) -> dict[str, list[SizeNeeded]]:
    groups: dict[str, list[SizeNeeded]] = {}
    first_asked: dict[str, Target] = {}  # a slope of 0.9 and one of 1.1 name the same range
    for row in answer.sizes_needed:
        target = Target(row.measure, row.target, row.of_ceiling)
        text = target_text(target, answer.directions[row.measure], answer.thresholds)
        if first_asked.setdefault(text, target) == target:
            groups.setdefault(text, []).append(row)
    return groups


def sizes_table(answer: Answer) -> Table:
    rows = [
        [target, printable(method), *map(needed_text, both)]
        for target, group in _by_target(answer).items()
        for method, both in groupby(group, key=lambda row: row.method)
    ]
    note = "The size from which the target stays met. ≤ and > point outside the sizes run: nothing is extrapolated."
    usually = "on average"
    if any(answer.directions[row.measure].ideal is not None for row in answer.sizes_needed):
        usually = "typically"
        note += " A calibration target is typically met if most fits meet it, and any other if the mean does."
    return Table(
        "Training size needed (95% interval)",
        ["target", "method", usually, "with 80% assurance"],
        rows,
        note,
    )


def explain_sizes(answer: Answer) -> list[str]:
    """A sentence for each target: the method of each family that needs the fewest rows."""
    sentences = []
    for target, group in _by_target(answer).items():
        judged = [row for row in group if row.assurance == "average" and row.verdict != "too few seeds"]
        parts = []
        for family, members in groupby(judged, key=lambda row: row.family):
            first = min(members, key=lambda row: (row.n is None, row.n, row.lower or 0))
            who = method_name(first.method) if first.n else FAMILIES[family]
            size = needed_text(first)
            parts.append(f"{who} n {'' if size[0] in '≤>' else '≈ '}{size}")
        if parts:
            usually = "on average" if answer.directions[group[0].measure].ideal is None else "in most fits"
            sentences.append(f"For {target} {usually}: {', '.join(parts)}.")
    return sentences


def as_json(answer: Answer) -> dict[str, Any]:
    return {
        "scenario": answer.scenario,
        "measure": answer.measure,
        "threshold": answer.basis.threshold if answer.basis else None,
        "answer": headline(answer),
        "estimand": estimand(answer),
        "source": answer.basis.source if answer.basis else None,
        "break_even": answer.break_even._asdict() if answer.break_even else None,
        "differences": [row._asdict() for row in answer.differences],
        "pattern": answer.label.pattern if answer.label else None,
        "published_pattern": answer.label.published_pattern if answer.label else None,
        "complete": bool(answer.label and answer.label.complete),
        "firmness": answer.firmness._asdict() if answer.firmness else None,
        "sizes_needed": [row._asdict() for row in answer.sizes_needed],
    }
