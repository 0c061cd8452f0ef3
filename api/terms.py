"""The engine words its advice for the command line. This rewords it for Python: `--exclude x` is `exclude=["x"]`."""

import json
import re
from collections.abc import Mapping, Sequence

from breakeven.scenarios.tables.model import TableOptions

_LISTS = {name for name, field in TableOptions.model_fields.items() if field.default == ()}
_OPTIONS = {
    *TableOptions.model_fields,
    *("name", "methods", "sizes", "seeds", "replications", "threshold", "precision", "most-seeds", "retry-failed"),
    *("workers", "memory", "scheduler", "store", "measure", "margin", "width"),
}
_PHRASES = {
    "`engine run E-21`": 'breakeven.run("E-21")',
    "`engine run --methods`": "breakeven.run(…, methods=[…])",
    "`engine run`": "breakeven.run",
    "`engine export --list` with your targets": "study.exports",
    "`engine export --list TARGET`": "study.exports",
    "`engine export`": "study.export",
    "--output": "path",
    "--force": "force=True",
    "--retry-failed": "retry_failed=True",
    "the same command": "the same call",
    "Run the command again": "Call it again",
}
_FRAME_PATH = re.compile(r"/<frame \w+>/frame")
# The messages give a flag its value in quotes, or as one of a few bare words.
_FLAG = re.compile(
    r"""`engine [^`]*`  # another command, which keeps its flags
    | (?<![\w-])--(?P<name>[a-z]+(?:-[a-z]+)*)
      (?:\ (?P<value>"[^"]*" | '[^']*' | [.,](?=\s|$) | (?:off|cp1252|COLUMN)\b | \d+(?:[,-]\d+)*\b))?
      (?P<is_subject>(?=:|\ cannot\ |\ is\ for\ |\ must\ |\ names\ |\ needs\ |\ narrows\ ))?""",
    re.VERBOSE,
)


def in_python_terms(text: str) -> str:
    """Write the flags and commands in a message as keyword arguments and functions."""
    for phrase, replacement in _PHRASES.items():
        text = text.replace(phrase, replacement)
    text = _FRAME_PATH.sub("the frame", text)
    return _FLAG.sub(_as_keyword, text)


def keywords(values: Mapping[str, str | Sequence[str]]) -> str:
    """Write text and lists of text as keyword arguments that can be pasted into a call."""
    return ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in values.items())


def _as_keyword(flag: re.Match[str]) -> str:
    if flag["name"] not in _OPTIONS:
        return flag[0]
    name = flag["name"].replace("-", "_")
    value = flag["value"]
    if value is None and flag["is_subject"] is not None:
        return name
    if value is None:
        return f"{name}=[…]" if name in _LISTS else f"{name}=…"
    if name == "seeds":  # they are advised from 1 up, so the last is the count
        return f"seeds={re.split('[,-]', value)[-1]}"
    if name == "replications":
        return f"replications={value}"
    if value[0] in "\"'":
        value = value[1:-1]
    return keywords({name: [value] if name in _LISTS else value})
