"""Users' files are imported as modules of this package, under names that say where they are.

Pickle sends a class to another process as the name of its module. With these names, a process that an estimator
starts can import the user's file too.
"""

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote

from breakeven.scenarios import user_code


class _UserFiles(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        package, _, module = name.rpartition(".")
        if package != __name__:
            return None
        file = Path(unquote(module.partition("_")[2], errors="surrogateescape"))
        if user_code.module_name(file) != name:
            raise ImportError(f"{file.name} was edited during the run")
        spec = ModuleSpec(name, self, origin=str(file))
        spec.has_location = True
        return spec

    def exec_module(self, module: ModuleType) -> None:
        user_code.execute(module)


sys.meta_path.append(_UserFiles())
