"""The methods section, in the order of Morris, White and Crowther (2019), from the stored definitions and fits."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from breakeven.engine import words
from breakeven.engine.analysis.results import Studies
from breakeven.engine.exhibits import certainty
from breakeven.engine.exhibits.design import DESIGN
from breakeven.engine.exhibits.exhibit import which
from breakeven.engine.exhibits.methods import METHODS
from breakeven.engine.methods.searched import NOT_TUNED
from breakeven.engine.printable import printable
from breakeven.engine.render.parts import Table
from breakeven.engine.words import counted, listed, measure_name
from breakeven.scenarios.datasets.registry import DATASETS
from breakeven.scenarios.spec import Data
from breakeven.store import queries
from breakeven.store.measures import MEASURES

MEAN_SUMMARY = (
    "Measures were averaged within each seed and then over seeds, and a standard error is the standard deviation "
    "of the seed means over the square root of their number. A failed fit was scored as the null model."
)
CALIBRATION_SUMMARY = (
    "Methods were ranked by the median distance of a fit's value from the ideal, and called calibrated where more "
    "than half of their fits were within 0.1 of it. A failed fit or an undefined value counted as the farthest."
)
COMPARISON = (
    "At each size the best machine-learning method was compared with the best regression, paired by seed and "
    "replication. The errors of all methods' means were simulated together, with the correlations that the results "
    "show, and each family's best was chosen again in every draw. The 95% intervals use that spread with Student's t, "
    "moved outwards where the results are skewed. The 95% band holds over all sizes at once. A lead up to the largest "
    "size was read from the intervals, going down from that size for as long as they agreed, and any other lead from "
    "the band. The break-even size is where the mean difference changes sign for the last time, interpolated in log n. "
    "Nothing is extrapolated, and no answer is given on fewer than four degrees of freedom."
)
MARGIN = (
    "Machine learning was said to pay off if the interval at the largest size lay above a margin of {margins}, and "
    "regression to be enough if it lay below. The size from which it pays off is where the mean difference last rises "
    "above the margin, and that size's limits are where the intervals' limits do."
)
REUSE = (
    "On real data the seeds are splits of the same rows. So the variance also has two parts that more splits do not "
    "remove: that of the rows as test rows, from their influence on each fit's value, and that of the rows as training "
    "rows, a share of the spread between splits that grows with n. Where no influences are stored, as for calibration, "
    "these parts were bounded from the spread between splits, after Nadeau and Bengio (2003)."
)
DRAWN_TRUTHS = (
    "Where each seed drew a truth and had several replications, the intervals of differences rest on the variation "
    "between replications, and so are for the truths that were run. The interval for new truths rests on that between "
    "seeds."
)
ADDED_SEEDS = (
    "The number of seeds differs by size, as the table of stored fits shows. Where a run adds seeds by itself, it goes "
    "by the width of a size's interval and never by its position."
)
RECOVERY = (
    "Recovery is the share of fits that find a true term. The strict rule wants exactly that term; the fair rule also "
    "lets it exclude other true terms, as a tree must. Any other term found is stray. A failed fit finds nothing."
)


def sections(studies: Studies) -> dict[str, list[str | Table]]:
    """Give the paragraphs and tables under each heading."""
    has_truth = any(study.recovery for study in studies)
    measures: list[str | Table] = [_measure(studies)]
    if any(study.driver for study in studies):
        margins = " or ".join(f"{margin:g}" for margin in sorted({study.margin for study in studies}))
        measures += [COMPARISON, MARGIN.format(margins=margins)]
    if any(study.truth_break_evens for study in studies):
        measures.append(DRAWN_TRUTHS)
    if any(len(set(study.seed_counts)) > 1 for study in studies):
        measures.append(ADDED_SEEDS)
    if any(study.driver and study.is_real for study in studies):
        measures.append(REUSE)
    if has_truth:
        measures.append(RECOVERY)
    return {
        "Aims": [_aims(studies, has_truth)],
        "Data-generating mechanisms": [*_data(studies), *DESIGN.tables(studies), _redraws(studies)],
        "Estimands": list(_estimands(studies)),
        "Methods": [*_protocol(studies), *METHODS.tables(studies)],
        "Performance measures": measures,
    }


def _aims(studies: Studies, has_truth: bool) -> str:
    rows = [row for study in studies for row in study.methods]
    sides = []
    for family in ("regression", "ml"):
        if names := {printable(row.method) for row in rows if row.family == family}:
            sides.append(f"{words.FAMILIES[family]} ({listed(sorted(names))})")
    sizes = sorted({n for study in studies for n in study.sizes})
    span = f"at training sizes from {sizes[0]:,} to {sizes[-1]:,}" if len(sizes) > 1 else f"at n = {sizes[0]:,}"
    also = ", and to see how often methods find the true interactions" if has_truth else ""
    return (
        f"To {'compare' if len(sides) > 1 else 'assess'} {' with '.join(sides) or 'the baseline'} in predicting a "
        f"binary outcome {span}, in {counted(len(studies), 'scenario')}{also}."
    )


def _data(studies: Studies) -> Iterator[str | Table]:
    rows = []
    for study in studies:
        counts = [row for row in study.counts if row.family != "baseline"]
        test_rows = sorted(n for row in counts for n in (row.fewest_test_rows, row.most_test_rows) if n)
        tested = dict.fromkeys(f"{n:,}" for n in (*test_rows[:1], *test_rows[-1:]))
        [truth] = study.read(queries.truths)
        shares = ["–" if share is None else f"{abs(share):.2f}" for share in truth]
        rows.append([study.name, words.describe(study.scenario), " to ".join(tested) or "–", *shares])
    yield Table(
        "Scenarios",
        ["scenario", "data", "test rows", "prevalence", "unexpressed"],
        rows,
        "Prevalence is the mean true risk. Unexpressed is the share of the true logit's variance that the regression "
        "formula cannot express. Both are averaged over the seeds that were run; a dash means not known.",
    )
    yield from _by_scenario(studies, lambda data: data.describe_splitting())
    yield from _by_scenario(studies, lambda data: data.describe_preparation())
    for name in dict.fromkeys(filter(None, (each.data.dataset_name for each in studies.scenarios))):
        yield f"The {name} data are from {DATASETS[name].credit}. Terms: {DATASETS[name].terms}"
    for file in dict.fromkeys(filter(None, (each.data.file_behind for each in studies.scenarios))):
        summary = file.summary
        missing = sum(column.missing for column in summary.columns)
        yield printable(
            f"{Path(file.path).name} (SHA-256 {file.digest}) gave {counted(summary.rows, 'row')} and "
            f"{counted(len(summary.columns), 'predictor')}, with {counted(missing, 'missing value')}. "
            "Left out on reading: "
            f"{counted(sum(each.rows for each in summary.dropped), 'row')} and "
            f"{counted(len(summary.left_out), 'column')}."
        )


def _by_scenario(studies: Studies, describe: Callable[[Data], str | None]) -> Iterator[str]:
    """Give each different description once, with the scenarios that it is for unless that is all of them."""
    alike: dict[str, list[str]] = {}
    for scenario in studies.scenarios:
        if text := describe(scenario.data):
            alike.setdefault(printable(text), []).append(scenario.name)
    for text, names in alike.items():
        yield text if names == studies.names else f"For {which(studies, names)}: {text}"


def _redraws(studies: Studies) -> str:
    rows = queries.redraws(studies.db, studies.names)
    samples = counted(sum(row.samples for row in rows), "training sample")
    redrawn = [f"{row.redraws:,} at n = {row.n:,}" for row in rows if row.redraws]
    rule = f"The fits rest on {samples}. A sample that lacked a class is drawn again"
    return f"{rule}; the numbers thrown away were {listed(redrawn)}." if redrawn else f"{rule}; that never happened."


def _estimands(studies: Studies) -> Iterator[str]:

    summary = "median distance from the ideal of the" if words.is_calibration(studies.measure) else "expected"
    yield (
        f"The {summary} {measure_name(studies.measure)}, on rows that it has not seen, of the model that a method "
        "builds from n training rows."
    )
    alike: dict[str, list[str]] = {}
    for study in studies:
        alike.setdefault(certainty.estimand(study), []).append(study.name)
    for text, names in alike.items():
        yield text if len(alike) == 1 else f"For {which(studies, names)}: {text}"


def _protocol(studies: Studies) -> Iterator[str]:
    """Say what holds for all methods, with the exceptions that the stored settings and fits show."""
    rows = [row for study in studies for row in study.methods]
    on_all_rows = {printable(row.method) for row in rows if json.loads(row.settings)["scored_on"] == "all rows"}
    exception = f" but {listed(sorted(on_all_rows))}, which also saw the test rows," if on_all_rows else ""
    yield (
        f"All methods{exception} were given the same training samples, and were tuned on those alone. Breakeven did "
        "not resample the classes within a sample; any weighting is a method's own."
    )
    orders: dict[int, list[str]] = {}
    for each in studies.scenarios:
        if each.formula_order > 1:
            orders.setdefault(each.formula_order, []).append(each.name)
    for order, names in orders.items():
        where = "" if names == studies.names else f" in {which(studies, names)}"
        yield f"The regression formula{where} had all products of up to {order} covariates."
    untuned = Counter[str]()
    for note in queries.notes(studies.db, studies.names):
        if NOT_TUNED in note.notes:
            untuned[printable(note.method)] += note.fits
    if untuned:
        fits = listed([f"{counted(count, 'fit')} of {method}" for method, count in untuned.items()])
        yield f"In {fits}, a class had too few rows or groups for tuning, so the simplest candidate was taken."


def _measure(studies: Studies) -> str:
    measure = MEASURES[studies.measure]
    better = f"nearer {measure.ideal:g}" if measure.better == "nearer" else measure.better
    thresholds = sorted({each.scoring.threshold for each in studies.scenarios})
    clips = sorted({each.scoring.risk_clip for each in studies.scenarios})
    return (
        f"The main measure is {measure.title}: {measure.definition}; {better} is better. "
        f"A row was labelled positive above a risk of {' or '.join(f'{value:g}' for value in thresholds)}, with "
        "ties drawn at random unless a method's settings say otherwise. Risks "
        f"were kept {' or '.join(f'{value:g}' for value in clips)} away from 0 and 1 where a logarithm was taken. "
        + (CALIBRATION_SUMMARY if measure.better == "nearer" else MEAN_SUMMARY)
    )
