"""Numbers as people write them, brought to one value whichever format carried them."""

import re

import numpy as np

from breakeven.scenarios.tables.model import Floats
from breakeven.scenarios.tables.sheet import BETWEEN

DIGITS = 12
OTHER_MARK = {".": ",", ",": "."}
EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)e[-+]?\d+", re.IGNORECASE)
WRITTEN_WITH = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?", re.IGNORECASE
    )
    for mark, other in OTHER_MARK.items()
}
# A cell that is a number with this decimal mark, and cannot be one with a thousands mark as 1.234 can.
PROVES = {
    mark: re.compile(
        rf"{BETWEEN} *[-+−]?(?![1-9]\d{{0,2}}[{mark}]\d{{3}} *(?:{BETWEEN}|$))"
        rf"(\d*|[1-9]\d{{0,2}}([{other} ]\d{{3}})+)[{mark}]\d+ *%?(?={BETWEEN}|$)"
    )
    for mark, other in OTHER_MARK.items()
}


def marks_proved_by(text: str) -> set[str]:
    """Find the decimal marks that a column's cells leave no doubt about."""
    return {mark for mark, proof in PROVES.items() if mark in text and proof.search(BETWEEN + text)}


def readings(cell: str, marks: str = ".,") -> dict[str, float]:
    """Give the cell's value under each decimal mark that makes it a number."""
    cell = cell.replace("−", "-")
    if EXPONENT.fullmatch(cell):
        found = dict.fromkeys(marks, float(cell))
    else:
        found = {
            mark: float(re.sub(f"[{OTHER_MARK[mark]} '’]", "", cell).replace(",", "."))
            for mark in marks
            if WRITTEN_WITH[mark].fullmatch(cell)
        }
    return {mark: value for mark, value in found.items() if abs(value) != np.inf}


def spelt(number: float) -> str:
    """Write a number in at most 15 significant digits, with no trailing zeros and no sign on zero."""
    return f"{number + 0.0:.15g}"


def canonical(numbers: Floats) -> Floats:
    """Undo what storage did to the last digits. Whole numbers are never changed."""
    with np.errstate(invalid="ignore", over="ignore"):  # R's NA is a signalling NaN
        numbers = np.where(np.isnan(numbers), np.nan, numbers + 0.0)
        fractional = np.isfinite(numbers) & (numbers != np.rint(numbers))
        values = numbers[fractional]
        if (values.astype(np.float32) == values).all():
            # Single precision, Stata's default: the shortest decimal that gives 27.299999237 is 27.3.
            distinct, positions = np.unique(values.astype(np.float32), return_inverse=True)
            values = distinct.astype(str).astype(np.float64)[positions]
    numbers[fractional] = _rounded(values)
    return numbers


def _rounded(values: Floats) -> Floats:
    """To DIGITS significant digits, by way of the 15 that R and Excel write, so that both round alike."""
    scale = 10.0 ** np.clip(DIGITS - 1 - np.floor(np.log10(np.abs(values))), 0, 300)
    scaled = values * scale
    close = np.flatnonzero(np.abs(scaled - np.floor(scaled) - 0.5) < 0.002)
    scaled[close] = np.array([float(f"{value:.15g}") for value in values[close].tolist()]) * scale[close]
    return np.rint(scaled) / scale
