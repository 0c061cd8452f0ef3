"""The methods section, in the order of Morris, White and Crowther (2019), from the stored definitions and fits."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from breakeven.engine import words
from breakeven.engine.display import answers
from breakeven.engine.methods.searched import NOT_TUNED
from breakeven.engine.publishing.subject import Subject
from breakeven.engine.publishing.tuning_words import settings_sentences
from breakeven.engine.render.text import Table, printable
from breakeven.engine.words import counted, listed, measure_name, method_name
from breakeven.scenarios.datasets.registry import DATASETS
from breakeven.scenarios.population import file_behind
from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.spec import Data, Scenario
from breakeven.scenarios.tables import evidence, recode
from breakeven.scenarios.tables.encode import MOST_INDICATORS, RARE_BELOW
from breakeven.store import answers as stored_answers
from breakeven.store import exporting
from breakeven.store.exporting import Block, Method

MOST_BLOCKS = 6
MEAN_SUMMARY = (
    "Measures were averaged within each seed and then over seeds, and a standard error is the standard deviation "
    "of the seed means over the square root of their number. A failed fit was scored as the null model."
)
CALIBRATION_SUMMARY = (
    "Methods were ranked by the median distance of a fit's value from the ideal, and called calibrated where more "
    "than half of their fits were within 0.1 of it. A failed fit or an undefined value counted as the farthest."
)
DEFINITIONS = {
    "accuracy": "the share of test rows labelled correctly",
    "sensitivity": "the share of cases labelled positive",
    "specificity": "the share of controls labelled negative",
    "auc": "the chance that a case has a higher predicted risk than a control, with ties counting half",
    "brier": "the mean squared difference between outcome and predicted risk",
    "log_loss": "the mean negative log likelihood",
    "calibration_slope": "the slope of an unpenalised logistic regression of the outcome on the risk's logit",
    "calibration_intercept": "the intercept of a logistic regression with the risk's logit as an offset",
    "net_benefit": "true positives less false positives weighted by the threshold's odds, per test row",
}
COMPARISON = (
    "At each size the best machine-learning method was compared with the best regression, paired by seed and "
    "replication. The 95% intervals are t intervals over seeds, widened to allow for choosing each family's best. "
    "The 95% band holds over all sizes at once, and a family is said to lead only where the band excludes zero. The "
    "break-even size is where the mean difference changes sign for the last time, interpolated in log n; its interval "
    f"comes from the band. Nothing is extrapolated, and no verdict is given below {answers.FEWEST_SEEDS} seeds."
)
REUSE = (
    "On real data the variance of a mean over S seeds was taken as s² (1 / S + test rows / other rows), after Nadeau "
    "and Bengio (2003), because splits share rows."
)
RECOVERY = (
    "Recovery is the share of fits that find a true term. The strict rule wants exactly that term; the fair rule also "
    "lets it exclude other true terms, as a tree must. Any other term found is stray. A failed fit finds nothing."
)


def sections(subject: Subject) -> dict[str, list[str | Table]]:
    has_truth = bool(exporting.having_rows(subject.db, "recovery", subject.names))
    return {
        "Aims": [_aims(subject, has_truth)],
        "Data-generating mechanisms": [*_data(subject), *design(subject), _redraws(subject)],
        "Estimands": list(_estimands(subject)),
        "Methods": [*_protocol(subject), *methods(subject)],
        "Performance measures": [
            _measure(subject),
            *[COMPARISON] * bool(subject.drivers),
            *[REUSE] * any(each.data.estimand == "real" and each.name in subject.drivers for each in subject.scenarios),
            *[RECOVERY] * has_truth,
        ],
    }


def _aims(subject: Subject, has_truth: bool) -> str:
    rows = [row for own in subject.methods.values() for row in own]
    sides = [
        f"{words.FAMILIES[family]} ({listed(sorted(names))})"
        for family in ("regression", "ml")
        if (names := {printable(row.method) for row in rows if row.family == family})
    ]
    sizes = sorted({n for name in subject.names for n in subject.sizes(name)})
    span = f"at training sizes from {sizes[0]:,} to {sizes[-1]:,}" if len(sizes) > 1 else f"at n = {sizes[0]:,}"
    return (
        f"To {'compare' if len(sides) > 1 else 'assess'} {' with '.join(sides) or 'the baseline'} in predicting a "
        f"binary outcome {span}, in {counted(len(subject.scenarios), 'scenario')}"
        f"{', and to see how often methods find the true interactions' * has_truth}."
    )


def _data(subject: Subject) -> Iterator[str | Table]:
    truths, rows = exporting.truths(subject.db, subject.names), []
    for scenario in subject.scenarios:
        tally, truth = subject.tallies[scenario.name], truths[scenario.name]
        tested = dict.fromkeys(f"{n:,}" for n in (tally.fewest_test_rows, tally.most_test_rows) if n)
        shares = ["–" if share is None else f"{abs(share):.2f}" for share in truth]
        rows.append([printable(scenario.name), words.describe(scenario), " to ".join(tested) or "–", *shares])
    yield Table(
        "Scenarios",
        ["scenario", "data", "test rows", "prevalence", "unexpressed"],
        rows,
        "Prevalence is the mean true risk. Unexpressed is the share of the true logit's variance that the regression "
        "formula cannot express. Both are averaged over the seeds that were run; a dash means not known.",
    )
    real = [each.data for each in subject.scenarios if isinstance(each.data, RealData)]
    yield from _by_scenario(subject, _splitting)
    yield from _by_scenario(subject, _preparation)
    for name in dict.fromkeys(data.dataset for data in real if data.dataset):
        yield f"The {name} data are from {DATASETS[name].credit}. Terms: {DATASETS[name].terms}"
    for file in dict.fromkeys(filter(None, (file_behind(each.data) for each in subject.scenarios))):
        summary = file.summary
        missing = sum(column.missing for column in summary.columns)
        yield printable(
            f"{Path(file.path).name} (SHA-256 {file.digest}) gave {counted(summary.rows, 'row')} and "
            f"{counted(len(summary.columns), 'predictor')}, with {counted(missing, 'missing value')}. "
            "Left out on reading: "
            f"{counted(sum(each.rows for each in summary.dropped), 'row')} and "
            f"{counted(len(summary.left_out), 'column')}."
        )


def _by_scenario(subject: Subject, describe: Callable[[Data], str | None]) -> Iterator[str]:
    """Each different description once, with the scenarios that it is for unless that is all of them."""
    alike: dict[str, list[str]] = {}
    for scenario in subject.scenarios:
        if text := describe(scenario.data):
            alike.setdefault(printable(text), []).append(scenario.name)
    for text, names in alike.items():
        yield text if names == subject.names else f"For {subject.which(names)}: {text}"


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


def ranges(numbers: Sequence[int]) -> list[str]:
    """1, 2, 3, 7 as 1-3 and 7."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def few_blocks(blocks: tuple[Block, ...]) -> tuple[Block, ...]:
    """The blocks themselves or, if a run was stopped at a ragged edge, one that encloses them and is not whole."""
    if len(blocks) <= MOST_BLOCKS and all(block.whole for block in blocks):
        return blocks
    return (
        Block(
            tuple(sorted({method for block in blocks for method in block.methods})),
            tuple(sorted({n for block in blocks for n in block.sizes})),
            tuple(sorted({seed for block in blocks for seed in block.seeds})),
            max(block.replications for block in blocks),
            whole=False,
        ),
    )


