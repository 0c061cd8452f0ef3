"""What the user has said about a data file so far, and what the reader makes of the file with that."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from breakeven.scenarios.catalog import scenario_for_file
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.population import file_of
from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.spec import Scenario
from breakeven.scenarios.tables.model import Surveyed
from breakeven.scenarios.tables.questions import Changes, OpenQuestions

TYPED = ("sheet", "missing", "name", "decimal", "separator", "encoding")
ONE_COLUMN = ("outcome", "group")
ROLES = (*ONE_COLUMN, "numeric", "categorical", "exclude", "keep", "predictors", "limits")
_GO_TOGETHER = (
    *({use, kind} for use in ("keep", "predictors") for kind in ("numeric", "categorical", "limits")),
    {"limits", "numeric"},
    {"limits", "categorical"},
)


@dataclass(frozen=True)
class Choices:
    typed: Mapping[str, str] = field(default_factory=dict)
    roles: tuple[tuple[str, str], ...] = ()  # column, role
    positive: str | None = None

    @classmethod
    def of(cls, file: DataFile, name: str) -> "Choices":
        options = file.options.model_dump(exclude_defaults=True)
        typed = {key: options[key] for key in TYPED if key in options}
        typed |= {"missing": "; ".join(file.options.missing), "name": name}
        roles = [(options[role], role) for role in ONE_COLUMN if role in options]
        roles += [(column, role) for role in ROLES if role not in ONE_COLUMN for column in options.get(role, ())]
        return cls(typed, tuple(roles), file.options.positive)

    def columns(self, role: str) -> list[str]:
        return [column for column, own in self.roles if own == role]

    def toggled(self, column: str, role: str) -> "Choices":
        """A new role takes the place of those that it contradicts."""

        def stays(other: str, own: str) -> bool:
            if other == column:
                return {own, role} in _GO_TOGETHER or (own != role and (column, role) in self.roles)
            return own != role or role not in ONE_COLUMN

        added = [] if (column, role) in self.roles else [(column, role)]
        changed = replace(self, roles=(*(each for each in self.roles if stays(*each)), *added))
        return changed if changed.columns("outcome") == self.columns("outcome") else replace(changed, positive=None)

    def accepting(self, changes: Changes) -> "Choices":
        """Take over the answers that were proposed for the file's open questions."""
        texts = {key: value for key, value in changes.items() if isinstance(value, str)}
        roles = [(column, role) for column, role in self.roles if role not in changes]
        roles += [(column, role) for role in changes if role not in texts for column in changes[role]]
        positive = texts.pop("positive", self.positive)
        return Choices({**self.typed, **texts}, tuple(roles), positive)

    def within(self, columns: Sequence[Surveyed]) -> "Choices":
        """Another sheet, or another separator, has other columns. Names match in any case, as for the reader."""
        names = {each.name.casefold(): each.name for each in columns} | {each.name: each.name for each in columns}
        found = ((names.get(column) or names.get(column.strip().casefold()), role) for column, role in self.roles)
        return replace(self, roles=tuple((column, role) for column, role in found if column))

    def reading_keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = {key: text for key, text in self.typed.items() if text and key != "name"}
        if keys.get("decimal", ".") not in (".", ","):
            raise ScenarioError(f"The decimal mark is . or , and not {keys['decimal']!r}.")
        if "missing" in keys:
            # A comma between digits is a decimal comma.
            parts = re.split(r";|,\s", keys["missing"])
            keys["missing"] = tuple(part.strip() for part in parts if part.strip())
        return keys

    def keys(self) -> dict[str, Any]:
        keys = self.reading_keys() | {"name": self.typed.get("name"), "positive": self.positive}
        for role in ROLES:
            if columns := self.columns(role):
                keys[role] = columns[0] if role in ONE_COLUMN else columns
        return {key: value for key, value in keys.items() if value}


@dataclass(frozen=True)
class Understood:
    columns: Sequence[Surveyed] = ()
    scenario: Scenario | None = None
    problem: str | None = None
    stop: OpenQuestions | None = None

    @property
    def file(self) -> DataFile | None:
        return file_of(self.scenario.data) if self.scenario else None


class Reader:
    """Reads the file, so it belongs in a thread. The columns are surveyed again only when they may have changed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._surveyed_with: dict[str, Any] | None = None
        self._columns: Sequence[Surveyed] = ()

    def understand(self, choices: Choices) -> Understood:
        from breakeven.scenarios.tables.load import survey  # it brings pandas

        try:
            if (keys := choices.reading_keys()) != self._surveyed_with:
                self._columns, self._surveyed_with = survey(self._path, **keys), keys
            keys = choices.within(self._columns).keys()
            return Understood(self._columns, scenario_for_file(self._path, keys) if "outcome" in keys else None)
        except OpenQuestions as stop:
            return Understood(self._columns, stop=stop)
        except ScenarioError as error:
            return Understood(self._columns, problem=str(error).removeprefix(f"{self._path.name}: "))
