"""Try methods' formulas on the data, so that a mistake stops a run instead of failing every fit."""

from collections.abc import Iterable

from breakeven.engine.study.arms import Arm
from breakeven.scenarios import session
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.formulas.checking import check_values
from breakeven.scenarios.spec import Data
from breakeven.scenarios.tables.model import Table

MOST_DESIGN_VALUES = 200_000_000  # training and test rows × columns, 1.6 GB

_widths: dict[tuple[int, str], int] = {}  # of the formulas that have passed, by the data's key and their text


def check_formulas(data: Data, arms: Iterable[Arm], n: int, table: Table | None = None) -> None:
    """Refuse a formula that cannot be computed on the data, or is too wide for `n` training rows."""
    for arm in arms:
        formula = arm.settings.formula
        if formula is None:
            continue
        place = f"settings.{arm.name}: formula"
        if (data.key, formula) not in _widths:
            rows = data.rows_to_check(table)
            try:
                _widths[data.key, formula] = check_values(formula, data, rows)
            except ScenarioError as error:
                raise error.at(place) from None
        width = _widths[data.key, formula]
        if (n + data.test_rows) * width > MOST_DESIGN_VALUES:
            raise ScenarioError(
                f"{place}: {width:,} columns of {n:,} training and {data.test_rows:,} test rows are over the limit of "
                f"{MOST_DESIGN_VALUES:,} values. Ask for fewer terms or rows."
            )


def check_formulas_early(data: Data, arms: Iterable[Arm], n: int) -> None:
    """Check them before a run is queued, if the rows are at hand. A worker checks them in any case.

    Only a run may call a user's generator or download a published data set.
    """
    file = data.file_behind
    is_file_away = file and (file.what_changed() or (file.is_frame and not session.is_lent(file.digest)))
    if not (data.users_code() or data.dataset_name or is_file_away):
        check_formulas(data, arms, n)
