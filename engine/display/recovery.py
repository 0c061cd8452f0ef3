"""The interactions that methods found, and how often those are the true ones."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from duckdb import DuckDBPyConnection
from rich.cells import cell_len
from rich.text import Text

from breakeven.engine import words
from breakeven.engine.render import chart
from breakeven.engine.render.text import cell_text, printable, table_lines
from breakeven.scenarios.spec import Scenario
from breakeven.store import recovery
from breakeven.store.recovery import Cut, Found, Model, Rate

Table = tuple[list[str], list[list[Any]]]  # headings and rows
MOST_CHARTS, MOST_FOUND, MOST_MODEL_LINES = 6, 8, 40
RATES_NOTE = (
    "Percent of fits under the fair rule ± standard error, and under the strict rule in brackets. Strict wants the "
    "term alone; fair also lets it exclude other true terms, as a tree must. Stray: mean other terms in a fit."
)
FOUND_NOTE = (
    "High is above the cut, or the greater of two values. Cuts are medians, with quartiles in brackets. Resamples of "
    "one data set overlap, so a term that recurs is stable in those data, which does not make it true."
)


def recovery_lines(rates: Sequence[Rate], rule: str = "fair") -> dict[str, list[chart.Line]]:
    """For each true term, a line of recovery against n for each method."""
    styles = chart.styles_for({rate.method: rate.family for rate in rates})
    lines: dict[str, list[chart.Line]] = {term: [] for term in _terms(rates)}
    for term, of_term in lines.items():
        for method, style in styles.items():
            own = [rate for rate in rates if (rate.term, rate.method, rate.rule) == (term, method, rule)]
            of_term.append(chart.Line(method, style, [rate.n for rate in own], [rate.rate for rate in own]))
    return lines


def recovery_table(rates: Sequence[Rate]) -> Table:
    """A row for each method and size, and a column for each true term. RATES_NOTE explains it."""
    terms, rows = _terms(rates), []
    for (method, n), group in groupby(rates, lambda rate: (rate.method, rate.n)):
        own = {(rate.term, rate.rule): rate for rate in group}
        first, cells = own[terms[0], "fair"], [_rate_text(own[term, "fair"], own[term, "strict"]) for term in terms]
        fits = f"{first.fits}" + f" ({first.failed} failed)" * bool(first.failed)
        rows.append([method, n, fits, *cells, f"{first.stray:.1f}"])
    return ["method", "n", "fits", *terms, "stray"], rows


def found_table(found: Sequence[Found], most: int | None = MOST_FOUND) -> Table:
    """The `most` frequent terms of each method and size. FOUND_NOTE explains it."""
    groups = groupby(found, lambda term: (term.method, term.n))
    return ["method", "n", "found in", "term", "cuts"], [
        [term.method, term.n, f"{term.found_in} of {term.fits}", term.term, ", ".join(map(_cut_text, term.cuts))]
        for _, group in groups
        for term in list(group)[:most]
    ]


def model_text(model: Model, most_lines: int | None = None) -> Text:
    lines = model.model.split("\n")
    shown = lines[:most_lines]
    if len(shown) < len(lines):
        shown.append(f"… and {words.counted(len(lines) - len(shown), 'more line')} in the view `found_fits`")
    heading = printable(f"One fit of {model.method} (n = {model.n}, seed {model.seed})")
    return Text.assemble((heading, "bold"), "\n", "\n".join(map(printable, shown)), no_wrap=True, overflow="ignore")


def report(db: DuckDBPyConnection, scenario: Scenario | str, width: int) -> Iterator[Text]:
    """Nothing, unless a method that looks for interactions has been run on the scenario."""
    name = scenario if isinstance(scenario, str) else scenario.name
    models = example_models(db, name)
    if rates := recovery.rates(db, name):
        yield from _recovery_report(rates, width)
    elif found := recovery.found(db, name):
        yield from _found_report(found)
    else:
        return
    for model in models:
        yield Text()
        yield model_text(model, MOST_MODEL_LINES)


def summary(db: DuckDBPyConnection, scenario: Scenario | str) -> dict[str, list[dict[str, Any]]]:
    """What `report` shows, as plain values for JSON, with every found term at every size where no truth is known."""
    name = scenario if isinstance(scenario, str) else scenario.name
    rates = recovery.rates(db, name)
    return {
        "recovery": [rate._asdict() for rate in rates],
        "found": [] if rates else [term._asdict() for term in recovery.found(db, name)],
        "models": [model._asdict() for model in example_models(db, name)],
    }


def example_models(db: DuckDBPyConnection, scenario: str) -> list[Model]:
    """One of each method: at its largest size, from its first seed."""
    methods = dict.fromkeys(fit.method for fit in recovery.fits_with_models(db, scenario))
    return [model for method in methods if (model := recovery.model(db, scenario, method))]


def _recovery_report(rates: Sequence[Rate], width: int) -> Iterator[Text]:
    if len({rate.n for rate in rates}) > 1:
        for term, lines in list(recovery_lines(rates).items())[:MOST_CHARTS]:
            yield Text(f"\nRecovery of {printable(term)} by training size (fair rule)", "bold")
            yield chart.draw(lines, min(max(width, 40), 120), 12)
            yield chart.legend(lines)
    yield Text("\nRecovery of the true terms", "bold")
    headings, rows = recovery_table(rates)
    right, terms = range(2, len(headings)), _terms(rates)
    if max(map(cell_len, table_lines(headings, rows))) > width:
        numbered = {term: f"term {number}" for number, term in enumerate(terms, 1)}
        yield Text("\n".join(f"{number}: {printable(term)}" for term, number in numbered.items()))
        headings = [numbered.get(heading, heading) for heading in headings]
    yield _unwrapped(table_lines(headings, rows, right))
    yield Text(RATES_NOTE)


def _found_report(found: Sequence[Found]) -> Iterator[Text]:
    largest = {term.method: term.n for term in found}
    yield Text("\nThe most frequent terms that raise risk", "bold")
    yield _unwrapped(table_lines(*found_table([term for term in found if term.n == largest[term.method]]), right=[2]))
    yield Text(f"{FOUND_NOTE} The view `found_interactions` has every term and size.")


def _unwrapped(lines: Sequence[str]) -> Text:
    return Text("\n".join(lines), no_wrap=True, overflow="ignore")


def _terms(rates: Sequence[Rate]) -> list[str]:
    return list(dict.fromkeys(rate.term for rate in rates))


def _rate_text(fair: Rate, strict: Rate) -> str:
    error = "" if fair.se is None else f" ±{100 * fair.se:.1f}"
    return f"{100 * fair.rate:.1f}{error} " + f"({100 * strict.rate:.1f})".rjust(7)


def _cut_text(cut: Cut) -> str:
    spread = f" ({cell_text(cut['lower'])} to {cell_text(cut['upper'])})" * (cut["lower"] < cut["upper"])
    return f"{cut['covariate']} {'>' if cut['high'] else '≤'} {cell_text(cut['median'])}{spread}"
