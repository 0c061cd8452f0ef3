"""Reading the results that the screens draw first: a study's curves, its leaders and its ceiling."""

from collections.abc import Mapping

from duckdb import DuckDBPyConnection

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.exhibits import curves
from breakeven.engine.render import chart
from breakeven.engine.render.parts import Mark, Rule
from breakeven.engine.study.stored import as_stored, scenario_of
from breakeven.scenarios.spec import Scenario
from breakeven.store import queries


def read_findings(db: DuckDBPyConnection | None, scenario: Scenario, measure: str, *, is_own: bool) -> StudyResults:
    """Read a study's curves, leads and ceiling. Any other view is to be read in a thread, with `through`.

    A scenario from one of the user's files has no results if an edit since its last run would change them. Any other
    scenario is shown as the store defines it now.
    """
    if db and not is_own and (definition := queries.definitions(db).get(scenario.name)):
        scenario = scenario_of(definition)
    stored = as_stored(db, [scenario]).get(scenario.name)
    if stored is None:
        return StudyResults(None, scenario, measure)
    study = StudyResults(db, stored, measure)
    study.load(queries.curves, queries.leads, queries.ceilings)
    return study


def curve_lines(
    study: StudyResults, styles: Mapping[str, chart.Style], *, bands: bool = False, ceiling: bool = True
) -> list[chart.Line]:
    """Give the lines of the methods that have a style, in the order of the styles, and then the ceiling."""
    series = {line.name: line for line in curves.series(study)}
    marks: list[Mark] = [series[name] for name in styles if name in series]
    if ceiling and study.ceiling:
        marks.append(Rule(study.ceiling.mean, "ceiling"))
    return chart.lines_of(marks, styles, bands=bands)


def leaders(study: StudyResults, styles: Mapping[str, chart.Style]) -> dict[int, chart.Style]:
    """Give the style of the best method at each size."""
    return {lead.n: styles[lead.best] for lead in study.leads}
