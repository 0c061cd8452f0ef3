"""Take out of a format-1 store the names and messages that could point to a patient. No stored number changes.

It works on the stored JSON, and repeats the rules of the release that brought format 2, so that later changes to
them cannot alter what this step does. The store does not say how many rows had a level, and the data file may be
gone, so a level keeps its name in a result only where the stored numbers prove that enough rows had it.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from duckdb import DuckDBPyConnection
from pydantic_core import to_json

Json = dict[str, Any]

FEWEST_ROWS = 10
MESSAGE_WITHHELD = "its message could quote the data; `engine replay` shows it"
YES_OR_NO = {"0", "1", "yes", "no", "y", "n", "true", "false", "positive", "negative", "present", "absent"}
# A level of m rows gives a log odds ratio a variance of at least 4 / m.
LARGEST_SE_OF_A_COMMON_LEVEL = (4 / (FEWEST_ROWS - 1)) ** 0.5
_COMPARED_WITH = re.compile(r"""=\s*("[^"]*"|'[^']*'|`[^`]+`|[\d.]+[eE][-+]\d+|[\w.]+)""")
_NODE_WITH_LEVEL = re.compile(r"^ *(.+) = 1: risk [\d.]+ \(\d+ of (\d+)\)", re.MULTILINE)
_FIT = "data_key, method_key, seed, n, replication"


def scrub(db: DuckDBPyConnection) -> None:
    """Run it once, as part of the step from format 1."""
    definitions = _rows(db, "SELECT * FROM definitions")
    sources = {row["data_key"]: json.loads(row["spec"])["data"] for row in definitions}
    for data_key, data in sources.items():
        if _file_in(data) or data["kind"] == "generated":
            _scrub_causes(db, data_key)
        if _file_in(data):
            _scrub_fits(db, data_key, data)
    for (run,) in db.execute("SELECT DISTINCT run FROM inferences").fetchall():
        _scrub_inference(db, run, sources)
    for row in definitions:
        _scrub_definition(db, row)


def _rows(db: DuckDBPyConnection, query: str, *parameters: object) -> list[Json]:
    rows = db.execute(query, parameters).fetchall()
    return [dict(zip((column[0] for column in db.description), row, strict=True)) for row in rows]


def _identity(*parts: object) -> int:
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


def _file_in(data: Json) -> Json | None:
    source = data.get("stand_in") or data
    return source.get("file") or source.get("covariates_from")


def _columns_in(data: Json) -> list[Json]:
    file = _file_in(data)
    return file["summary"]["columns"] if file else []


def _written_levels(data: Json) -> set[str]:
    """Those that the user wrote in the terms of a stated truth."""
    source = data.get("stand_in") or data
    terms = [*source.get("coefficients", ()), *source.get("odds_ratios", ()), source.get("rule") or ""]
    words = (word for term in terms for word in _COMPARED_WITH.findall(term))
    return {word[1:-1] if word[0] in "\"'`" else word for word in words}


def _numbered(position: int) -> str:
    return f"(level {position + 1})"


def _scrub_definition(db: DuckDBPyConnection, row: Json) -> None:
    spec = json.loads(row["spec"])
    data = spec["data"]
    file = _file_in(data)
    if file is None or "data_key" in file:
        return
    file["data_key"] = _stated_key(data["stand_in"]) if data.get("stand_in") else row["data_key"]
    file["summary"]["remarks"] = []
    written = _written_levels(data)
    for column in _columns_in(data):
        column["levels"] = [name if name in written else _numbered(at) for at, name in enumerate(column["levels"])]
    db.execute(
        "UPDATE definitions SET spec = ? WHERE scenario = ? AND run = ?",
        [to_json(spec).decode(), row["scenario"], row["run"]],
    )


def _stated_key(stated: Json) -> int:
    """The key of the truth behind a data set that is simulated once, which no column holds."""
    defaults = {"kind": "stated", "noise": 0, "correlation": 0.0, "test_rows": 10_000}
    own = {
        name: value
        for name, value in stated.items()
        if name != "covariates_from" and value not in (None, {}) and value != defaults.get(name)
    }
    summary = stated["covariates_from"]["summary"]
    kinds = [
        (column["name"], column["levels"] if column["kind"] == "categorical" else column["kind"])
        for column in summary["columns"]
    ]
    return _identity(1, [own, kinds, summary["key"]])


def _scrub_causes(db: DuckDBPyConnection, data_key: int) -> None:
    db.execute(
        r"UPDATE fits SET cause = regexp_replace(cause, '^(\w+): .*', '\1: ' || ?) WHERE data_key = ?",
        [MESSAGE_WITHHELD, data_key],
    )


