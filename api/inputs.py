"""From the Python values that `run` is given to scenarios and a chosen design."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w

from breakeven.engine.methods import METHODS
from breakeven.engine.study.request import LONGEST_RANGE, ChosenDesign
from breakeven.scenarios import session, sweeps, user_objects
from breakeven.scenarios.catalog import parse_catalog, resolve, scenario_for_file
from breakeven.scenarios.errors import ScenarioError, quoted
from breakeven.scenarios.keys import Keys
from breakeven.scenarios.spec import Scenario
from breakeven.scenarios.tables import frames

FRAME_NAME = "frame"  # what stands where a file's name would
UNNAMED_STUDY = "study"


class Inputs:
    """Reads the arguments of one run. Frames and objects among them are lent to the engine until `loans` is closed."""

    def __init__(self, loans: ExitStack) -> None:
        self._loans = loans
        self.lent: list[session.Loan] = []
        self.remarks: list[str] = []  # what was assumed, for the user to see

    def scenarios(self, target: Any, keys: Keys, settings: Keys) -> list[Scenario]:
        """Give the scenarios that a target stands for, with these keys and these settings of methods."""
        if isinstance(target, Mapping):
            return self._from_keys({**target, **keys}, settings)
        if callable(target) and not frames.library_of(target):
            return self._from_keys({"name": user_objects.name_of(target), "generator": target, **keys}, settings)
        targets = target if isinstance(target, list | tuple) and target else [target]
        names = [self._name_or_path(each) for each in targets]
        keys = _plain(keys)
        if not keys and frames.library_of(targets[0]):
            scenario_for_file(Path(names[0]), keys)  # its error asks for the outcome, and names the likely columns
        scenarios = resolve(names, keys)
        return [_with_settings(scenario, self._settings(settings)) for scenario in scenarios]

    def methods(self, given: Any) -> tuple[list[str] | None, Keys]:
        """Give the names of the methods, and the settings of those among them that are estimator objects."""
        if given is None:
            return None, {}
        if isinstance(given, Mapping):
            named = list(given.items())
        else:
            is_one = isinstance(given, str) or hasattr(given, "fit") or not isinstance(given, Iterable)
            named = [_with_name(each) for each in ([given] if is_one else given)]
        settings: Keys = {}
        for name, method in named:
            if isinstance(method, str) and method == name:
                continue
            if name in METHODS or name in settings:
                raise ScenarioError(
                    f'Two methods are named {name}. Give each estimator a name of its own, as in ("mine", estimator).'
                )
            settings[name] = {"method": method} if isinstance(method, str) else {"estimator": method}
        return [name for name, _ in named], settings

    def _from_keys(self, keys: Keys, settings: Keys) -> list[Scenario]:
        """Read keys by way of a scenario file's text, so that they mean just what they would there."""
        name = keys.pop("name", UNNAMED_STUDY)
        if not isinstance(name, str) or not name or "/" in name:
            raise ScenarioError(f"name cannot take {quoted(name)}. Give text with no slash.")
        if settings:
            keys = sweeps.overlay(keys, {"settings": settings})
        path = Path(f"{name}.toml")
        text = tomli_w.dumps(_plain(self._with_tokens(keys)))
        try:
            return list(parse_catalog(path, text).scenarios)
        except ScenarioError as error:
            if type(error) is not ScenarioError:
                raise
            raise ScenarioError(str(error).replace(str(path), name, 1)) from None

    def _with_tokens(self, keys: Keys) -> Keys:
        """Put tokens in the place of the frames and objects among a scenario's keys."""
        keys = dict(keys)
        for key in keys.keys() & {"file", "covariates_from"}:
            keys[key] = self._name_or_path(keys[key])
        if callable(keys.get("generator")):
            keys["generator"] = self._lend_object(keys["generator"])
        if not isinstance(keys.get("methods", ""), str):
            keys["methods"], own = self.methods(keys["methods"])
            keys = sweeps.overlay({"settings": own}, keys)
        if "settings" in keys:
            keys["settings"] = self._settings(keys["settings"])
        if isinstance(keys.get("scenarios"), Mapping):
            keys["scenarios"] = {name: self._with_tokens(own) for name, own in keys["scenarios"].items()}
        return keys

    def _settings(self, settings: Any) -> Keys:
        if not isinstance(settings, Mapping) or not all(isinstance(own, Mapping) for own in settings.values()):
            raise ScenarioError('settings takes a dict for each method, as in {"knn": {"folds": 5}}.')
        return {name: _plain(self._with_estimator_token(name, dict(own))) for name, own in settings.items()}

    def _with_estimator_token(self, name: str, settings: Keys) -> Keys:
        estimator = settings.get("estimator", "")
        if isinstance(estimator, str):
            return settings
        if not hasattr(estimator, "fit") and not callable(estimator):
            raise ScenarioError(f"{quoted(estimator)} is neither the name of a method nor an estimator with `fit`.")
        if "family" not in settings:
            settings["family"] = "regression" if _is_logistic(estimator) else "ml"
            words = "regression" if settings["family"] == "regression" else "machine learning"
            remark = f'{name} counts as {words}. To change that, give settings={{"{name}": {{"family": …}}}}.'
            if remark not in self.remarks:
                self.remarks.append(remark)
        return settings | {"estimator": self._lend_object(_unfitted(estimator))}

    def _name_or_path(self, target: Any) -> str:
        if frames.library_of(target):
            sheet = frames.read_frame(target)
            token = self._lend(session.Loan("frame", frames.fingerprint_of(sheet), sheet))
            return f"/{token}/{FRAME_NAME}"
        if isinstance(target, str | os.PathLike):
            return os.path.expanduser(target)
        raise ScenarioError(
            f"A {type(target).__name__} cannot be run. Give a pandas or polars DataFrame, the name of a scenario, the "
            "path of a file, a dict of a scenario's keys, or a generator function."
        )

    def _lend_object(self, thing: Any) -> str:
        packed = user_objects.pack(thing)
        token = self._lend(session.Loan("object", packed.fingerprint, packed.pickled))
        return f"{token}:{user_objects.name_of(thing)}"

    def _lend(self, loan: session.Loan) -> str:
        self.lent.append(loan)
        return self._loans.enter_context(session.lending(loan))


