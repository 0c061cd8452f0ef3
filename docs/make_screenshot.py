"""Runs a scenario and saves the app's view of it as screenshot.svg: python docs/make_screenshot.py [STORE]"""

import asyncio
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from breakeven.store.layout import Store
from breakeven.tui.app import Breakeven
from breakeven.tui.session import Session

SCENARIO = "E-21"


async def photograph(store: Store) -> str:
    session = Session(store)
    app = Breakeven(session, "dark")
    session.current = SCENARIO
    async with app.run_test(size=(124, 34)) as pilot:
        for key in ("3", "left", "left", "left", "left"):
            await pilot.press(key)
            await app.workers.wait_for_complete()
            await pilot.pause()
        return app.export_screenshot(title="breakeven")


def main() -> None:
    with TemporaryDirectory() as folder:
        store = Store.at(sys.argv[1] if len(sys.argv) > 1 else Path(folder) / "results.duckdb")
        subprocess.run(
            [sys.executable, "-P", "-m", "breakeven.engine", "run", SCENARIO, "--store", store.path], check=True
        )
        picture = asyncio.run(photograph(store))
    # Rich links to a web font, which a picture in a README may not load.
    picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    picture = picture.replace("Fira Code, monospace", "DejaVu Sans Mono, Menlo, Consolas, monospace")
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
    Path(__file__).with_name("screenshot.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
