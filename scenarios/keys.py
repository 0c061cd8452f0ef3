"""Between a scenario and the flat keys that a scenario file has for it."""

import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from breakeven.scenarios import limits, user_code
from breakeven.scenarios.base import Spec
from breakeven.scenarios.errors import ScenarioError, first_problem, quoted
from breakeven.scenarios.inner_estimators import inner_estimators_in
from breakeven.scenarios.sources.covariates import Covariate
from breakeven.scenarios.sources.drawn import Simulation
from breakeven.scenarios.sources.files import open_file
from breakeven.scenarios.sources.generated import Generated
from breakeven.scenarios.sources.real import RealData
from breakeven.scenarios.sources.stated import Stated
from breakeven.scenarios.spec import Data, Design, Scenario, Scoring
from breakeven.scenarios.tables.model import TableOptions

Keys = dict[str, Any]
_OWN = ("about", "headline", "margin", "formula_order", "settings", "published", "same_settings_as")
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
    """Build a scenario from its keys. Paths start at `folder`. A ScenarioError names the key and what it allows."""
    limits.check_keys(keys)
    rest = dict(keys)
    design = _take(rest, Design.model_fields)
    scoring = _take(rest, Scoring.model_fields)
    own = _take(rest, _OWN)
    try:
        data = _data(rest, folder)
        if isinstance(design.get("seeds"), int):  # a count
            design["seeds"] = list(range(1, design["seeds"] + 1))
        return Scenario(
            name=name,
            catalog=catalog,
            data=data,
            design=Design.model_validate({"sizes": data.default_sizes()} | design),
            scoring=Scoring.model_validate(scoring),
            adds_seeds="seeds" not in design,
            factors=factors or {},
            folder=folder,
            **own,
        )
    except ValidationError as error:
        is_nested = error.errors()[0]["loc"][:1] == ("covariates",)
        raise ScenarioError(first_problem(error, Covariate.model_fields if is_nested else KEYS)) from None


def _take(keys: Keys, names: Any) -> Keys:
    return {name: keys.pop(name) for name in list(keys) if name in names}


def _data(keys: Keys, folder: str) -> Data:
    if unknown := [key for key in keys if key not in _DATA_KEYS]:
        Scoring.model_validate({unknown[0]: None})  # refused there, like any other unknown key
    markers = [key for key in _KINDS if key in keys]
    if len(markers) != 1:
        found = f"{' and '.join(markers)} exclude each other" if markers else "it does not say what the data are"
        raise ScenarioError(f"{found}. Give one of {', '.join(_KINDS)}; `engine new` writes an example.")
    marker = markers[0]
    kind = _KINDS[marker]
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

    def texts(value: Any) -> list[Any]:
        values = value if isinstance(value, list | tuple) else [value]
        return [text(each) for each in values]

    return {name: texts(value) if name in listed else text(value) for name, value in options.items()}


def keys_of(scenario: Scenario) -> Keys:
    """Give the keys that make this scenario again, less its name and published labels. Paths in them are absolute."""
    keys = scenario.data.scenario_keys()
    for part in (scenario.design, scenario.scoring):
        keys |= part.model_dump(mode="json", exclude_defaults=True)
    if not scenario.adds_seeds:
        keys["seeds"] = list(scenario.design.seeds)
    own = set(_OWN) - {"published", "same_settings_as"}
    keys |= scenario.model_dump(mode="json", include=own, exclude_defaults=True)
    for settings in keys.get("settings", {}).values():
        if "estimator" in settings:
            for table in (settings, *inner_estimators_in([settings.get("params"), settings.get("search")])):
                table["estimator"] = user_code.from_anywhere(table["estimator"], scenario.folder)
    return keys
