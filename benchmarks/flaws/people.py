"""Rows of one patient, planted in clean tables: copies, imputations, visits and identifiers."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.flaws.clean import OUTCOME, Flaw, random_name
from breakeven.scenarios.tables.load import load_table
from breakeven.scenarios.tables.model import Table, TableOptions

KEPT_TOGETHER = 0.95  # the share of the patients with several rows who must each be in one group


def _repeated(clean: pd.DataFrame, counts: np.ndarray) -> pd.DataFrame:
    """Repeat each row. The index says whose it is, and the result has at most 3,000 rows."""
    return clean.loc[np.repeat(clean.index, counts)[:3000]].copy()


def _finished(frame: pd.DataFrame, random: np.random.Generator, marker: str | None = None) -> pd.DataFrame:
    """Shuffle the columns, and in half of the files the rows."""
    rows = random.permutation(len(frame)) if random.random() < 0.5 else np.arange(len(frame))
    frame = frame.iloc[rows, random.permutation(frame.shape[1])]
    frame.attrs = {"marker": marker}
    return frame


def _predictors(clean: pd.DataFrame, random: np.random.Generator) -> list[str]:
    return list(random.permutation(clean.columns.drop(OUTCOME)))


def _labels(units: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Give each unit a consecutive number, a scattered number, a code or a name."""
    count = units.max() + 1
    kinds = [
        random.integers(1, 10**5) + np.arange(count),
        10**6 + random.choice(9 * 10**6, count, replace=False),
        np.array([f"K-{number:04d}" for number in random.permutation(count)]),
        np.array([f"{random_name(random)} {random_name(random)}" for _ in range(count)]),
    ]
    return kinds[random.integers(len(kinds))][units]


def copies(clean: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Copy 5% to all of the rows up to three times. A row number or a date may tell the copies apart."""
    is_copied = random.random(len(clean)) < random.uniform(0.05, 1)
    frame = _repeated(clean, 1 + is_copied * random.integers(1, 4, len(clean)))
    if random.random() < 0.5:
        frame[random_name(random)] = np.arange(len(frame))
    if random.random() < 0.3:
        frame[random_name(random)] = np.datetime64("2020-01-01") + random.integers(0, 2000, len(frame))
    return _finished(frame, random)


def imputations(clean: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Stack 2 to 10 versions. In up to all columns, 5% to 30% of the cells are drawn anew for each."""
    versions = int(random.integers(2, 11))
    frame = _repeated(clean, np.full(len(clean), versions))
    for name in _predictors(clean, random)[: random.integers(1, clean.shape[1])]:
        was_missing = (random.random(len(clean)) < random.uniform(0.05, 0.3))[frame.index]
        frame[name] = np.where(was_missing, random.choice(clean[name], len(frame)), frame[name])
    if random.random() < 0.5:
        frame[random_name(random)] = np.arange(len(frame)) % versions + 1
    return _finished(frame, random)


def _visits(clean: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Give each patient 1 to 8 visits. Up to 60% of the columns drift by 5% to 50% of their standard deviation."""
    frame = _repeated(clean, random.integers(1, random.integers(4, 10), len(clean)))
    names = _predictors(clean, random)
    for name in names[: max(int(len(names) * random.uniform(0.2, 0.6)), 1)]:
        drift = random.uniform(0.05, 0.5)
        if clean[name].nunique() > 10:
            moved = frame[name] + random.normal(0, drift * clean[name].std(), len(frame))
            frame[name] = moved.round(1 if clean[name].dtype == float else 0)
        else:
            frame[name] = np.where(
                random.random(len(frame)) < drift, random.choice(clean[name], len(frame)), frame[name]
            )
    return frame


def visits(clean: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    return _finished(_visits(clean, random), random)


def visits_with_own_outcomes(clean: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Half of the visits have an outcome that is drawn anew."""
    frame = _visits(clean, random)
    frame[OUTCOME] = np.where(
        random.random(len(frame)) < 0.5, random.choice(clean[OUTCOME], len(frame)), frame[OUTCOME]
    )
    return _finished(frame, random)


def identifier(clean: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    frame = (visits if random.random() < 0.5 else visits_with_own_outcomes)(clean, random)
    name = random_name(random)
    frame[name] = _labels(frame.index.to_numpy(), random)
    return _finished(frame, random, name)


def nested_identifiers(clean: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Admissions lie within patients, and patients within 5 to 40 sites."""
    frame = identifier(clean, random)
    marker, patients = frame.attrs["marker"], frame.index.to_numpy()
    frame[random_name(random)] = _labels(pd.factorize(patients * 2 + random.integers(0, 2, len(frame)))[0], random)
    frame[random_name(random)] = _labels(random.integers(0, random.integers(5, 41), len(clean))[patients], random)
    return _finished(frame, random, marker)


def sites(clean: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """No flaw: sites of 15 to 60 patients, with up to three columns that describe the site."""
    count = len(clean) // int(random.integers(15, 61))
    site = random.integers(0, count, len(clean))
    clean[random_name(random)] = _labels(site, random)
    for _ in range(random.integers(0, 4)):
        clean[random_name(random)] = random.integers(0, random.choice([2, 5, 900]), count)[site]
    return _finished(clean, random)


def _load(path: Path) -> Table:
    return load_table(path, TableOptions(outcome=OUTCOME))


def is_kept_together(path: Path, frame: pd.DataFrame) -> bool:
    """The marker, if there is one, is the group. Patients are whole, and at least half as many groups remain."""
    table = _load(path)
    if table.groups is None or frame.attrs["marker"] not in (None, table.summary.group):
        return False
    patients = pd.Series(table.groups).groupby(frame.index.to_numpy()).agg(["size", "nunique"])
    is_whole = patients["nunique"][patients["size"] > 1] == 1
    return bool(is_whole.mean() >= KEPT_TOGETHER and table.groups.max() + 1 >= len(patients) / 2)


def is_grouped(path: Path, frame: pd.DataFrame) -> bool:
    return _load(path).groups is not None


def is_left_alone(path: Path, frame: pd.DataFrame) -> bool:
    return not is_grouped(path, frame)


FLAWS = [
    Flaw("Copies of rows", copies, is_kept_together, is_grouped),
    Flaw("Stacked imputations", imputations, is_kept_together, is_grouped),
    Flaw("Visits with no identifier, one outcome a patient", visits, is_kept_together, is_grouped),
    Flaw("Visits with no identifier, an outcome each", visits_with_own_outcomes, is_kept_together, is_grouped),
    Flaw("A patient's identifier under any name", identifier, is_kept_together, is_grouped),
    Flaw("Identifiers of admissions, patients and sites", nested_identifiers, is_kept_together, is_grouped),
    Flaw("Sites, which must not be taken for patients", sites, is_left_alone, is_grouped),
]
