"""Numbers, methods, scenarios and patterns in plain words."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from breakeven.engine.render.text import printable
from breakeven.scenarios.sources.drawn import Simulation
from breakeven.scenarios.sources.generated import Generated
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.sources.stated import Stated
from breakeven.scenarios.spec import Data, Design, Scenario
from breakeven.store.answers import THRESHOLD_MEASURES
from breakeven.store.old_queries import Label
from breakeven.store.queue import Job

if TYPE_CHECKING:
    from breakeven.engine.running.actions import Estimate

PATTERNS = {
    "A": "machine learning leads at every size",
    "B": "regression leads at every size",
    "C": "regression leads in the end, but only with a penalty: plain logistic regression trails it",
    "D": "machine learning leads at both ends, and regression somewhere between",
    "E": "machine learning leads at first, and regression in the end",
    "F": "regression leads at first, and machine learning in the end",
    "G": "regression leads at both ends, and machine learning somewhere between",
}
MOST_NAMED = 4
FAMILIES = {"ml": "machine learning", "regression": "regression", "baseline": "baseline"}
METHOD_NAMES = {
    "null": "the null model",
    "logistic": "logistic regression",
    "lasso": "the lasso",
    "ridge": "ridge regression",
    "elastic_net": "the elastic net",
    "firth": "Firth's regression",
    "spline_logistic": "spline regression",
    "knn": "k-nearest neighbours",
    "random_forest": "random forest",
    "gbm": "gradient boosting",
    "xgboost": "XGBoost",
    "svm_linear": "the linear SVM",
    "svm_poly": "the polynomial SVM",
    "svm_radial": "the radial SVM",
    "neural_net": "the neural network",
    "hybrid": "the hybrid model",
    "cart": "CART",
    "ctree": "the conditional inference tree",
    "c_logic": "C.Logic",
}
MEASURE_NAMES = {"auc": "AUC", "brier": "Brier score"}


def some_of(names: Sequence[str]) -> str:
    rest = len(names) - MOST_NAMED
    return printable(listed([*names[:MOST_NAMED], counted(rest, "other")] if rest > 1 else names))


def method_name(method: str) -> str:
    return METHOD_NAMES.get(method) or printable(method)


def measure_name(measure: str) -> str:
    return MEASURE_NAMES.get(measure) or measure.replace("_", " ")


def at_threshold(measure: str, thresholds: Iterable[float]) -> str:
    """The words that follow a measure's name, with their leading space. There are none if no threshold affects it."""
    values = [f"{value:g}" for value in sorted(set(thresholds))]
    if measure not in THRESHOLD_MEASURES or not values:
        return ""
    return f" at {'threshold' if len(values) == 1 else 'thresholds'} {listed(values)}"


def measure_text(measure: str, thresholds: Iterable[float]) -> str:
    """A measure's name, with the threshold if it depends on one."""
    return measure_name(measure) + at_threshold(measure, thresholds)


def range_text(middle: float, half_width: float) -> str:
    return f"from {middle - half_width:g} to {middle + half_width:g}"


def size_text(n: float) -> str:
    """An interpolated size, to three significant digits."""
    return f"{round(float(f'{n:.3g}')):,}"


def size_interval(lower: float | None, upper: float | None, smallest: int, largest: int) -> str:
    low = f"≤ {smallest:,}" if lower is None else size_text(lower)
    return f"{low} to {f'> {largest:,}' if upper is None else size_text(upper)}"


def decimals_for(*limits: float | None) -> int:
    """Three decimals, or up to six where fewer would show a limit as zero or two limits as one."""
    known = [limit for limit in limits if limit is not None]
    return next(
        (d for d in (3, 4, 5) if len({round(x, d) for x in (0, *known)}) == len({0, *known})),
        6,
    )


def with_interval(value: float, lower: float | None, upper: float | None) -> tuple[str, str]:
    digits = decimals_for(lower, upper)
    interval = "" if lower is None or upper is None else f"{lower + 0:+.{digits}f} to {upper + 0:+.{digits}f}"
    return f"{value + 0:+.{digits}f}", interval


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return ", ".join(items[:-1]) + " and " + items[-1] if len(items) > 1 else "".join(items)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 48 * 3600 else f"{seconds / 86400:,.0f} days"


def explain_estimate(estimate: "Estimate") -> str:
    if not estimate.left_out:
        return _explain_missing(estimate)
    others = _explain_missing(estimate) if estimate.missing else "No other fit is missing."
    return f"{estimate.left_out}\n{others}"


def _explain_missing(estimate: "Estimate") -> str:
    missing = f"{estimate.missing:,} of {counted(estimate.asked, 'fit')} missing"
    if not estimate.missing:
        return f"{missing}: everything is stored."
    shared = f" ({estimate.shared:,} more are shared between scenarios)" if estimate.shared else ""
    return f"{missing}{shared}: about {duration(estimate.seconds)} on {counted(estimate.workers, 'worker')}."