def design(subject: Subject) -> Iterator[Table]:
    alike: dict[Block, list[str]] = {}
    for name, blocks in subject.blocks.items():
        for block in few_blocks(blocks):
            alike.setdefault(block, []).append(name)
    several = len(subject.scenarios) > 1
    yield Table(
        "The fits that are stored",
        [*["scenarios"] * several, "methods", "training sizes", "seeds", "replications", "combinations stored"],
        [
            [
                *[subject.which(names)] * several,
                printable(", ".join(block.methods)),
                "; ".join(f"{n:,}" for n in block.sizes),
                ", ".join(ranges(block.seeds)).replace("-", "–"),
                f"{'up to ' * (not block.whole)}{block.replications:,}",
                "all" if block.whole else "only some",
            ]
            for block, names in alike.items()
        ],
        "A seed fixes a test set. Replications are the training samples drawn for each seed and size.",
    )


def _redraws(subject: Subject) -> str:
    rows = exporting.redraws(subject.db, subject.names)
    samples = counted(sum(row.samples for row in rows), "training sample")
    redrawn = [f"{row.redraws:,} at n = {row.n:,}" for row in rows if row.redraws]
    rule = f"The fits rest on {samples}. A sample that lacked a class is drawn again"
    return f"{rule}; the numbers thrown away were {listed(redrawn)}." if redrawn else f"{rule}; that never happened."


