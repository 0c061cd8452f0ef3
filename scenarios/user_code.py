"""A user's own code, named in a scenario file. Finding and fingerprinting it runs none of it."""

import ast
import hashlib
import importlib
import importlib.util
import inspect
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import packages_distributions, version
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, NamedTuple
from urllib.parse import quote

from breakeven.scenarios.base import Spec
from breakeven.scenarios.errors import ScenarioError


class UserCode(Spec):
    reference: str  # as written: `package.module:Name`, `package.module.Name` or `file.py:Name`
    digest: str  # of its source, or of the version of its installed package
    folder: str  # of the scenario file

    def deciding(self) -> list[str]:
        """Moving or renaming a user's file changes no result."""
        module, name = _split(self.reference)
        return ["" if module.endswith(".py") else module, name, self.digest]


class Bundle(NamedTuple):
    digest: str
    files: dict[str, bytes]  # by path from the first one's folder
    unpack_in: str | None = None  # a folder that is removed even if the receiving process is killed


_received: dict[str, tuple[TemporaryDirectory[str], Path]] = {}


def find(reference: str, folder: str) -> UserCode:
    return UserCode(reference=reference, digest=_digest(reference, Path(folder)), folder=folder)


def from_anywhere(reference: str, folder: str) -> str:
    """The reference as a scenario file in another folder would have to write it."""
    module, name = _split(reference)
    file = _beside(module, Path(folder))
    return f"{file}:{name}" if file else reference


@cache
def load(code: UserCode) -> Any:
    """Import it. This runs the user's code."""
    module, name = _split(code.reference)
    sent = _received.get(code.digest)
    if not sent:
        _check_unchanged(code)
    try:
        file = sent[1] if sent else _beside(module, Path(code.folder))
        with forks_end_here():
            return getattr(importlib.import_module(module_name(file) if file else module), name)
    except (Exception, SystemExit) as error:  # the user's code may raise anything
        raise ScenarioError(f"{code.reference} cannot be imported: {error!r}. Mend it and run again.") from None


@contextmanager
def forks_end_here() -> Iterator[None]:
    """A process that a user's code forks exits where it leaves that code, as it would at the end of a script."""
    parent = os.getpid()
    exit_code = 0
    try:
        yield
    except BaseException as error:
        if os.getpid() == parent:
            raise
        if isinstance(error, SystemExit) and isinstance(error.code, int | None):
            exit_code = error.code or 0
        else:
            exit_code = 1
            traceback.print_exc()
    finally:
        if os.getpid() != parent:
            os._exit(exit_code)


@cache
def bundle(code: UserCode) -> Bundle | None:
    """The files, for a machine that does not have them. None for an installed package."""
    file = _beside(_split(code.reference)[0], Path(code.folder))
    if file is None:
        return None
    _check_unchanged(code)
    files = [each for each in _with_imports(file, file.parent, set()) if each.is_relative_to(file.parent)]
    return Bundle(code.digest, {str(each.relative_to(file.parent)): each.read_bytes() for each in files})


def receive(sent: Bundle) -> None:
    if sent.digest not in _received:
        folder = TemporaryDirectory(prefix="breakeven-", dir=sent.unpack_in)
        for name, source in sent.files.items():
            (file := Path(folder.name) / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(source)
        _received[sent.digest] = folder, Path(folder.name) / next(iter(sent.files))


def _check_unchanged(code: UserCode) -> None:
    if _digest(code.reference, Path(code.folder)) != code.digest:
        raise ScenarioError(f"{code.reference} was edited after the run was planned. Start the run again.")


def _split(reference: str) -> tuple[str, str]:
    module, _, name = reference.rpartition(":" if ":" in reference else ".")
    if not module or not name.isidentifier() or name == "py":
        raise ScenarioError(
            f"{reference} does not name a class or function. Write package.module:Name or file.py:Name."
        )
    return module, name


def _beside(module: str, folder: Path) -> Path | None:
    if module.endswith(".py"):
        if not (folder / module).is_file():
            raise ScenarioError(f"There is no file {folder / module}. Give its path from the scenario file.")
        return folder / module
    stem = folder.joinpath(*module.split("."))
    return next((file for file in (Path(f"{stem}.py"), stem / "__init__.py") if file.is_file()), None)


def _digest(reference: str, folder: Path) -> str:
    module, _ = _split(reference)
    file = _beside(module, folder)
    return _hash(_sources(file) if file else _installed(module.partition(".")[0], reference))


def _sources(file: Path) -> list[bytes]:
    return [source.read_bytes() for source in _with_imports(file, file.parent, set())]


def _hash(parts: list[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def _installed(package: str, reference: str) -> list[bytes]:
    found = PathFinder.find_spec(package) or (importlib.util.find_spec(package) if package.isidentifier() else None)
    if found is None:
        raise ScenarioError(f"{reference}: {package} is neither installed nor beside the scenario file. Install it.")
    places = [Path(place) for place in found.submodule_search_locations or [found.origin or ""]]
    if {"site-packages", "dist-packages"} & set(places[0].parts) and (names := _distributions().get(package)):
        return [version(name).encode() for name in sorted(set(names))]
    files = [file for place in places for file in (sorted(place.rglob("*.py")) if place.is_dir() else [place])]
    return [file.read_bytes() for file in files if file.is_file()]  # a package under development


@cache
def _distributions() -> Any:
    return packages_distributions()


def _with_imports(file: Path, root: Path, seen: set[Path]) -> Iterator[Path]:
    """The file, and the files in or below its folder that it imports."""
    if file in seen:
        return
    seen.add(file)
    yield file
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError) as error:
        raise ScenarioError(f"{file} is not valid Python: {error}. Correct it there.") from None
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
            base = file.parents[node.level - 1] if isinstance(node, ast.ImportFrom) and node.level else root
            for parts in ((prefix + alias.name).split(".") for alias in node.names):
                for name in (".".join(parts[:end]) for end in range(1, len(parts) + 1)):
                    if not name.endswith(".py") and (imported := _beside(name, base)):
                        yield from _with_imports(imported, root, seen)


def module_name(file: Path) -> str:
    """The name by which any process on this machine can import the file as it is now."""
    path = quote(os.fsencode(file.absolute())).replace(".", "%2E")
    return f"breakeven.scenarios.user_modules.{_hash(_sources(file))}_{path}"


def execute(module: ModuleType) -> None:
    """Run a user's file. While it loads, its neighbours can be imported by name, after all other modules."""
    file = Path(str(module.__file__))
    before, sys.dont_write_bytecode = set(sys.modules), True  # cached bytecode can miss a quick edit
    neighbours = {str(each) for each in _with_imports(file, file.parent, set())}
    sys.path.append(str(file.parent))
    try:
        exec(compile(file.read_bytes(), file, "exec"), module.__dict__)
    finally:
        sys.path.remove(str(file.parent))
        for name in set(sys.modules) - before:
            if getattr(sys.modules[name], "__file__", None) in neighbours:
                _rename(name, f"{module.__name__}.{name.replace('.', '/')}")


def _rename(old: str, new: str) -> None:
    """Another folder may have a file of the old name. Pickle must still find this one's classes and functions."""
    neighbour = sys.modules[new] = sys.modules.pop(old)
    for value in vars(neighbour).values():
        if (inspect.isclass(value) or inspect.isfunction(value)) and value.__module__ == old:
            value.__module__ = new
