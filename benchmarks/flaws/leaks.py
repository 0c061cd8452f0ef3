"""Flaws that must stop a run: follow-up time, columns that give the outcome away, long files and capped values."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.flaws.clean import OUTCOME, Flaw, random_name
from breakeven.scenarios.tables.load import load_table
from breakeven.scenarios.tables.model import TableOptions
from breakeven.scenarios.tables.questions import OpenQuestions, Topic

Plant = Callable[[pd.DataFrame, Generator], pd.DataFrame]
BOX_SPELLINGS = ((0, 1), (2, 1), ("No", "Yes"), ("Unchecked", "Checked"), (False, True))


def _with_planted(frame: pd.DataFrame, columns: list[np.ndarray], random: Generator) -> pd.DataFrame:
    names = [random_name(random) for _ in columns]
    for name, values in zip(names, columns, strict=True):
        frame.insert(int(random.integers(frame.shape[1])), name, values)
    frame.attrs["planted"] = names
    return frame


def _with_errors(truth: np.ndarray, most: float, random: Generator) -> np.ndarray:
    """In half of the tables, get up to the share `most` of the events wrong, and as many other rows."""
    wrong = int(random.uniform(0, most) * truth.sum()) if random.random() < 0.5 else 0
    recorded = truth.copy()
    for side in (truth, ~truth):
        recorded[random.choice(np.flatnonzero(side), min(wrong, side.sum()), replace=False)] ^= True
    return recorded


def _follow_up(earliest_closing: tuple[float, float]) -> Plant:
    """Weibull times to the event, cut short by the study's close and by loss to follow-up."""

    def plant(frame: pd.DataFrame, random: Generator) -> pd.DataFrame:
        rows = len(frame)
        event = random.weibull(random.uniform(0.6, 1.6), rows) * np.exp(-0.5 * frame[OUTCOME].to_numpy())
        closing = random.uniform(random.uniform(*earliest_closing), 1, rows)
        closing = np.minimum(closing, random.exponential(random.uniform(4, 30), rows))
        event /= np.quantile(event / closing, random.uniform(0.12, 0.7))
        frame[OUTCOME] = (event <= closing).astype(int)
        days = np.ceil(np.minimum(event, closing) * random.uniform(90, 5000))
        unit, digits = ((1, 0), (7, 1), (30.44, 1), (365.25, 2))[random.integers(4)]
        return _with_planted(frame, [np.round(days / unit, digits)], random)

    return plant


def _causes(frame: pd.DataFrame, random: Generator) -> list[np.ndarray]:
    """Share the events among 2 to 5 causes, which may overlap."""
    events = _with_errors(frame[OUTCOME].to_numpy() == 1, 0.02, random)
    count = int(random.integers(2, 6))
    main = random.choice(count, len(frame), p=random.dirichlet(np.full(count, 5)))
    overlap = random.choice([0, 0.15])
    return [events & ((main == cause) | (random.random(len(frame)) < overlap)) for cause in range(count)]


def _boxes(frame: pd.DataFrame, random: Generator) -> pd.DataFrame:
    no, yes = BOX_SPELLINGS[random.integers(len(BOX_SPELLINGS))]
    return _with_planted(frame, [np.where(cause, yes, no) for cause in _causes(frame, random)], random)


def _filled_in(frame: pd.DataFrame, random: Generator) -> pd.DataFrame:
    values = np.round(random.normal(50, 10, len(frame)), 1)
    return _with_planted(frame, [np.where(cause, values, np.nan) for cause in _causes(frame, random)], random)


def _either_above_a_cut(frame: pd.DataFrame, random: Generator) -> pd.DataFrame:
    shared = random.uniform(0, 1) * random.normal(size=len(frame))
    pair = [np.round(random.uniform(70, 140) + 10 * (shared + random.normal(size=len(frame)))) for _ in range(2)]
    above = [values >= np.quantile(values, random.uniform(0.7, 0.9)) for values in pair]
    frame[OUTCOME] = (above[0] | above[1]).astype(int)
    return _with_planted(frame, pair, random)


