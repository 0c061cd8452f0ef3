"""A catalog's answers as tables, by scenario and by setting."""

from duckdb import DuckDBPyConnection

from breakeven.engine.render.text import Table, printable
from breakeven.engine.words import measure_text, size_text, with_interval
from breakeven.store import answers


def catalog_table(db: DuckDBPyConnection, catalog: str, measure: str) -> Table:
    """Each scenario's answer beside the settings that vary in the catalog."""
    found = answers.drivers(db, catalog, measure)
    settings: dict[str, dict[str, str]] = {}
    for factor in answers.factors(db, catalog):
        settings.setdefault(factor.factor, {})[factor.scenario] = printable(factor.value)
    for name in answers.SETTINGS:
        values = {row.scenario: _setting_text(getattr(row, name)) for row in found}
        if len(set(values.values())) > 1:
            settings.setdefault(name, values)
    rows = [
        [
            printable(row.scenario),
            *(values.get(row.scenario, "") for values in settings.values()),
            row.verdict,
            size_text(row.break_even) if row.break_even else "",
            " to ".join(size_text(n) if n else "open" for n in (row.lower, row.upper)) if row.break_even else "",
            f"{row.largest_n:,}",
            *with_interval(row.gap, row.gap_lower, row.gap_upper),
        ]
        for row in found
    ]
    answer_columns = ["verdict", "break-even", "its interval", "largest n", "final gap", "95% interval"]
    return Table(
        f"{printable(catalog)}: {measure_text(measure, answers.thresholds(db, catalog))} by scenario",
        ["scenario", *map(printable, settings), *answer_columns],
        rows,
        "A positive gap favours machine learning. An open limit lies outside the sizes run.",
    )


def _setting_text(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2) + 0:g}"


def levels_table(db: DuckDBPyConnection, catalog: str, measure: str) -> Table:
    """The catalog's answers against each setting."""
    rows = [
        [
            printable(row.setting),
            printable(row.level),
            *map(str, (row.scenarios, row.ml_leads, row.regression_leads)),
            f"{row.median_gap + 0:+.3f}",
            f"{size_text(row.median_break_even)} (of {row.overtakes})" if row.median_break_even else "",
        ]
        for row in answers.levels(db, catalog, measure)
    ]
    return Table(
        f"{printable(catalog)}: {measure_text(measure, answers.thresholds(db, catalog))} by setting",
        ["setting", "level", "scenarios", "ML leads", "regression leads", "median gap", "median break-even"],
        rows,
        "Leads and gaps are at each scenario's largest size. The median break-even covers only scenarios in which "
        "machine learning overtakes. Settings that vary together are not told apart.",
    )
