"""A user's own classifier: any class or function that gives an object with scikit-learn's `fit` and `predict_proba`."""

import importlib
import random
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from breakeven.engine.methods import search
from breakeven.engine.methods.arguments import argument
from breakeven.engine.methods.contract import (
    Candidate,
    CannotFit,
    Floats,
    Method,
    Outcomes,
    Parameter,
    Prediction,
    Problem,
    Range,
    Settings,
    Shape,
    Tuning,
)
from breakeven.engine.methods.frames import as_frame
from breakeven.engine.methods.one_model import models_learned
from breakeven.engine.methods.scales import margins_to_risks, standardiser
from breakeven.engine.methods.tuning import can_validate, folds_of, held_out_values, mean_loss
from breakeven.scenarios import user_code
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.identity import stream
from breakeven.scenarios.user_code import UserCode

_checked: set[str] = set()  # the settings that have passed `check`, as JSON


def build(settings: Settings, candidate: Candidate, seed: int) -> Any:
    """Construct the estimator for one candidate, with all its randomness seeded."""
    assert settings.estimator
    model = _construct(settings.estimator, candidate, settings.inner_estimators or {}, seed)
    random.seed(seed)  # for models that draw from the global generators
    np.random.seed(seed)
    return model


def _construct(code: UserCode, params: Candidate, inner: dict[str, UserCode], seed: int) -> Any:
    """Parameters such as `step__name` go to `set_params`, as in a scikit-learn search."""

    def construct_inner(reference: str, own_params: Candidate) -> Any:
        return _construct(inner[reference], own_params, inner, seed)

    given = {name: argument(value, construct_inner) for name, value in params.items()}
    nested = {name: value for name, value in given.items() if "__" in name}
    model = user_code.load(code)(**{name: given[name] for name in given.keys() - nested.keys()})
    if hasattr(model, "get_params"):
        unset = [name for name, value in model.get_params().items() if name.endswith("random_state") and value is None]
        nested = dict.fromkeys(unset, seed) | nested
    if nested:
        model.set_params(**nested)
    return model


def check(settings: Settings) -> None:
    """Import and build it once, so that a wrong name or parameter stops the run instead of failing every fit."""
    assert settings.estimator
    if settings.model_dump_json() in _checked:
        return
    for code in settings.users_code():
        user_code.load(code)
    if settings.columns == "raw":
        importlib.import_module("pandas")  # now, so that no fit's time includes it
    first = {name: space.low if isinstance(space, Range) else space[0] for name, space in settings.space.items()}
    whole = {
        name: int(first[name]) for name, space in settings.space.items() if isinstance(space, Range) and space.integer
    }
    try:
        with user_code.forks_end_here():
            model = build(settings, first | whole, 0)
    except Exception as error:  # the user's code may raise anything
        raise ScenarioError(f"{settings.estimator.reference} cannot be built: {error!r}. Check its params.") from None
    if not hasattr(model, "fit") or not (_can_predict(model) or _may_predict_once_fitted(model)):
        raise ScenarioError(f"{settings.estimator.reference} needs `fit`, and `predict_proba` or `decision_function`.")
    _checked.add(settings.model_dump_json())


def _can_predict(model: Any) -> bool:
    return hasattr(model, "predict_proba") or hasattr(model, "decision_function")


def _may_predict_once_fitted(model: Any) -> bool:
    """Some models, such as a stack, get their methods from fitting. This tries one on made-up rows."""
    try:
        with warnings.catch_warnings(action="ignore"), user_code.forks_end_here():
            model.fit(stream("trial").random((40, 4)), np.arange(40) % 2)
    except (Exception, SystemExit):  # it may need the real columns
        return True
    return _can_predict(model)


def _preparer(problem: Problem, settings: Settings, training_rows: Floats) -> Callable[[Floats], Any]:
    """Give the function that turns rows into what the estimator asked for.

    It always copies, because the model may change what it is given, and other methods get the same arrays.
    """
    if settings.columns == "raw":
        return partial(as_frame, problem)
    return standardiser(training_rows) if settings.standardise else np.array


def fit(problem: Problem, settings: Settings) -> Prediction:
    """Tune the user's estimator if it has a search, refit it, and predict."""
    from breakeven.engine.kernels.products import formula_terms, products

    x = problem.x
    x_new = problem.x_new
    y = problem.y
    if problem.formula_order > 1:
        terms = formula_terms(x.shape[1], problem.formula_order)[1:]
        x = products(x, terms).T
        x_new = products(x_new, terms).T
    seed = int(problem.stream("estimator").integers(2**31))
    candidates = search.candidates(problem, settings, {name: Parameter(Any, ()) for name in settings.space})
    gives_risks: dict[int, bool] = {}  # by a candidate's place, once it has been fitted

    @user_code.forks_end_here()
    def values(rows: Outcomes, new: Floats, place: int) -> Floats:
        prepare = _preparer(problem, settings, x[rows])
        model = build(settings, candidates[place], seed)
        offers_only_margins = hasattr(model, "decision_function") and not hasattr(model, "predict_proba")
        model.fit(prepare(x[rows]), y[rows].astype(int))
        if not _can_predict(model):
            raise CannotFit("the fitted model has neither predict_proba nor decision_function")
        if not gives_risks.setdefault(place, hasattr(model, "predict_proba") and not offers_only_margins):
            return np.asarray(model.decision_function(prepare(new)), float).reshape(len(new))
        risks = np.asarray(model.predict_proba(prepare(new)), float)
        if risks.shape != (len(new), 2) or not problem.outcome.are_valid(risks):
            raise CannotFit("predict_proba did not give two probabilities for each row")
        return risks[:, list(getattr(model, "classes_", (0, 1))).index(1)]

    def cross_validate() -> tuple[Tuning, Floats]:
        fold = folds_of(problem, settings)
        places = range(len(candidates))
        held_out = held_out_values(
            problem, fold, len(places), lambda out: np.array([values(~out, x[out], i) for i in places])
        )
        # A candidate that has not been fitted had one class in every training part, which is then its risk.
        risks = [
            each if gives_risks.get(i, True) else margins_to_risks(each, y)(each) for i, each in enumerate(held_out)
        ]
        return Tuning(candidates, mean_loss(problem, settings, np.array(risks), fold)), held_out

    tuning = Tuning(candidates)
    held_out = None
    if can_validate(problem) and len(candidates) > 1:
        tuning, held_out = cross_validate()
    everything = np.ones(len(y), bool)
    new = values(everything, x_new, tuning.place)
    if gives_risks[tuning.place]:
        return Prediction(new, tuning.best, tuning=tuning)
    if can_validate(problem) and held_out is None:  # held-out margins are what turns margins into risks
        tuning, held_out = cross_validate()
    margins = values(everything, x, tuning.place) if held_out is None else held_out[tuning.place]
    return Prediction(margins_to_risks(margins, y)(new), tuning.best, tuning=tuning, margins=new)


def seconds(shape: Shape, settings: Settings) -> float:
    """Guess how long one tuned fit takes."""
    return models_learned(settings) * (0.02 + 5e-6 * shape.n * shape.covariates)


METHOD = Method(
    name="estimator",
    title="the user's estimator",
    letter="?",
    description="A classifier that the user supplied, with scikit-learn's interface.",
    family="ml",
    revision=1,
    fit=fit,
    seconds=seconds,
)
