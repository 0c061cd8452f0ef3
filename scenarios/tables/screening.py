"""Recognise columns that are no predictors, whatever the outcome: identifiers, dates, free text, constants."""

import re
from typing import NamedTuple

import numpy as np

from breakeven.scenarios.tables.model import Floats
from breakeven.scenarios.tables.values import NO_WORD, Values

PERSON = r"(patient|pat|pt|subject|subj|usubj|person|participant|record|case|study|sample|encounter|row|rand|resp)"
PERSON_NAME = re.compile(
    rf"{PERSON} ?(id|identifier|no|nr|nbr|num|number|code|key)|patient|subject|participant|[psu]?id|mrn|ssn|seqn"
)
ID_NAME = re.compile(r"(.* )?(id|identifier|uuid|mrn)|id .*|(nhs|hospital|chart|serial) (no|nr|number)|unnamed 0")
DATE_NAME = re.compile(r"(.* )?(date|datum|dob|timestamp|datetime)( .*)?")
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(\d{4}|\d\d)"
    rf"|\d\d?(st|nd|rd|th|\.)?[-/ ]?{MONTH}[-/, ]*\d{{2,4}}|{MONTH}[- ](\d\d?(st|nd|rd|th)?,? )?\d{{2,4}}"
    r"|(19|20)\d\d[-/](0[1-9]|1[0-2]))([ t:,].*)?|\d\d?:[0-5]\d(:\d\d.*)?( ?[ap]m)?",
    re.IGNORECASE,
)
MEASUREMENT = re.compile(r"[<>≤≥~(]?=?[$€£]? ?[-−]?\d[\d.,]*(/\d+|[-)]| ?[%$€£]| ?[^\W\d]\D{0,11})?")
FEW_LEVELS = 20


class Unusable(NamedTuple):
    """A column that is no predictor has a `kind` for the survey and a `reason` for the list of those left out."""

    kind: str
    reason: str


def unusable(values: Values) -> Unusable | None:
    """Recognise an empty or constant column, a date, an identifier or free text. Any other column gives None."""
    rows = int(values.present.sum())
    if not rows:
        return Unusable("empty", "cannot be read" if values.unreadable else "empty")
    if is_date(values):
        return Unusable("date", "a date or time")
    if values.variety == 1:
        return Unusable("constant", "constant" if values.present.all() else "one value besides blanks")
    if values.variety == 2:
        return None
    if _is_identifier(values, rows):
        return Unusable("identifier", "an identifier")
    if len(values.words) > 10 * len(values.distinct) and not is_measurement(values):
        scattered = (values.variety > 10 and values.variety * 2 > rows) or values.variety == len(values.present) > 5
        spaces = np.mean([word.count(" ") for word in values.words[:1000]])
        if scattered and spaces < 1:
            return Unusable("identifier", "an identifier: most rows have their own value")
        if scattered or (spaces >= 4 and values.variety > FEW_LEVELS and values.variety * 10 > rows):
            return Unusable("text", "free text")
    return None


def is_measurement(values: Values) -> bool:
    """Say whether a column's many words are mostly numbers with something attached: 12 mg, (3.5) or 120/80."""
    sample = values.words[:1000]
    measurements = [word for word in sample if not word.isdigit() and MEASUREMENT.fullmatch(word)]
    return len(sample) > 10 and len(measurements) * 2 > len(sample)


def words_of(name: str) -> str:
    """Split a name such as patientID or patient_id into words in lower case, joined by spaces."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def names_a_person(name: str) -> bool:
    """Say whether a name is one such as subject, patient_id or mrn, which stands for a person or a record."""
    return bool(PERSON_NAME.fullmatch(words_of(name)))


def names_an_identifier(name: str) -> bool:
    """Say whether a name is that of any identifier, such as site_id, or of a person's."""
    return names_a_person(name) or bool(ID_NAME.fullmatch(words_of(name)))


def is_date(values: Values) -> bool:
    """Say whether a column holds dates or times: as text, as numbers like 20240131, or as counts named as dates."""
    if values.word_of is not None:
        sample = values.word_of[values.present][:1000]
        return sum(word != NO_WORD and bool(DATE.fullmatch(values.words[word])) for word in sample) * 2 > len(sample)
    numbers = values.distinct
    if not len(numbers):
        return False
    if numbers[0] >= 1900_01_01 and numbers[-1] <= 2100_12_31:
        month, day = numbers // 100 % 100, numbers % 100
        return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
    # Days or seconds since some origin, as a date is left when it loses its format.
    return bool(DATE_NAME.fullmatch(words_of(values.name))) and float(np.median(np.abs(numbers))) > 3000


def _is_identifier(values: Values, rows: int) -> bool:
    name = words_of(values.name)
    numbers = values.distinct
    if (numbers != np.rint(numbers)).any():
        return False
    if PERSON_NAME.fullmatch(name):
        return True
    if ID_NAME.fullmatch(name):
        return values.variety > FEW_LEVELS or values.variety * 2 > rows
    if values.words or len(numbers) < len(values.present) or rows < 10:
        return False
    # Whole numbers that never repeat: a measurement this tightly packed, or this long, would be a marvel.
    span = numbers[-1] - numbers[0] + 1
    # A file may be sorted by a measurement, so to rise is not enough: the steps must be small as well.
    steps = np.diff(values.numbers)
    in_order = bool((steps > 0).all()) and rows > 15 * np.median(steps)
    packed = span == rows or rows * (rows - 1) / (2 * span) > 20
    return bool(packed or (rows >= 30 and (in_order or _is_long(numbers))))


def is_serial(numbers: Floats) -> bool:
    """Say whether numbers that may repeat look handed out rather than measured: consecutive, long, or drawn evenly."""
    distinct, first = np.unique(numbers, return_index=True)
    if (distinct != np.rint(distinct)).any():
        return False
    steps = np.diff(distinct)
    if np.mean(steps == steps.min()) >= 0.8 or _is_long(distinct):
        return True
    in_order = bool((np.diff(first) > 0).all())
    power = 10 ** len(f"{distinct[-1]:.0f}")
    fills_its_digits = power >= 1e4 and distinct[0] < 0.15 * power and distinct[-1] > 0.9 * power
    return (in_order or fills_its_digits) and _is_spread_evenly(distinct)


def _is_long(distinct: Floats) -> bool:
    return bool(distinct[0] >= 1e6) and len(f"{distinct[0]:.0f}") == len(f"{distinct[-1]:.0f}")


def _is_spread_evenly(distinct: Floats) -> bool:
    """A measurement thins out towards an end. Serial numbers do not, though they may jump between sites or years."""
    steps = np.diff(distinct)
    usual = [np.sort(part)[: max(len(part) * 9 // 10, 1)].mean() for part in np.array_split(steps, 5)]
    return bool(max(usual) <= min(usual) * (1.25 + 18 / np.sqrt(len(steps))))
