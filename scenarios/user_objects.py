"""A user's estimator or function, given as an object: its fingerprint, and the pickle that takes it to a worker.

A pickle cannot serve as a fingerprint, because it holds line numbers, the names of notebook cells and the order of
sets, which differ between sessions. The fingerprint covers what decides a result: parameters, the user's own code with
every value that it refers to, and the versions of the libraries that it names.
"""

import copyreg
import dis
import functools
import hashlib
import io
import pickle
import pkgutil
import sys
import threading
from collections.abc import Iterator
from types import CodeType, FunctionType, GetSetDescriptorType, MappingProxyType, MemberDescriptorType, ModuleType
from typing import Any, NamedTuple

import cloudpickle
import numpy as np
import pandas as pd

from breakeven.scenarios import user_code
from breakeven.scenarios.errors import ScenarioError

# What Python itself keeps in a class or a module: where it was written, and caches that fill as it is used.
_BOOKKEEPING = {
    *("__module__", "__doc__", "__dict__", "__weakref__", "__firstlineno__", "__static_attributes__", "__slotnames__"),
    *("__annotations__", "__annotate_func__", "__annotations_cache__", "__annotate__", "_abc_impl", "__orig_bases__"),
    *("__dataclass_fields__", "__dataclass_params__", "__warningregistry__", "__parameters__"),
    *("__builtins__", "__cached__", "__file__", "__loader__", "__package__", "__path__", "__spec__"),
}
# A worker seeds these. SciPy's distributions and functions such as `numpy.random.normal` hold them, not a copy.
_GLOBAL_GENERATORS = {name: pkgutil.resolve_name(name) for name in ("numpy.random.mtrand:_rand", "random:_inst")}
_CACHED_FUNCTION = type(functools.cache(len))
_pickling = threading.Lock()  # cloudpickle's list of modules to send whole is global


class Packed(NamedTuple):
    """An object as it was at one moment."""

    fingerprint: str
    pickled: bytes


def name_of(thing: Any) -> str:
    """Give the name of a function or a class, or that of an object's class."""
    name = getattr(thing, "__name__", None) or type(thing).__name__
    return name if name.isidentifier() else "function"


def pack(thing: Any) -> Packed:
    """Fingerprint and pickle an object. The user's own modules go into the pickle as this session has them."""
    try:
        fingerprinter = _Fingerprinter()
        fingerprint = fingerprinter.digest(thing).hex()[:16]
        return Packed(fingerprint, _pickled(thing, fingerprinter.own_modules))
    except (TypeError, ValueError, AttributeError, RecursionError, pickle.PicklingError) as error:
        raise ScenarioError(
            f"{name_of(thing)} cannot be sent to a worker process: {error}. Open files, connections and locks inside "
            "its methods, and do not keep them in attributes or global variables."
        ) from None


def _pickled(thing: Any, own_modules: set[str]) -> bytes:
    with _pickling:
        added = [sys.modules[name] for name in own_modules - cloudpickle.list_registry_pickle_by_value()]
        for module in added:
            cloudpickle.register_pickle_by_value(module)
        try:
            pickled = io.BytesIO()
            _Pickler(pickled).dump(thing)
            return pickled.getvalue()
        finally:
            for module in added:
                cloudpickle.unregister_pickle_by_value(module)


def _global_generator(value: Any) -> str | None:
    return next((name for name, generator in _GLOBAL_GENERATORS.items() if value is generator), None)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        name = _global_generator(value)
        return (pkgutil.resolve_name, (name,)) if name else super().reducer_override(value)


