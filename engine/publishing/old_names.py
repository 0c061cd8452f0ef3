"""The names that api/results.py still uses."""

# SWEEP: use exhibits.answer.headline(study) and publishing.export.figure(studies, name, width), and remove this file

from functools import partial
from types import SimpleNamespace
from typing import Any

from breakeven.engine.analysis.results import Studies, StudyResults, open_studies
from breakeven.engine.exhibits.registry import every_exhibit
from breakeven.engine.publishing.export import figure
from breakeven.engine.publishing.listing import items_of

subject_of = open_studies


def answer_of(db: Any, name: str, measure: str) -> StudyResults:
    return open_studies(db, [name], measure)[0]


def _offered(studies: Studies) -> list[SimpleNamespace]:
    items = items_of([each for each in every_exhibit() if each.needs.is_met(studies)])
    return [SimpleNamespace(name=item.name, kind=item.kind, needs=None) for item in items]


def _draw(name: str, studies: Studies, width: float | None) -> SimpleNamespace:
    return SimpleNamespace(figure=figure(studies, name, width))


canvas = SimpleNamespace(_settings=dict)
listing = SimpleNamespace(offered=_offered, SEVERAL=None)
scenario_figures = setting_figures = SimpleNamespace(**{e.name: partial(_draw, e.name) for e in every_exhibit()})
