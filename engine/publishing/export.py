"""One view, table or figure as a file. The file's suffix says which of them a name means."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from breakeven.engine.publishing import ademp, files, listing, markup, result_tables
from breakeven.engine.publishing.listing import ITEMS, MOST_PANELS, SUFFIXES, Item
from breakeven.engine.publishing.subject import Subject, subject_of
from breakeven.engine.render.text import Table, write_csv
from breakeven.engine.study import library
from breakeven.engine.study.request import check_measure
from breakeven.engine.words import listed, measure_name, some_of
from breakeven.scenarios.errors import ScenarioError, did_you_mean
from breakeven.store import exporting, reading, schema
from breakeven.store.layout import Store

NARROWEST, WIDEST = 60, 300  # mm
TABLES: dict[str, Callable[[Subject], Iterator[Table]]] = {
    "curves": result_tables.curves,
    "differences": result_tables.differences,
    "sizes_needed": result_tables.sizes_needed,
    "split_summary": result_tables.split_summary,
    "patterns": result_tables.patterns,
    "confusion": result_tables.confusion,
    "answers": result_tables.catalog_answers,
    "levels": result_tables.levels,
    "recovery": result_tables.recovery_rates,
    "found_interactions": result_tables.found_interactions,
    "inference": result_tables.inference,
    "failures": result_tables.failures,
    "design": ademp.design,
    "methods": ademp.methods,
}


def export(
    store: Store,
    name: str,
    targets: Sequence[str],
    path: Path,
    *,
    measure: str | None = None,
    methods: Sequence[str] = (),
    width: float | None = None,
    force: bool = False,
) -> str | None:
    """Returns the caption, if it wrote a figure. `width` is a figure's, in mm."""
    suffix = path.suffix.casefold()
    kind = next((kind for kind, suffixes in SUFFIXES.items() if suffix in suffixes), None)
    if kind is None:
        choices = "; ".join(f"{' '.join(suffixes)} for a {kind}" for kind, suffixes in SUFFIXES.items())
        raise ScenarioError(f"The suffix of {path} names no format. Use {choices}.")
    if width is not None and (kind != "figure" or not NARROWEST <= width <= WIDEST):
        raise ScenarioError(f"--width is for figures, from {NARROWEST} to {WIDEST} mm. Change it or leave it out.")
    with reading.connect(store) as db, files.writing(path, store, db, force=force) as partial:
        library.narrow(db, targets, methods)
        relations = exporting.relations(db)
        item = _item(name, kind, relations)
        if methods and item.name in schema.tables():
            raise ScenarioError(f"--methods narrows studies, and {item.name} is a table of all. Leave it out.")
        if kind == "view":
            query = exporting.selection(item.name, _filters(db, item.name, relations[item.name], targets, measure))
            _write_view(db, query, suffix, partial)
            return None
        if not targets:
            raise ScenarioError(f"Say which scenario or catalog the {kind} is for: engine export {name} TARGET.")
        subject = subject_of(db, targets, measure)
        if not listing.is_stored(item, subject):
            raise ScenarioError(
                f"The {kind} {name} takes {item.needs}. `engine export --list` with your targets shows what they have."
            )
        content, caption = (
            _figure(item, subject, suffix, width) if kind == "figure" else (_text(item, subject, suffix), None)
        )
        if not content:
            raise ScenarioError(
                f"The {kind} {name} would be empty for {some_of(targets)} and {measure_name(subject.measure)}. "
                "Run more of the design, or choose another --measure."
            )
        partial.write_bytes(content)
        return caption


def _item(name: str, kind: str, relations: Collection[str]) -> Item:
    items = [*ITEMS, *(Item("view", relation, "") for relation in relations)]
    namesakes = [item for item in items if item.name == name] or [
        item for item in items if item.name == name.casefold().replace("-", "_")
    ]
    if found := [item for item in namesakes if item.kind == kind]:
        return found[0]
    if namesakes:
        suffixes = [suffix for item in namesakes for suffix in item.suffixes]
        kinds = listed([f"a {item.kind}" for item in namesakes])
        raise ScenarioError(f"{name} is {kinds}, not a {kind}. End the file's name in one of {' '.join(suffixes)}.")
    hint = did_you_mean(name, [item.name for item in items if item.kind == kind])
    raise ScenarioError(f"No {kind} is named {name}.{hint} `engine export --list TARGET` names them.")


def _filters(
    db: DuckDBPyConnection, view: str, columns: Sequence[str], targets: Sequence[str], measure: str | None
) -> dict[str, Collection[str]]:
    if measure and "measure" not in columns:
        raise ScenarioError(f"{view} has no column `measure`. Leave out --measure.")
    filters: dict[str, Collection[str]] = {"measure": [check_measure(measure.casefold())]} if measure else {}
    if not targets:
        return filters
    subject = subject_of(db, targets)
    if view == "inference":
        return filters | {"name": subject.inferences}
    if "scenario" in columns:
        return filters | {"scenario": subject.names}
    if "catalog" not in columns:
        raise ScenarioError(f"{view} has no rows by scenario. Leave out {some_of(targets)}.")
    if partial := [name for name, part in subject.catalogs.items() if not part.is_whole_catalog]:
        raise ScenarioError(f"{view} summarises whole catalogs. Name {some_of(partial)} instead.")
    return filters | {"catalog": list(subject.catalogs)}


def _write_view(db: DuckDBPyConnection, query: str, suffix: str, path: Path) -> None:
    if suffix == ".parquet":
        exporting.write_parquet(db, query, path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, *exporting.stream(db, query))


def _text(item: Item, subject: Subject, suffix: str) -> bytes:
    if item.kind == "text":
        return "\n".join(f"{heading}\n{model}\n" for heading, model in result_tables.models(subject)).encode()
    tables = result_tables.filled(TABLES[item.name], subject)
    return (markup.markdown if suffix == ".md" else markup.latex)(tables).encode() if tables else b""


def _figure(item: Item, subject: Subject, suffix: str, width: float | None) -> tuple[bytes, str | None]:
    if item not in listing.offered(subject):
        raise ScenarioError(
            f"The figure {item.name} has room for {MOST_PANELS} scenarios, not {len(subject.scenarios):,}. Name fewer."
        )
    # matplotlib takes longer to import than most tables take to write.
    from breakeven.engine.publishing import canvas, scenario_figures, setting_figures

    draw = getattr(setting_figures if item.needs == listing.SEVERAL else scenario_figures, item.name)
    image = canvas.render(draw, subject, suffix.removeprefix("."), width)
    return (image.content, image.caption) if image else (b"", None)