def job_progress(job: Job) -> str:
    if not job.total:
        return {"done": "nothing was missing", "running": "planning"}.get(job.state, "not started")
    parts = [f"{job.done:,} of {counted(job.total, 'fit')}"]
    if job.failed:
        parts.append(f"{job.failed:,} failed")
    if job.state == "running" and job.done:
        parts.append(f"{job.rate:,.{0 if job.rate >= 10 else 1}f}/s")
    if job.state == "running" and job.seconds_left is not None:
        parts.append(f"about {duration(job.seconds_left)} left")
    return ", ".join(parts)


def describe(scenario: Scenario) -> str:
    order = scenario.formula_order
    formula = f"Regression gets {f'all products up to order {order}' if order > 1 else 'main effects only'}."
    threshold = f"Threshold {scenario.scoring.threshold:g}." * (scenario.scoring.threshold != 0.5)
    return printable(" ".join(filter(None, [scenario.about, describe_data(scenario.data), formula, threshold])))


def describe_data(data: Data) -> str:
    if isinstance(data, RealData):
        return _describe_real(data)
    if isinstance(data, Generated):
        return f"Rows from {data.generator.reference}."
    truth = _describe_drawn(data) if isinstance(data, Simulation) else _describe_stated(data)
    extras = [
        f"noise from {counted(data.noise, 'more covariate')}" * bool(data.noise),
        f"correlation {data.correlation:g}" * bool(data.correlation),
        f"prevalence {data.prevalence}" * bool(data.prevalence),
        f"true AUC {data.true_auc}" * bool(data.true_auc),
        f"outcome variance {data.variance:g}" if isinstance(data, Simulation) and not data.true_auc else "",
    ]
    text = ", ".join(filter(None, extras))
    return f"{truth}. {text[:1].upper()}{text[1:]}." if text else f"{truth}."


def _describe_drawn(data: Simulation) -> str:
    binary = data.effects[0] - data.continuous - data.categorical
    kinds = {"continuous": data.continuous, "categorical": data.categorical, "binary": binary}
    shapes = {"skewed": data.skewed, "with a U-shaped effect": data.curved, "with a step": data.thresholds}
    text = (
        listed([f"{count} {kind}" for kind, count in kinds.items() if count])
        + " covariate"
        + "s" * (data.effects[0] > 1)
    )
    if any(shapes.values()):
        text += f" ({', '.join(f'{count} {shape}' for shape, count in shapes.items() if count)})"
    interactions = [f"{count} {depth}-way" for depth, count in enumerate(data.effects[1:], start=2) if count]
    text += f" with {listed(interactions) or 'no'} interaction{'' if sum(data.effects[1:]) == 1 else 's'}"
    if data.distinct_coefficients != data.effects:
        text += f" ({counted(sum(data.distinct_coefficients), 'distinct coefficient')})"
    return text


def _describe_stated(data: Stated) -> str:
    origin = f" from {Path(data.covariates_from.path).name}" if data.covariates_from else ""
    terms = list(data.terms)
    truth = "; ".join(terms[:5]) + f" and {len(terms) - 5} more" * (len(terms) > 5) or "nothing"
    odds = f" (odds ratio {data.odds_ratio:g})" if data.odds_ratio else ""
    return f"{counted(len(data.kinds) - data.noise, 'covariate')}{origin}. The risk depends on {truth}{odds}"


def _describe_real(data: RealData) -> str:
    name = Path(data.file.path).name if data.file else f"The {data.dataset} data" if data.dataset else "Simulated once"
    events = (
        "half of them events" if data.balance else f"{'about ' * bool(data.stand_in)}{counted(data.counts[0], 'event')}"
    )
    outcome = f" ({data.file.summary.outcome} = {data.file.summary.event})" if data.file else ""
    return (
        f"{name}: {sum(data.counts):,} rows, {events}{outcome}, {counted(data.facts()['covariates'], 'predictor')}. "
        f"Each seed holds out {'up to ' * bool(data.file and data.file.summary.groups)}{data.test_rows:,} rows."
    )


def describe_design(design: Design) -> str:
    low, high = min(design.sizes), max(design.sizes)
    sizes = f"{len(design.sizes)} sizes from {low:,} to {high:,}" if low < high else f"size {low:,}"
    return (
        f"{counted(len(design.methods), 'method')}, {sizes}, "
        f"{counted(len(design.seeds), 'seed')} × {counted(design.replications, 'replication')}"
    )


def explain_pattern(label: Label) -> str:
    published = f" The thesis has {label.published_pattern}." if label.published_pattern else ""
    if label.pattern is None:
        return f"No pattern yet: that takes two sizes with both regression and machine learning.{published}"
    provisional = "" if label.complete else " (provisional)"
    return f"Pattern {label.pattern}{provisional}: {PATTERNS[label.pattern]}.{published}"
