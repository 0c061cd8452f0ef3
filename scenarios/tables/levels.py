"""Levels in an order that depends on their labels alone, since most formats cannot store an order."""

from typing import NamedTuple

import numpy as np

from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.tables.model import Floats, Mask
from breakeven.scenarios.tables.numbers import readings, spelt
from breakeven.scenarios.tables.questions import Proposal, ask
from breakeven.scenarios.tables.sheet import fold, listed
from breakeven.scenarios.tables.values import NO_WORD, Values

YES = ("1", "yes", "y", "true", "t", "positive", "pos", "present", "ja", "oui", "si", "sí", "wahr", "waar", "vrai")
NO = ("0", "no", "n", "false", "f", "negative", "neg", "absent", "nein", "nee", "non", "falsch", "onwaar", "faux")
TRUTH = dict.fromkeys(YES, True) | dict.fromkeys(NO, False)
EVENTS = {"dead", "died", "deceased", "death", "case", "event"}
NON_EVENTS = {"alive", "survived", "living", "control", "no event"}


class Levels(NamedTuple):
    """A column as categories: each row's code, and the name that each code stands for."""

    codes: Floats  # NaN where missing
    names: tuple[str, ...]


def levels_of(values: Values) -> Levels:
    """Code the values as levels: no before yes; otherwise numbers in order, then words by the alphabet."""
    names = [values.labels.get(number) or spelt(number) for number in values.distinct.tolist()] + list(values.words)
    folded = [fold(name) for name in names]
    if {TRUTH.get(name) for name in folded} == {True, False}:
        ranks = [(float(TRUTH[name]), "") for name in folded]
    else:
        ranks = [(readings(name, ".").get(".", np.inf), name) for name in folded]
    code_of = {rank: code for code, rank in enumerate(sorted(set(ranks)))}
    shown = dict(zip(reversed(ranks), reversed(names), strict=True))

    position = np.searchsorted(values.distinct, values.numbers)
    if values.word_of is not None:
        position = np.where(values.word_of == NO_WORD, position, len(values.distinct) + values.word_of)
    codes = np.array([*map(code_of.__getitem__, ranks), np.nan])[np.where(values.present, position, -1)]
    return Levels(codes, tuple(shown[rank] for rank in code_of))


def events_of(values: Values, positive: str | None) -> tuple[Mask, str, str]:
    """Say which rows have the event, its value, and the other value."""
    codes, names = levels_of(values)
    if len(names) < 2:
        found = f"only the value {names[0]}" if names else "no values"
        raise ScenarioError(f"the outcome {values.name} has {found}; it needs two. Fill it in, or change --outcome.")
    if len(names) > 2:
        counts = np.bincount(codes[values.present].astype(int))
        common = (f"{names[code][:28]} ({counts[code]:,})" for code in np.argsort(-counts, kind="stable"))
        raise ScenarioError(
            f"the outcome {values.name} has {len(names):,} values, not two: {listed(common, 8)}. "
            f'Recode it, or drop the rows of a value with --missing "{values.name}=VALUE".'
        )
    event = _obvious(names) if positive is None else _named(positive, names, values, codes)
    if event is None:
        start = f"the outcome {values.name} has the values {names[0]} and {names[1]}, and"
        if positive is not None:
            raise ScenarioError(f"{start} --positive {positive!r} is neither. Name the event with --positive.")
        likely, reason = _likely_event(names, codes)
        text = f"{start} either could be the event. Name the event with --positive. Proposed: {likely}, {reason}."
        raise ask("event", values.name, text, Proposal("positive", likely))
    return codes == event, names[event], names[1 - event]


def _obvious(names: tuple[str, ...]) -> int | None:
    """Never for 1 and 2: R's survival data have 2 for the event, and most questionnaires 1 for yes."""
    for event in (0, 1):
        one, other = fold(names[event]), fold(names[1 - event])
        if (one in YES and other in NO) or (one in EVENTS and other in NON_EVENTS):
            return event
        if other in (f"no {one}", f"not {one}", f"non-{one}"):
            return event
    return None


def _likely_event(names: tuple[str, ...], codes: Floats) -> tuple[str, str]:
    """Give the value to propose as the event, and the reason."""
    if all(map(readings, names)):
        return names[1], "the higher"
    return names[int(np.nanmean(codes) <= 0.5)], "the rarer"


def _named(positive: str, names: tuple[str, ...], values: Values, codes: Floats) -> int | None:
    """By its label, the number behind the label, or another spelling of yes or no."""
    wanted = fold(positive)
    folded = [fold(name) for name in names]
    if wanted in folded:
        return folded.index(wanted)
    for number in readings(wanted).values():
        if (rows := values.numbers == number).any():
            return int(codes[rows][0])
    if wanted in TRUTH and [TRUTH.get(name) for name in folded] == [False, True]:
        return int(TRUTH[wanted])
    return None
