"""What the app shows. It is started by its command and driven by keys alone."""

import asyncio

import pytest
from textual.app import App

from breakeven.tui.cli import main

SIZE = (130, 40)
MOST_TABS = 15


class User:
    def __init__(self, pilot):
        self.pilot = pilot

    async def press(self, *keys):
        """Return the screen as it is once every key has had its effect."""
        for key in keys:
            await self.pilot.press(key)
            await self.settle()
        return "\n".join(strip.text for strip in self.pilot.app.screen._compositor.render_strips()) + "\n"

    async def settle(self):
        await self.pilot.pause()
        while self.pilot.app.workers:
            await self.pilot.app.workers.wait_for_complete()
            await self.pilot.pause()

    async def every_tab(self):
        screens = [await self.press()]
        while (screen := await self.press("v")) != screens[0]:
            screens.append(screen)
            assert len(screens) < MOST_TABS, "the tabs never came round to the first"
        return "\n".join(screens)


@pytest.fixture
def drive(monkeypatch):
    """Start `breakeven` without a terminal, and return what the steps return."""

    def drive(steps):
        apps = []
        with monkeypatch.context() as patch, pytest.raises(SystemExit):
            patch.setattr("sys.argv", ["breakeven"])
            patch.setattr("sys.stdin.isatty", lambda: True)
            patch.setattr("sys.stdout.isatty", lambda: True)
            patch.setattr("sys.setswitchinterval", lambda _: None)
            patch.setattr("gc.freeze", lambda: None)
            patch.setattr(App, "run", lambda app: apps.append(app))
            main()

        async def run(app):
            async with app.run_test(size=SIZE) as pilot:
                user = User(pilot)
                await user.settle()
                return await steps(user)

        return asyncio.run(run(*apps))

    return drive


def test_screens(drive, snapshot):
    async def steps(user):
        return {"catalog": await user.press(), "runs": await user.press("2"), "sql": await user.press("5")}

    for name, screen in drive(steps).items():
        snapshot(f"app-{name}.txt", screen)


@pytest.mark.parametrize("study", ["cohort", "swept", "E-21", "OR-8"])
def test_results(drive, snapshot, study):
    async def steps(user):
        await user.press("3", "o", *study, "enter")
        return await user.every_tab()

    screens = drive(steps)
    assert study in screens
    snapshot(f"app-results-{study}.txt", screens)


def test_patterns(drive, snapshot):
    async def steps(user):
        catalogs = []
        await user.press("4")
        while (screens := await user.every_tab()) not in catalogs:
            catalogs.append(screens)
            await user.press("c")
        return "\n".join(catalogs)

    snapshot("app-patterns.txt", drive(steps))