def chosen_design(methods: list[str] | None, sizes: Any, seeds: Any, replications: Any) -> ChosenDesign:
    """Make the design that these arguments choose. One number is one size, but a count of seeds."""
    sizes = _plain(sizes, "sizes")
    seeds = _plain(seeds, "seeds")
    if isinstance(seeds, int) and not isinstance(seeds, bool):
        if not 1 <= seeds <= LONGEST_RANGE:
            raise ScenarioError(f"seeds cannot take {seeds}. Give a count from 1 to {LONGEST_RANGE:,}, or a list.")
        seeds = list(range(1, seeds + 1))
    return ChosenDesign(
        methods=methods,
        sizes=[sizes] if isinstance(sizes, int) else sizes,
        seeds=seeds,
        replications=_plain(replications, "replications"),
    )


def _with_name(method: Any) -> tuple[str, Any]:
    if isinstance(method, tuple) and len(method) == 2:
        return method
    return method if isinstance(method, str) else user_objects.name_of(method), method


def _with_settings(scenario: Scenario, settings: Keys) -> Scenario:
    return scenario.model_copy(update={"settings": sweeps.overlay(scenario.settings, settings)})


def _unfitted(estimator: Any) -> Any:
    """A model that starts from an earlier fit might already have seen the test rows."""
    if isinstance(estimator, type) or not hasattr(estimator, "get_params"):
        return estimator
    from sklearn.base import clone

    try:
        return clone(estimator)
    except (TypeError, RuntimeError, AttributeError) as error:
        raise ScenarioError(
            f"scikit-learn cannot clone {user_objects.name_of(estimator)}: {error} Give a function that builds it."
        ) from None


def _is_logistic(estimator: Any) -> bool:
    """Say whether it is scikit-learn's logistic regression, by itself, at the end of a pipeline or in a search."""
    if hasattr(estimator, "steps"):
        return _is_logistic(estimator.steps[-1][1])
    kind = estimator if isinstance(estimator, type) else type(estimator)
    modules = [each.__module__ for each in kind.__mro__]
    if any(module.startswith(("sklearn.model_selection", "sklearn.calibration")) for module in modules):
        return _is_logistic(getattr(estimator, "estimator", None))
    return any(module.startswith("sklearn.linear_model._logistic") for module in modules)


def plain_number(value: Any) -> Any:
    """Give one of NumPy's numbers as Python's own. Anything else is passed on."""
    return value.item() if isinstance(value, np.generic) else value


def _plain(value: Any, key: str = "") -> Any:
    """Give a value in the types that a scenario file has. A key whose value is None is left out."""
    value = plain_number(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        if key == "params" and None in value.values():
            raise ScenarioError("params cannot take None. Set it on the estimator object, or leave it out.")
        return {str(name): _plain(each, str(name)) for name, each in value.items() if each is not None}
    if isinstance(value, set | frozenset):
        value = sorted(value)
    if isinstance(value, list | tuple | range | np.ndarray | pd.Index | pd.Series):
        if any(each is None for each in value):
            raise ScenarioError(f"{key} cannot take None in a list. Leave it out.")
        return [_plain(each, key) for each in value]
    raise ScenarioError(f"{key} cannot take a {type(value).__name__}. Give numbers, text, lists or dicts.")
