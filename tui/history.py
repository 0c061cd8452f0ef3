"""The queries that a user has run, kept in their own state folder and not beside a store that others may share."""

import json
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

MOST_QUERIES = 200


def _file() -> Path:
    return user_state_path("breakeven") / "queries.json"


def past_queries() -> list[str]:
    """List the remembered queries, the latest first. A missing or damaged file counts as empty."""
    try:
        queries = json.loads(_file().read_bytes())
    except (OSError, ValueError):
        return []
    return [query for query in queries if isinstance(query, str)] if isinstance(queries, list) else []


def remember(query: str) -> None:
    """Put a query at the top of the history, which holds each query once."""
    queries = list(dict.fromkeys([query, *past_queries()]))[:MOST_QUERIES]
    with suppress(OSError):  # a home folder that cannot be written must not stop the query
        _file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = _file().with_suffix(".partial")
        partial.write_text(json.dumps(queries))
        partial.replace(_file())
