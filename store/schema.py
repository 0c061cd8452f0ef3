"""The store's format: its tables, its version and its views."""

import hashlib
import importlib
import os
import re
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from breakeven.store import measures
from breakeven.store.contents import Contents, clear_the_way, columns_of, quoted
from breakeven.store.errors import NO_LOCKS, StoreError, StoreHeld, diagnosis, no_locks
from breakeven.store.measures import sql as measure_sql

# The resolution of the stored ROC, calibration and decision curves.
ROC_STEPS = 40
CALIBRATION_BINS = 10
THRESHOLD_STEPS = 100  # 0 and 1 are left out
CURVE_UNIT = 10_000
_SOURCE = re.compile(r"\b(?:FROM|JOIN) +(\w+)")
_PART = re.compile(r"\{(\w+)(?:\(([^{}]*)\))?\}")
_NO_OUTSIDE_CODE = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_TABLES_WITH_MEASURES = ("fits", "populations")
_HERE = Path(__file__).parent
MIGRATIONS = _HERE / "migrations"
FORMAT_VERSION = max((int(file.stem) for file in MIGRATIONS.glob("*.sql")), default=1)


@dataclass(frozen=True)
class View:
    """A view, as its file describes it."""

    name: str
    summary: str
    columns: dict[str, str]  # name → meaning
    sql: str


@cache
def views() -> dict[str, View]:
    """Read every file in views/, each after those it builds on."""
    found = {file.stem: _read_view(file.stem) for file in sorted((_HERE / "views").glob("*.sql"))}
    needs = {name: [other for other in _SOURCE.findall(view.sql) if other in found] for name, view in found.items()}
    return {name: found[name] for name in TopologicalSorter(needs).static_order()}


@cache
def tables() -> dict[str, str]:
    """Give the statement that creates each table, by the table's name."""
    return {file.stem: expand(file.read_text(encoding="utf-8")) for file in sorted((_HERE / "tables").glob("*.sql"))}


@cache
def columns() -> dict[str, dict[str, str]]:
    """Give the types of Breakeven's own columns, by table. A store may also have columns that a user added."""
    with duckdb.connect(config={"threads": 1}) as db:
        db.execute("".join(tables().values()))
        return {table: columns_of(db, table) for table in tables()}


@cache
def keys() -> dict[str, list[str]]:
    """Give the columns that identify a row, for each table that results go into. Rows are only ever added."""
    lines = {name: re.search(r"^-- key: (.*)", sql, re.MULTILINE) for name, sql in tables().items()}
    return {name: line[1].split(", ") for name, line in lines.items() if line}


def _read_view(name: str) -> View:
    """A view's file is a summary, a line per column and a query.

    A query that starts with `{each_measure}` is repeated for every `{measure}`, so that a filter on the measure
    spares the work for the others.
    """
    text = (_HERE / "views" / f"{name}.sql").read_text(encoding="utf-8")
    header = "".join(re.findall(r"^-- ?(.*\n)", text, re.MULTILINE))
    summary, _, columns = header.replace("{measure_meanings}", measure_sql.meanings()).partition("\n\n")
    sql = re.sub(r"^--.*\n", "", text, flags=re.MULTILINE)
    if sql.startswith("{each_measure}"):
        template = sql.removeprefix("{each_measure}")
        sql = "UNION ALL".join(template.replace("{measure}", measure) for measure in measures.MEASURES)
    described = dict(line.split(": ", 1) for line in columns.splitlines())
    return View(name, " ".join(summary.split()), described, expand(sql))


def expand(sql: str) -> str:
    """Put the file views/parts/NAME.sql for each `{NAME}` or `{NAME(a; b)}`, with a and b for its $1 and $2.

    Views share a rule this way, as text, because a filter reaches the tables through text on every DuckDB version.
    `{value_of(t)}` is the column of t that the column `measure` names. store/measures/sql.py has further pieces.
    """

    of_measures = measure_sql.pieces()

    def part(found: re.Match[str]) -> str:
        name = found[1]
        arguments = (found[2] or "").split("; ")
        if name in of_measures:
            return of_measures[name]
        if name == "value_of":
            return measure_sql.value_of(arguments[0])
        text = _without_header(_HERE / "views" / "parts" / f"{name}.sql")
        return expand(re.sub(r"\$(\d)", lambda number: arguments[int(number[1]) - 1], text))

    return _PART.sub(part, sql)


