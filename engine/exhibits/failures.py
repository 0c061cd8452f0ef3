"""Fits that failed, and notes on those that did not."""

import re
from collections import Counter
from collections.abc import Iterator

from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits.exhibit import Exhibit, size_by_method
from breakeven.engine.printable import printable
from breakeven.engine.render.parts import Table
from breakeven.engine.words import counted
from breakeven.scenarios.spec import Scenario
from breakeven.store import queries
from breakeven.store.rows import Failure

MOST_CAUSES = 5


def _counts_table(studies: Studies) -> Table:
    counts = sorted((row for study in studies for row in study.counts), key=lambda row: row.method)
    fits = Counter[tuple[int, str]]()
    failed = Counter[tuple[int, str]]()
    for row in sorted(counts, key=lambda row: row.family, reverse=True):
        fits[row.n, row.method] += row.fits
        failed[row.n, row.method] += row.failed
    note = (
        "A failed fit is scored as the null model, and a method that fails on more than a tenth of a size's fits "
        "cannot lead there. A dash means not run."
    )
    if len(studies) > 1:
        note += " Counts are summed over scenarios; a fit that they share counts in each."
    cells = {cell: f"{failed[cell]:,} of {count:,}" for cell, count in fits.items()}
    return size_by_method("Failed fits by method and size", cells, note, missing="–")


def _causes_table(studies: Studies) -> Table:
    alike: dict[tuple[str, str, str], list[Failure]] = {}
    for study in studies:
        for row in study.failures:
            alike.setdefault((row.method, row.status, _shareable(row.cause or "", study.scenario)), []).append(row)
    rows: list[list[str | int]] = []
    for key, own in alike.items():
        sizes = "; ".join(f"{n:,}" for n in sorted({row.n for row in own}))
        rows.append([*key, sizes, sum(row.fits for row in own)])
    is_withheld = any(each.data.is_private for each in studies.scenarios)
    note = "An error's message is withheld where it could quote the data." if is_withheld else ""
    return Table("Causes of failure", ["method", "status", "cause", "at n", "fits"], rows, note)


def _shareable(cause: str, scenario: Scenario) -> str:
    """An exception's message may quote the values that upset it, so of private data only its type is given."""
    raised = re.match(r"(\w+): ", cause)
    return raised[1] if raised and scenario.data.is_private else cause


def notes_table(studies: Studies) -> Table:
    """Count the notes, such as separation, that successful fits have."""
    rows = queries.notes(studies.db, studies.names)
    return Table("Notes on successful fits", ["method", "note", "fits"], rows, "These fits count as they are.")


def sentences(study: StudyResults) -> Iterator[str]:
    """Say which fits failed and why. The causes may quote data, so this is for the screen alone."""
    alike: dict[tuple[str, str], list[Failure]] = {}
    for row in study.failures:
        alike.setdefault((row.method, row.cause), []).append(row)
    for (method, cause), own in sorted(alike.items())[:MOST_CAUSES]:
        sizes = ", ".join(str(row.n) for row in own)
        fits = counted(sum(row.fits for row in own), "fit")
        yield printable(f"{method} failed on {fits} at n = {sizes}, scored as the null model: {cause}.")
    if len(alike) > MOST_CAUSES:
        yield f"The view `failures` has {counted(len(alike) - MOST_CAUSES, 'more cause')}."


FAILURES = Exhibit(
    name="failures",
    tables=lambda studies: [_counts_table(studies), _causes_table(studies)],
    about_tables="Failed fits by method and size, and their causes",
)
