"""Putting an inference in the store. Only summaries go in, never a row of the data."""

from dataclasses import asdict
from typing import Any

from breakeven.engine.analysis.inference.result import Inference
from breakeven.engine.printable import printable
from breakeven.engine.running.provenance import describe_run
from breakeven.store import reading
from breakeven.store.errors import StoreError, StoreHeld
from breakeven.store.layout import Store
from breakeven.store.writing import publisher, spool


def save(store: Store, name: str, data_key: int, inference: Inference, command: str) -> str | None:
    """Spool an inference and publish it. If its rows must wait in the spool, return the reason.

    `reading.connect` sees them either way.
    """
    reading.make_ready(store)
    run = describe_run(command, workers=1)
    common: dict[str, Any] = asdict(inference) | {"name": name, "run": run["run"], "data_key": int(data_key)}
    common["notes"] = "\n".join(printable(note) for note in inference.notes) or None
    terms = common.pop("terms")
    rows = [common | term | {"place": place} for place, term in enumerate(terms)]
    try:
        spool.append(store, runs=[run], inferences=rows)
    except OSError as error:
        raise StoreError(f"Cannot write to {store.spool}: {error.strerror}. Choose another --store.") from None
    try:
        publisher.publish(store)
    except StoreHeld as error:
        return str(error)
    return None
