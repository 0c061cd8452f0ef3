"""The report: what goes into it, and in which order."""

import base64
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import jinja2

from breakeven.engine import words
from breakeven.engine.display import answers
from breakeven.engine.display.points import describe_values
from breakeven.engine.publishing import ademp, canvas, files, markup, reproduction, scenario_figures, setting_figures
from breakeven.engine.publishing import result_tables as tables
from breakeven.engine.publishing.disclosed import disclosure
from breakeven.engine.publishing.listing import MOST_PANELS
from breakeven.engine.publishing.subject import Subject, subject_of
from breakeven.engine.render.text import Table
from breakeven.engine.study import library
from breakeven.engine.words import counted, listed, method_name, some_of
from breakeven.scenarios.catalog import built_in_catalogs
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.population import file_of
from breakeven.store import exporting, reading, recovery
from breakeven.store import old_queries as queries
from breakeven.store.layout import Store

MOST_IN_FULL = 8  # scenarios of one catalog that get a section each
OWN_MARK = b'<!DOCTYPE html>\n<html lang="en" data-generator="breakeven">'


class Picture(NamedTuple):
    source: str
    caption: str
    is_wide: bool


class Code(NamedTuple):
    title: str
    text: str


class Heading(NamedTuple):
    text: str


class Finding(NamedTuple):
    """An answer, and the smaller print that goes with it."""

    about: str
    text: str
    details: Sequence[str] = ()


class Caveat(NamedTuple):
    text: str


Part = str | Table | list[Picture] | Code | Heading | Finding | Caveat


class Section(NamedTuple):
    title: str
    parts: list[Part]


def write_report(
    store: Store,
    targets: Sequence[str],
    path: Path | None = None,
    *,
    measure: str | None = None,
    methods: Sequence[str] = (),
    force: bool = False,
) -> Path:
    """Returns the file's path. By default it is named after the first target, in the current folder."""
    if path and path.suffix.casefold() not in (".html", ".htm"):
        raise ScenarioError(f"A report is HTML, so {path} should end in .html. For other formats see `engine export`.")
    with reading.connect(store) as db:
        library.narrow(db, targets, methods)
        subject = subject_of(db, targets, measure)
        names = [_name_of(target) for target in targets]
        path = path or Path((re.sub(r"[^\w.=-]+", "_", names[0]).strip("._-")[:100] or "report") + ".html")
        with files.writing(path, store, db, force=force, own_mark=OWN_MARK) as partial:
            partial.write_bytes(page(subject, some_of(names)).encode(errors="replace"))
    return path


def _name_of(target: str) -> str:
    return (
        Path(target).stem if Path(target).suffix and (Path(target).is_file() or Path(target).is_absolute()) else target
    )


def page(subject: Subject, title: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        title=title,
        sections=list(_sections(subject)),
        made=f"{datetime.now(UTC):%Y-%m-%d} with Breakeven {version('breakeven')}",
        markup=markup,
        kind=lambda part: type(part).__name__,
    )


def _sections(subject: Subject) -> Iterator[Section]:
    in_full = {name: _in_full(part) for name, part in subject.catalogs.items()}
    findings = [finding for name, part in subject.catalogs.items() for finding in _findings(name, part, in_full[name])]
    if subject.scenarios:
        yield Section("Answer", [*findings, *_caveats(subject)])
    for name, part in subject.catalogs.items():
        if len(part.scenarios) > 1:
            yield Section(f"Across {name}", list(_overview(part, in_full[name])))
        for one in in_full[name]:
            yield Section(one.names[0] if len(subject.scenarios) > 1 else "Results", list(_results(one, part)))
    if subject.inferences:
        yield Section("Odds ratios", [*tables.inference(subject)])
    if subject.scenarios:
        yield Section("Failures", list(_failures(subject)))
        parts = ademp.sections(subject)
        yield Section("Methods", [part for title, own in parts.items() for part in (Heading(title), *own)])
    if disclosed := list(disclosure(subject)):
        yield Section("What this report discloses", [" ".join(disclosed)])
    yield Section("Reproducing this report", list(_reproducing(subject)))


