"""The pieces of SQL that are made from the measures. A table's or view's file asks for one by `{NAME}`."""

from breakeven.store.contents import quoted
from breakeven.store.measures import MEASURES


def pieces() -> dict[str, str]:
    """Give each piece by its name. The names of measures are plain words, so they need no escaping."""
    with_ideal = [name for name, measure in MEASURES.items() if measure.better == "nearer"]
    rows = []
    for position, (name, measure) in enumerate(MEASURES.items(), start=1):
        ideal = "NULL" if measure.ideal is None else measure.ideal
        rows.append(f"('{name}', {position}, '{measure.better}', {ideal}, {measure.margin})")
    return {
        "measure_columns": ", ".join(map(quoted, MEASURES)),
        "measure_column_types": ", ".join(f"{quoted(name)} DOUBLE" for name in MEASURES),
        "measure_rows": ", ".join(rows),
        "calibration_names": ", ".join(f"'{name}'" for name in with_ideal),
        "calibration_rows": " UNION ALL ".join(f"SELECT '{name}' AS measure" for name in with_ideal),
    }


def value_of(relation: str) -> str:
    """Give the expression for the column of `relation` that the column `measure` names."""
    cases = " ".join(f"WHEN '{name}' THEN {relation}.{quoted(name)}" for name in MEASURES)
    return f"CASE measure {cases} END"


def meanings() -> str:
    """Give the lines that describe the measures' columns in a view's header."""
    return "\n".join(f"{name}: {measure.definition}" for name, measure in MEASURES.items())
