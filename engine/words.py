"""Numbers, methods, measures, scenarios and patterns in plain words."""

from collections.abc import Iterable, Sequence

from breakeven.engine.methods import METHODS
from breakeven.engine.printable import printable
from breakeven.scenarios.spec import Design, Scenario
from breakeven.scenarios.wording import counted, listed
from breakeven.store.measures import MEASURES
from breakeven.store.rows import Label

PATTERNS = {
    "A": "the means favour machine learning at every size",
    "B": "the means favour regression at every size",
    "C": "the means favour regression in the end, but only with a penalty, not plain logistic regression",
    "D": "the means favour machine learning at both ends, and regression between",
    "E": "the means favour machine learning at first, and regression in the end",
    "F": "the means favour regression at first, and machine learning in the end",
    "G": "the means favour regression at both ends, and machine learning between",
}
MOST_NAMED = 4
FAMILIES = {"ml": "machine learning", "regression": "regression", "baseline": "baseline"}


def some_of(names: Sequence[str]) -> str:
    """List the first few names, and count the others."""
    rest = len(names) - MOST_NAMED
    return printable(listed([*names[:MOST_NAMED], counted(rest, "other")] if rest > 1 else names))


def counted_range(counts: Sequence[int], noun: str) -> str:
    """Count something of which there are several numbers, as in "20 to 100 seeds"."""
    most = counted(max(counts), noun)
    return most if min(counts) == max(counts) else f"{min(counts):,} to {most}"


def prose(*sentences: str) -> str:
    """Join the sentences that are not empty."""
    return " ".join(filter(None, sentences))


def capital(text: str) -> str:
    """Start with a capital, and leave the rest as it is."""
    return text[:1].upper() + text[1:]


def capital_if_ours(name: str) -> str:
    """Start a sentence with the name of a method or a family. A user's name for a method stays as it is."""
    is_ours = name in FAMILIES.values() or any(name == method.title for method in METHODS.values())
    return capital(name) if is_ours else name


def method_name(method: str) -> str:
    """Name a method within a sentence."""
    return METHODS[method].title if method in METHODS else printable(method)


def measure_name(measure: str) -> str:
    """Name a measure within a sentence."""
    return MEASURES[measure].title


def is_calibration(measure: str) -> bool:
    """Say whether a measure is judged by its distance from an ideal value."""
    return MEASURES[measure].ideal is not None


def compared_text(measure: str, thresholds: Iterable[float]) -> str:
    """Name the quantity in which a difference is given."""
    if is_calibration(measure):
        return f"the {measure_name(measure)}'s typical distance from {MEASURES[measure].ideal:g}"
    return measure_text(measure, thresholds)


def at_threshold(measure: str, thresholds: Iterable[float]) -> str:
    """Give the words that follow a measure's name, with their leading space, if a threshold affects it."""
    values = [f"{value:g}" for value in sorted(set(thresholds))]
    if not MEASURES[measure].uses_threshold or not values:
        return ""
    return f" at {'threshold' if len(values) == 1 else 'thresholds'} {listed(values)}"


def measure_text(measure: str, thresholds: Iterable[float]) -> str:
    """Name a measure, with the threshold if it depends on one."""
    return measure_name(measure) + at_threshold(measure, thresholds)


def range_text(middle: float, half_width: float) -> str:
    """Give the range on either side of a value."""
    return f"from {middle - half_width:g} to {middle + half_width:g}"


def size_text(n: float) -> str:
    """Round an interpolated size to three significant digits."""
    return f"{round(float(f'{n:.3g}')):,}"


def rough_size(n: float) -> str:
    """Round a size to two significant digits, for a sentence."""
    return f"{round(float(f'{n:.2g}')):,}"


def rows_needed(n: float, lower: float | None, upper: float | None) -> str:
    """Put an estimated size and its interval into words. A limit of None is open, and two of them leave no words."""
    if lower and upper:
        text = rough_size if len({rough_size(each) for each in (n, lower, upper)}) == 3 else size_text
        return f"about {text(n)} rows ({text(lower)} to {text(upper)})"
    if upper:
        return f"about {rough_size(n)} rows ({rough_size(upper)} at most)"
    return f"about {rough_size(n)} rows (at least {rough_size(lower)})" if lower else ""


def size_interval(lower: float | None, upper: float | None, smallest: int, largest: int) -> str:
    """Give an interval of sizes. A limit of None lies outside the sizes run."""
    low = f"≤ {smallest:,}" if lower is None else size_text(lower)
    return f"{low} to {f'> {largest:,}' if upper is None else size_text(upper)}"


def decimals_for(*limits: float | None) -> int:
    """Choose three decimals, or up to six where fewer would show a limit as zero or two limits as one."""
    known = [limit for limit in limits if limit is not None]
    return next(
        (d for d in (3, 4, 5) if len({round(x, d) for x in (0, *known)}) == len({0, *known})),
        6,
    )


def with_interval(value: float, lower: float | None, upper: float | None) -> tuple[str, str]:
    """Write a signed value and its interval with the same number of decimals."""
    digits = decimals_for(lower, upper)
    interval = "" if lower is None or upper is None else f"{lower + 0:+.{digits}f} to {upper + 0:+.{digits}f}"
    return f"{value + 0:+.{digits}f}", interval


def describe(scenario: Scenario) -> str:
    """Describe a scenario's data, formula and threshold."""
    order = scenario.formula_order
    formula = f"Regression gets {f'all products up to order {order}' if order > 1 else 'main effects only'}."
    if own := [name for name, table in scenario.settings.items() if table.get("formula")]:
        has = "has its own formula" if len(own) == 1 else "have their own formulas"
        formula = f"{formula.removesuffix('.')}, but {listed(own)} {has}."
    threshold = "" if scenario.scoring.threshold == 0.5 else f"Threshold {scenario.scoring.threshold:g}."
    return printable(prose(scenario.about, scenario.data.describe(), formula, threshold))


def describe_design(design: Design, seed_counts: Sequence[int] = ()) -> str:
    """Count a design's methods, sizes, seeds and replications. `seed_counts` are those of its sizes, if they differ."""
    low, high = min(design.sizes), max(design.sizes)
    sizes = f"{len(design.sizes)} sizes from {low:,} to {high:,}" if low < high else f"size {low:,}"
    seeds = counted_range(seed_counts or [len(design.seeds)], "seed")
    return f"{counted(len(design.methods), 'method')}, {sizes}, {seeds} × {counted(design.replications, 'replication')}"


def pattern_text(label: Label) -> str:
    """Give a pattern's letter, with a question mark while it is provisional."""
    if label.pattern is None:
        return ""
    return label.pattern if label.complete else f"{label.pattern}?"