class _Fingerprinter:
    def __init__(self) -> None:
        self.own_modules: set[str] = set()
        self._libraries: dict[str, str | None] = {}
        self._open: list[int] = []  # the values that are being described, outermost first
        self._done: dict[int, tuple[Any, bytes]] = {}  # it keeps each value, so that no other can get its id

    def digest(self, value: Any) -> bytes:
        if type(value) in (type(None), type(...), bool, int, float, complex, str):
            return hashlib.sha256(repr(value).encode()).digest()
        if type(value) in (bytes, bytearray):
            return hashlib.sha256(b"bytes " + value).digest()
        if id(value) in self._open:
            return self.digest(f"<the value {len(self._open) - self._open.index(id(value))} levels up>")
        if id(value) not in self._done:
            self._open.append(id(value))
            parts = [self.digest(part) for part in self._parts(value)]
            self._open.pop()
            self._done[id(value)] = value, hashlib.sha256(b"".join(parts)).digest()
        return self._done[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        """Take a value apart into the simpler ones that decide what it does."""
        if type(value) in (list, tuple):
            return [type(value).__name__, *value]
        if type(value) in (dict, MappingProxyType):
            return ["dict", *(part for item in value.items() for part in item)]
        if isinstance(value, set | frozenset):
            return [type(value), *sorted(map(self.digest, value))]
        if type(value) is np.ndarray:
            return [
                "array",
                str(value.dtype),
                value.shape,
                value.tolist() if value.dtype.hasobject else value.tobytes(),
            ]
        if name := _global_generator(value):
            return ["global generator", name]
        if isinstance(value, pd.DataFrame):  # its pickle shows how its columns happen to lie in memory
            return ["frame", value.columns.tolist(), *(column for _, column in value.items())]
        if isinstance(value, pd.Series):
            return ["series", value.name, value.dtype, value.index.to_numpy(), value.to_numpy()]
        if isinstance(value, ModuleType | type | FunctionType | CodeType):
            return self._parts_of_code(value)
        if isinstance(value, staticmethod | classmethod):
            return [type(value), value.__func__]
        if isinstance(value, property):
            return ["property", value.fget, value.fset, value.fdel]
        if isinstance(value, functools.cached_property):
            return ["cached property", value.func]
        if isinstance(value, _CACHED_FUNCTION):
            return ["cached function", value.__wrapped__]
        if isinstance(value, GetSetDescriptorType | MemberDescriptorType):
            return ["attribute", value.__name__]
        return self._parts_as_pickled(value)

    def _parts_as_pickled(self, value: Any) -> list[Any]:
        reduce = copyreg.dispatch_table.get(type(value))
        reduced: Any = reduce(value) if reduce else value.__reduce_ex__(4)
        if isinstance(reduced, str):  # a built-in function, or another thing that pickle finds by its name
            module = getattr(value, "__module__", None) or type(value).__module__
            return ["named", module, reduced, self._library(module)]
        return ["object", *(list(part) if isinstance(part, Iterator) else part for part in reduced)]

    def _parts_of_code(self, value: ModuleType | type | FunctionType | CodeType) -> list[Any]:
        if isinstance(value, CodeType):
            arguments = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount
            names = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
            return ["code", value.co_code, value.co_exceptiontable, value.co_consts, arguments, names]
        if isinstance(value, FunctionType):
            return self._parts_of_function(value)
        if isinstance(value, ModuleType):
            return ["module", value.__name__, self._library(value.__name__) or _attributes(value)]
        library = self._library(value.__module__)
        if library and (value.__module__ == "builtins" or _is_found_by_name(value)):
            return ["class", value.__module__, value.__qualname__, library]
        return ["class", value.__name__, value.__bases__, _attributes(value)]

    def _parts_of_function(self, function: FunctionType) -> list[Any]:
        home = function.__globals__.get("__name__") or "__main__"  # a decorator's wrapper lives with the decorator
        library = self._library(home)
        if self._library(function.__module__ or home) and _is_found_by_name(function):
            return ["function", function.__module__, function.__qualname__, self._library(function.__module__)]
        captured = [cell.cell_contents for cell in function.__closure__ or ()]
        parts = ["function", function.__code__, function.__defaults__, function.__kwdefaults__, captured]
        if library:
            return [*parts, home, library]
        instructions = list(_instructions(function.__code__))
        names = {each.argval for each in instructions if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        used = {name: function.__globals__[name] for name in sorted(names & function.__globals__.keys())}
        imported = {each.argval.partition(".")[0] or home for each in instructions if each.opname == "IMPORT_NAME"}
        return [*parts, _attributes(function), used, [user_code.package_digest(name) for name in sorted(imported)]]

    def _library(self, module: str) -> str | None:
        """Give what identifies the code of an installed module. The user's own module gives None, and is noted."""
        package = module.partition(".")[0]
        if package not in self._libraries:
            self._libraries[package] = user_code.package_digest(package) if user_code.is_library(package) else None
        if self._libraries[package] is None and module != "__main__" and module in sys.modules:
            self.own_modules.add(module)
        return self._libraries[package]


def _attributes(holder: Any) -> dict[str, Any]:
    return {name: value for name, value in sorted(vars(holder).items()) if name not in _BOOKKEEPING}


def _is_found_by_name(thing: type | FunctionType) -> bool:
    found: Any = sys.modules.get(thing.__module__)
    for name in thing.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is thing


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Give the instructions of a function and of the functions and classes that are defined in it."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