@cache
def macros() -> dict[str, str]:
    """Give the parameters and query of each table macro in views/macros/, by its name."""
    return {file.stem: expand(_without_header(file)) for file in sorted((_HERE / "views" / "macros").glob("*.sql"))}


def _without_header(file: Path) -> str:
    return re.sub(r"^--.*\n", "", file.read_text(encoding="utf-8"), flags=re.MULTILINE).strip()


def _fingerprint(contents: Contents) -> str:
    """Changes when this release's views differ from another's, and when a client changes anything of ours."""
    source = hashlib.sha256(repr((views(), macros())).encode()).hexdigest()[:16]
    return f"{source}-{contents.fingerprint(sorted([*tables(), *views(), *macros()]))}"


def literal(text: object) -> str:
    """Write a string in SQL, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def attach(path: Path, *, write: bool, threads: int | None = None) -> DuckDBPyConnection:
    """Open a file from a fresh in-memory database: `duckdb.connect(path)` would go on serving a replaced file."""
    db = duckdb.connect(config={**_NO_OUTSIDE_CODE, **({"threads": threads} if threads else {})})
    # 1.x clients, R's among them, cannot open the format that later versions write by default.
    writable = "READ_WRITE" if path.exists() else "STORAGE_VERSION 'v1.0.0'"
    mode = writable if write else "READ_ONLY"
    try:
        db.execute(f"ATTACH {literal(path)} AS breakeven (TYPE DUCKDB, {mode}); USE breakeven")
    except duckdb.Error as error:
        db.close()
        raise _explain(path, error) from None
    return db


def _explain(path: Path, error: duckdb.Error) -> StoreError:
    message = str(error)
    is_about_locks = "Could not set lock" in message
    if "locks are not supported" in message or (is_about_locks and any(os.strerror(n) in message for n in NO_LOCKS)):
        return unreadable(path, no_locks())
    if is_about_locks:
        holder = re.search(r"held in (.*?\(PID \d+\))", message)
        return StoreHeld(f"{path} is held by {holder[1] if holder else 'another process'}. Close it there.")
    if "not a valid DuckDB" in message:
        return StoreError(f"{path} is not a Breakeven store. Choose another --store.")
    return unreadable(path, error)


def unreadable(path: Path, error: Exception) -> StoreError:
    """Give the error for a store that cannot be read, with the likely cause."""
    return StoreError(f"Cannot read {path}: {diagnosis(error)}")


def is_current(db: DuckDBPyConnection, path: Path) -> bool:
    """Say whether the store has this release's format and views, unchanged. Raise if it must not be touched."""
    contents = Contents.of(db)
    not_a_store = StoreError(f"{path} is a DuckDB file but not a Breakeven store. Choose another --store.")
    if "breakeven_format" not in contents.tables:
        raise not_a_store
    try:
        version = format_of(db)
    except (duckdb.BinderException, ValueError):
        raise not_a_store from None
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{path} is from a newer Breakeven (store format {version}; this one reads up to {FORMAT_VERSION}). "
            "Upgrade Breakeven or choose another --store."
        )
    if version < FORMAT_VERSION:
        return False
    return db.execute("SELECT views FROM breakeven_format").fetchall() == [(_fingerprint(contents),)]


def format_of(db: DuckDBPyConnection) -> int:
    """Read the number of the store's format."""
    [(version,)] = db.execute("SELECT version FROM breakeven_format").fetchall()
    return version