def _estimands(subject: Subject) -> Iterator[str]:
    is_calibration = stored_answers.directions(subject.db)[subject.measure].better == "nearer"
    summary = "median distance from the ideal of the" if is_calibration else "expected"
    yield (
        f"The {summary} {measure_name(subject.measure)}, on rows that it has not seen, of the model that a method "
        "builds from n training rows."
    )
    alike: dict[object, list[str]] = {}
    for each in subject.scenarios:
        rows = sum(each.data.counts) if isinstance(each.data, RealData) else None
        alike.setdefault((each.data.estimand, rows), []).append(each.name)
    for names in alike.values():
        basis = stored_answers.basis(subject.db, names[0])
        text = answers.estimand(answers.Answer(names[0], subject.measure, basis, None, [], None, None, [], {}))
        yield text if len(alike) == 1 else f"For {subject.which(names)}: {text}"


def methods(subject: Subject) -> Iterator[Table]:
    alike: dict[tuple[str, ...], list[str]] = {}
    for scenario in subject.scenarios:
        for row in subject.methods[scenario.name]:
            alike.setdefault(_method_row(row, scenario), []).append(scenario.name)
    differ = any(len(names) < len(subject.scenarios) for names in alike.values())
    yield Table(
        "Methods and their settings",
        ["method", "family", "algorithm", "settings", *["scenarios"] * differ],
        [[*map(printable, row), *[subject.which(names)] * differ] for row, names in alike.items()],
        "Several values, a range or a rule in quotes are searched. Breakeven's docs/methods.md defines each.",
    )


def _method_row(row: Method, scenario: Scenario) -> tuple[str, ...]:
    code = json.loads(row.settings).get("estimator")
    algorithm = Path(code["reference"]).name if code else method_name(row.learner).removeprefix("the ")
    settings = " ".join(settings_sentences(row, scenario)) or "Nothing to tune."
    return row.method, words.FAMILIES[row.family], algorithm, settings


def _protocol(subject: Subject) -> Iterator[str]:
    """What holds for all methods, with the exceptions that the stored settings and fits show."""
    rows = [row for own in subject.methods.values() for row in own]
    on_all_rows = {printable(row.method) for row in rows if json.loads(row.settings)["scored_on"] == "all rows"}
    exception = f" but {listed(sorted(on_all_rows))}, which also saw the test rows," if on_all_rows else ""
    yield (
        f"All methods{exception} were given the same training samples, and were tuned on those alone. Breakeven did "
        "not resample the classes within a sample; any weighting is a method's own."
    )
    orders: dict[int, list[str]] = {}
    for each in subject.scenarios:
        if each.formula_order > 1:
            orders.setdefault(each.formula_order, []).append(each.name)
    for order, names in orders.items():
        where = "" if names == subject.names else f" in {subject.which(names)}"
        yield f"The regression formula{where} had all products of up to {order} covariates."
    untuned = Counter[str]()
    for note in exporting.notes(subject.db, subject.names):
        if NOT_TUNED in note.notes:
            untuned[printable(note.method)] += note.fits
    if untuned:
        fits = listed([f"{counted(count, 'fit')} of {method}" for method, count in untuned.items()])
        yield f"In {fits}, a class had too few rows or groups for tuning, so the simplest candidate was taken."


def _measure(subject: Subject) -> str:
    direction = stored_answers.directions(subject.db)[subject.measure]
    better = f"nearer {direction.ideal:g}" if direction.better == "nearer" else direction.better
    thresholds = sorted({each.scoring.threshold for each in subject.scenarios})
    clips = sorted({each.scoring.risk_clip for each in subject.scenarios})
    return (
        f"The main measure is {measure_name(subject.measure)}: {DEFINITIONS[subject.measure]}; {better} is better. "
        f"A row was labelled positive above a risk of {' or '.join(f'{value:g}' for value in thresholds)}, with "
        "ties drawn at random unless a method's settings say otherwise. Risks "
        f"were kept {' or '.join(f'{value:g}' for value in clips)} away from 0 and 1 where a logarithm was taken. "
        + (CALIBRATION_SUMMARY if direction.better == "nearer" else MEAN_SUMMARY)
    )
