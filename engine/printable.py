"""Users' text, made safe to print."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters, so that a name cannot steer a terminal or break a line."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
