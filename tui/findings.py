"""One scenario's results for one measure, as the screens show them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from duckdb import DuckDBPyConnection

from breakeven.engine.methods import METHODS
from breakeven.engine.render import chart
from breakeven.engine.study.stored import as_stored, scenario_of
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.spec import Scenario
from breakeven.store import browsing
from breakeven.store import old_queries as queries
from breakeven.store.old_queries import Ceiling, Lead, Point

CEILING = chart.Style("reference", 71, " ")
_SEEKERS = ("cart", "ctree", "c_logic")  # as in the view found_fits
_FAMILY_ORDER = ("regression", "ml", "baseline")


@dataclass(frozen=True)
class Findings:
    scenario: Scenario
    measure: str
    points: Sequence[Point] = field(default=(), repr=False)
    leads: Sequence[Lead] = field(default=(), repr=False)
    ceiling: Ceiling | None = None

    def lines(self, styles: dict[str, chart.Style], *, bands: bool = False, ceiling: bool = True) -> list[chart.Line]:
        lines = chart.curve_lines(self.points, styles, bands=bands)
        if lines and ceiling and self.ceiling and chart.is_drawable(self.ceiling.mean):
            sizes = [point.n for point in self.points]
            lines.append(chart.Line("ceiling", CEILING, (min(sizes), max(sizes)), [self.ceiling.mean] * 2))
        return lines

    def leaders(self, styles: dict[str, chart.Style]) -> dict[int, chart.Style]:
        return {lead.n: styles[lead.best_ml if lead.leader == "ml" else lead.best_regression] for lead in self.leads}

    def nearest_size(self, n: int) -> int:
        return min((point.n for point in self.points), key=lambda size: abs(size - n))

    @property
    def families(self) -> set[str]:
        """Of the methods that have results or will have, so that tabs do not come and go as a run fills in."""
        designed = {METHODS[name].family for name in self._learners if name in METHODS}
        return {point.family for point in self.points} | designed

    @property
    def is_race(self) -> bool:
        return {"regression", "ml"} <= self.families

    @property
    def has_one_size(self) -> bool:
        return len({*self.scenario.design.sizes, *(point.n for point in self.points)}) == 1

    @property
    def is_real(self) -> bool:
        return isinstance(self.scenario.data, RealData)

    @property
    def seeks_interactions(self) -> bool:
        return not self._learners.isdisjoint(_SEEKERS)

    @property
    def _learners(self) -> set[str]:
        names = {*self.scenario.design.methods, *(point.method for point in self.points)}
        return {self.scenario.settings.get(name, {}).get("method") or name for name in names}


def read_findings(db: DuckDBPyConnection | None, scenario: Scenario, measure: str, *, is_own: bool) -> Findings:
    """A scenario from one of the user's files has no results if an edit since its last run would change them.

    Any other scenario is shown as the store defines it now.
    """
    if db is None:
        return Findings(scenario, measure)
    if not is_own and (definition := queries.definitions(db).get(scenario.name)):
        scenario = scenario_of(definition)
    stored = as_stored(db, [scenario]).get(scenario.name)
    if stored is None:
        return Findings(scenario, measure)
    points, leads = browsing.curves_and_leads(db, scenario.name, measure)
    return Findings(stored, measure, points, leads, queries.ceiling(db, scenario.name, measure) if points else None)


def styles_of(shown: Sequence[Findings]) -> dict[str, chart.Style]:
    """For the methods that have results, by family.

    Styles are dealt out over the whole design first, so that a method keeps its own as a run fills in.
    """
    found = {point.method: point.family for findings in shown for point in findings.points}
    if not found:
        return {}
    designed: dict[str, str] = {
        name: METHODS[name].family for name in shown[0].scenario.design.methods if name in METHODS
    }
    styles = chart.styles_for(designed | found)
    names = sorted((name for name in styles if name in found), key=lambda name: _FAMILY_ORDER.index(found[name]))
    return {name: styles[name] for name in names}
