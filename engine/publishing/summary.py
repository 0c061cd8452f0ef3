"""What `engine show` and the end of a run print about a study, and the same as JSON values."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from breakeven.engine import words
from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits import (
    answer,
    catalog,
    certainty,
    curves,
    differences,
    failures,
    found,
    recovery,
    sizes_needed,
    splits,
)
from breakeven.engine.exhibits.registry import further_exhibits
from breakeven.engine.exhibits.seeds import explain_fewer_seeds
from breakeven.engine.printable import printable
from breakeven.engine.render import chart
from breakeven.engine.render.terminal import code_text, heading, table_texts
from breakeven.scenarios.spec import Scenario
from breakeven.store import queries

MOST_TERMS_DRAWN = 6
MOST_MODEL_LINES = 40


def title(scenario: Scenario) -> Text:
    """Give a scenario's name and what it is."""
    return Text.assemble((scenario.name, "bold"), f" ({scenario.catalog}): ", words.describe(scenario))


def study_texts(study: StudyResults, width: int, *, log_sizes: bool = True, table: bool = False) -> Iterator[Text]:
    """Give one study's results for a terminal of this width. With `table`, give the numbers behind them too."""
    yield title(study.scenario)
    design = words.describe_design(study.scenario.design, study.seed_counts)
    yield Text(f"Design: {design}. {study.progress.made:,} of {study.progress.asked:,} fits stored.")
    interactions = list(interaction_texts(study, width))
    # A study of interactions alone has no race between the families to report.
    if not interactions or table or any(point.family == "regression" for point in study.curves):
        yield from _curves(study, width, log_sizes=log_sizes, table=table)
        if table:
            yield from _further_tables(study)
        yield from _answer(study)
    yield from interactions
    yield from map(Text, failures.sentences(study))


def _chart_width(width: int) -> int:
    return min(max(width, 40), 120)


def _curves(study: StudyResults, width: int, *, log_sizes: bool, table: bool) -> Iterator[Text]:
    lines = chart.lines_of(curves.series(study), curves.method_styles([study]))
    has_one_size = len(study.sizes) == 1
    if lines and not has_one_size:
        measure = study.measure + words.at_threshold(study.measure, [study.threshold])
        scale = " (log scale)" if log_sizes else ""
        yield heading(f"{curves.statistic_name(study.curves)} {measure} by training size{scale}")
        yield chart.draw(lines, _chart_width(width), 20, log_x=log_sizes)
        yield chart.legend(lines)
        if fewer_seeds := explain_fewer_seeds(study.curves):
            yield Text(fewer_seeds)
    if has_one_size and (spreads := splits.narrow_text(study, study.sizes[0])):
        yield Text()
        yield code_text(spreads)
    if words.is_calibration(study.measure):  # a median near the ideal does not show how far single fits are from it
        yield from table_texts(curves.calibration_table(study))
    elif table or (has_one_size and study.measure not in splits.HEADINGS):
        yield from table_texts(curves.narrow_table(study))
    if study.ceiling:
        yield Text(f"The true risks achieve {study.ceiling.mean:.3f} in {study.measure_text} (the ceiling).")


def _further_tables(study: StudyResults) -> Iterator[Text]:
    tables = [differences.table(study), sizes_needed.table(study)]
    if study.db and study.curves:
        alone = Studies(study.db, [study.scenario], study.measure, margin=study.margin)
        tables += [table for exhibit in further_exhibits(alone) for table in exhibit.tables(alone)]
    for table in tables:
        yield from table_texts(table)


def _answer(study: StudyResults) -> Iterator[Text]:
    """The answer comes last, where a terminal leaves it in sight."""
    if answer.shows_pattern(study) and study.label:
        yield Text("\n" + words.prose(answer.explain_pattern(study.label), answer.explain_firmness(study.firmness)))
        others = [measure for measure in study.scenario.published if measure != study.measure]
        labels = [label for measure in others for label in study.read(queries.labels, measure) if label.pattern]
        if labels:
            threshold = max(words.at_threshold(measure, [study.threshold]) for measure in others)
            shown = [f"{label.measure} {label.pattern} (thesis {label.published_pattern})" for label in labels]
            yield Text(f"Other measures{threshold}: {', '.join(shown)}.")
    if len(study.sizes) > 1 and (sizes := answer.explain_sizes(study)):
        yield Text("\n".join(["", *sizes]))
    yield heading(answer.verdict(study))
    yield from (Text(text) for text in (answer.details(study), answer.small_print(study)) if text)


