"""Tables of results. Each function gives as many tables as the subject has material for."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby

from breakeven.engine import words
from breakeven.engine.display import answers, recovery, splits
from breakeven.engine.display.catalogs import catalog_table, levels_table
from breakeven.engine.display.points import (
    calibration_table,
    explain_fewer_seeds,
    has_fewer_seeds,
    mean_text,
    most_seeds,
    seeds_mark,
)
from breakeven.engine.exhibits import odds_ratios as odds
from breakeven.engine.publishing.subject import Subject
from breakeven.engine.render.text import Table, printable
from breakeven.engine.words import at_threshold, measure_name, measure_text
from breakeven.scenarios.population import file_of
from breakeven.scenarios.sources.generated import Generated
from breakeven.scenarios.spec import Scenario
from breakeven.store import exporting
from breakeven.store import inference as stored_inference
from breakeven.store import old_queries as queries
from breakeven.store import recovery as stored_recovery
from breakeven.store.answers import Firmness, directions
from breakeven.store.old_queries import Label, Point
from breakeven.store.schema import MEASURES

THESIS_MEASURES = ("accuracy", "sensitivity", "specificity")
PATTERNS_NOTE = (
    "; ".join(f"{letter}: {meaning}" for letter, meaning in words.PATTERNS.items())
    + ". Labels follow the means alone (Verlare, 2024), or for calibration the typical distance from the ideal; "
    "? marks a scenario that is not complete. Firmness is the share of resamples of the seeds that keep the label, "
    "and takes five seeds."
)


def _named(name: str, table: Table) -> Table:
    return table._replace(title=f"{printable(name)}: {table.title}")


def error_meaning(subject: Subject) -> str:
    if any(each.data.estimand == "real" for each in subject.scenarios):
        return "standard error over seeds, which on real data understates the uncertainty because splits share rows"
    return "Monte Carlo standard error over seeds"


def thresholds_of(subject: Subject) -> list[float]:
    return [each.scoring.threshold for each in subject.scenarios]


def measure_of(subject: Subject) -> str:
    """The subject's measure in words, with its thresholds if it depends on them."""
    return measure_text(subject.measure, thresholds_of(subject))


def compared_in(subject: Subject) -> str:
    """The quantity in which the subject's differences are given."""
    return answers.compared_text(directions(subject.db)[subject.measure], thresholds_of(subject))


def curves(subject: Subject) -> Iterator[Table]:
    ceilings = exporting.ceilings(subject.db, subject.names, subject.measure)
    for scenario in subject.scenarios:
        points, ceiling = subject.curves[scenario.name], ceilings.get(scenario.name)
        if points[0].is_calibration:
            yield _named(scenario.name, calibration_table(points, directions(subject.db)[subject.measure]))
            continue
        methods, most = list(dict.fromkeys(point.method for point in points)), most_seeds(points)
        cells = {(point.n, point.method): _mean_cell(point, most) for point in points}
        yield Table(
            f"{printable(scenario.name)}: Mean {measure_of(subject.only([scenario]))} by training size",
            ["n", *map(printable, methods)],
            [[f"{n:,}", *(cells.get((n, method), "") for method in methods)] for n in sorted({n for n, _ in cells})],
            f"Mean ± {error_meaning(subject.only([scenario]))}. Means cover {words.counted(most, 'seed')} unless the "
            "cell says otherwise. Failed fits are scored as the null model."
            + (f" The true risks achieve {ceiling.mean:.3f}." if ceiling else ""),
        )


def _mean_cell(point: Point, most: int) -> str:
    if has_fewer_seeds(point, most):
        return f"{mean_text(point)} ({words.counted(point.seeds, 'seed')})"
    return mean_text(point)


def differences(subject: Subject) -> Iterator[Table]:
    return (_named(one.names[0], answers.differences_table(one.answer)) for one in subject.each())


def sizes_needed(subject: Subject) -> Iterator[Table]:
    return (_named(one.names[0], answers.sizes_table(one.answer)) for one in subject.each())