def _common_terms(db: DuckDBPyConnection, data_key: int, data: Json | None) -> set[str]:
    """The terms `column=level` that enough rows have, as a standard error or a node of a tree shows."""
    query = "SELECT term FROM inferences WHERE data_key = ? AND se < ?"
    common = {term for (term,) in db.execute(query, [data_key, LARGEST_SE_OF_A_COMMON_LEVEL * 0.99]).fetchall()}
    file = data and _file_in(data)
    if file and not file["summary"]["groups"]:  # in grouped data, many rows may be one patient's
        query = "SELECT DISTINCT model FROM fits WHERE data_key = ? AND model IS NOT NULL"
        for (model,) in db.execute(query, [data_key]).fetchall():
            common |= {term for term, rows in _NODE_WITH_LEVEL.findall(model) if int(rows) >= FEWEST_ROWS}
    return common


def _new_names(data: Json, common: set[str]) -> Iterator[tuple[str, str]]:
    """Each term `column=level`, with what it is called from now on."""
    written = _written_levels(data)
    for column in _columns_in(data):
        is_yes_or_no = column["kind"] == "binary" and {level.casefold() for level in column["levels"]} <= YES_OR_NO
        for position, level in enumerate(column["levels"]):
            term = f"{column['name']}={level}"
            is_kept = is_yes_or_no or level in written or term in common
            yield term, term if is_kept else f"{column['name']}={_numbered(position)}"


def _renamer(names: dict[str, str]) -> Callable[[str], str]:
    """A function that renames the terms in a text. The longest is tried first, as one may begin with another."""
    pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    return lambda text: pattern.sub(lambda found: names[found[0]], text) if names else text


def _scrub_fits(db: DuckDBPyConnection, data_key: int, data: Json) -> None:
    names = dict(_new_names(data, _common_terms(db, data_key, data)))
    rename = _renamer(names)
    fits = _rows(
        db,
        f"SELECT {_FIT}, terms, model, params FROM fits "
        "WHERE data_key = ? AND (terms IS NOT NULL OR model IS NOT NULL OR params LIKE '%\"pairs\": [[%')",
        data_key,
    )
    for fit in fits:
        for condition in (condition for term in fit["terms"] or () for condition in term):
            condition["covariate"] = names.get(condition["covariate"], condition["covariate"])
        fit["model"] = fit["model"] and rename(fit["model"])
        params = json.loads(fit["params"])
        if params.keys() == {"interactions", "pairs"}:
            params["pairs"] = [[names.get(name, name) for name in pair] for pair in params["pairs"]]
            fit["params"] = json.dumps(params)
    shape = dict.fromkeys(_FIT.split(", "), "BIGINT") | {"model": "VARCHAR", "params": "VARCHAR"}
    terms = [[{"covariate": "VARCHAR", "high": "BOOLEAN", "cut": "DOUBLE"}]]
    db.execute(
        f"""
        UPDATE fits SET terms = new.terms, model = new.model, params = new.params
        FROM (SELECT unnest(from_json(?, ?), max_depth := 2)) AS new
        WHERE {" AND ".join(f"fits.{name} = new.{name}" for name in _FIT.split(", "))}
        """,
        [json.dumps(fits), json.dumps([shape | {"terms": terms}])],
    )


def _scrub_inference(db: DuckDBPyConnection, run: str, sources: dict[int, Json]) -> None:
    rows = _rows(db, "SELECT place, term, notes, data_key FROM inferences WHERE run = ? ORDER BY place", run)
    data_key = rows[0]["data_key"]
    common = _common_terms(db, data_key, sources.get(data_key))
    if data_key in sources:
        names = dict(_new_names(sources[data_key], common))
    else:
        names = dict(_new_names_without_definition([row["term"] for row in rows], common))
    rename = _renamer(names)
    db.executemany(
        "UPDATE inferences SET term = ?, notes = ? WHERE run = ? AND place = ?",
        [
            [names.get(row["term"], row["term"]), row["notes"] and rename(row["notes"]), run, row["place"]]
            for row in rows
        ],
    )


def _new_names_without_definition(terms: list[str], common: set[str]) -> Iterator[tuple[str, str]]:
    """For data that only `engine infer` has read. Each level but a column's first has a term, in their order."""
    positions: dict[str, int] = {}
    for term in terms:
        column, _, level = term.partition("=")
        if level and column[-1:] not in "<>":  # age>=65 is a column's name
            positions[column] = positions.get(column, 0) + 1
            is_kept = term in common or level.casefold() in YES_OR_NO
            yield term, term if is_kept else f"{column}={_numbered(positions[column])}"
