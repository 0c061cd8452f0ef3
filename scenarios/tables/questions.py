"""What cannot be settled safely about a data file, each with the answer that is proposed."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from breakeven.scenarios.errors import ScenarioError

Topic = Literal["event", "decimal", "words", "follow-up", "gives away", "other rows"]
Key = Literal["positive", "decimal", "exclude", "numeric", "categorical", "limits"]
Changes = Mapping[str, str | tuple[str, ...]]  # the whole new value of each option that changes


class Proposal(NamedTuple):
    """A proposal is an option to set, or a column to add to an option that is a list."""

    key: Key
    value: str


class Question(NamedTuple):
    """A question is about one or more columns. Its `answers` are applied together if the user accepts them."""

    topic: Topic
    columns: tuple[str, ...]
    text: str  # the cause and the ways to settle it, with the proposed way first
    answers: tuple[Proposal, ...]


@dataclass(eq=False)
class OpenQuestions(ScenarioError):
    """The run stops until these are answered. The texts quote cells, so they are for the screen alone."""

    questions: tuple[Question, ...]
    changes: Changes = field(default_factory=dict)  # with these the file loads; empty if there is an obstacle
    obstacle: str | None = None  # what would still be wrong after the proposed answers
    place: str = ""
    in_scenario_file: bool = False

    def at(self, place: str) -> "OpenQuestions":
        """Return the same questions, with a place such as the file's name in front of the message."""
        return replace(self, place=f"{place}: {self.place}" if self.place else place)

    def keys_to_set(self) -> list[str]:
        """Write the changes as lines of a scenario file. Text and lists of text are the same in JSON and TOML."""
        return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in self.changes.items()]

    def __str__(self) -> str:
        parts = [f"{self.place}:"] if self.place else []
        parts += [question.text for question in self.questions]
        if self.obstacle:
            parts.append(f"After that, {self.obstacle}")
        elif self.in_scenario_file:
            parts.append(f"To accept what is proposed, set {'; '.join(self.keys_to_set())}")
        return " ".join(parts)


def ask(topic: Topic, column: str, text: str, *answers: Proposal) -> OpenQuestions:
    """Make the error for one question about one column."""
    return OpenQuestions((Question(topic, (column,), text, answers),))


def to_exclude(topic: Topic, columns: Iterable[str], text: str) -> Question:
    """Make a question whose proposed answer is to exclude all of these columns."""
    names = tuple(columns)
    return Question(topic, names, text, tuple(Proposal("exclude", name) for name in names))
