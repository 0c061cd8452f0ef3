import threading

import pytest

from breakeven.store.errors import StoreError
from breakeven.tui import console, example_queries
from breakeven.tui.widgets.editor import Editor

ENDLESS = "SELECT sum(hash(i)) FROM range(1000000000000) t(i)"


async def run(user, query):
    user.app.screen.query_one(Editor).text = query
    await user.press("ctrl+r")
    return user.prose


def test_every_example_gives_rows(store, studied):
    for title, query in example_queries.EXAMPLES.items():
        assert console.run_query(store, query, threading.Event()).rows, title


async def test_an_example_is_run_charted_and_recalled(using, studied):
    async with using() as user:
        assert "6 rows in" in await user.press("5", "down", "enter")
        assert "mean against n by method" in await user.press("ctrl+g")
        assert "se against n by method" in await user.press("y")
        await run(user, "SELECT 1")
        await user.press("ctrl+o", "down", "enter")
        assert user.app.screen.query_one(Editor).text == example_queries.EXAMPLES["One set of curves"]


async def test_bad_sql_and_odd_values_are_shown_as_text(using, studied, tmp_path):
    async with using() as user:
        await user.press("5")
        assert "Parser Error" in await run(user, "SELEC [/red]")
        assert "only read the store" in await run(user, "COPY (SELECT 1) TO 'stolen.csv'")
        assert not (tmp_path / "stolen.csv").exists()
        odd = "SELECT 'inf'::DOUBLE AS \"[/b]\", 'nan'::DOUBLE AS y, NULL AS z, '[red]x' || chr(27) AS t"
        assert "inf nan NULL [red]x\\x1b" in await run(user, odd)
        assert "No row has a finite number" in await user.press("ctrl+g")


async def test_a_long_result_is_cut_on_screen_and_whole_in_its_export(using, studied, tmp_path):
    async with using() as user:
        await user.press("5")
        assert "First 50,000 rows" in await run(user, "FROM range(1000000)")
        await run(user, "SELECT range AS i, '=1+1' AS text FROM range(60000)")
        assert "Wrote" in await user.press("ctrl+s", "enter")
        await user.press("ctrl+s", "enter")
        assert "File exists" in user.prose
    lines = (tmp_path / "result.csv").read_text().splitlines()
    assert (len(lines), lines[-1]) == (60_001, "59999,'=1+1")


async def test_escape_cancels_a_query(using, studied):
    async with using() as user:
        await user.press("5")
        user.app.screen.query_one(Editor).text = ENDLESS
        await user.pilot.press("ctrl+r")
        assert "Cancelled." in await user.press("escape")


def test_a_cancelled_export_leaves_no_file(store, studied, tmp_path):
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(StoreError):
        console.export(store, ENDLESS, tmp_path / "out.csv", cancel)
    assert not (tmp_path / "out.csv").exists()
