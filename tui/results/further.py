"""The tab of an exhibit that has no view of its own: its chart, its tables and its text."""

from collections.abc import Iterator

from rich.text import Text

from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits.exhibit import Exhibit
from breakeven.engine.render.terminal import chart_texts, code_text, table_texts
from breakeven.engine.words import capital
from breakeven.tui.results.shown import Shown
from breakeven.tui.results.written import Written
from breakeven.tui.widgets.document import Part

CHART_HEIGHT = 16


def view_of(exhibit: Exhibit) -> type[Written]:
    """Make the view that shows an exhibit."""

    class Further(Written):
        TITLE = capital(exhibit.name.replace("_", " "))

        def studies_in(self, shown: Shown) -> list[StudyResults]:
            return [study for study in shown.findings if (study.name, exhibit.name) in shown.further]

        def parts(self, study: StudyResults, shown: Shown) -> Iterator[Part]:
            if study.db is None:
                return
            alone = Studies(study.db, [study.scenario], study.measure)
            if chart := exhibit.chart(alone):
                yield lambda width, _: Text("\n").join(chart_texts(chart, shown.styles, width, CHART_HEIGHT))
            for table in exhibit.tables(alone):
                yield from table_texts(table)
            yield from map(code_text, exhibit.text(alone))

    return Further
