"""Recognise follow-up time, which ends at the event and so is known only once the outcome is.

Its values have a shape that a measurement lacks. Events happen from the start, so their times reach down towards zero.
The other rows are followed until the study closes, so their times are later, bunched and without a long tail. A
measurement that predicts well has much the same shape for both outcomes, only shifted or stretched.
"""

import re

import numpy as np

from breakeven.scenarios.tables.leaks import auc_of
from breakeven.scenarios.tables.model import Floats, Mask
from breakeven.scenarios.tables.screening import words_of

UNITS = r"time|duration|days|weeks|months|years|yrs|mos|mths|wks"
FOLLOWED = r"follow|followup|fol|fu|fup|surv|survival|os|pfs|dfs|rfs|efs|dss|tte|censor|censoring|censored"
ENDINGS = r"event|death|died|dead|relapse|recurrence|progression|failure|contact|end|exit|alive|risk"
FILLERS = r"to|until|of|in|at|up|or|last|free|overall|total|study|person|obs|observed|length|len|day|month|year|mo|yr"
TIME_NAME = re.compile(rf"(?:(?:{UNITS}|{FOLLOWED}|{ENDINGS}|{FILLERS}|\b[dmyt]\b|\b[a-z]time|\d) ?)+")
ENDED = rf"\b(?:{FOLLOWED}|{ENDINGS})"
SAYS_FOLLOW_UP = re.compile(rf"follow|{ENDED} ?(?:{UNITS})|(?:{UNITS}).*{ENDED}")
LONGEST_NAME = 40
FEWEST_TIMES = 5
MANY_TIMES = 30
FEWEST_ROWS = 8  # of each outcome, to judge a shape
CLEAR_Z = 4.0


def is_follow_up(name: str, outcome: str, x: Floats, y: Mask) -> bool:
    """Judge by the values alone, and ask less of them if the name speaks of nothing but time and the outcome."""
    present = ~np.isnan(x)
    x, y = x[present], y[present]
    if y.all() or not y.any() or np.mean(x < 0) > 0.01 or (variety := len(np.unique(x))) < FEWEST_TIMES:
        return False
    words = " ".join(_as_event(word, outcome) for word in words_of(name).split())
    if len(words) <= LONGEST_NAME and TIME_NAME.fullmatch(words):
        if SAYS_FOLLOW_UP.search(words):
            return True
        # A bare "duration" is as often that of a disease, so there the events must come earlier.
        least_z = 1 if "duration" in words else -2.5
        if re.search(rf"{UNITS}|\b(?:{FOLLOWED})\b", words) and (
            _could_be_censored(x, y, least_z) or _looks_censored(x, ~y)
        ):
            return True
    if variety >= 2 * FEWEST_TIMES and (_looks_censored(x, y) or _has_early_excess(x, y)):
        return True
    # The value that was named as the event may be survival. Many measurements look a little like that.
    return variety >= 2 * MANY_TIMES and _looks_censored(x, ~y) and _is_unmistakable(x, ~y)


def _as_event(word: str, outcome: str) -> str:
    """Read days_to_stroke as days_to_event where the outcome is stroke."""
    return "event" if word in words_of(outcome).split() and not TIME_NAME.fullmatch(word) else word


def _earliness(x: Floats, ended: Mask) -> tuple[float, float]:
    """Give the chance that a row with the event has the shorter time, and its Mann-Whitney z."""
    auc = auc_of(x, ~ended)
    events, others = int(ended.sum()), int((~ended).sum())
    return auc, (auc - 0.5) / np.sqrt((len(x) + 1) / (12 * events * others))


def _could_be_censored(x: Floats, ended: Mask, least_z: float) -> bool:
    """The events start near zero, unlike ages, and do not come clearly later than the other rows."""
    starts_early = np.quantile(x[ended], 0.1) <= 0.5 * np.quantile(x, 0.75)
    return bool(starts_early and _earliness(x, ended)[1] > least_z)


def _looks_censored(x: Floats, ended: Mask) -> bool:
    positive = x > 0
    if len(np.unique(x)) >= MANY_TIMES and positive.any() and x[positive].min() > 0.25 * np.median(x[positive]):
        # A zero this far from all other values stands for missing, as in a blood pressure. Times reach down to it.
        x, ended = x[positive], ended[positive]
    events, censored = x[ended], x[~ended]
    if min(len(events), len(censored)) < FEWEST_ROWS:
        return False
    auc, z = _earliness(x, ended)
    has_many_values = len(np.unique(x)) >= MANY_TIMES  # counts start at zero too, so more is asked of few values
    if auc < (0.62 if has_many_values else 0.76) or z < CLEAR_Z:
        return False
    if np.mean(events <= 0) > 0.4 or np.mean(events == x.max()) > 0.04:  # the floor or ceiling of a scale
        return False
    event_low, event_middle, event_high = np.quantile(events, [0.1, 0.5, 0.9])
    low, middle, high = np.quantile(censored, [0.1, 0.5, 0.9])
    starts_at_zero = events.min() <= 0.25 * middle and event_low <= 0.4 * middle
    ends_sooner = event_high <= (0.97 if has_many_values else 0.9) * high
    if not starts_at_zero or not ends_sooner or high > 2.4 * middle:
        return False
    is_spread_evenly = low < 0.5 * middle and high - middle < 1.5 * (middle - low)  # as by steady recruitment
    is_stretched = event_low / event_middle > 0.75 * low / middle and not (is_spread_evenly and auc > 0.7)
    is_wider = event_high - event_low > 1.4 * (high - low)
    is_skewed = event_high - event_middle > 1.4 * (event_middle - event_low)
    # A bell shape this close to zero would reach below it.
    is_cut_at_zero = event_low < 0.4 * event_middle and has_many_values
    is_shifted = not (is_wider or is_skewed or is_cut_at_zero)
    return not is_stretched and not is_shifted


def _has_early_excess(x: Floats, ended: Mask) -> bool:
    """Notice a burst of events just after zero, which is all that shows if people are censored from the start."""
    least, early, quarter, middle, late = np.quantile(x, [0.01, 0.04, 0.25, 0.5, 0.99])
    if not 0 < least < early or least > 0.08 * middle or late > 3.5 * middle:
        return False
    first = ended[x <= early]
    following = ended[(x > early) & (x <= quarter)]
    rest = ended[x > quarter]
    if not len(following) or not len(rest) or not 0 < (usual := following.mean()) < 0.5:
        return False
    z = (first.mean() - usual) / np.sqrt(usual * (1 - usual) * (1 / len(first) + 1 / len(following)))
    return bool(z > 1.5 * CLEAR_Z and first.mean() > 2 * usual and usual >= rest.mean())


def _is_unmistakable(x: Floats, ended: Mask) -> bool:
    low, middle = np.quantile(x[~ended], [0.1, 0.5])
    starts_at_zero = 0 < np.quantile(x[ended], 0.1) < 0.25 * middle
    return bool(starts_at_zero and low > 0.4 * middle and _earliness(x, ended)[0] > 0.78)