def _two_numbers(frame: pd.DataFrame, random: Generator) -> pd.DataFrame:
    before = np.round(random.lognormal(random.uniform(3, 6), random.uniform(0.2, 0.5), len(frame)), 1)
    after = np.round(before * random.lognormal(0, random.uniform(0.1, 0.3), len(frame)), 1)
    change = (after - before, after / before, after / before**2)[random.integers(3)]
    events = change > np.quantile(change, random.uniform(0.5, 0.88))
    frame[OUTCOME] = _with_errors(events, 0.02, random).astype(int)
    return _with_planted(frame, [before, after], random)


def _near_copy(frame: pd.DataFrame, random: Generator) -> pd.DataFrame:
    copy = _with_errors(frame[OUTCOME].to_numpy() == 1, 0.05, random)
    no, yes = BOX_SPELLINGS[random.integers(len(BOX_SPELLINGS))]
    codes = np.where(copy, 6, random.integers(0, 6, len(frame)))
    return _with_planted(frame, [np.where(copy, yes, no) if random.random() < 0.6 else codes], random)


def _other_rows(frame: pd.DataFrame, random: Generator) -> pd.DataFrame:
    patient, weight = random_name(random), random_name(random)
    numbers = random.permutation(len(frame)) + 1000
    identifiers = numbers if random.random() < 0.5 else [f"P-{number}" for number in numbers]
    visits = [pd.DataFrame({patient: identifiers}) for _ in range(random.integers(2, 5))]
    visits[0] = visits[0].join(frame.drop(columns=OUTCOME))
    visits[-1] = visits[-1].join(frame[OUTCOME])
    long = pd.concat(visits).sort_index(kind="stable")
    long[weight] = np.round(random.normal(80, 12, len(long)))
    long.attrs["planted"] = list(frame.columns.drop(OUTCOME))
    return long


def _capped(frame: pd.DataFrame, random: Generator) -> pd.DataFrame:
    values = random.poisson(random.uniform(3, 60), len(frame))
    low, high = np.quantile(values, [random.uniform(0.05, 0.3), random.uniform(0.7, 0.95)]).astype(int)
    spelling = random.choice(["{}+", "> {}", ">={}", "{} or more", "<{}", "≤ {}"])
    limit, beyond = (low, values <= low) if spelling[0] in "<≤" else (high, values >= high)
    return _with_planted(frame, [np.where(beyond, spelling.format(limit), values.astype(str))], random)


def _is_caught(path: Path, frame: pd.DataFrame) -> bool:
    """Whether exactly the planted columns are asked about, or else left out with no question."""
    planted, options = set(frame.attrs["planted"]), TableOptions(outcome=OUTCOME)
    asked = set()
    try:
        table = load_table(path, options)
    except OpenQuestions as stop:
        asked = {column for question in stop.questions for column in question.columns}
        table = load_table(path, options.model_copy(update=stop.changes))
    return asked <= planted <= asked | {left.name for left in table.summary.left_out}


def _flaw(name: str, plant: Plant, topic: Topic) -> Flaw:
    def is_alarm(path: Path, _frame: pd.DataFrame) -> bool:
        try:
            load_table(path, TableOptions(outcome=OUTCOME))
        except OpenQuestions as stop:
            return any(question.topic == topic for question in stop.questions)
        return False

    return Flaw(name=name, plant=plant, is_caught=_is_caught, is_alarm=is_alarm)


FLAWS = [
    _flaw("Follow-up time, with a minimum follow-up", _follow_up((0.25, 1.0)), "follow-up"),
    _flaw("Follow-up time, with recruitment almost to the end", _follow_up((0.0, 0.25)), "follow-up"),
    _flaw("Any of several boxes", _boxes, "gives away"),
    _flaw("Any of several cells filled in", _filled_in, "gives away"),
    _flaw("Either of two numbers above its cut", _either_above_a_cut, "gives away"),
    _flaw("A difference or ratio of two numbers", _two_numbers, "gives away"),
    _flaw("A near copy of the outcome", _near_copy, "gives away"),
    _flaw("Predictors and outcome on different rows", _other_rows, "other rows"),
    _flaw("Capped values", _capped, "words"),
]