def _in_full(part: Subject) -> list[Subject]:
    """Every scenario of a small catalog, and the median one of each pattern in a large one."""
    if len(part.scenarios) <= MOST_IN_FULL:
        return part.each()
    typical = exporting.typical(part.db, part.scenarios[0].catalog, part.measure)
    return [part.only([each]) for name in typical for each in part.scenarios if each.name == name]


def _findings(catalog: str, part: Subject, in_full: Sequence[Subject]) -> Iterator[Finding]:
    if len(part.scenarios) > 1 and part.drivers:
        verdicts = Counter(row.verdict for row in part.drivers.values())
        leaders = Counter(row.leader for row in part.drivers.values())
        ends = {
            "machine learning leads in {}": leaders["ml"],
            "regression leads in {}": leaders["regression"],
            "the race is undecided in {}": leaders["undecided"],
            "there are too few seeds for a verdict in {}": leaders[None],
            "there is no comparison yet in {}": len(part.scenarios) - len(part.drivers),
        }
        yield Finding(
            catalog,
            f"Of {counted(len(part.scenarios), 'scenario')}, each judged by {tables.measure_of(part)} at its "
            f"largest size, {listed([text.format(count) for text, count in ends.items() if count])}.",
            [f"Verdicts on whole curves: {listed([f'{text} ({count})' for text, count in verdicts.most_common()])}."],
        )
    elif len(part.scenarios) > MOST_IN_FULL:
        yield Finding(
            catalog, f"None of {len(part.scenarios)} scenarios compares regression with machine learning yet."
        )
    if len(part.scenarios) <= MOST_IN_FULL:
        for one in in_full:
            finding = _finding(one)
            yield finding if len(part.scenarios) == 1 or not one.answer.break_even else finding._replace(details=())


def _finding(one: Subject) -> Finding:
    name, answer = one.names[0], one.answer
    recovered = _recovered(recovery.rates(one.db, name))
    if answer.break_even:
        sizes = answers.explain_sizes(answer) if len(one.sizes(name)) > 1 else []
        estimand = [answers.estimand(answer)] * bool(answer.break_even.leader)
        return Finding(name, answers.headline(answer), [*recovered, *sizes, *estimand])
    if recovered:
        return Finding(name, recovered[0], recovered[1:])
    detail = describe_values(one.curves[name], answer.measure_text)
    return Finding(name, answers.headline(answer), [detail])


def _recovered(rates: Sequence[recovery.Rate]) -> list[str]:
    """At the largest size: the range of each method's rates over the true terms, and then its stray terms."""
    n = max((rate.n for rate in rates), default=0)
    shares, strays = [], []
    for method, group in groupby((r for r in rates if (r.n, r.rule) == (n, "fair")), lambda rate: rate.method):
        own, name = list(group), method_name(method)
        limits = dict.fromkeys(f"{pick(rate.rate for rate in own):.1%}" for pick in (min, max))
        shares.append(f"{' to '.join(limits)} of fits by {name}")
        strays.append(f"{own[0].stray:.1f} for {name}")
    terms = "each true term" if len({rate.term for rate in rates}) > 1 else "the true term"
    return [
        f"At n = {n:,}, {terms} is recovered in {listed(shares)}.",
        f"That is under the fair rule. Stray terms per fit: {listed(strays)}.",
    ] * bool(rates)


def _caveats(subject: Subject) -> Iterator[Caveat]:
    progress = [row for name, row in queries.progress(subject.db).items() if name in subject.tallies]
    if short := [row for row in progress if row.made < row.asked]:
        yield Caveat(
            f"Partial results: {sum(row.made for row in short):,} of the {sum(row.asked for row in short):,} fits "
            f"planned for {some_of([row.scenario for row in short])} are stored. The answer may change with the rest."
        )
    if subject.not_run:
        yield Caveat(f"Left out for having no results as they now stand: {some_of(subject.not_run)}.")
    if failed := sum(tally.failed for tally in subject.tallies.values()):
        yield Caveat(f"{counted(failed, 'fit')} failed. A failed fit is scored as the null model: see Failures.")
    for file in dict.fromkeys(filter(None, (file_of(each.data) for each in subject.scenarios))):
        if file.what_changed():
            yield Caveat(f"{Path(file.path).name} has changed or moved since the run. Results are for it as it was.")


