"""Writing scenario files: commented examples, and the keys of an existing scenario to vary."""

import os
from pathlib import Path
from typing import Any

import tomli_w

from breakeven.scenarios.catalog import parse_catalog, protocols
from breakeven.scenarios.errors import ScenarioError, did_you_mean
from breakeven.scenarios.keys import keys_of
from breakeven.scenarios.spec import Scenario

TEMPLATES = {file.stem: file for file in sorted((Path(__file__).parent / "templates").glob("*.toml"))}


def template(name: str) -> str:
    """Give the text of a commented example."""
    if name not in TEMPLATES:
        raise ScenarioError(
            f"No template is named {name}.{did_you_mean(name, TEMPLATES)} Choose from {', '.join(TEMPLATES)}."
        )
    return TEMPLATES[name].read_text(encoding="utf-8")


def text_like(scenario: Scenario) -> str:
    """Give the text of a file that makes this scenario again."""
    keys = keys_of(scenario)
    for name, protocol in protocols().items():
        if all(keys.get(key) == value for key, value in protocol.items()):
            keys = {"protocol": name} | {key: value for key, value in keys.items() if key not in protocol}
    return (
        f"# Like {scenario.name}. Change what you want to vary; docs/scenarios.md explains every key.\n{to_toml(keys)}"
    )


def to_toml(keys: dict[str, Any]) -> str:
    """Write keys as TOML, with each list of plain values on one line."""
    lines: list[str] = []
    is_open = False
    for line in tomli_w.dumps(keys).splitlines():
        if is_open and not line.startswith("]"):
            lines[-1] += line.strip() + " "
        elif is_open:
            lines[-1] = lines[-1].removesuffix(", ") + line
        else:
            lines.append(line)
        is_open = not line.startswith("]") if is_open else line.endswith(" = [")
    return "\n".join(lines) + "\n"


def write_new(path: Path, text: str, *, check: bool = True) -> Path:
    """Write a scenario file, never over another. Returns its path, which ends in .toml."""
    path = (
        Path(os.path.expanduser(path))
        if path.suffix.casefold() == ".toml"
        else Path(f"{os.path.expanduser(path)}.toml")
    )
    if check:
        parse_catalog(path, text)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise ScenarioError(f"Cannot write {path}: {error.strerror}. Choose another name.") from None
    return path
