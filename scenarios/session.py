"""What a Python session lends to a run: its data frames and its objects, which stay in memory.

A scenario names such a thing by a token that holds its fingerprint, such as `<frame 1a2b…>`. Only the token is stored
or queued. So no row reaches the disk, and no store holds anything that could be unpickled.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from breakeven.scenarios.errors import ScenarioError


class Loan(NamedTuple):
    """The columns of a frame, or the pickle of an object."""

    kind: Literal["frame", "object"]
    fingerprint: str
    thing: Any


_TOKEN = re.compile(r"<(?:frame|object) ([0-9a-f]{16,64})>")
_lent: dict[str, Any] = {}  # by fingerprint
_borrowers = Counter[str]()
_changing = threading.Lock()


@contextmanager
def lending(loan: Loan) -> Iterator[str]:
    """Keep a thing at hand for as long as the block lasts, and give its token."""
    kind, fingerprint, thing = loan
    with _changing:
        _lent.setdefault(fingerprint, thing)
        _borrowers[fingerprint] += 1
    try:
        yield f"<{kind} {fingerprint}>"
    finally:
        with _changing:
            _borrowers[fingerprint] -= 1
            if not _borrowers[fingerprint]:
                del _lent[fingerprint], _borrowers[fingerprint]


def fingerprints_in(text: str) -> list[str]:
    """Give the fingerprints of all tokens in a text, such as a path or a scenario's JSON."""
    return _TOKEN.findall(text)


def fingerprint_in(text: str) -> str | None:
    """Give the fingerprint of the token in a path or a reference, or None if it is an ordinary one."""
    return next(iter(fingerprints_in(text)), None)


def is_lent(fingerprint: str) -> bool:
    """Say whether this process has the thing at hand."""
    return fingerprint in _lent


def borrow(fingerprint: str) -> Any:
    """Give the thing, or raise a ScenarioError if this process does not have it."""
    if not is_lent(fingerprint):
        raise ScenarioError(
            "This study was run from Python on a data frame or an object, and those are never stored. To make fits, "
            "call breakeven.run with them again."
        )
    return _lent[fingerprint]
