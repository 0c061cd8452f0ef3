"""A catalog's answers as tables, by scenario and by setting."""

from collections.abc import Iterator, Sequence

from breakeven.engine.analysis.results import CatalogResults, Studies
from breakeven.engine.exhibits.exhibit import CATALOG, SEVERAL, Exhibit, whole_catalogs
from breakeven.engine.render.parts import Table
from breakeven.engine.words import measure_text, rough_size, with_interval
from breakeven.store.rows import SETTINGS, Driver

_ANSWER_COLUMNS = ["answer", "pays off from", "break-even", "largest n", "final gap", "95% interval"]


def varying_settings(catalog: CatalogResults) -> dict[str, dict[str, str]]:
    """Give a sweep's factors and the other settings that vary, each with its value in each scenario."""
    settings = dict(sorted(catalog.factors.items()))
    for name in SETTINGS:
        values = {row.scenario: _setting_text(getattr(row, name)) for row in catalog.drivers}
        if len(set(values.values())) > 1:
            settings.setdefault(name, values)
    return settings


def _setting_text(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2) + 0:g}"


def answers_table(
    catalog: CatalogResults, names: Sequence[str] | None = None, before: Sequence[str] = (), after: Sequence[str] = ()
) -> Table:
    """Give the answers of the named scenarios, or of all, with the columns of some settings before and after."""
    settings = varying_settings(catalog)
    drivers = {row.scenario: row for row in catalog.drivers}

    def values(name: str, chosen: Sequence[str]) -> list[str]:
        return [settings[setting].get(name, "") for setting in chosen]

    rows = [
        [name, *values(name, before), *_answer_cells(drivers[name]), *values(name, after)]
        for name in (drivers if names is None else names)
        if name in drivers
    ]
    note = (
        f"A positive gap favours machine learning (ML), which pays off if it gains more than {_margins(catalog)}. "
        "Where it only leads, the gain may be less. Sizes have their 95% intervals, or the one limit that is known."
    )
    return Table(f"{_subject(catalog)} by scenario", ["scenario", *before, *_ANSWER_COLUMNS, *after], rows, note)


def _margins(catalog: CatalogResults) -> str:
    margins = {row.margin for row in catalog.drivers}
    return f"the margin of {margins.pop():g}" if len(margins) == 1 else "the scenario's margin"


def _answer_cells(row: Driver) -> list[str]:
    pays_from = _size_cell(row.pays_from, row.pays_from_lower, row.pays_from_upper)
    if row.answer == "ML pays off" and not pays_from:
        pays_from = "the start"
    return [
        row.answer,
        pays_from,
        _size_cell(row.break_even, row.lower, row.upper) if row.break_even or not row.upper else "",
        f"{row.largest_n:,}",
        *with_interval(row.gap, row.gap_lower, row.gap_upper),
    ]


def _size_cell(n: float | None, lower: float | None, upper: float | None) -> str:
    """Write a size with the limits that are not open. With neither limit, nothing is known."""
    if lower and upper:
        limits = f"{rough_size(lower)} to {rough_size(upper)}"
    elif upper:
        limits = f"≤ {rough_size(upper)}"
    elif lower:
        limits = f"≥ {rough_size(lower)}"
    else:
        return ""
    return f"{rough_size(n)} ({limits})" if n else limits


def levels_table(catalog: CatalogResults) -> Table:
    """Give the catalog's answers at each level of each setting."""
    rows = [
        [
            row.setting,
            row.level,
            *map(str, (row.scenarios, row.ml_pays_off, row.regression_is_enough)),
            f"{row.median_gap + 0:+.3f}",
            f"{rough_size(row.median_break_even)} (of {row.overtakes})" if row.median_break_even else "",
        ]
        for row in catalog.levels
    ]
    return Table(
        f"{_subject(catalog)} by setting",
        ["setting", "level", "scenarios", "ML pays off", "regression is enough", "median gap", "median break-even"],
        rows,
        "Answers and gaps are at each scenario's largest size. The median break-even covers only scenarios in which "
        "machine learning overtakes. Settings that vary together are not told apart.",
    )


def _subject(catalog: CatalogResults) -> str:
    return f"{catalog.name}: {measure_text(catalog.measure, catalog.thresholds.values())}"


def _answers_tables(studies: Studies) -> Iterator[Table]:
    for part in studies.catalogs.values():  # the answers come before the settings, which may not all fit on a page
        yield answers_table(part.catalog, part.names, after=list(varying_settings(part.catalog)))


ANSWERS = Exhibit(
    name="answers",
    needs=SEVERAL,
    tables=_answers_tables,
    about_tables="Each scenario's answer, break-even size and final gap",
)
LEVELS = Exhibit(
    name="levels",
    needs=CATALOG,
    tables=lambda studies: (levels_table(part.catalog) for part in whole_catalogs(studies)),
    about_tables="The answers at each level of each setting",
)
