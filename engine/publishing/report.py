"""The report: what goes into it, and in which order."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from breakeven.engine.analysis.results import Studies, open_studies
from breakeven.engine.exhibits import answer, failures
from breakeven.engine.exhibits.catalog import ANSWERS, LEVELS
from breakeven.engine.exhibits.curves import CURVES
from breakeven.engine.exhibits.differences import DIFFERENCES
from breakeven.engine.exhibits.exhibit import MOST_PANELS, Exhibit
from breakeven.engine.exhibits.found import FOUND_INTERACTIONS, MODELS
from breakeven.engine.exhibits.odds_ratios import INFERENCE
from breakeven.engine.exhibits.patterns import CONFUSION, PATTERNS
from breakeven.engine.exhibits.recovery import RECOVERY, RECOVERY_STRICT
from breakeven.engine.exhibits.registry import further_exhibits
from breakeven.engine.exhibits.risks import CALIBRATION, ROC
from breakeven.engine.exhibits.settings import BREAK_EVEN, GAPS
from breakeven.engine.exhibits.sizes_needed import SIZES_NEEDED
from breakeven.engine.exhibits.splits import SPLIT_SUMMARY
from breakeven.engine.publishing import ademp, files, reproduction
from breakeven.engine.publishing.disclosed import disclosure
from breakeven.engine.render import html
from breakeven.engine.render.html import Caveat, Finding, Heading, Part, Section
from breakeven.engine.render.parts import Code
from breakeven.engine.study import library
from breakeven.engine.words import counted, describe, some_of
from breakeven.scenarios.catalog import built_in_catalogs
from breakeven.scenarios.errors import ScenarioError
from breakeven.store import queries, reading
from breakeven.store.layout import Store

MOST_IN_FULL = 8  # scenarios of one catalog that get a section each
OWN_MARK = b'<!DOCTYPE html>\n<html lang="en" data-generator="breakeven">'


def write_report(
    store: Store,
    targets: Sequence[str],
    path: Path | None = None,
    *,
    measure: str | None = None,
    margin: float | None = None,
    methods: Sequence[str] = (),
    force: bool = False,
) -> Path:
    """Write the report and give its path. By default it is named after the first target, in the current folder."""
    if path and path.suffix.casefold() not in (".html", ".htm"):
        raise ScenarioError(f"A report is HTML, so {path} should end in .html. For other formats see `engine export`.")
    with reading.connect(store) as db:
        library.narrow(db, targets, methods)
        studies = open_studies(db, targets, measure, margin)
        names = [_name_of(target) for target in targets]
        path = path or Path((re.sub(r"[^\w.=-]+", "_", names[0]).strip("._-")[:100] or "report") + ".html")
        with files.writing(path, store, db, force=force, own_mark=OWN_MARK) as partial:
            partial.write_bytes(page(studies, some_of(names)).encode(errors="replace"))
    return path


def _name_of(target: str) -> str:
    return (
        Path(target).stem if Path(target).suffix and (Path(target).is_file() or Path(target).is_absolute()) else target
    )


def page(studies: Studies, title: str) -> str:
    """Give the report as HTML."""
    made = f"{datetime.now(UTC):%Y-%m-%d} with Breakeven {version('breakeven')}"
    return html.page(title, made, list(_sections(studies)))


def _sections(studies: Studies) -> Iterator[Section]:
    in_full = {name: _in_full(part) for name, part in studies.catalogs.items()}
    if studies:
        findings = [each for name, part in studies.catalogs.items() for each in _findings(name, part, in_full[name])]
        yield Section("Answer", [*findings, *_caveats(studies)])
    for name, part in studies.catalogs.items():
        if len(part) > 1:
            yield Section(f"Across {name}", list(_overview(part, in_full[name])))
        for one in in_full[name]:
            title = one.names[0] if len(studies) > 1 else "Results"
            yield Section(title, list(_results(one, is_alone=len(part) == 1)))
    if studies.inferences:
        yield Section("Odds ratios", [*INFERENCE.tables(studies)])
    if studies:
        yield Section("Failures", list(_failures(studies)))
        parts = ademp.sections(studies)
        yield Section("Methods", [part for title, own in parts.items() for part in (Heading(title), *own)])
    if disclosed := list(disclosure(studies)):
        yield Section("What this report discloses", [" ".join(disclosed)])
    yield Section("Reproducing this report", list(_reproducing(studies)))


def _in_full(part: Studies) -> list[Studies]:
    """Choose every study of a small catalog, and the median one of each pattern in a large one."""
    names = part.names
    if len(part) > MOST_IN_FULL:
        names = [row.scenario for row in queries.typical(part.db, part.catalog.name, part.measure)]
    return [part.only([each]) for name in names for each in part.scenarios if each.name == name]


def _findings(catalog: str, part: Studies, in_full: Sequence[Studies]) -> Iterator[Finding]:
    if len(part) > 1 and (sentences := answer.catalog_sentences(part)):
        yield Finding(catalog, sentences[0], sentences[1:])
    elif len(part) > MOST_IN_FULL:
        yield Finding(catalog, f"None of {len(part)} scenarios compares regression with machine learning yet.")
    if len(part) <= MOST_IN_FULL:
        for [study] in in_full:
            text, *details = answer.sentences(study)
            yield Finding(study.name, text, () if len(part) > 1 and study.break_even else details)


def _failed_fits(studies: Studies) -> int:
    return sum(row.failed for study in studies for row in study.counts)


def _caveats(studies: Studies) -> Iterator[Caveat]:
    if short := [study.progress for study in studies if study.progress.made < study.progress.asked]:
        yield Caveat(
            f"Partial results: {sum(row.made for row in short):,} of the {sum(row.asked for row in short):,} fits "
            f"planned for {some_of([row.scenario for row in short])} are stored. The answer may change with the rest."
        )
    if studies.not_run:
        yield Caveat(f"Left out for having no results as they now stand: {some_of(studies.not_run)}.")
    if failed := _failed_fits(studies):
        yield Caveat(f"{counted(failed, 'fit')} failed. A failed fit is scored as the null model: see Failures.")
    for file in dict.fromkeys(filter(None, (each.data.data_file for each in studies.scenarios))):
        if file.what_changed():
            yield Caveat(f"{Path(file.path).name} has changed or moved since the run. Results are for it as it was.")


def _charts(studies: Studies, *exhibits: Exhibit) -> Iterator[Part]:
    if charts := [chart for each in exhibits if each.has_room_for(studies) and (chart := each.chart(studies))]:
        yield charts


def _tables(studies: Studies, *exhibits: Exhibit) -> list[Part]:
    return [table for exhibit in exhibits for table in exhibit.filled_tables(studies)]


def _overview(part: Studies, in_full: Sequence[Studies]) -> Iterator[Part]:
    is_large = len(part) > MOST_IN_FULL
    if built_in := built_in_catalogs().get(part.catalog.name):
        yield f"{built_in.description}."
    yield from _charts(part, BREAK_EVEN, GAPS)
    yield from _charts(part, RECOVERY, RECOVERY_STRICT)
    if is_large:
        yield from _charts(part, CURVES, DIFFERENCES)
    yield from _tables(part, ANSWERS, LEVELS, PATTERNS, CONFUSION)
    if is_large and len(part) <= MOST_PANELS:
        yield from _tables(part, RECOVERY)
    if is_large and in_full:
        yield (
            "The next sections show one scenario of each pattern: the median one, by depth of interaction and "
            "then by name. A report on any other scenario has the same for it."
        )


def _results(one: Studies, *, is_alone: bool) -> Iterator[Part]:
    [study] = one
    yield describe(study.scenario)
    if is_alone:
        yield from _charts(one, RECOVERY, RECOVERY_STRICT)
    else:
        text, *details = answer.sentences(study)
        yield Finding("", text, details)
    yield from _tables(one, RECOVERY if study.recovery else FOUND_INTERACTIONS)
    if len(study.sizes) == 1:
        yield from _charts(one, CURVES, ROC)
        yield from _tables(one, SPLIT_SUMMARY, CURVES, DIFFERENCES)
    else:
        yield from _charts(one, CURVES, DIFFERENCES)
        if is_alone:
            yield from _charts(one, ROC, CALIBRATION)
        yield from _tables(one, DIFFERENCES, CURVES)
        if any(row.verdict != "too few seeds" for row in study.sizes_needed):
            yield from _tables(one, SIZES_NEEDED)
    if answer.shows_pattern(study) and study.label and study.label.pattern:
        yield f"{answer.explain_pattern(study.label)} {answer.explain_firmness(study.firmness)}"
        if is_alone:
            yield from _tables(one, PATTERNS)
    yield from MODELS.text(one)
    for exhibit in further_exhibits(one):
        yield from _charts(one, exhibit)
        yield from _tables(one, exhibit)
        yield from exhibit.text(one)


def _failures(studies: Studies) -> Iterator[Part]:
    fits = sum(row.fits for study in studies for row in study.counts)
    yield f"{_failed_fits(studies):,} of {counted(fits, 'fit')} failed."
    yield from _tables(studies, failures.FAILURES)
    if (notes := failures.notes_table(studies)).rows:
        yield notes


def _reproducing(studies: Studies) -> Iterator[Part]:
    recipe = reproduction.recipe(studies)
    steps = "save what follows and run the commands" if recipe.files else "run the commands"
    text = f"With the versions below, in an empty folder, {steps}."
    has_own_code = any(row.learner == "estimator" for study in studies for row in study.methods)
    if has_own_code or any(each.data.is_private for each in studies.scenarios):
        text += " Data and code files that they name are not part of this report; they go in the same folder."
    if not recipe.exact:
        text += " They also make the fits that are missing here, so the numbers will differ somewhat."
    yield text
    yield from (Code(name, content) for name, content in recipe.files.items())
    yield Code("Commands", "\n".join(recipe.commands))
    yield from (table for table in reproduction.software(studies) if table.rows)