def mark_current(file: Path) -> None:
    """Record the definitions in a file that was just brought up to date, so that a change to them is noticed.

    This needs a new connection, because DuckDB words a definition differently once it has read it from a file.
    """
    with attach(file, write=True, threads=1) as db:
        db.execute(f"UPDATE breakeven_format SET views = {literal(_fingerprint(Contents.of(db)))}")
        db.execute("CHECKPOINT breakeven")


def upgrade(db: DuckDBPyConnection, path: Path) -> None:
    """Bring a store to this release's format. This runs on a copy, so a failure leaves the store as it was.

    Format N − 1 becomes format N by migrations/N.sql, and then by `migrate(db)` in migrations/to_N.py if there is one.
    """
    clear_the_way(db, list(views()), list(macros()))
    for target in range(format_of(db) + 1, FORMAT_VERSION + 1):
        db.execute((MIGRATIONS / f"{target}.sql").read_text(encoding="utf-8"))
        if (MIGRATIONS / f"to_{target}.py").exists():
            importlib.import_module(f"breakeven.store.migrations.to_{target}").migrate(db)
        db.execute(f"UPDATE breakeven_format SET version = {target}")
    _check_tables(db, path, later_columns=_new_measures(db))
    _add_new_measures(db)
    create_views(db)


def _known_measures(db: DuckDBPyConnection) -> list[str]:
    """List the measures that the store has been given columns for. One of those that is absent was dropped by hand."""
    if "measures" not in columns_of(db, "breakeven_format"):
        return []  # `_check_tables` reports this
    [(names,)] = db.execute("SELECT measures FROM breakeven_format").fetchall()
    return str(names).split()


def _new_measures(db: DuckDBPyConnection) -> list[str]:
    known = _known_measures(db)
    return [name for name in measures.MEASURES if name not in known]


def _add_new_measures(db: DuckDBPyConnection) -> None:
    """Give each new measure its columns, empty for what is stored. A user's column of that name becomes own_NAME."""
    new = _new_measures(db)
    for table in _TABLES_WITH_MEASURES:
        for name in new:
            present = {column.lower() for column in columns_of(db, table)}
            free_name = name
            while free_name in present:
                free_name = f"own_{free_name}"
            if free_name != name:
                db.execute(f"ALTER TABLE {table} RENAME {quoted(name)} TO {quoted(free_name)}")
            db.execute(f"ALTER TABLE {table} ADD COLUMN {quoted(name)} DOUBLE")
    db.execute(f"UPDATE breakeven_format SET measures = {literal(' '.join([*_known_measures(db), *new]))}")


def _check_tables(db: DuckDBPyConnection, path: Path, later_columns: list[str]) -> None:
    present = Contents.of(db).tables
    for table, wanted in columns().items():
        if table not in present:
            raise _changed_in_a_client(path, f"the table {table} is missing, or was replaced by a view")
        found = columns_of(db, table)
        for column, kind in wanted.items():
            is_yet_to_come = table in _TABLES_WITH_MEASURES and column in later_columns
            if found.get(column) != kind and not is_yet_to_come:
                raise _changed_in_a_client(path, f"the table {table} has lost its column {column} of type {kind}")


def _changed_in_a_client(path: Path, what: str) -> StoreError:
    return StoreError(f"In {path}, {what}. Undo that change in a DuckDB client, or put a backup in its place.")


def create_tables(db: DuckDBPyConnection) -> None:
    """Make an empty database into an empty store, as yet without views."""
    db.execute("".join(tables().values()))
    db.execute(f"INSERT INTO breakeven_format VALUES ({FORMAT_VERSION}, NULL, {literal(' '.join(measures.MEASURES))})")


def create_views(db: DuckDBPyConnection) -> None:
    """Create this release's views and macros, in place of any that have their names."""
    for view in views().values():
        db.execute(f"CREATE OR REPLACE VIEW {view.name} AS {view.sql}")
        db.execute(f"COMMENT ON VIEW {view.name} IS {literal(view.summary)}")
    for name, definition in macros().items():
        db.execute(f"CREATE OR REPLACE MACRO {name}{definition}")
