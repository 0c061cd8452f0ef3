import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BREAKEVEN_STORE", raising=False)


@pytest.fixture
def frame():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "age": random.normal(60, 10, 300).round(1),
            "visits": pd.array(random.poisson(9, 300), "Int64"),
            "smoker": random.random(300) < 0.4,
            "ward": random.choice(["north", "south", "east"], 300),
        }
    )
    frame.loc[::17, ["age", "visits", "ward"]] = None
    return frame.assign(died=(random.random(300) < 0.3 + 0.3 * frame.smoker).astype(int))
