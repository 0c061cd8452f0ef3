"""Dates that a file stores as numbers, written as the text that a CSV file would hold."""

import re
from typing import NamedTuple

import numpy as np

from breakeven.scenarios.tables.model import Floats
from breakeven.scenarios.tables.numbers import spelt

DAY = 86_400  # seconds
FARTHEST = 1e11  # units from the origin, beyond which a number could overflow NumPy's dates


class Calendar(NamedTuple):
    """A way to count time, in which a number stands for so many `step`s of NumPy's `unit` from the origin."""

    origin: str
    unit: str
    step: float = 1


SPSS_SECONDS = Calendar("1582-10-14", "s")
DAYS_SINCE_1960 = Calendar("1960-01-01", "D")
SECONDS_SINCE_1960 = Calendar("1960-01-01", "s")
DAYS_SINCE_1970 = Calendar("1970-01-01", "D")
SECONDS_SINCE_1970 = Calendar("1970-01-01", "s")
TIME_OF_DAY = Calendar("0001-01-01", "s")

# Each program's display formats, as patterns. The digits at the end are a width.
WIDTH = r"\d*\.?\d*"
SPSS_FORMATS = {
    rf"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR){WIDTH}": SPSS_SECONDS,
    rf"TIME{WIDTH}": TIME_OF_DAY,
}
SAS_FORMATS = {
    r"(DATE|DAY|DOWNAME|JULDAY|JULIAN|MONNAME|MONTH|MONYY|YEAR|YYMON|QTRR?|WEEKDAY|(YY)?WEEK[UVW]|(WEEK|WORD)DAT[EX]"
    r"|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(B|E|IS)8601DA|NLDATE[A-Z]*|MINGUO|NENGO"
    rf"|[A-Z]{{3}}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)){WIDTH}": DAYS_SINCE_1960,
    r"(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(B|E|IS)8601(D[NTXZ]|LX)|NLDATM[A-Z]*"
    rf"|[A-Z]{{3}}DFDT){WIDTH}": SECONDS_SINCE_1960,
    rf"(TIME|TIMEAMPM|TOD|HHMM|(B|E|IS)8601(T[MXZ]|LZ)|NLTIM[A-Z]*){WIDTH}": TIME_OF_DAY,
}
STATA_FORMATS = {
    r"%-?t?d.*": DAYS_SINCE_1960,
    r"%-?tc.*": Calendar("1960-01-01", "s", step=0.001),
    r"%-?tw.*": Calendar("1960-01-01", "D", step=365.25 / 52),  # Stata's year has 52 weeks, so this is within 2 days
    r"%-?tm.*": Calendar("1960-01", "M"),
    r"%-?tq.*": Calendar("1960-01", "M", step=3),
    r"%-?th.*": Calendar("1960-01", "M", step=6),
    r"%-?ty.*": Calendar("0000", "Y"),
}


def calendar_of(display_format: str, formats: dict[str, Calendar]) -> Calendar | None:
    """Find the calendar for a program's display format, or None if that is no format for dates or times."""
    for pattern, calendar in formats.items():
        if re.fullmatch(pattern, display_format, re.IGNORECASE):
            return calendar
    return None


def as_dates(numbers: Floats, calendar: Calendar) -> list[str] | Floats:
    """Write numbers as dates such as 2024-01-31, with the time if there is one.

    Times beyond one day are durations, and stay numbers.
    """
    with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN
        counts = np.floor(numbers * calendar.step)
    if calendar == TIME_OF_DAY and ((counts < 0) | (counts > DAY)).any():
        return numbers
    is_date = np.abs(counts) < FARTHEST
    elapsed = counts[is_date].astype(np.int64).astype(f"timedelta64[{calendar.unit}]")
    moments = np.datetime64(calendar.origin) + elapsed
    written = np.datetime_as_string(moments, unit="s" if calendar.unit == "s" else "D").tolist()
    texts = np.full(len(numbers), "", dtype=object)
    if calendar == TIME_OF_DAY:
        texts[is_date] = [text.partition("T")[2] for text in written]
    else:
        texts[is_date] = [text.removesuffix("T00:00:00").replace("T", " ") for text in written]
    too_far = np.abs(counts) >= FARTHEST
    texts[too_far] = [spelt(number) for number in numbers[too_far].tolist()]
    return list(texts)
