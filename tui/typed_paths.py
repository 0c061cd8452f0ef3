"""Paths as a user types them, one key at a time."""

import os
from pathlib import Path


def expanded(typed: str) -> Path:
    """Replace a leading ~ with the home folder. Unlike `Path.expanduser`, this leaves an unknown user as typed."""
    return Path(os.path.expanduser(typed))


def folder_of(typed: str) -> str:
    """Return the text up to and including its last slash."""
    return typed[: typed.rfind(os.sep) + 1]


def completions(typed: str) -> list[str]:
    """List the names in the typed folder that begin as typed, an exact match first. Folders end in a slash."""
    folder = folder_of(typed)
    start = typed.removeprefix(folder)
    try:
        names = [
            entry.name + os.sep if entry.is_dir() else entry.name
            for entry in os.scandir(expanded(folder))
            if entry.name.casefold().startswith(start.casefold()) and (start or not entry.name.startswith("."))
        ]
    except OSError:
        return []
    if start in (os.pardir, "~"):
        names.append(start + os.sep)

    def exact_then_files_then_folders(name: str) -> tuple[bool, bool, str]:
        is_exact = name.rstrip(os.sep) == start
        is_folder = name.endswith(os.sep)
        return not is_exact, is_folder, name.casefold()

    return sorted(names, key=exact_then_files_then_folders)
