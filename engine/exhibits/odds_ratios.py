"""Stored odds ratios: as a table, in full as lines of plain text, and as JSON values."""

import math
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rich.cells import cell_len, chop_cells

from breakeven.engine.analysis.results import Studies
from breakeven.engine.exhibits.exhibit import Exhibit, Need
from breakeven.engine.printable import printable
from breakeven.engine.render.parts import Table
from breakeven.engine.render.text import table_lines
from breakeven.engine.words import counted, prose
from breakeven.store import queries
from breakeven.store.rows import InferenceRow

WIDTH = 80
MISSING = "–"
_FIELDS = InferenceRow._fields
_OF_A_TERM = _FIELDS[_FIELDS.index("term") : _FIELDS.index("n")]


def _tables(studies: Studies) -> Iterator[Table]:
    for name in studies.inferences:
        fit, *terms = queries.inference(studies.db, name)
        notes = [f"Logistic regression on {counted(fit.n, 'row')} with {counted(fit.events, 'event')}."]
        if fit.draws:
            notes.append(f"The posterior has N(0, 10000) priors and {fit.draws:,} draws from {fit.chains} chains.")
        if fit.draws and not fit.converged:
            notes.append("The chains have not converged: do not report the posterior.")
        yield Table(
            f"{name}: Odds ratios by maximum likelihood and by Bayes",
            ["term", "odds ratio", "95% Wald interval", "p", "posterior mean", "median", "95% HPD interval"],
            [_summary_row(term) for term in terms],
            prose(*notes, *_notes(fit)),
        )


def _summary_row(term: InferenceRow) -> list[str]:
    if term.status != "estimated":
        return [term.term, term.status, "", "", "", "", ""]
    ratio, _, lower, upper, _, p = _wald_cells(term)
    mean, _, median, low, high, _ = _bayes_cells(term)
    return [term.term, ratio, f"{lower} to {upper}", p, mean, median, f"{low} to {high}"]


def inference_json(rows: Sequence[InferenceRow]) -> dict[str, Any]:
    """Give the view's columns, with what all terms share given once."""
    shared = {field: value for field, value in rows[0]._asdict().items() if field not in (*_OF_A_TERM, "place")}
    terms = [{field: getattr(row, field) for field in _OF_A_TERM} for row in rows]
    return shared | {"notes": _notes(rows[0]), "terms": terms}


def inference_lines(rows: Sequence[InferenceRow]) -> list[str]:
    """Lay out everything that was computed, in 80 columns."""
    fit, *terms = rows
    lines = _wrap(f"{fit.name}: logistic regression on {counted(fit.n, 'row')} with {counted(fit.events, 'event')}")
    for note in _notes(fit):
        lines += ["", *_wrap(f"Note: {note}")]
    if not fit.draws:
        return lines

    lines += ["", "Maximum likelihood: odds ratios with 95% Wald intervals"]
    lines += _table(["odds ratio", "SE", "lower", "upper", "length", "p"], terms, _wald_cells)
    lines += _footing(fit.coefficient, "SE", fit.se, fit.frequentist_mse)
    lines += ["", "Bayesian, N(0, 10000) priors: odds ratios with 95% HPD intervals"]
    if not fit.converged:
        lines.append("The chains have not converged: do not report these.")
    lines += _table(["mean", "SD", "median", "lower", "upper", "length"], terms, _bayes_cells)
    lines += _footing(fit.coefficient_mean, "SD", fit.coefficient_sd, fit.bayesian_mse)
    lines += ["", f"Sampling: {fit.draws:,} draws from {fit.chains} chains, {fit.acceptance:.0%} accepted"]
    lines += _table(["R-hat", "bulk ESS", "tail ESS", "± mean", "± SD", "± lower", "± upper"], rows, _diagnostics)
    return [*lines, "ESS is effective sample size; ± is the Monte Carlo SE of the number above."]


def _notes(row: InferenceRow) -> list[str]:
    return row.notes.split("\n") if row.notes else []


def _wald_cells(row: InferenceRow) -> list[str]:
    ratio, lower, upper = (_ratio(value, row.se) for value in (row.odds_ratio, row.wald_lower, row.wald_upper))
    p = "<0.0001" if row.p_value is not None and row.p_value < 1e-4 else _fixed(row.p_value, ".4f")
    return [ratio, _number(row.odds_ratio_se), lower, upper, _number(row.wald_length), p]


def _bayes_cells(row: InferenceRow) -> list[str]:
    places = (row.posterior_mean, row.posterior_median, row.hpd_lower, row.hpd_upper)
    mean, *others = (_ratio(value, row.coefficient_sd) for value in places)
    return [mean, _number(row.posterior_sd), *others, _number(row.hpd_length)]


def _diagnostics(row: InferenceRow) -> list[str]:
    errors = (row.posterior_mean_mcse, row.posterior_sd_mcse, row.hpd_lower_mcse, row.hpd_upper_mcse)
    sizes = (_fixed(size, ",.0f") for size in (row.ess_bulk, row.ess_tail))
    return [_fixed(row.rhat, ".3f"), *sizes, *(_number(error, 2) for error in errors)]


def _footing(intercept: float | None, label: str, spread: float | None, mse: float | None) -> list[str]:
    odds = "" if intercept is None else f"Intercept (log odds) {_number(intercept)}, {label} {_number(spread)}. "
    return _wrap(f"{odds}Mean squared error {_number(mse, 4)}.")


def _fixed(value: float | None, form: str) -> str:
    return MISSING if value is None else format(value, form)


def _number(value: float | None, digits: int = 3) -> str:
    return _fixed(value, f"#.{digits}g").replace(".e", "e").removesuffix(".")


def _ratio(value: float | None, log_spread: float | None) -> str:
    """Write a ratio with enough digits to tell the ends of a narrow interval apart."""
    if value is None or not log_spread or not 1e-3 < value < 1e6:
        return _number(value)
    digits = min(max(math.ceil(-math.log10(log_spread)) + 2, 3), 8)
    return _number(value, digits if value >= 0.1 else min(digits, 6))


def _table(heads: Sequence[str], rows: Sequence[InferenceRow], cells: Callable[[InferenceRow], list[str]]) -> list[str]:
    """A name too long for its column gets lines of its own, since a shortened one could be mistaken for another."""
    blank = [""] * (len(heads) - 1)
    values = [cells(row) if row.status == "estimated" else [row.status, *blank] for row in rows]
    head, rule, *numbers = table_lines(heads, values, right=range(len(heads)))
    names = [printable(row.term) for row in rows]
    room = WIDTH - len(rule) - 2
    width = max((cell_len(name) for name in ("term", *names) if cell_len(name) <= room), default=0)
    lines = [f"{'term' if width >= 4 else '':{width}}  {head}", f"{'─' * width}  {rule}"]
    for name, line in zip(names, numbers, strict=True):
        if cell_len(name) > width:
            lines += chop_cells(name, WIDTH)
            name = ""
        lines.append(f"{name}{' ' * (width - cell_len(name))}  {line}")
    return lines


def _wrap(text: str) -> list[str]:
    lines = textwrap.wrap(printable(text), WIDTH, break_on_hyphens=False)
    return [part for line in lines for part in chop_cells(line, WIDTH)]  # some characters are two cells wide


INFERENCE = Exhibit(
    name="inference",
    needs=Need("the results of `engine infer`", lambda studies: bool(studies.inferences)),
    tables=_tables,
    about_tables="Odds ratios by maximum likelihood and by Bayes",
)
