import runpy
import subprocess
import sys
from pathlib import Path

import psutil

from breakeven.store import queue

Terminal = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "app.py"))["Terminal"]


def test_a_run_outlives_the_terminal_that_queued_it(store, tmp_path, rows):
    (tmp_path / "mine.toml").write_text('effects = [3]\nmethods = ["null"]\nsizes = [16, 32]\nreplications = 20\n')
    terminal = Terminal(str(tmp_path / "mine.toml"), "--store", str(store.path))
    try:
        terminal.wait_for("Not run yet")
        terminal.press("\r", until="800 of 800 fits missing")
        terminal.press("\r", until="Curves  Table")
        engines = psutil.Process(terminal.process.pid).children()
    finally:
        terminal.hang_up()
    assert engines
    # An orphan that nobody reaps stays a zombie, so its end is told by the queue and not by its process.
    for _ in range(600):
        if not psutil.wait_procs(engines, timeout=0.2)[1] or queue.jobs(store)[0].state not in queue.ACTIVE:
            break
    assert [job.state for job in queue.jobs(store)] == ["done"]
    assert rows("SELECT stored, complete FROM progress") == [(800, True)]


def test_the_app_loads_no_learning_library(store, studied):
    script = f"""
import asyncio, sys
from breakeven.store.layout import Store
from breakeven.tui.app import Breakeven
from breakeven.tui.session import Session

async def use():
    async with Breakeven(Session(Store.at({str(store.path)!r}))).run_test() as pilot:
        for key in ("r", "escape", "3", "4", "5", "enter"):
            await pilot.press(key)
            await pilot.app.workers.wait_for_complete()

asyncio.run(use())
print(*sorted({{"numba", "sklearn", "xgboost", "pandas", "plotext"}} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "plotext\n"
