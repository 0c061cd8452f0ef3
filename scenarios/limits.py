"""The limits on what a scenario file may ask for, each checked before anything of that size is made.

They hold for files as they are read, not for stored scenarios, which must always open.
"""

import re
from typing import Any

from breakeven.scenarios import expressions
from breakeven.scenarios.errors import ScenarioError, quoted
from breakeven.scenarios.sources.covariates import MOST_COVARIATES, names_in
from breakeven.scenarios.sources.drawn import MOST_EFFECTS
from breakeven.scenarios.sources.stated import MOST_ENTRIES, Stated

DEEPEST = 30  # tables and lists within each other
MOST_SEEDS = 100_000  # as a count
MOST_SETTINGS = 200
LONGEST_ENTRY = 200  # characters in the name of a covariate or a range of them
LARGEST_PARAMETER = 1e30  # of a covariate's distribution: its values must fit the single precision that XGBoost uses
MOST_FILE_VALUES = 5_000_000
CHARACTERS_PER_VALUE = 20
MOST_DRAWN_VALUES = 200_000_000  # rows × columns, 1.6 GB
CALIBRATION_ROWS = 20_000  # the fewest on which `simulated_model` finds the intercept and the scale
TOO_MANY_DIGITS = "a whole number with more digits than TOML's 64 bits can hold. Use a smaller one."


def check_numbers_and_depth(value: Any, path: tuple[str, ...] = (), depth: int = 0) -> None:
    """Python's parser takes whole numbers of any size and tables of any depth. Nothing after it does."""
    if depth > DEEPEST:
        raise ScenarioError(f"{path[0]} has tables or lists nested over {DEEPEST} deep. Flatten it.")
    if isinstance(value, dict):
        for key, each in value.items():
            check_numbers_and_depth(each, (*path, key), depth + 1)
    elif isinstance(value, list):
        for each in value:
            check_numbers_and_depth(each, path, depth + 1)
    elif isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise ScenarioError(f"{'.'.join(path)} is {TOO_MANY_DIGITS}")


def check_keys(keys: dict[str, Any]) -> None:
    """Refuse one scenario's keys if they ask for too much. Keys of the wrong type are left to its validation."""
    seeds = keys.get("seeds", [])
    is_count = type(seeds) is int and 1 <= seeds <= MOST_SEEDS
    if not is_count and not isinstance(seeds, list | tuple):
        raise ScenarioError(f"seeds takes a count from 1 to {MOST_SEEDS:,}, or a list of seeds; found {quoted(seeds)}.")
    if (tables := len(_table(keys, "settings"))) > MOST_SETTINGS:
        raise ScenarioError(f"settings has {tables:,} methods; the limit is {MOST_SETTINGS:,}. Use fewer.")
    if (terms := len(_table(keys, "coefficients")) + len(_table(keys, "odds_ratios"))) > MOST_EFFECTS:
        raise ScenarioError(f"the truth has {terms:,} terms; the limit is {MOST_EFFECTS:,}. Use fewer.")
    if (count := sum(map(_covariates_in, _table(keys, "covariates")))) > MOST_COVARIATES + MOST_ENTRIES:
        raise ScenarioError(
            f"covariates has {count:,} covariates; the limit is {MOST_COVARIATES + MOST_ENTRIES:,}. Use fewer."
        )


def values_by_key(keys: dict[str, Any]) -> dict[str, int]:
    """Count the values that each key of a scenario has once its counts and ranges are written out."""
    check_keys(keys)
    counts = {key: _values_in(value) for key, value in keys.items()}
    if isinstance(keys.get("seeds"), int):
        counts["seeds"] = keys["seeds"]
    if "covariates" in keys:
        counts["covariates"] += sum(map(_covariates_in, _table(keys, "covariates")))
        if isinstance(keys.get("noise"), int):
            counts["noise"] = min(max(keys["noise"], 0), MOST_COVARIATES)
    return counts


def check_draws(data: Stated, rows: int | None) -> None:
    """Refuse a stated truth that draws too much, whatever the training sizes. `rows` is that of its one data set."""
    for key, count in (("rows", rows), ("test_rows", data.test_rows)) if rows else ():
        if count * data.width > MOST_DRAWN_VALUES:
            raise ScenarioError(
                f"{key} = {count:,} with {data.width:,} columns is {count * data.width:,} values; "
                f"the limit is {MOST_DRAWN_VALUES:,}. Lower one of them."
            )
    for entry, covariate in data.covariates.items():
        for key, value in covariate:
            if isinstance(value, float) and abs(value) > LARGEST_PARAMETER:
                raise ScenarioError(
                    f"covariates.{entry}.{key} must be within ±{LARGEST_PARAMETER:g}; found {value:g}. Use other units."
                )
    most_columns = MOST_DRAWN_VALUES // CALIBRATION_ROWS
    if data.covariates and data.width > most_columns and (columns := _columns_with_effects(data)) > most_columns:
        raise ScenarioError(
            f"the covariates with an effect, and the ranges that they are in, have {columns:,} columns; the limit is "
            f"{most_columns:,}. Move those without an effect to a range of their own, or use fewer."
        )


def _columns_with_effects(data: Stated) -> int:
    """A range is drawn whole if a term has any of its covariates, and a term's categories become indicators."""
    used = {name for term in data.terms for name in expressions.covariates_in(expressions.parse(term, data.kinds))}
    columns = 0
    for entry, covariate in data.entries.items():
        names = names_in(entry)
        if with_effect := len(used.intersection(names)):
            indicators = len(covariate.levels) - 1 if covariate.levels else 1
            columns += max(len(names), with_effect * indicators)
    return columns


def _covariates_in(entry: str) -> int:
    """How many covariates an entry stands for. One that was meant as a range must not pass for a single name."""
    if len(entry) > LONGEST_ENTRY:
        raise ScenarioError(f"covariates: {quoted(entry)} has over {LONGEST_ENTRY} characters. Shorten it.")
    if not re.search(r"\d\s*\.\..*\d$", entry):
        return 1
    if not (span := re.fullmatch(r"(.*?)(\d+)\.\.\1(\d+)", entry)):
        raise ScenarioError(f'covariates: write a range with the same name at both ends, as "g1..g5"; found {entry}.')
    count = int(span[3]) - int(span[2]) + 1
    if not 1 <= count <= MOST_COVARIATES:
        raise ScenarioError(f"covariates: {entry} must count upwards, over at most {MOST_COVARIATES:,} covariates.")
    if int(span[3]) >= 10**9:
        raise ScenarioError(f"covariates: the numbers in {entry} may have up to nine digits. Start lower.")
    return count


def _table(keys: dict[str, Any], key: str) -> dict[str, Any]:
    return keys[key] if isinstance(keys.get(key), dict) else {}


def _values_in(value: Any) -> int:
    if isinstance(value, dict):
        return sum(_values_in(key) + _values_in(each) for key, each in value.items())
    if isinstance(value, list):
        return 1 + sum(map(_values_in, value))
    return 1 + len(value) // CHARACTERS_PER_VALUE if isinstance(value, str) else 1
