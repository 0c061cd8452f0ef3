"""The error for a scenario that cannot be used, and the wording that such errors share."""

import reprlib
from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import ValidationError


class ScenarioError(Exception):
    """Bad input. The message is one line that names the cause and the next step."""

    def at(self, place: str) -> "ScenarioError":
        """Give the same error, with the file or scenario that it is about."""
        return ScenarioError(f"{place}: {self}")


def quoted(value: object) -> str:
    """Write a user's value for a message, cut short if it is long."""
    short = reprlib.Repr()
    short.maxstring = short.maxother = 80
    short.maxlevel = 2
    return short.repr(value)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Give a sentence (with a leading space) that suggests the nearest known name, or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    folded = name.casefold()
    initials = [key for key in by_folded if folded == "".join(word[:1] for word in key.split("_"))]
    nearest = get_close_matches(folded, by_folded, n=1, cutoff=0.5) or initials
    return f" Did you mean {by_folded[nearest[0]]}?" if nearest else ""


def first_problem(error: ValidationError, keys: Iterable[str]) -> str:
    """Word the most telling of pydantic's complaints: a misspelt key explains a missing one."""
    problems = error.errors()
    unknown_keys = [found for found in problems if found["type"] == "extra_forbidden"]
    problem = unknown_keys[0] if unknown_keys else problems[0]
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "extra_forbidden":
        known = list(keys)
        hint = did_you_mean(str(problem["loc"][-1]), known) or f" Allowed: {', '.join(known) or 'none'}."
        return f"unknown key {key}.{hint}"
    if problem["type"] == "missing":
        return f"{key} is missing. Add it."
    if problem["type"] == "value_error":
        message = problem["msg"].removeprefix("Value error, ")
        return f"{key}: {message}" if key else message
    rule = problem["msg"].replace("Input ", "").replace("Tuple ", "").replace("valid tuple", "list")
    rule = rule.removeprefix("Dictionary ").removeprefix("Value ")
    return f"{key} {rule.replace(' after validation', '')}; found {quoted(problem['input'])}."
