"""Writing a data file's keys as the flags of a command."""

from collections.abc import Collection, Mapping, Sequence


def flags_for(keys: Mapping[str, str | Sequence[str]]) -> list[str]:
    """Write keys as the arguments that `data_keys` reads back."""
    arguments = []
    for name, value in keys.items():
        if isinstance(value, str):
            value = [value]
        elif name != "missing" and value:  # --missing is repeated, and the other lists are joined
            value = [",".join(map(_quoted, value))]
        arguments += [part for each in value for part in (f"--{name}", each)]
    return arguments


def without_flags(arguments: Sequence[str], names: Collection[str]) -> list[str]:
    """Take these flags out of a command, whether written `--flag value` or `--flag=value`."""
    flags = {f"--{name}" for name in names}
    remaining = []
    rest = iter(arguments)
    for argument in rest:
        if argument in flags:
            next(rest, None)
        elif argument.partition("=")[0] not in flags:
            remaining.append(argument)
    return remaining


def _quoted(column: str) -> str:
    return '"' + column.replace('"', '""') + '"' if "," in column or '"' in column else column
