"""How often methods find the true interactions."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from breakeven.engine.analysis.results import Studies
from breakeven.engine.exhibits.exhibit import SIZE_LABEL, TREES, Exhibit, Need, families_of, short_name
from breakeven.engine.render.parts import Axis, Chart, Panel, Series, Table, around
from breakeven.store.rows import Rate

RULES = {"fair": "that term, alone or with exclusions of other true terms", "strict": "exactly that term"}
RATES_NOTE = (
    "Percent of fits under the fair rule ± standard error, and under the strict rule in brackets. Strict wants the "
    "term alone; fair also lets it exclude other true terms, as a tree must. Stray: mean other terms in a fit."
)
TRUE_TERMS = Need(
    f"a true rule, and {TREES.words}",
    lambda studies: bool(studies.having_rows("found_fits") & studies.having_rows("recovery_truth")),
)


def terms_of(rates: Sequence[Rate]) -> list[str]:
    """List the true terms."""
    return list(dict.fromkeys(rate.term for rate in rates))


def series(rates: Sequence[Rate], term: str | None, rule: str = "fair", scale: float = 1) -> list[Series]:
    """Give each method's recovery of a term by size, times `scale`. For None, give its stray terms in a fit."""
    wanted = term or rates[0].term  # the rows of every term have the same count of stray terms
    lines = []
    for method, group in groupby((r for r in rates if (r.term, r.rule) == (wanted, rule)), lambda rate: rate.method):
        own = list(group)
        sizes = [rate.n for rate in own]
        if term:
            bars = [around(scale * rate.rate, None if rate.se is None else scale * rate.se) for rate in own]
            lines.append(Series(method, sizes, [scale * rate.rate for rate in own], bars))
        else:
            lines.append(Series(method, sizes, [rate.stray for rate in own]))
    return lines


def chart(studies: Studies, rule: str = "fair") -> Chart | None:
    """Draw a row of panels for each study: one for each true term, and one for the stray terms."""
    drawn = [study for study in studies if study.recovery]
    if not drawn:
        return None
    most_stray = max(1, *(rate.stray for study in drawn for rate in study.recovery if rate.rule == rule))
    percent_label = "Recovered (% of fits)"
    panels = []
    for study in drawn:
        rates = study.recovery
        heading = [short_name(studies, study.name)] if len(drawn) > 1 else []
        x = Axis(sizes=sorted({rate.n for rate in rates}))
        for place, term in enumerate(terms_of(rates)):
            y = Axis("" if place else percent_label, (-4, 104))
            panels.append(Panel([*heading, term], series(rates, term, rule, scale=100), x, y))
        y = Axis("Terms per fit", (-0.04 * most_stray, 1.04 * most_stray))
        panels.append(Panel([*heading, "Stray terms"], series(rates, None, rule), x, y))
    caption = (
        f"Recovery of each true term by training size under the {rule} rule: the fit has {RULES[rule]}. Bars are ± 1 "
        "standard error. Stray terms are the others in a fit; a method can recover more by guessing more."
    )
    columns = 1 + max(len(terms_of(study.recovery)) for study in drawn)
    return Chart(panels, caption, SIZE_LABEL, percent_label, families_of(studies), columns, aspect=0.95)


def table(rates: Sequence[Rate], *, is_padded: bool = False) -> Table:
    """Give a row for each method and size, and a column for each true term. Padding aligns brackets in a terminal."""
    terms = terms_of(rates)
    rows: list[list[str | int]] = []
    for (method, n), group in groupby(rates, lambda rate: (rate.method, rate.n)):
        own = {(rate.term, rate.rule): rate for rate in group}
        first = own[terms[0], "fair"]
        fits = f"{first.fits} ({first.failed} failed)" if first.failed else str(first.fits)
        cells = [_rate_text(own[term, "fair"], own[term, "strict"], 7 if is_padded else 0) for term in terms]
        rows.append([method, n, fits, *cells, f"{first.stray:.1f}"])
    columns = ["method", "n", "fits", *terms, "stray"]
    return Table("Recovery of the true terms", columns, rows, RATES_NOTE, right=range(2, len(columns)))


def _rate_text(fair: Rate, strict: Rate, bracket_width: int) -> str:
    error = "" if fair.se is None else f" ±{100 * fair.se:.1f}"
    return f"{100 * fair.rate:.1f}{error} " + f"({100 * strict.rate:.1f})".rjust(bracket_width)


RECOVERY = Exhibit(
    name="recovery",
    needs=TRUE_TERMS,
    chart=chart,
    about_chart="Recovery of each true term under the fair rule, and stray terms",
    tables=lambda studies: (table(study.recovery).about(study.name) for study in studies),
    about_tables="Recovery rates of the true terms",
)
RECOVERY_STRICT = Exhibit(
    name="recovery_strict",
    needs=TRUE_TERMS,
    chart=partial(chart, rule="strict"),
    about_chart="Recovery of each true term under the strict rule",
)
