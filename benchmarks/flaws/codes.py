"""Flaws of coding: codes for missing, informative gaps, and categories that are written as numbers.

A flaw counts as caught if the encoding that is learnt from a training sample of 75% of the rows deals with it.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.flaws.clean import OUTCOME, Flaw, random_name
from breakeven.scenarios.tables.load import load_table
from breakeven.scenarios.tables.model import TableOptions
from breakeven.scenarios.tables.recode import Recoding, learn_recoding

CODE_SETS = ((999,), (777, 999), (9998, 9999), (-99,), (-97, -98, -99), (-999, 9999), (-2147483648,), (1e30,))
SURVEY_CODES = ((9,), (8, 9), (77, 99), (98, 99), (-7, -8, -9))


def plant_isolated_codes(frame: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Add a predictive measurement, blood pressure or short scale, with codes in 3% to 30% of its rows."""
    rows = len(frame)
    choices = [
        (np.round(random.normal(random.uniform(30, 70), random.uniform(3, 12), rows), random.integers(3)), CODE_SETS),
        (np.rint(random.normal(130, random.uniform(10, 20), rows)), ((0,),)),
        (random.integers(1, random.integers(3, 7), rows), SURVEY_CODES),
    ]
    values, code_sets = choices[random.integers(len(choices))]
    codes = code_sets[random.integers(len(code_sets))]
    # Sorting the values by a noisy copy of the outcome makes the column a predictor.
    order = np.argsort(random.normal(size=rows) + random.choice([-1, 1]) * random.uniform(0.3, 1) * frame[OUTCOME])
    values[order] = np.sort(values)
    is_coded = random.random(rows) < random.uniform(0.03, 0.3)
    return _with_column(frame, np.where(is_coded, random.choice(codes, rows), values), is_coded, random)


def plant_near_code(frame: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Add a skewed measurement with -1 or 0, next to its lowest values, more often in one outcome."""
    values = np.round(np.exp(random.normal(random.uniform(2, 4), 0.6, len(frame))), 1)
    is_coded = _linked_to_outcome(frame, random)
    return _with_column(frame, np.where(is_coded, random.choice([-1, 0]), values), is_coded, random)


def plant_informative_gaps(frame: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Add a number, a yes or no, or a category that is missing more often in one outcome."""
    rows = len(frame)
    choices = [random.normal(size=rows).round(2), *(random.choice(list("abcd"[:k]), rows) for k in (2, 4))]
    is_missing = _linked_to_outcome(frame, random)
    return _with_column(frame, pd.Series(choices[random.integers(3)]).mask(is_missing), is_missing, random)


def plant_code_list(frame: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Add 4 to 30 codes, evenly spaced or not, whose log odds ratios have a standard deviation of 0.7 to 1.5."""
    count = int(random.integers(4, 31))
    codes = np.arange(1, count + 1) if random.random() < 0.5 else random.choice(np.arange(100, 1000), count, False)
    effects = random.normal(size=count)
    effects *= random.uniform(0.7, 1.5) / effects.std()
    risks = 1 / (1 + np.exp(-effects - np.log(frame[OUTCOME].mean() / (1 - frame[OUTCOME].mean()))))
    of_cases = random.choice(codes, len(frame), p=risks / risks.sum())
    of_controls = random.choice(codes, len(frame), p=(1 - risks) / (1 - risks).sum())
    return _with_column(frame, np.where(frame[OUTCOME], of_cases, of_controls), np.ones(len(frame), bool), random)


def _linked_to_outcome(frame: pd.DataFrame, random: np.random.Generator) -> np.ndarray:
    """Choose rows, with a log odds ratio of 1 to 2.5 for or against the event."""
    log_ratio = random.choice([-1, 1]) * random.uniform(1, 2.5)
    logits = random.uniform(-1.5, 0) + log_ratio * (frame[OUTCOME].to_numpy() - 0.5)
    return random.random(len(frame)) < 1 / (1 + np.exp(-logits))


def _with_column(
    frame: pd.DataFrame, values: np.ndarray | pd.Series, is_flawed: np.ndarray, random: np.random.Generator
) -> pd.DataFrame:
    name = random_name(random)
    frame.insert(int(random.integers(frame.shape[1])), name, values)
    frame.attrs = {"column": name, "is_flawed": is_flawed.tolist()}
    return frame


def _learnt(file: Path) -> tuple[Recoding, np.ndarray, list[str]]:
    """Give the encoding, the training rows that it was learnt from, and the names of their columns."""
    table = load_table(file, TableOptions(outcome=OUTCOME))
    rows = slice(len(table.y) * 3 // 4)
    recoding = learn_recoding(table.x[rows], table.y[rows], None, table.summary.columns)
    return recoding, table.x[rows], [column.name for column in table.summary.columns]


def _codes_are_set_apart_or_marked(file: Path, frame: pd.DataFrame) -> bool:
    recoding, x, names = _learnt(file)
    marks = [*recoding.set_apart, *(mark for each in recoding.indicators for mark in each.marks)]
    treated = np.zeros(len(x), bool)
    for mark in marks:
        if names[mark.position] == frame.attrs["column"]:
            treated |= mark.rows(x)
    return bool(treated[frame.attrs["is_flawed"][: len(x)]].all())


def _rows_are_marked(file: Path, frame: pd.DataFrame) -> bool:
    recoding, x, _ = _learnt(file)
    return any(each.rows(x).tolist() == frame.attrs["is_flawed"][: len(x)] for each in recoding.indicators)


def _values_have_indicators(file: Path, frame: pd.DataFrame) -> bool:
    recoding, _, _ = _learnt(file)
    return sum(each.name.startswith(frame.attrs["column"]) for each in recoding.indicators) >= 2


def _sets_anything_apart(file: Path, _: pd.DataFrame) -> bool:
    return bool(_learnt(file)[0].set_apart)


def _has_any_indicator(file: Path, _: pd.DataFrame) -> bool:
    return bool(_learnt(file)[0].indicators)


def _has_a_missing_indicator(file: Path, _: pd.DataFrame) -> bool:
    return any("=(missing)" in each.name for each in _learnt(file)[0].indicators)


FLAWS = [
    Flaw("Isolated codes for missing", plant_isolated_codes, _codes_are_set_apart_or_marked, _sets_anything_apart),
    Flaw("An informative code next to the real values", plant_near_code, _rows_are_marked, _has_any_indicator),
    Flaw("Informative missing values", plant_informative_gaps, _rows_are_marked, _has_a_missing_indicator),
    Flaw("Categories written as numbers", plant_code_list, _values_have_indicators, _has_any_indicator),
]
