"""The points of learning curves in words: their values, and which of them rest on fewer seeds."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from breakeven.engine.render.text import Table, printable
from breakeven.engine.words import counted, listed, measure_name, range_text
from breakeven.store.answers import CALIBRATED_WITHIN, Direction
from breakeven.store.old_queries import Point

FEWER_SEEDS = "†"


class Seeded(Protocol):
    @property
    def seeds(self) -> int: ...


def most_seeds(rows: Iterable[Seeded]) -> int:
    return max((row.seeds for row in rows), default=0)


def has_fewer_seeds(row: Seeded, most: int) -> bool:
    """Whether a point gets the mark. One with no seeds has no value to mark."""
    return 0 < row.seeds < most


def seeds_mark(row: Seeded, most: int) -> str:
    return FEWER_SEEDS if has_fewer_seeds(row, most) else ""


def explain_fewer_seeds(rows: Sequence[Seeded], mark: str = FEWER_SEEDS) -> str:
    """What the mark means among one study's rows. It is empty if none of them has the mark."""
    most = most_seeds(rows)
    counts = [row.seeds for row in rows if has_fewer_seeds(row, most)]
    if not counts:
        return ""
    fewer = counted(max(counts), "seed")
    if min(counts) < max(counts):
        fewer = f"{min(counts):,} to {fewer}"
    return f"{mark} marks a value from only {fewer}; the others have {most:,}."


def statistic_name(points: Iterable[Point]) -> str:
    """What the heights of these points are."""
    return "median" if any(point.is_calibration for point in points) else "mean"


def mean_text(point: Point) -> str:
    if point.mean is None:
        return "undefined"
    return f"{point.mean:.3f}" + (f" ±{point.se:.3f}" if point.se is not None else "")


def value_text(point: Point) -> str:
    """The mean and its standard error or, for calibration, the median and the number of fits that are in range."""
    if point.in_range is None:
        return mean_text(point)
    if point.median is None:
        return "undefined"
    return f"{point.median:.3f} ({point.in_range:,}/{point.fits:,})"


def describe_values(points: Sequence[Point], measure: str) -> str:
    """A sentence with each method's value at the largest size. `measure` is in words."""
    n = max(point.n for point in points)
    values = listed([f"{value_text(point)} for {printable(point.method)}" for point in points if point.n == n])
    if points[0].is_calibration:
        return f"At n = {n:,} the median {measure} (with the fits that are calibrated) is {values}."
    return f"At n = {n:,} the mean {measure} (± standard error) is {values}."


def calibration_table(points: Sequence[Point], direction: Direction) -> Table:
    """A row for each size and method, with the median beside the mean. The null model has no slope, so no rows."""
    most = most_seeds(points)
    in_range = range_text(direction.ideal or 0, CALIBRATED_WITHIN)
    with_values = {point.method for point in points if point.mean is not None}
    rows = [
        [
            f"{point.n:,}",
            printable(point.method),
            _number(point.median) + seeds_mark(point, most),
            mean_text(point),
            _number(point.distance),
            f"{point.in_range:,} of {point.fits:,}",
        ]
        for point in sorted(points, key=lambda point: point.n)
        if point.method in with_values
    ]
    note = (
        f"A method is calibrated where most of its fits are {in_range}. Methods are ranked by distance, the median "
        f"of how far a fit is from {direction.ideal:g}. A failed or undefined fit is out of range, and the farthest. "
        "In the mean, errors on either side cancel and a few wild fits can outweigh the rest."
    )
    return Table(
        f"{measure_name(direction.measure).capitalize()} by training size",
        ["n", "method", "median", "mean ±SE", "distance", "fits in range"],
        rows,
        f"{note} {explain_fewer_seeds(points)}".strip(),
    )


def _number(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"
