"""Between a scenario and the flat keys that a scenario file has for it."""

import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from breakeven.scenarios import limits, user_code
from breakeven.scenarios.base import Spec
from breakeven.scenarios.errors import ScenarioError, first_problem, quoted
from breakeven.scenarios.sources.covariates import Covariate
from breakeven.scenarios.sources.drawn import Simulation
from breakeven.scenarios.sources.files import DataFile, open_file
from breakeven.scenarios.sources.generated import Generated
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.sources.stated import Stated
from breakeven.scenarios.spec import Data, Design, Scenario, Scoring
from breakeven.scenarios.tables.model import TableOptions

Keys = dict[str, Any]
_OWN = ("about", "headline", "formula_order", "settings", "published", "same_settings_as")
_SPLIT = ("rows", "test_share", "balance")
_KINDS: dict[str, type[Spec]] = {  # the keys that tell the kind of data
    "effects": Simulation,
    "covariates": Stated,
    "covariates_from": Stated,
    "generator": Generated,
    "file": RealData,
    "dataset": RealData,
}
_DATA_KEYS = {key for kind in _KINDS.values() for key in kind.model_fields} - {"kind", "stand_in"}
_DATA_KEYS |= TableOptions.model_fields.keys()
KEYS = sorted({*_OWN, *Design.model_fields, *Scoring.model_fields, *_DATA_KEYS, "protocol", "sweep"})


def scenario_from(name: str, catalog: str, folder: str, keys: Keys, factors: dict[str, str] | None = None) -> Scenario:
    """Paths start at `folder`. A ScenarioError names the key and what it allows."""
    limits.check_keys(keys)
    rest = dict(keys)
    design, scoring, own = (_take(rest, names) for names in (Design.model_fields, Scoring.model_fields, _OWN))
    try:
        data = _data(rest, folder)
        if isinstance(design.get("seeds"), int):  # a count
            design["seeds"] = list(range(1, design["seeds"] + 1))
        return Scenario(
            name=name,
            catalog=catalog,
            data=data,
            design=Design.model_validate({"sizes": _default_sizes(data)} | design),
            scoring=Scoring.model_validate(scoring),
            factors=factors or {},
            folder=folder,
            **own,
        )
    except ValidationError as error:
        is_nested = error.errors()[0]["loc"][:1] == ("covariates",)
        raise ScenarioError(first_problem(error, Covariate.model_fields if is_nested else KEYS)) from None


def _take(keys: Keys, names: Any) -> Keys:
    return {name: keys.pop(name) for name in list(keys) if name in names}


def _default_sizes(data: Data) -> tuple[int, ...]:
    if isinstance(data, RealData):
        return data.default_sizes()
    return tuple(min(size, data.largest_n) for size in Design.model_fields["sizes"].default)


def _data(keys: Keys, folder: str) -> Data:
    if unknown := [key for key in keys if key not in _DATA_KEYS]:
        Scoring.model_validate({unknown[0]: None})  # refused there, like any other unknown key
    markers = [key for key in _KINDS if key in keys]
    if len(markers) != 1:
        found = f"{' and '.join(markers)} exclude each other" if markers else "it does not say what the data are"
        raise ScenarioError(f"{found}. Give one of {', '.join(_KINDS)}; `engine new` writes an example.")
    marker, kind = markers[0], _KINDS[markers[0]]
    if marker not in ("effects", "covariates") and not isinstance(keys[marker], str):
        raise ScenarioError(f"{marker} should be text, in quotes; found {quoted(keys[marker])}.")
    if marker in ("file", "covariates_from"):
        options = TableOptions.model_validate(_as_text(_take(keys, TableOptions.model_fields)))
        if marker == "file" and options.outcome is None:
            raise ScenarioError("outcome is missing. Name the column to predict.")
        keys[marker] = open_file(Path(folder) / Path(os.path.expanduser(keys[marker])), options)
    if marker == "generator":
        keys[marker] = user_code.find(keys[marker], folder)
    split = _take(keys, _SPLIT) if kind is Stated and "rows" in keys else None
    if stray := [key for key in keys if key not in kind.model_fields]:
        allowed = ", ".join(key for key in kind.model_fields if key not in ("kind", "stand_in"))
        raise ScenarioError(f"{stray[0]} does not go with {marker}. With it you can set {allowed}.")
    data: Any = kind.model_validate(keys)
    whole = RealData(stand_in=data, **split) if split else data
    if kind is Stated:
        limits.check_draws(data, whole.rows if split else None)
    return whole


def _as_text(options: Keys) -> Keys:
    """`positive = 1` and `missing = 999` are as good as text, and one name as good as a list of one."""

    def text(value: Any) -> Any:
        return str(value).lower() if isinstance(value, int | float) else value

    listed = {name for name, field in TableOptions.model_fields.items() if field.default == ()}
    return {
        name: [text(each) for each in (value if isinstance(value, list | tuple) else [value])]
        if name in listed
        else text(value)
        for name, value in options.items()
    }


def keys_of(scenario: Scenario) -> Keys:
    """Keys that give this scenario again, less its name and published labels. Paths in them are absolute."""
    own = scenario.model_dump(mode="json", include=set(_OWN) - {"published", "same_settings_as"}, exclude_defaults=True)
    for settings in own.get("settings", {}).values():
        if "estimator" in settings:
            settings["estimator"] = user_code.from_anywhere(settings["estimator"], scenario.folder)
    parts = (part.model_dump(mode="json", exclude_defaults=True) for part in (scenario.design, scenario.scoring))
    return _data_keys(scenario.data) | {key: value for part in parts for key, value in part.items()} | own


def _data_keys(data: Data) -> Keys:
    keys = data.model_dump(mode="json", exclude_defaults=True)
    if isinstance(data, Simulation) and data.distinct_coefficients == data.effects:
        del keys["distinct_coefficients"]
    for name in list(keys):
        value = getattr(data, name)
        if isinstance(value, DataFile):
            keys |= {name: value.path} | value.options.model_dump(mode="json", exclude_defaults=True)
        elif isinstance(value, user_code.UserCode):
            keys[name] = user_code.from_anywhere(value.reference, value.folder)
        elif isinstance(value, Stated):
            del keys[name]
            keys |= _data_keys(value)
    return keys
