"""`engine report` and `engine export`."""

from collections.abc import Sequence
from pathlib import Path

from breakeven.engine.printable import printable
from breakeven.engine.publishing import export as exports
from breakeven.engine.publishing.listing import exportable
from breakeven.engine.render.text import table_lines
from breakeven.engine.study.request import parse_methods
from breakeven.scenarios.errors import ScenarioError
from breakeven.store import reading
from breakeven.store.layout import Store


def report(
    store: Store,
    targets: Sequence[str],
    output: Path | None,
    measure: str | None,
    methods: str | None,
    *,
    margin: float | None,
    force: bool,
) -> None:
    """Write the targets' HTML report, and say where it went."""
    from breakeven.engine.publishing.report import write_report  # this brings in matplotlib

    path = write_report(
        store, targets, output, measure=measure, margin=margin, methods=parse_methods(methods), force=force
    )
    print(printable(f"Wrote {path}."))


def export(
    store: Store,
    words: Sequence[str],
    output: Path | None,
    measure: str | None,
    methods: str | None,
    width: float | None,
    *,
    margin: float | None,
    force: bool,
) -> None:
    """Write what the first word names, for the targets that follow it, and print any caption."""
    if not words or output is None:
        raise ScenarioError(
            "Say what to export and where, as in `engine export curves E-21 --output curves.pdf`, or give --list."
        )
    caption = exports.export(
        store,
        words[0],
        words[1:],
        output,
        measure=measure,
        margin=margin,
        methods=parse_methods(methods),
        width=width,
        force=force,
    )
    print(printable(f"Wrote {output}."))
    if caption:
        print(f"Caption: {caption}")


def list_exports(store: Store, targets: Sequence[str]) -> None:
    """Print what can be exported for the targets, with the suffixes that each item takes."""
    with reading.connect(store) as db:
        rows = [(item.name, " ".join(item.suffixes), item.about) for item in exportable(db, targets)]
    print("\n".join(table_lines(["name", "as", "what it is"], rows)))
    if not targets:
        print("Name a scenario or catalog to see its figures and tables too.")
