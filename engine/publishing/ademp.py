"""The methods section, in the order of Morris, White and Crowther (2019), from the stored definitions and fits."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from breakeven.engine import words
from breakeven.engine.analysis.results import Studies
from breakeven.engine.exhibits import answer
from breakeven.engine.exhibits.design import DESIGN
from breakeven.engine.exhibits.exhibit import which
from breakeven.engine.exhibits.methods import METHODS
from breakeven.engine.methods.searched import NOT_TUNED
from breakeven.engine.render.parts import Table
from breakeven.engine.render.text import printable
from breakeven.engine.words import counted, listed, measure_name
from breakeven.scenarios.datasets.registry import DATASETS
from breakeven.scenarios.population import file_behind
from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.spec import Data
from breakeven.scenarios.tables import evidence, recode
from breakeven.scenarios.tables.encode import MOST_INDICATORS, RARE_BELOW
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
    "replication. The 95% intervals are t intervals over seeds, widened to allow for choosing each family's best. "
    "The 95% band holds over all sizes at once, and a family is said to lead only where the band excludes zero. The "
    "break-even size is where the mean difference changes sign for the last time, interpolated in log n; its interval "
    f"comes from the band. Nothing is extrapolated, and no verdict is given below {queries.FEWEST_SEEDS} seeds."
)
REUSE = (
    "On real data the variance of a mean over S seeds was taken as s² (1 / S + test rows / other rows), after Nadeau "
    "and Bengio (2003), because splits share rows."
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
        measures.append(COMPARISON)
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
    sides = [
        f"{words.FAMILIES[family]} ({listed(sorted(names))})"
        for family in ("regression", "ml")
        if (names := {printable(row.method) for row in rows if row.family == family})
    ]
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
    real = [each.data for each in studies.scenarios if isinstance(each.data, RealData)]
    yield from _by_scenario(studies, _splitting)
    yield from _by_scenario(studies, _preparation)
    for name in dict.fromkeys(data.dataset for data in real if data.dataset):
        yield f"The {name} data are from {DATASETS[name].credit}. Terms: {DATASETS[name].terms}"
    for file in dict.fromkeys(filter(None, (file_behind(each.data) for each in studies.scenarios))):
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


def _splitting(data: Data) -> str | None:
    if not isinstance(data, RealData):
        if not file_behind(data):
            return None
        return (
            "Each seed splits the file's rows anew into test rows and a pool, and training rows are drawn from the "
            "pool without replacement. Outcomes are simulated, and test rows may repeat with new ones."
        )
    if data.file and data.file.summary.groups:
        return (
            f"Each seed splits the {data.file.summary.groups:,} groups of {data.file.summary.grouped_by} anew into a "
            "test set and a pool, with groups that have an event and groups that have none in proportion. A training "
            "sample is whole groups drawn from the pool without replacement, the last one cut short to give the size."
        )
    first = "keeps the rarer class and as many rows drawn from the other, then " if data.balance else ""
    return (
        f"Each seed {first}splits the rows anew, by class, into a test set and a pool. Training samples are drawn "
        "from the pool without replacement."
    )


def _preparation(data: Data) -> str | None:
    file = file_behind(data)
    if file is None:
        return None
    is_from_sample = isinstance(data, RealData) and data.file is not None
    columns, sentences = file.summary.columns, []
    if any(column.missing for column in columns):
        source = "of the training sample" if is_from_sample else "of the file, before outcomes were simulated"
        sentences.append(f"A missing value was filled in with the median or the commonest level {source}.")
    if is_from_sample and any(column.kind == "categorical" for column in columns):
        sentences.append(
            "Categories became indicators against the training sample's commonest level, and levels with under "
            f"{RARE_BELOW} training rows, or beyond the {MOST_INDICATORS} commonest, were pooled."
        )
    if isinstance(data, RealData) and data.file and data.file.is_recoded:
        sentences += _recoding(data.file)
    return " ".join(sentences) or None


def _recoding(file: DataFile) -> Iterator[str]:
    columns = file.summary.columns
    marked = "Missing values"
    if recode.searched_columns(columns, file.as_numbers):
        marked = "Filled-in values, and each isolated or unusually frequent value of a numeric column,"
        exempt = [columns[position].name for position in file.as_numbers]
        but = f" other than {listed(exempt)}" if exempt else ""
        yield (
            f"In numeric columns{but}, values that a wide gap isolated from the rest of the training sample were "
            "replaced by the median, unless they were near enough to be real and strengthened the column's correlation "
            "with the training outcomes. Test values were kept within one range of the training values. A column "
            f"with up to {evidence.MOST_CODES} values also got indicators for its values if the training outcomes "
            f"departed from a trend in it (p < {evidence.SIGNIFICANCE})."
        )
    yield (
        f"{marked} got an indicator if at least {recode.FEWEST_MARKED} training rows had them and as many did not; "
        f"identical indicators were merged. With under {recode.EVENTS_PER_COLUMN} training rows of the rarer class "
        f"per column, only those associated with the training outcomes (p < {evidence.SIGNIFICANCE}) were kept. "
        "These steps were taken once for each training sample, before tuning, and all methods got the same columns."
    )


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
        alike.setdefault(answer.estimand(study), []).append(study.name)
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
