"""What an exhibit is, and the conditions under which the usual ones apply."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from breakeven.engine.analysis.results import Studies
from breakeven.engine.render.parts import Chart, Code, Table

MOST_PANELS = 40
SIZE_LABEL = "Training size (log scale)"
FAMILY_KEY = "Regression has solid lines and filled markers, machine learning dashed lines and open markers."


class Need(NamedTuple):
    """What must be stored for an exhibit to apply. The words complete "This table takes…"."""

    words: str
    is_met: Callable[[Studies], bool]


def _races(studies: Studies, fewest_sizes: int = 1) -> int:
    """Count the studies that have fits of both families."""
    races = [study for study in studies if {"regression", "ml"} <= {row.family for row in study.methods}]
    return sum(len(study.sizes) >= fewest_sizes for study in races)


def whole_catalogs(studies: Studies) -> list[Studies]:
    """Find the catalogs of several scenarios whose stored scenarios are all among the studies."""
    return [part for part in studies.catalogs.values() if len(part) > 1 and part.is_whole_catalog]


FITS = Need("fits", lambda studies: len(studies) > 0)
BOTH_FAMILIES = Need("fits of both regression and machine learning", lambda studies: _races(studies) > 0)
BOTH_CURVES = Need(f"{BOTH_FAMILIES.words} at two sizes or more", lambda studies: _races(studies, 2) > 0)
SEVERAL = Need("several scenarios with both regression and machine learning", lambda studies: _races(studies) > 1)
CATALOG = Need(
    "all stored scenarios of a catalog of several, with both regression and machine learning",
    lambda studies: any(_races(part) > 1 for part in whole_catalogs(studies)),
)
CATALOG_CURVES = Need(
    f"{CATALOG.words} at two sizes or more",
    lambda studies: any(_races(part, 2) > 0 for part in whole_catalogs(studies)),
)
TREES = Need("fits of cart, ctree or c_logic", lambda studies: bool(studies.having_rows("found_fits")))


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    """One thing that is shown, as any of a chart, tables and text. Each has a line for `engine export --list`."""

    name: str
    needs: Need = FITS
    chart: Callable[[Studies], Chart | None] = lambda _: None
    about_chart: str = ""
    tables: Callable[[Studies], Iterable[Table]] = lambda _: ()
    about_tables: str = ""
    text: Callable[[Studies], Iterable[Code]] = lambda _: ()
    about_text: str = ""
    most_charted: int | None = MOST_PANELS  # studies; None if they share their panels

    def filled_tables(self, studies: Studies) -> list[Table]:
        """Give the tables that have rows."""
        return [table for table in self.tables(studies) if table.rows]

    def has_room_for(self, studies: Studies) -> bool:
        """Say whether the chart can show this many studies."""
        return self.most_charted is None or len(studies) <= self.most_charted


def families_of(studies: Studies) -> dict[str, str]:
    """Give each method's family, for all methods of the studies."""
    return {row.method: row.family for study in studies for row in study.methods}


def short_name(studies: Studies, name: str) -> str:
    """Name a study, among several of one sweep by its factors alone."""
    bases = {each.name.partition(":")[0] if each.factors else None for each in studies.scenarios}
    is_one_sweep = len(studies) > 1 and len(bases) == 1 and None not in bases
    return name.partition(":")[2].replace(",", ", ") if is_one_sweep else name


def which(studies: Studies, names: Sequence[str]) -> str:
    """Name some of the studies, in few words where that loses nothing."""
    if set(names) == set(studies.names):
        return "all"
    whole = {name: part for name, part in studies.catalogs.items() if len(part) > 1 and set(part.names) <= set(names)}
    covered = {name for part in whole.values() for name in part.names}
    return "; ".join([*(f"all from {name}" for name in whole), *(name for name in names if name not in covered)])


def size_by_method(title: str, cells: dict[tuple[int, str], str], note: str, missing: str = "") -> Table:
    """Lay out cells with sizes down and methods across."""
    methods = list(dict.fromkeys(method for _, method in cells))
    sizes = sorted({n for n, _ in cells})
    return Table(title, ["n", *methods], [[n, *(cells.get((n, m), missing) for m in methods)] for n in sizes], note)
