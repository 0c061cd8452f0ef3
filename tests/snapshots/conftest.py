"""What users see of a stored study, compared with the text in `expected/`.

After a change that is meant to show, run these tests with UPDATE_SNAPSHOTS=1 and read the difference in git.
"""

import gzip
import os
import re
import shutil
from pathlib import Path

import duckdb
import pytest

HERE = Path(__file__).parent
MASKS = {
    r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?": "<date>",
    r"with Breakeven \d\S*\d": "with Breakeven <version>",
    r"(?m) +$": "",
}


@pytest.fixture(autouse=True)
def studies(tmp_path, monkeypatch):
    """Work in a folder that has the released store and the files that it was made from."""
    shutil.copytree(HERE / "studies", tmp_path, dirs_exist_ok=True)
    (tmp_path / "results.duckdb").write_bytes(gzip.decompress((HERE / "store.duckdb.gz").read_bytes()))
    with duckdb.connect(tmp_path / "results.duckdb") as db:
        db.execute("UPDATE definitions SET spec = replace(spec, '/studies', ?)", [str(tmp_path)])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("LINES", "40")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for name in ("BREAKEVEN_STORE", "BREAKEVEN_THEME", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def snapshot(tmp_path):
    def compare(name, text):
        text = text.replace(str(tmp_path), "<folder>")
        for pattern, mask in MASKS.items():
            text = re.sub(pattern, mask, text)
        path = HERE / "expected" / name
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8"), f"If {name} is meant to change, run with UPDATE_SNAPSHOTS=1."

    return compare