def _pictures(subject: Subject, *draws: canvas.Draw) -> Iterator[list[Picture]]:
    """Side by side where the page has room. As images, they share no ids with the page and can run no script."""
    images = filter(None, (canvas.render(draw, subject, "svg") for draw in draws))
    if pictures := [
        Picture(
            f"data:image/svg+xml;base64,{base64.b64encode(image.content).decode()}",
            image.caption,
            is_wide=round(image.width) > canvas.SINGLE_COLUMN,
        )
        for image in images
    ]:
        yield pictures


def _tables(subject: Subject, *builders: Callable[[Subject], Iterator[Table]]) -> Iterable[Table]:
    return (table for build in builders for table in tables.filled(build, subject))


def _overview(part: Subject, in_full: Sequence[Subject]) -> Iterator[Part]:
    if built_in := built_in_catalogs().get(part.scenarios[0].catalog):
        yield f"{built_in.description}."
    yield from _pictures(part, setting_figures.break_even, setting_figures.gaps)
    if len(part.scenarios) <= MOST_PANELS:
        yield from _pictures(part, scenario_figures.recovery, scenario_figures.recovery_strict)
    if MOST_IN_FULL < len(part.scenarios) <= MOST_PANELS:
        yield from _pictures(part, scenario_figures.curves, scenario_figures.differences)
    yield from _tables(part, tables.catalog_answers, tables.levels, tables.patterns, tables.confusion)
    if len(part.scenarios) > MOST_IN_FULL:
        yield from _tables(part, tables.recovery_rates) if len(part.scenarios) <= MOST_PANELS else ()
        if in_full:
            yield (
                "The next sections show one scenario of each pattern: the median one, by depth of interaction and "
                "then by name. A report on any other scenario has the same for it."
            )


def _results(one: Subject, catalog: Subject) -> Iterator[Part]:
    name, answer, is_alone = one.names[0], one.answer, len(catalog.scenarios) == 1
    has_truth = bool(exporting.having_rows(one.db, "recovery", [name]))
    yield words.describe(one.scenarios[0])
    if is_alone:
        yield from _pictures(one, scenario_figures.recovery, scenario_figures.recovery_strict)
    else:
        yield _finding(one)._replace(about="")
    yield from _tables(one, tables.recovery_rates if has_truth else tables.found_interactions)
    if len(one.sizes(name)) == 1:
        yield from _pictures(one, scenario_figures.curves, scenario_figures.roc)
        yield from _tables(one, tables.split_summary, tables.curves, tables.differences)
    else:
        yield from _pictures(one, scenario_figures.curves, scenario_figures.differences)
        if is_alone:
            yield from _pictures(one, scenario_figures.roc, scenario_figures.calibration)
        yield from _tables(one, tables.differences, tables.curves)
        if any(row.verdict != "too few seeds" for row in answer.sizes_needed):
            yield from _tables(one, tables.sizes_needed)
    if answer.label and answer.label.pattern:
        yield f"{words.explain_pattern(answer.label)} {answers.explain_firmness(answer.firmness)}"
        yield from _tables(one, tables.patterns) if is_alone else ()
    yield from (Code(*model) for model in tables.models(one))


def _failures(subject: Subject) -> Iterator[Part]:
    tallies = subject.tallies.values()
    failed, fits = sum(tally.failed for tally in tallies), sum(tally.fits for tally in tallies)
    yield f"{failed:,} of {counted(fits, 'fit')} failed."
    yield from _tables(subject, tables.failures, tables.notes)


def _reproducing(subject: Subject) -> Iterator[Part]:
    recipe = reproduction.recipe(subject)
    yield (
        f"With the versions below, in an empty folder, {'save what follows and ' * bool(recipe.files)}run the commands."
        + " Data and code files that they name are not part of this report; they go in the same folder."
        * (
            any(map(tables.has_private_rows, subject.scenarios))
            or any(row.learner == "estimator" for rows in subject.methods.values() for row in rows)
        )
        + " They also make the fits that are missing here, so the numbers will differ somewhat." * (not recipe.exact)
    )
    yield from (Code(name, text) for name, text in recipe.files.items())
    yield Code("Commands", "\n".join(recipe.commands))
    yield from _tables(subject, reproduction.software)
