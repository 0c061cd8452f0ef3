import asyncio
import inspect
import shutil
from contextlib import asynccontextmanager

import pytest

from breakeven.engine.running import actions
from breakeven.scenarios.catalog import resolve
from breakeven.store import reading
from breakeven.store.measures import MEASURES
from breakeven.tui.app import Breakeven
from breakeven.tui.session import Session

SIZES = (16, 64, 256)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not inspect.iscoroutinefunction(test := pyfuncitem.obj):
        return None
    asyncio.run(test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}))
    return True


@pytest.fixture(autouse=True)
def own_surroundings(tmp_path, monkeypatch):
    monkeypatch.setattr("breakeven.tui.history.user_state_path", lambda name: tmp_path / "state" / name)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def engines(monkeypatch):
    """The stores for which an engine was asked. None is started."""
    asked = []
    monkeypatch.setattr(actions, "start_engine", asked.append)
    return asked


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def settle(self):
        await self.pilot.pause(0)
        while self.app.workers:
            await self.app.workers.wait_for_complete()
            await self.pilot.pause(0)
        await self.pilot.pause(0)

    async def press(self, *keys):
        """Returns the screen as it is once every key has had its effect."""
        for key in keys:
            await self.pilot.press(key)
            await self.settle()
        return self.screen

    async def paste(self, text):
        self.app.focused.insert_text_at_cursor(text)
        await self.settle()
        return self.screen

    async def poll(self):
        self.app.poll()
        await self.settle()
        return self.screen

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def prose(self):
        """The screen without its frames and line breaks."""
        return " ".join(self.screen.replace("│", " ").split())


@pytest.fixture
def using(store, engines):
    @asynccontextmanager
    async def using(*own, size=(80, 24)):
        async with Breakeven(Session(store, own)).run_test(size=size, notifications=True) as pilot:
            user = User(pilot)
            await user.settle()
            yield user

    return using


@pytest.fixture
def race():
    """Fits in which the forest overtakes logistic regression at the last size, which is pattern F."""

    def race(name, methods=("logistic", "random_forest"), **columns):
        means = {"logistic": (0.70, 0.75, 0.76), "random_forest": (0.60, 0.72, 0.85)}
        return [
            (name, method, n, seed, 1, dict.fromkeys(MEASURES, mean + seed / 100) | {"params": '{"mtry":3}'} | columns)
            for method in methods
            for n, mean in zip(SIZES, means.get(method, (0.5, 0.55, 0.6)), strict=True)
            for seed in (1, 3)
        ]

    return race


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Making a store takes longer than most tests, so each kind is made once and copied after that."""
    folder = tmp_path_factory.mktemp("stores")

    def made_once(name, store, make):
        if store.exists():  # it has something of the test's own, which a copy would lose or pass on
            make()
        elif (folder / name).exists():
            shutil.copy(folder / name, store.path)
            store.make_folders()
        else:
            make()
            shutil.copy(store.path, folder / name)

    return made_once


@pytest.fixture
def put(put, store, made_once):
    def put_in_copy(*arguments, **options):
        if not store.exists():
            made_once("empty", store, lambda: reading.make_ready(store))
        put(*arguments, **options)

    return put_in_copy


@pytest.fixture
def studied(put, race, store, made_once):
    curves = {"roc": list(range(0, 10_001, 250)), "predicted": [*range(500, 10_000, 1000)], "observed": [4000] * 10}
    fits = [*race("E-21", **curves), *race("E-84"), *race("D-1")]
    made_once("studied", store, lambda: put(resolve(["E-21", "E-84", "D-1"]), fits))
