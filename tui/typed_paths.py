"""Paths as a user types them, one key at a time."""

import os
from pathlib import Path


def expanded(typed: str) -> Path:
    return Path(os.path.expanduser(typed))


def folder_of(typed: str) -> str:
    """Up to the last slash, which is kept."""
    return typed[: typed.rfind(os.sep) + 1]


def completions(typed: str) -> list[str]:
    """The names in the typed folder that begin as typed, with an exact match first. Folders end in a slash."""
    start = typed.removeprefix(folder := folder_of(typed))
    try:
        names = [
            entry.name + os.sep * entry.is_dir()
            for entry in os.scandir(expanded(folder))
            if entry.name.casefold().startswith(start.casefold()) and (start or not entry.name.startswith("."))
        ]
    except OSError:
        return []
    names += [start + os.sep] * (start in (os.pardir, "~"))
    return sorted(names, key=lambda name: (name.rstrip(os.sep) != start, name.endswith(os.sep), name.casefold()))
