import hashlib
import json
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from breakeven.scenarios.datasets import DATASETS, fetch, files, is_available, load_dataset
from breakeven.scenarios.datasets.recipes import diagnosis_group
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.encode import fixed_encoding

CONTENT = b"made up"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("BREAKEVEN_DATA", raising=False)
    monkeypatch.setattr(files, "user_cache_path", lambda name: tmp_path / "cache")


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serve an archive as urine's, at the second of its two addresses."""
    (site := tmp_path / "site").mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    urls = tuple(f"http://127.0.0.1:{server.server_port}/{name}" for name in ("moved", "archive"))
    members = {"urine.rda": hashlib.sha256(CONTENT).hexdigest()}
    monkeypatch.setitem(DATASETS, "urine", DATASETS["urine"].model_copy(update={"urls": urls, "members": members}))

    def publish(content, packing="gztar"):
        (folder := tmp_path / "package/boot/data").mkdir(parents=True)
        (folder / "urine.rda").write_bytes(content)
        shutil.move(shutil.make_archive(tmp_path / "packed", packing, tmp_path / "package"), site / "archive")
        return site / "archive"

    yield publish
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("packing", ["gztar", "zip"])
def test_a_download_is_cached_and_repaired(packing, publish):
    archive = publish(CONTENT, packing)
    assert not is_available("urine")
    cached = fetch("urine") / "urine.rda"
    assert is_available("urine")
    cached.write_bytes(b"damaged")
    fetch("urine")
    archive.unlink()
    assert [path.read_bytes() for path in fetch("urine").iterdir()] == [CONTENT]


def test_other_content_is_refused(publish):
    archive = publish(b"another version")
    with pytest.raises(ScenarioError, match=r"HTTP 404.*published checksum.*BREAKEVEN_DATA"):
        fetch("urine")
    archive.write_text("<html>Sign in to the network</html>")
    with pytest.raises(ScenarioError, match="not an intact archive"):
        fetch("urine")
    assert not is_available("urine")


def test_the_folder_is_verified_and_never_written(publish, tmp_path, monkeypatch):
    publish(CONTENT)
    monkeypatch.setenv("BREAKEVEN_DATA", str(tmp_path))
    with pytest.raises(ScenarioError, match=r"needs urine\.rda"):
        fetch("urine")
    (tmp_path / "urine").mkdir()
    (tmp_path / "urine/urine.rda").write_bytes(b"edited")
    with pytest.raises(ScenarioError, match="checksum differs"):
        load_dataset("urine")


def test_an_absent_set_names_the_command():
    with pytest.raises(ScenarioError, match="engine data adult"):
        load_dataset("adult")
    with pytest.raises(ScenarioError, match="Did you mean framingham"):
        load_dataset("framingam")


def test_diagnosis_groups():
    groups = {"250.01": "diabetes", "250": "other", "785": "circulatory", "459.9": "circulatory", "V57": "other"}
    assert {code: diagnosis_group(code) for code in groups} == groups


@pytest.mark.parametrize("name", DATASETS)
def test_prepared_counts(name, shared, monkeypatch):
    monkeypatch.setenv("BREAKEVEN_DATA", str(shared / "data"))
    table, expected = load_dataset(name), DATASETS[name]
    assert (*table.x.shape, table.y.sum()) == (expected.rows, expected.predictors, expected.cases)
    assert np.isfinite(table.x).all()


@pytest.mark.parametrize("name", ["birthwt", "urine", "skulls"])
def test_the_reference_coefficients_solve_the_likelihood_equations(name, shared, monkeypatch):
    monkeypatch.setenv("BREAKEVEN_DATA", str(shared / "data"))
    table = load_dataset(name)
    encoding = fixed_encoding(table.summary.columns)
    fitted = json.loads((shared / "reference/inference.json").read_text())["datasets"][name]["frequentist"]
    x = np.column_stack([np.ones(len(table.y)), encoding.apply(table.x)])
    risk = 1 / (1 + np.exp(-x @ [fitted[term]["coef"] for term in ("(Intercept)", *encoding.names)]))
    np.testing.assert_allclose(x.T @ (table.y - risk), 0, atol=1e-3)