def interaction_texts(study: StudyResults, width: int) -> Iterator[Text]:
    """Give the recovery of the true terms, or else the terms found, and then one fit of each method that finds any."""
    if study.recovery:
        yield from _recovery(study, width)
    elif (terms := found.table(study)).rows:
        note = f"{terms.note} The view `found_interactions` has every term and size."
        yield from table_texts(replace(terms, note=note))
    else:
        return
    for model in found.example_models(study):
        yield Text()
        yield code_text(found.model_code(model, MOST_MODEL_LINES))


def _recovery(study: StudyResults, width: int) -> Iterator[Text]:
    rates = study.recovery
    terms = recovery.terms_of(rates)
    if len({rate.n for rate in rates}) > 1:
        for term in terms[:MOST_TERMS_DRAWN]:
            lines = chart.lines_of(recovery.series(rates, term), curves.method_styles([study]))
            yield heading(f"Recovery of {term} by training size (fair rule)")
            yield chart.draw(lines, _chart_width(width), 12)
            yield chart.legend(lines)
    table = recovery.table(rates, is_padded=True)
    key = []
    if max(map(cell_len, table.lines())) > width:
        numbered = {term: f"term {number}" for number, term in enumerate(terms, 1)}
        key = [Text(f"{number}: {printable(term)}") for term, number in numbered.items()]
        table = replace(table, columns=[numbered.get(column, column) for column in table.columns])
    table_title, *rest = table_texts(table)
    yield from (table_title, *key, *rest)


def catalog_texts(studies: Studies, width: int | None) -> Iterator[Text]:
    """Give the answers of one catalog's studies as tables. Settings that do not fit the width are left out."""
    studies.apply_margins()
    names = [row.scenario for row in studies.catalog.drivers if row.scenario in studies.names]
    table = catalog.answers_table(studies.catalog, names, before=list(catalog.varying_settings(studies.catalog)))
    if width and max(map(len, table.lines())) > width:  # the settings are in the next table too
        table = catalog.answers_table(studies.catalog, names)
    yield from table_texts(table)
    yield from table_texts(catalog.levels_table(studies.catalog))


def as_json(study: StudyResults) -> dict[str, Any]:
    """Give a study's results as plain values. Where no truth is known, they have every found term at every size."""
    label = study.label
    terms = [] if study.recovery else study.read(queries.found_terms, None)
    return {
        "scenario": study.name,
        "measure": study.measure,
        "threshold": study.threshold,
        "answer": answer.headline(study),
        "margin": study.margin,
        "decision": study.answer._asdict() if study.answer else None,
        "estimand": answer.small_print(study) or certainty.estimand(study),
        "source": study.basis.source if study.basis else None,
        "break_even": study.break_even._asdict() if study.break_even else None,
        "truth_break_evens": [row._asdict() for row in study.truth_break_evens],
        "differences": [row._asdict() for row in study.differences],
        "pattern": label.pattern if label else None,
        "published_pattern": label.published_pattern if label else None,
        "complete": bool(label and label.complete),
        "firmness": study.firmness._asdict() if study.firmness else None,
        "sizes_needed": [row._asdict() for row in study.sizes_needed],
        "curves": [row._asdict() for row in study.curves],
        "ceiling": study.ceiling.mean if study.ceiling else None,
        "failures": [
            {"method": row.method, "n": row.n, "cause": row.cause, "fits": row.fits} for row in study.failures
        ],
        "recovery": [row._asdict() for row in study.recovery],
        "found": [row._asdict() for row in terms],
        "models": [row._asdict() for row in found.example_models(study)],
    }
