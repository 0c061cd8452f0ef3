"""The thesis's pattern labels, and the tables that set those of one measure against those of another."""

from collections.abc import Iterator
from itertools import groupby

from breakeven.engine import words
from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits.exhibit import BOTH_CURVES, CATALOG_CURVES, Exhibit, whole_catalogs
from breakeven.engine.render.parts import Table
from breakeven.engine.words import at_threshold, measure_name, pattern_text, prose
from breakeven.store import queries
from breakeven.store.census import CROSSED_MEASURES
from breakeven.store.measures import MEASURES

PATTERNS_NOTE = (
    "; ".join(f"{letter}: {meaning}" for letter, meaning in words.PATTERNS.items())
    + ". Labels follow the means alone (Verlare, 2024), or for calibration the typical distance from the ideal; "
    "? marks a scenario that is not complete. Firmness is the share of resamples of the seeds that keep the label, "
    "and takes five seeds."
)


def _label_tables(studies: Studies) -> Iterator[Table]:
    labelled = [study for study in studies if any(label.pattern for label in study.read(queries.labels, None))]
    shown = MEASURES if len(studies) == 1 else (*CROSSED_MEASURES, "auc", studies.measure)
    measures = [measure for measure in MEASURES if measure in shown]
    is_published = any(label.published_pattern for study in labelled for label in study.read(queries.labels, None))
    note = prose(
        PATTERNS_NOTE,
        "The published label is in brackets." if is_published else "",
        f"Rows are labelled positive or negative{at_threshold('accuracy', studies.thresholds)}.",
    )
    columns = ["scenario", *map(measure_name, measures), f"firmness for {measure_name(studies.measure)}"]
    yield Table("Pattern of each measure", columns, [_label_row(study, measures) for study in labelled], note)


def _label_row(study: StudyResults, measures: list[str]) -> list[str]:
    cells = {}
    for label in study.read(queries.labels, None):
        own = pattern_text(label) or "–"
        cells[label.measure] = f"{own} ({label.published_pattern})" if label.published_pattern else own
    share = study.firmness.firmness if study.firmness else None
    return [study.name, *(cells[measure] for measure in measures), "–" if share is None else f"{share:.1%}"]


def _confusion_tables(studies: Studies) -> Iterator[Table]:
    for part in whole_catalogs(studies):
        every = queries.confusion(part.db, part.catalog.name)
        for (down, across), group in groupby(every, key=lambda cell: (cell.measure_a, cell.measure_b)):
            cells = list(group)
            if not any(cell.scenarios for cell in cells):
                continue
            provisional = sum(cell.provisional for cell in cells)
            threshold = at_threshold(down, part.thresholds)
            yield Table(
                f"{part.catalog.name}: Patterns of {down} (rows) and {across} (columns){threshold}",
                ["pattern", *words.PATTERNS],
                [[a, *(cell.scenarios for cell in row)] for a, row in groupby(cells, lambda cell: cell.pattern_a)],
                prose("Numbers of scenarios.", f"Not complete: {provisional:,} of them." if provisional else ""),
            )


PATTERNS = Exhibit(
    name="patterns", needs=BOTH_CURVES, tables=_label_tables, about_tables="Pattern labels, beside any published ones"
)
CONFUSION = Exhibit(
    name="confusion",
    needs=CATALOG_CURVES,
    tables=_confusion_tables,
    about_tables="Patterns of one measure against those of another",
)
