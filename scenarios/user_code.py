"""A user's own code, named in a scenario. Finding and fingerprinting it runs none of it."""

import ast
import copy
import hashlib
import importlib
import importlib.util
import inspect
import os
import pickle
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib.machinery import PathFinder
from importlib.metadata import packages_distributions, version
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, NamedTuple
from urllib.parse import quote

from breakeven.scenarios import session
from breakeven.scenarios.base import Spec
from breakeven.scenarios.errors import ScenarioError


class UserCode(Spec):
    """A class or function that a scenario names, or an object that a Python session has lent to it."""

    reference: str  # as written: `package.module:Name`, `package.module.Name`, `file.py:Name` or `<object …>:Name`
    digest: str  # of its source, or of the version of its installed package
    folder: str  # of the scenario file

    def deciding(self) -> list[str]:
        """Give what its results depend on. Moving or renaming a user's file changes none."""
        module, name = _split(self.reference)
        return ["" if module.endswith(".py") else module, name, self.digest]

    @property
    def is_object(self) -> bool:
        """Whether it was given as an object, which only the session that gave it can send to a worker."""
        return session.fingerprint_in(self.reference) is not None


class Bundle(NamedTuple):
    """A user's code on its way to a worker that cannot find it by itself."""

    digest: str
    files: dict[str, bytes]  # by path from the first one's folder
    unpack_in: str | None = None  # a folder that is removed even if the receiving process is killed
    pickled: bytes | None = None  # an object, in place of files


_received: dict[str, tuple[TemporaryDirectory[str], Path]] = {}
_received_objects: dict[str, bytes] = {}


def find(reference: str, folder: str) -> UserCode:
    """Find and fingerprint the code that a reference names, without importing it."""
    digest = session.fingerprint_in(reference) or _digest(reference, Path(folder))
    return UserCode(reference=reference, digest=digest, folder=folder)


def from_anywhere(reference: str, folder: str) -> str:
    """Write the reference as a scenario file in another folder would have to."""
    module, name = _split(reference)
    file = _beside(module, Path(folder))
    return f"{file}:{name}" if file else reference


@cache
def load(code: UserCode) -> Any:
    """Import it. This runs the user's code."""
    if code.is_object:
        return _load_object(code)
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


def _load_object(code: UserCode) -> Any:
    """An estimator that is already built is turned into a function that makes copies of it."""
    pickled = _received_objects.get(code.digest) or session.borrow(code.digest)
    try:
        thing = pickle.loads(pickled)
    except Exception as error:  # the user's code may raise anything
        raise ScenarioError(f"{code.reference} cannot be unpickled in a worker: {error!r}. Mend it.") from None
    is_built = hasattr(thing, "fit") and not inspect.isclass(thing)
    return partial(_copy_with, thing) if is_built else thing


def _copy_with(template: Any, /, **params: Any) -> Any:
    model = copy.deepcopy(template)
    if params:
        model.set_params(**params)
    return model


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


def bundle(code: UserCode) -> Bundle | None:
    """Pack the code for a worker that does not have it. An installed package needs no packing, and gives None."""
    if code.is_object:
        return Bundle(code.digest, {}, pickled=session.borrow(code.digest))
    return _bundle_files(code)


@cache
def _bundle_files(code: UserCode) -> Bundle | None:
    file = _beside(_split(code.reference)[0], Path(code.folder))
    if file is None:
        return None
    _check_unchanged(code)
    files = [each for each in _with_imports(file, file.parent, set()) if each.is_relative_to(file.parent)]
    return Bundle(code.digest, {str(each.relative_to(file.parent)): each.read_bytes() for each in files})


def receive(sent: Bundle) -> None:
    """Unpack a bundle, so that `load` finds its code in this process."""
    if sent.pickled is not None:
        _received_objects[sent.digest] = sent.pickled
    elif sent.digest not in _received:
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


def is_library(package: str) -> bool:
    """Say whether an imported package is part of Python or installed, and so is not the user's own."""
    if package == "__main__":
        return False
    place = Path(getattr(sys.modules.get(package), "__file__", None) or "")
    return package in sys.stdlib_module_names or package in _distributions() or _is_among_installed(place)


def package_digest(package: str) -> str:
    """Give a hash of a package's version or, if it is under development, of its source."""
    if package in sys.stdlib_module_names:
        return "standard library"
    if package in sys.modules and getattr(sys.modules[package], "__spec__", None) is None:
        return "made at run time"  # compiled libraries register such modules
    spec = importlib.util.find_spec(package)
    if spec is None:
        return "not installed"  # code may try an import and do without it
    if spec.origin and spec.origin.endswith(f"{package}.py") and not is_library(package):
        return _hash(_sources(Path(spec.origin)))
    return _hash(_installed(package, package))


def _is_among_installed(place: Path) -> bool:
    return bool({"site-packages", "dist-packages"} & set(place.parts))


def _installed(package: str, reference: str) -> list[bytes]:
    found = PathFinder.find_spec(package) or (importlib.util.find_spec(package) if package.isidentifier() else None)
    if found is None:
        raise ScenarioError(f"{reference}: {package} is neither installed nor beside the scenario file. Install it.")
    places = [Path(place) for place in found.submodule_search_locations or [found.origin or ""]]
    if _is_among_installed(places[0]) and (names := _distributions().get(package)):
        return [version(name).encode() for name in sorted(set(names))]
    files: list[Path] = []
    for place in places:
        files += sorted(place.rglob("*.py")) if place.is_dir() else [place]
    return [file.read_bytes() for file in files if file.is_file()]  # a package under development


@cache
def _distributions() -> Any:
    return packages_distributions()


def _with_imports(file: Path, root: Path, seen: set[Path]) -> Iterator[Path]:
    """Yield the file, and the files in or below its folder that it imports."""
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
    """Give the name by which any process on this machine can import the file as it is now."""
    path = quote(os.fsencode(file.absolute())).replace(".", "%2E")
    return f"breakeven.scenarios.user_modules.{_hash(_sources(file))}_{path}"


def execute(module: ModuleType) -> None:
    """Run a user's file. While it loads, its neighbours can be imported by name, after all other modules."""
    file = Path(str(module.__file__))
    before = set(sys.modules)
    sys.dont_write_bytecode = True  # cached bytecode can miss a quick edit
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
