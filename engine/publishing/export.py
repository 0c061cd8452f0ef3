"""One view, table or figure as a file. The file's suffix says which of them a name means."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from breakeven.engine.analysis.results import Studies, open_studies
from breakeven.engine.exhibits.exhibit import Exhibit
from breakeven.engine.exhibits.registry import every_exhibit
from breakeven.engine.publishing import files
from breakeven.engine.publishing.listing import SUFFIXES, Item, items_of
from breakeven.engine.render import documents
from breakeven.engine.render.parts import Chart
from breakeven.engine.render.text import write_csv
from breakeven.engine.study import library
from breakeven.engine.study.request import check_measure
from breakeven.engine.words import listed, measure_name, some_of
from breakeven.scenarios.errors import ScenarioError, did_you_mean
from breakeven.store import exporting, reading, schema
from breakeven.store.layout import Store

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NARROWEST = 60  # mm
WIDEST = 300


def export(
    store: Store,
    name: str,
    targets: Sequence[str],
    path: Path,
    *,
    measure: str | None = None,
    margin: float | None = None,
    methods: Sequence[str] = (),
    width: float | None = None,
    force: bool = False,
) -> str | None:
    """Write one file, and give its caption if it is a figure. `width` is a figure's, in mm."""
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
            filters = _filters(db, item.name, relations[item.name], targets, measure, margin)
            _write_view(db, exporting.selection(item.name, filters), suffix, partial)
            return None
        if not targets:
            raise ScenarioError(f"Say which scenario or catalog the {kind} is for: engine export {name} TARGET.")
        return _write_exhibit(item, open_studies(db, targets, measure, margin), suffix, partial, width)


def figure(studies: Studies, name: str = "curves", width: float | None = None) -> "Figure":
    """Draw the named exhibit as a matplotlib figure. `width` is in mm."""
    from breakeven.engine.render import figures  # matplotlib takes longer to import than most tables take to write

    return figures.figure_of(_chart(_item(name, "figure", ()), studies), width)


def _write_exhibit(item: Item, studies: Studies, suffix: str, path: Path, width: float | None) -> str | None:
    if item.kind == "figure":
        from breakeven.engine.render import figures

        image = figures.image_of(_chart(item, studies), suffix.removeprefix("."), width)
        path.write_bytes(image.content)
        return image.caption
    exhibit = _exhibit(item, studies)
    if item.kind == "table" and (tables := exhibit.filled_tables(studies)):
        text = documents.markdown(tables) if suffix == ".md" else documents.latex(tables)
    elif item.kind == "text" and (blocks := list(exhibit.text(studies))):
        text = "\n".join(f"{code.title}\n{code.text}\n" for code in blocks)
    else:
        raise _empty(item, studies)
    path.write_bytes(text.encode())
    return None


def _exhibit(item: Item, studies: Studies) -> Exhibit:
    exhibit = next(each for each in every_exhibit() if each.name == item.name)
    if not exhibit.needs.is_met(studies):
        raise ScenarioError(
            f"The {item.kind} {item.name} takes {exhibit.needs.words}. `engine export --list` with your targets shows "
            "what they have."
        )
    return exhibit


def _chart(item: Item, studies: Studies) -> Chart:
    exhibit = _exhibit(item, studies)
    if not exhibit.has_room_for(studies):
        raise ScenarioError(
            f"The figure {item.name} has room for {exhibit.most_charted} scenarios, not {len(studies):,}. Name fewer."
        )
    if chart := exhibit.chart(studies):
        return chart
    raise _empty(item, studies)


def _empty(item: Item, studies: Studies) -> ScenarioError:
    return ScenarioError(
        f"The {item.kind} {item.name} would be empty for {some_of(studies.names)} and {measure_name(studies.measure)}. "
        "Run more of the design, or choose another --measure."
    )


def _item(name: str, kind: str, relations: Collection[str]) -> Item:
    items = [*items_of(every_exhibit()), *(Item("view", relation, "") for relation in relations)]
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
    db: DuckDBPyConnection,
    view: str,
    columns: Sequence[str],
    targets: Sequence[str],
    measure: str | None,
    margin: float | None,
) -> dict[str, Collection[str]]:
    if measure and "measure" not in columns:
        raise ScenarioError(f"{view} has no column `measure`. Leave out --measure.")
    filters: dict[str, Collection[str]] = {"measure": [check_measure(measure.casefold())]} if measure else {}
    if margin is not None and not targets:
        raise ScenarioError("--margin is for a scenario or a catalog. Name one, or leave it out.")
    if not targets:
        return filters
    studies = open_studies(db, targets, measure, margin)
    if view == "inference":
        return filters | {"name": studies.inferences}
    if "scenario" in columns:
        return filters | {"scenario": studies.names}
    if "catalog" not in columns:
        raise ScenarioError(f"{view} has no rows by scenario. Leave out {some_of(targets)}.")
    if partial := [name for name, part in studies.catalogs.items() if not part.is_whole_catalog]:
        raise ScenarioError(f"{view} summarises whole catalogs. Name {some_of(partial)} instead.")
    return filters | {"catalog": list(studies.catalogs)}


def _write_view(db: DuckDBPyConnection, query: str, suffix: str, path: Path) -> None:
    if suffix == ".parquet":
        exporting.write_parquet(db, query, path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, *exporting.stream(db, query))
