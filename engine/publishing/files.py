"""Writing a report or an export: all of it or none, and never over something that matters."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from duckdb import DuckDBPyConnection

from breakeven.engine.study import library
from breakeven.scenarios.errors import ScenarioError
from breakeven.store.errors import diagnosis
from breakeven.store.layout import Store, sync


@contextmanager
def writing(
    path: Path, store: Store, db: DuckDBPyConnection, *, force: bool, own_mark: bytes | None = None
) -> Iterator[Path]:
    """Give a file to fill, which then takes the place of `path`. One that starts with `own_mark` may be replaced."""
    target = Path(os.path.realpath(os.path.expanduser(path)))
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        _check_is_no_input(path, target, store, db)
        _check_is_free(path, target, force, own_mark)
        partial.touch(exist_ok=False)
        try:
            if target.exists():
                partial.chmod(0o600)  # what it replaces may be private
            yield partial
            sync(partial)
            _check_is_free(path, target, force, own_mark)  # drawing takes a while
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise ScenarioError(f"Cannot write {path}: {diagnosis(error)} Or choose another --output.") from None


def _check_is_no_input(path: Path, target: Path, store: Store, db: DuckDBPyConnection) -> None:
    if _is_same(target, store.path) or target in store.logs or target.is_relative_to(store.folder):
        raise ScenarioError(f"{path} is part of the store, which is never overwritten. Choose another --output.")
    for scenario in library.known_scenarios(db).values() if target.exists() else ():
        if (file := scenario.data.data_file) and _is_same(target, Path(file.path)):
            raise ScenarioError(f"{path} holds the data of {scenario.name}. Choose another --output.")


def _is_same(one: Path, other: Path) -> bool:
    return one == other or (one.exists() and os.access(other, os.F_OK) and one.samefile(other))


def _check_is_free(path: Path, target: Path, force: bool, own_mark: bytes | None) -> None:
    if not target.parent.is_dir():
        raise ScenarioError(f"The folder {target.parent} does not exist. Create it or choose another --output.")
    if not target.exists():
        return
    if not target.is_file():
        raise ScenarioError(f"{path} is not a file. Give --output the name of a file.")
    if force:
        return
    with target.open("rb") as file:
        if not own_mark or file.read(len(own_mark)) != own_mark:
            raise ScenarioError(f"{path} exists. Give --force to replace it, or choose another --output.")
