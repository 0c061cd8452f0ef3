"""What a store's file really defines, which any DuckDB client may have changed.

A stored macro can hide any built-in function or operator, so the queries here call only fully named ones.
"""

import hashlib
import re
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

_IN_STORE = "database_name IN (system.main.current_database()) AND schema_name IN ('main')"
_PIECE = re.compile(r"""'[^']*'|"[^"]*"|[()\[\]{},]|[^'"()\[\]{},]+""")
_BEFORE_A_SET = ("EXCLUDE ", "REPLACE ", "RENAME ")


@dataclass(frozen=True)
class Macro:
    """This is one definition of a macro, for one list of parameters."""

    is_table: bool
    parameters: list[str]
    body: str


@dataclass(frozen=True)
class Contents:
    """Definitions are kept by their names in lower case, since DuckDB's names ignore case."""

    tables: dict[str, str]
    views: dict[str, str]
    macros: dict[str, list[Macro]]  # a macro has a definition for each list of parameters
    hidden_built_ins: list[str]

    @classmethod
    def of(cls, db: DuckDBPyConnection) -> "Contents":
        """Read the definitions in the main schema of the connection's current database."""
        tables = db.execute(f"SELECT table_name, sql FROM system.main.duckdb_tables() WHERE {_IN_STORE}").fetchall()
        views = db.execute(f"SELECT view_name, sql FROM system.main.duckdb_views() WHERE {_IN_STORE}").fetchall()
        functions = db.execute(f"""
            SELECT function_name, function_type, parameters, macro_definition, internal
            FROM system.main.duckdb_functions() WHERE internal OR {_IN_STORE}
        """).fetchall()
        macros: dict[str, list[Macro]] = {}
        built_in = set()
        for name, kind, parameters, body, is_built_in in functions:
            if is_built_in:
                built_in.add(name.lower())
            else:
                macros.setdefault(name.lower(), []).append(Macro(kind == "table_macro", parameters, body))
        return cls(
            tables={name.lower(): sql for name, sql in tables},
            views={name.lower(): sql for name, sql in views},
            macros=macros,
            hidden_built_ins=sorted(built_in & macros.keys()),
        )

    def fingerprint(self, names: list[str]) -> str:
        """Hash the definitions of whatever has one of these names, and the names that hide built-in functions."""
        found = []
        for name in names:
            macros = [_form(macro) for macro in self.macros.get(name, [])]
            found.append([_in_order(sql) for sql in (self.tables.get(name, ""), self.views.get(name, ""), *macros)])
        return hashlib.sha256(repr((found, self.hidden_built_ins)).encode()).hexdigest()[:16]

    def free_name(self, name: str) -> str:
        """Find a name under which to keep a user's object that stands in the way."""
        while True:
            name = f"own_{name}"
            if name not in self.tables | self.views | self.macros:
                return name


def clear_the_way(db: DuckDBPyConnection, view_names: list[str], macro_names: list[str]) -> None:
    """Rename a user's macros that hide built-in functions and tables that have a view's name. Drop these macros."""
    contents = Contents.of(db)
    for name in contents.hidden_built_ins:
        for is_table in {macro.is_table for macro in contents.macros[name]}:
            forms = [_form(macro) for macro in contents.macros[name] if macro.is_table == is_table]
            db.execute(f"CREATE MACRO {quoted(contents.free_name(name))} {', '.join(forms)}")
    for name in [*contents.hidden_built_ins, *macro_names]:
        for is_table in {macro.is_table for macro in contents.macros.get(name, [])}:
            db.execute(f"DROP MACRO {'TABLE' if is_table else ''} {quoted(name)}")
    for name in view_names:
        if name in contents.tables:
            db.execute(f"ALTER TABLE {name} RENAME TO {contents.free_name(name)}")


def _form(macro: Macro) -> str:
    return f"({', '.join(map(quoted, macro.parameters))}) AS {'TABLE' if macro.is_table else ''} {macro.body}"


def _in_order(sql: str) -> str:
    """Sort the lists of `* EXCLUDE (...)` and its kin, which DuckDB shuffles whenever it writes the file."""
    lists = [[""]]  # for each bracket that is open, its items so far
    for piece in _PIECE.findall(sql):
        if piece in ("(", "[", "{"):
            lists[-1][-1] += piece
            lists.append([""])
        elif piece in (")", "]", "}") and len(lists) > 1:
            items = [item.strip() for item in lists.pop()]
            if lists[-1][-1].removesuffix("(").endswith(_BEFORE_A_SET):
                items.sort()
            lists[-1][-1] += ",".join(items) + piece
        elif piece == ",":
            lists[-1].append("")
        else:
            lists[-1][-1] += piece
    return ",".join(item for items in lists for item in items)


def columns_of(db: DuckDBPyConnection, relation: str) -> dict[str, str]:
    """Map the name of each column of a table, a view or a subquery to its type."""
    return {name: kind for name, kind, *_ in db.execute(f"DESCRIBE SELECT * FROM {relation}").fetchall()}


def quoted(name: str) -> str:
    """Quote a name for SQL, whatever characters it holds."""
    return '"' + name.replace('"', '""') + '"'
