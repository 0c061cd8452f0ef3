import re
import runpy
from pathlib import Path

import pytest
from typer.main import get_command

from breakeven.engine.cli.main import app
from breakeven.store.schema import views
from breakeven.store.writing import publisher
from breakeven.tui.cli import command
from breakeven.tui.screens import PAGES

DOCS = Path(__file__).parents[1] / "docs"
COMMANDS = {name: each for name, each in get_command(app).commands.items() if not each.hidden}


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def undocumented_options(command, text):
    written = set(re.findall(r"--[\w-]+", text))
    options = [each.opts for each in command.params if each.opts[0].startswith("-")]
    return [spellings for spellings in options if written.isdisjoint(spellings)]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_documented(name):
    assert f"`engine {name}" in page("commands.md")
    assert undocumented_options(COMMANDS[name], page("commands.md") + page("data.md")) == []


def test_the_app_is_documented_with_its_options_screens_and_views():
    text = page("app.md")
    assert undocumented_options(get_command(command), text) == []
    for screen in PAGES:
        assert f"## {screen.TITLE}\n" in text
        for view in getattr(screen, "VIEWS", ()):
            assert f"| {view.TITLE} |" in text


def test_the_reference_of_views_is_current():
    script = runpy.run_path(str(DOCS / "make_views.py"))
    assert page("views.md").partition(script["MARK"])[2] == script["reference"](), "Run python docs/make_views.py"


def test_every_column_of_every_view_is_documented(store, rows):
    publisher.publish(store, create=True)
    found = {}
    for table, column in rows("SELECT table_name, column_name FROM duckdb_columns() ORDER BY column_index"):
        found.setdefault(table, []).append(column)
    for name, view in views().items():
        assert view.summary
        if name != "current_definitions":  # it has the columns of the table that it names
            assert sorted(view.columns) == sorted(found[name]), name
