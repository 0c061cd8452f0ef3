"""What the user has said about a data file so far, and what the reader makes of the file with that."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from breakeven.scenarios.catalog import scenario_for_file
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.spec import Scenario
from breakeven.scenarios.tables.model import Surveyed
from breakeven.scenarios.tables.questions import Changes, OpenQuestions

TYPED = ("sheet", "missing", "name", "decimal", "separator", "encoding", "grouping")
_NOT_FOR_SURVEY = ("name", "grouping")  # these change nothing in how a column is read
ONE_COLUMN = ("outcome", "group")
ROLES = (*ONE_COLUMN, "numeric", "categorical", "exclude", "keep", "predictors", "limits")
_GO_TOGETHER = (
    {"keep", "numeric"},
    {"keep", "categorical"},
    {"keep", "limits"},
    {"predictors", "numeric"},
    {"predictors", "categorical"},
    {"predictors", "limits"},
    {"limits", "numeric"},
    {"limits", "categorical"},
)


@dataclass(frozen=True)
class Choices:
    """The user's corrections so far are what was typed in the fields, the roles of columns, and the event."""

    typed: Mapping[str, str] = field(default_factory=dict)
    roles: tuple[tuple[str, str], ...] = ()  # column, role
    positive: str | None = None

    @classmethod
    def of(cls, file: DataFile, name: str) -> "Choices":
        """Recover the choices with which a file was read, so that its study can be opened again."""
        options = file.options.model_dump(exclude_defaults=True)
        typed = {key: options[key] for key in TYPED if key in options}
        typed |= {"missing": "; ".join(file.options.missing), "name": name}
        roles = [(options[role], role) for role in ONE_COLUMN if role in options]
        for role in ROLES:
            if role not in ONE_COLUMN:
                roles += [(column, role) for column in options.get(role, ())]
        return cls(typed, tuple(roles), file.options.positive)

    def columns(self, role: str) -> list[str]:
        """List the columns that have this role."""
        return [column for column, own in self.roles if own == role]

    def toggled(self, column: str, role: str) -> "Choices":
        """Give a column a role, or take it back. A new role takes the place of those that it contradicts."""

        def stays(other: str, own: str) -> bool:
            if other == column:
                return {own, role} in _GO_TOGETHER or (own != role and (column, role) in self.roles)
            return own != role or role not in ONE_COLUMN

        roles = [(other, own) for other, own in self.roles if stays(other, own)]
        if (column, role) not in self.roles:
            roles.append((column, role))
        changed = replace(self, roles=tuple(roles))
        if changed.columns("outcome") != self.columns("outcome"):
            return replace(changed, positive=None)
        return changed

    def accepting(self, changes: Changes) -> "Choices":
        """Take over the answers that were proposed for the file's open questions."""
        texts = {key: value for key, value in changes.items() if isinstance(value, str)}
        roles = [(column, role) for column, role in self.roles if role not in changes]
        for role, columns in changes.items():
            if role not in texts:
                roles += [(column, role) for column in columns]
        positive = texts.pop("positive", self.positive)
        return Choices({**self.typed, **texts}, tuple(roles), positive)

    def within(self, columns: Sequence[Surveyed]) -> "Choices":
        """Keep the roles of these columns only, since another sheet or separator has other columns.

        Names match in any case, as they do for the reader.
        """
        names = {each.name.casefold(): each.name for each in columns} | {each.name: each.name for each in columns}
        found = ((names.get(column) or names.get(column.strip().casefold()), role) for column, role in self.roles)
        return replace(self, roles=tuple((column, role) for column, role in found if column))

    def reading_keys(self) -> dict[str, Any]:
        """Turn the typed fields into the options with which the columns are surveyed."""
        keys: dict[str, Any] = {key: text for key, text in self.typed.items() if text and key not in _NOT_FOR_SURVEY}
        if keys.get("decimal", ".") not in (".", ","):
            raise ScenarioError(f"The decimal mark is . or , and not {keys['decimal']!r}.")
        if "missing" in keys:
            # A comma between digits is a decimal comma.
            parts = re.split(r";|,\s", keys["missing"])
            keys["missing"] = tuple(part.strip() for part in parts if part.strip())
        return keys

    def keys(self) -> dict[str, Any]:
        """Turn all the choices into the keys of a scenario file."""
        grouping = self.typed.get("grouping")
        if grouping and grouping not in ("auto", "off"):
            raise ScenarioError(f"Grouping is auto or off, and not {grouping!r}.")
        keys = self.reading_keys() | {"name": self.typed.get("name"), "grouping": grouping, "positive": self.positive}
        for role in ROLES:
            if columns := self.columns(role):
                keys[role] = columns[0] if role in ONE_COLUMN else columns
        return {key: value for key, value in keys.items() if value}


@dataclass(frozen=True)
class Understood:
    """Reading a file gives a scenario, a problem or open questions, or only columns until there is an outcome."""

    columns: Sequence[Surveyed] = ()
    scenario: Scenario | None = None
    problem: str | None = None
    stop: OpenQuestions | None = None

    @property
    def file(self) -> DataFile | None:
        """Return the data file behind the scenario, once there is one."""
        return self.scenario.data.data_file if self.scenario else None


class Reader:
    """This reads the file, so it belongs in a thread. The columns are surveyed again only if they may have changed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._surveyed_with: dict[str, Any] | None = None
        self._columns: Sequence[Surveyed] = ()

    def understand(self, choices: Choices) -> Understood:
        """Read the file with these choices. What is wrong with it is returned, not raised."""
        from breakeven.scenarios.tables.load import survey  # it brings pandas

        try:
            if (keys := choices.reading_keys()) != self._surveyed_with:
                self._columns = survey(self._path, **keys)
                self._surveyed_with = keys
            keys = choices.within(self._columns).keys()
            if "outcome" not in keys:
                return Understood(self._columns)
            return Understood(self._columns, scenario_for_file(self._path, keys))
        except OpenQuestions as stop:
            return Understood(self._columns, stop=stop)
        except ScenarioError as error:
            return Understood(self._columns, problem=str(error).removeprefix(f"{self._path.name}: "))