def split_summary(subject: Subject) -> Iterator[Table]:
    for scenario in subject.scenarios:
        n = subject.sizes(scenario.name)[-1]
        cells = {
            (row.method, row.measure): "undefined"
            if row.median is None
            else f"{row.median:.2f} ({row.lowest:.2f}–{row.highest:.2f})"
            for row in queries.split_summary(subject.db, scenario.name, n)
        }
        methods = [row.method for row in subject.methods[scenario.name] if (row.method, "auc") in cells]
        points = [point for point in queries.curves(subject.db, scenario.name, "accuracy") if point.n == n]
        marks = {point.method: seeds_mark(point, most_seeds(points)) for point in points}
        yield Table(
            f"{printable(scenario.name)}: Median and range over all fits at n = {n:,}",
            ["method", *splits.HEADINGS.values()],
            [[printable(m) + marks[m], *(cells[m, measure] for measure in splits.HEADINGS)] for m in methods],
            f"A row is labelled positive above a risk of {scenario.scoring.threshold:g}. False positives are a share "
            f"of the controls, and false negatives of the cases. {explain_fewer_seeds(points)}".rstrip(),
        )


def patterns(subject: Subject) -> Iterator[Table]:
    labelled = {name: rows for name, rows in subject.labels.items() if any(row.pattern for row in rows)}
    if not labelled:
        return
    measures = [each for each in MEASURES if each in (*THESIS_MEASURES, "auc", subject.measure)]
    measures = list(MEASURES) if len(subject.scenarios) == 1 else measures
    if len(subject.scenarios) == 1:
        firm = dict.fromkeys(labelled, subject.answer.firmness)
    else:
        firm = {**exporting.firmness(subject.db, labelled, subject.measure)}
    columns = ["scenario", *map(measure_name, measures), f"firmness for {measure_name(subject.measure)}"]
    rows = [
        [printable(name), *(_label_cell(row) for row in own if row.measure in measures), _firmness_cell(firm.get(name))]
        for name, own in labelled.items()
    ]
    published = any(row.published_pattern for own in labelled.values() for row in own)
    note = PATTERNS_NOTE + " The published label is in brackets." * published
    note += f" Rows are labelled positive or negative{at_threshold('accuracy', thresholds_of(subject))}."
    yield Table("Pattern of each measure", columns, rows, note)


def _label_cell(label: Label) -> str:
    own = label.pattern + "?" * (not label.complete) if label.pattern else "–"
    return own + f" ({label.published_pattern})" * bool(label.published_pattern)


def _firmness_cell(firm: Firmness | None) -> str:
    return "–" if firm is None or firm.firmness is None else f"{firm.firmness:.1%}"


def _whole_catalogs(subject: Subject) -> list[str]:
    return [name for name, part in subject.catalogs.items() if len(part.scenarios) > 1 and part.is_whole_catalog]


def confusion(subject: Subject) -> Iterator[Table]:
    for catalog in _whole_catalogs(subject):
        for (down, across), group in groupby(exporting.confusion(subject.db, catalog), key=lambda cell: cell[:2]):
            cells = list(group)
            if not any(cell.scenarios for cell in cells):
                continue
            threshold = at_threshold(down, thresholds_of(subject.catalogs[catalog]))
            provisional = sum(cell.provisional for cell in cells)
            yield Table(
                f"{printable(catalog)}: Patterns of {down} (rows) and {across} (columns){threshold}",
                ["pattern", *words.PATTERNS],
                [[a, *(str(cell.scenarios) for cell in row)] for a, row in groupby(cells, lambda cell: cell.pattern_a)],
                "Numbers of scenarios." + f" Not complete: {provisional:,} of them." * bool(provisional),
            )


def catalog_answers(subject: Subject) -> Iterator[Table]:
    for catalog, part in subject.catalogs.items():
        table = catalog_table(subject.db, catalog, subject.measure)
        # The answers come before the settings, which may not all fit on a page.
        split = len(table.columns) - 1 - table.columns[::-1].index("verdict")
        columns, *cells = ([row[0], *row[split:], *row[1:split]] for row in (table.columns, *table.rows))
        rows = {row[0]: row for row in cells}
        yield table._replace(columns=columns, rows=[rows[name] for name in map(printable, part.names) if name in rows])


def levels(subject: Subject) -> Iterator[Table]:
    return (levels_table(subject.db, catalog, subject.measure) for catalog in _whole_catalogs(subject))


def recovery_rates(subject: Subject) -> Iterator[Table]:
    for name in subject.names:
        if rates := stored_recovery.rates(subject.db, name):
            title = f"{printable(name)}: Recovery of the true terms"
            yield _of_values(title, recovery.recovery_table(rates), recovery.RATES_NOTE)


