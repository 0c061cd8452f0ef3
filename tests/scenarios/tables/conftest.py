import numpy as np
import pandas as pd
import pytest

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.load import load_table
from breakeven.scenarios.tables.model import TableOptions


@pytest.fixture
def patients():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "id": range(1, 61),
            "age": random.integers(30, 90, 60),
            "bmi": random.normal(27, 4, 60).round(1),
            "score": random.normal(0, 1, 60),
            "site": random.choice(["Zürich", "bern", "None"], 60),
            "smoker": random.choice(["yes", "no"], 60),
            "died": random.integers(0, 2, 60),
        }
    )
    frame.loc[3, "bmi"] = np.nan
    frame.loc[5, "site"] = None
    return frame


@pytest.fixture
def load(tmp_path):
    """Load a path, or a data frame, text or bytes saved as a CSV file."""

    def load(source, outcome="died", **options):
        if isinstance(source, pd.DataFrame):
            source = source.to_csv(index=False)
        if isinstance(source, str | bytes):
            (tmp_path / "data.csv").write_bytes(source.encode() if isinstance(source, str) else source)
            source = tmp_path / "data.csv"
        return load_table(source, TableOptions(outcome=outcome, **options))

    return load


@pytest.fixture
def refusal(load):
    def refusal(source, **options):
        with pytest.raises(ScenarioError) as caught:
            load(source, **options)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.fixture
def same_as_clean(load, patients):
    clean = load(patients)

    def check(table):
        np.testing.assert_array_equal(table.x, clean.x)
        np.testing.assert_array_equal(table.y, clean.y)
        assert table.summary.key == clean.summary.key

    return check
