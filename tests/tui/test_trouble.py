import threading

import duckdb

from breakeven.scenarios.catalog import resolve
from breakeven.store import schema
from breakeven.store.measures import MEASURES


async def test_without_a_store_every_screen_says_what_to_do(using, store):
    async with using() as user:
        for key in "234":
            assert "Press" in await user.press(key)
        assert "There is no store" in await user.press("5", "enter")
    assert not store.path.exists() and not store.folder.exists()


async def test_a_file_that_is_not_a_store_gives_a_message(using, store):
    store.path.write_text("not a database")
    async with using() as user:
        for keys in (["1"], ["r"], ["enter"], ["escape", "3"], ["4"]):
            await user.press(*keys)
            assert "is not a Breakeven store" in user.prose
        assert "─ Error ─" in await user.press("5", "enter")
    assert store.path.read_text() == "not a database"


async def test_a_store_that_a_writer_holds_is_still_shown(using, studied, hold):
    hold(read_only=False)
    async with using() as user:
        assert "Pattern F" in await user.press("enter")


async def test_queries_stay_off_the_ui_thread_and_leave_no_lock(using, studied, hold, monkeypatch):
    threads, attach = set(), schema.attach

    def watched(*arguments, **options):
        threads.add(threading.current_thread())
        return attach(*arguments, **options)

    monkeypatch.setattr(schema, "attach", watched)
    async with using() as user:
        await user.press("r", "escape", "3", "s", "enter", "escape", "4", "5", "enter")
        assert hold(read_only=False).poll() is None
    assert threads and threading.main_thread() not in threads


async def test_markup_in_names_and_values_that_are_not_finite(using, put, race, store, tmp_path, monkeypatch):
    name = "[red]x[/b]'"
    (tmp_path / "[b]own.toml").write_text(f'[scenarios."{name}"]\neffects = [3]\n')
    [scenario] = resolve([str(tmp_path / "[b]own.toml")])
    failed = race(name, ["knn"], status="error", cause="[/]bad", **dict.fromkeys(MEASURES))
    put([scenario], [*race(name), *failed])
    with duckdb.connect(store.path) as db:
        db.execute("UPDATE fits SET auc = 'inf' WHERE n = 16 AND auc IS NOT NULL")
    monkeypatch.setenv("NO_COLOR", "1")
    async with using(scenario, size=(130, 30)) as user:
        styles = {part.style for strip in user.app.screen._compositor.render_strips() for part in strip if part.style}
        assert all(colour.is_default for style in styles for colour in (style.color, style.bgcolor) if colour)
        assert any(style.reverse for style in styles)
        for keys in ([], ["r"], ["enter"], ["e", "s"], ["enter"], ["escape", "o"], ["escape", "2"], ["4"]):
            assert name in await user.press(*keys), keys
        assert "undefined" in await user.press("3", "v", "v")
        assert "[/]bad" in await user.press("V", "V", "V")
        await user.press("ctrl+p")
        assert f"Open {name}" in await user.paste("[red]")