def found_interactions(subject: Subject) -> Iterator[Table]:
    for name in subject.names:
        found = stored_recovery.found(subject.db, name)
        largest = {term.method: term.n for term in found}
        table = recovery.found_table([term for term in found if term.n == largest[term.method]])
        yield _of_values(f"{printable(name)}: The most frequent terms that raise risk", table, recovery.FOUND_NOTE)


def _of_values(title: str, table: recovery.Table, note: str) -> Table:
    columns, rows = table
    cells = [[f"{v:,}" if isinstance(v, int) else printable(re.sub(r" +\(", " (", v)) for v in row] for row in rows]
    return Table(title, list(map(printable, columns)), cells, note)


def inference(subject: Subject) -> Iterator[Table]:
    for name in subject.inferences:
        fit, *terms = stored_inference.inference(subject.db, name)
        rows = []
        for term in terms:
            ratio, _, lower, upper, _, p = odds.wald_cells(term)
            mean, _, median, low, high, _ = odds.bayes_cells(term)
            cells = [ratio, f"{lower} to {upper}", p, mean, median, f"{low} to {high}"]
            rows.append([printable(term.term), *(cells if term.status == "estimated" else [term.status, *[""] * 5])])
        notes = [
            f"Logistic regression on {words.counted(fit.n, 'row')} with {words.counted(fit.events, 'event')}.",
            f"The posterior has N(0, 10000) priors and {fit.draws:,} draws from {fit.chains} chains." * bool(fit.draws),
            "The chains have not converged: do not report the posterior." * bool(fit.draws and not fit.converged),
            *(fit.notes or "").split("\n"),
        ]
        yield Table(
            f"{printable(name)}: Odds ratios by maximum likelihood and by Bayes",
            ["term", "odds ratio", "95% Wald interval", "p", "posterior mean", "median", "95% HPD interval"],
            rows,
            printable(" ".join(filter(None, notes))),
        )


def failures(subject: Subject) -> Iterator[Table]:
    counts = exporting.counts(subject.db, subject.names)
    methods = list(dict.fromkeys(count.method for count in counts))
    cells = {(count.n, count.method): f"{count.failed:,} of {count.fits:,}" for count in counts}
    yield Table(
        "Failed fits by method and size",
        ["n", *map(printable, methods)],
        [[f"{n:,}", *(cells.get((n, method), "–") for method in methods)] for n in sorted({n for n, _ in cells})],
        "A failed fit is scored as the null model, and a method that fails on more than a tenth of a size's fits "
        "cannot lead there. A dash means not run."
        + " Counts are summed over scenarios; a fit that they share counts in each."
        * (len(subject.scenarios) > 1),
    )
    causes, totals = exporting.causes(subject.db, subject.names), Counter[tuple[str, str, str]]()
    sizes: dict[tuple[str, str, str], set[int]] = {}
    for scenario in subject.scenarios:
        for row in causes[scenario.name]:
            key = row.method, row.status, _shareable(row.cause or "", scenario)
            totals[key] += row.fits
            sizes.setdefault(key, set()).add(row.n)
    yield Table(
        "Causes of failure",
        ["method", "status", "cause", "at n", "fits"],
        [[*map(printable, key), "; ".join(f"{n:,}" for n in sorted(sizes[key])), f"{totals[key]:,}"] for key in totals],
        "An error's message is withheld where it could quote the data." * any(map(has_private_rows, subject.scenarios)),
    )


def has_private_rows(scenario: Scenario) -> bool:
    return file_of(scenario.data) is not None or isinstance(scenario.data, Generated)


def _shareable(cause: str, scenario: Scenario) -> str:
    """An exception's message may quote the values that upset it, so of private data only its type is given."""
    raised = re.match(r"(\w+): ", cause)
    return raised[1] if raised and has_private_rows(scenario) else cause


def notes(subject: Subject) -> Iterator[Table]:
    rows = exporting.notes(subject.db, subject.names)
    cells = [[printable(row.method), printable(row.notes), f"{row.fits:,}"] for row in rows]
    yield Table("Notes on successful fits", ["method", "note", "fits"], cells, "These fits count as they are.")


def models(subject: Subject) -> list[tuple[str, str]]:
    """A heading and the tree or rule of one fit, for each method that has one."""
    return [
        (printable(f"{name}: One fit of {model.method} (n = {model.n:,}, seed {model.seed})"), _lines(model.model))
        for name in subject.names
        for model in recovery.example_models(subject.db, name)
    ]


def _lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def filled(build: Callable[[Subject], Iterator[Table]], subject: Subject) -> list[Table]:
    return [table for table in build(subject) if table.rows]
