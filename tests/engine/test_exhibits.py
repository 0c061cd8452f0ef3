"""The registry of exhibits: one line there is all that a new one needs."""

import subprocess
import sys

import pytest

from breakeven.engine.analysis.results import open_studies
from breakeven.engine.exhibits import registry
from breakeven.engine.exhibits.curves import method_styles
from breakeven.engine.exhibits.exhibit import Exhibit, families_of
from breakeven.engine.methods import METHODS
from breakeven.engine.publishing import summary
from breakeven.engine.publishing.export import export, figure
from breakeven.engine.publishing.listing import exportable
from breakeven.engine.publishing.report import page
from breakeven.engine.render.parts import Chart, Panel, Series, Table
from breakeven.scenarios.catalog import resolve
from breakeven.store import queries, reading

NAMES = ("lasso", "logistic", "random_forest")


def chart(studies):
    lines = [Series("lasso", [1, 2], [3, 4])]
    return Chart([Panel([], lines)], "A new caption.", "across", "up", families_of(studies))


NEW = Exhibit(
    name="new_thing",
    chart=chart,
    about_chart="A new figure",
    tables=lambda studies: [Table("A new table", ["n"], [[n] for n in studies[0].sizes])],
    about_tables="A new table",
)


@pytest.fixture
def db(put, store):
    fits = [(s, m, n, 1, 1, {"accuracy": 0.7}) for s in ("E-2", "E-21") for m in NAMES for n in (16, 1024)]
    put(resolve(["E-2", "E-21"]), fits)
    with reading.connect_published(store) as db:
        yield db


def test_a_new_exhibit_is_listed_exported_reported_and_shown(db, store, monkeypatch, tmp_path):
    monkeypatch.setattr(registry, "FURTHER", [NEW])
    studies = open_studies(db, ["E-21"])
    assert {("figure", "new_thing"), ("table", "new_thing")} <= {item[:2] for item in exportable(db, ["E-21"])}
    export(store, "new_thing", ["E-21"], tmp_path / "new.md")
    assert "| 1,024 |" in (tmp_path / "new.md").read_text()
    assert figure(studies, "new_thing").axes[0].lines[0].get_xydata().tolist() == [[1, 3], [2, 4]]
    html = page(studies, "title")
    assert "A new caption." in html and "A new table" in html
    assert "\nA new table" in [text.plain for text in summary.study_texts(studies[0], 80, table=True)]


def test_studies_that_are_held_together_read_a_view_once(db):
    asked = []

    def query(db, names):
        asked.append(list(names))
        return queries.counts(db, names)

    assert [len(study.read(query)) for study in open_studies(db, ["E-2", "E-21"])] == [6, 6]
    assert asked == [["E-2", "E-21"]]


def test_a_method_has_its_own_letter(db):
    styles = method_styles(open_studies(db, ["E-21"]))
    assert {name: style.letter for name, style in styles.items()} == {name: METHODS[name].letter for name in NAMES}


def test_only_figures_import_matplotlib():
    modules = (
        "breakeven.engine.cli.show, breakeven.engine.cli.publish, breakeven.tui.app, breakeven.tui.screens.results"
    )
    script = f"import sys, {modules}; print('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
