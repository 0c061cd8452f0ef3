"""Work out which fits each study of a format-1 store asked for.

Format 1 showed a study every fit on its data, but it kept the command of each run. A study is given the stored fits
that the commands which named it asked for. A fit that no command accounts for stays with every study that showed it,
so none is lost from view.
"""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from duckdb import DuckDBPyConnection

from breakeven.store.migrations.scrub import scrub
from breakeven.store.schema import literal


@dataclass(frozen=True)
class Command:
    """A recorded `engine run`, reduced to what says which fits it asked for."""

    run: str
    targets: set[str]  # its words in lower case, and the stems of those that are paths
    options: dict[str, str]

    def names(self, scenario: str, catalog: str) -> bool:
        """Say whether the command was for this scenario."""
        if "--name" in self.options:
            return scenario.casefold() in self.targets
        if "--outcome" in self.options:
            outcome = self.options["--outcome"].strip().casefold()
            return scenario.casefold() in {f"{target}-{outcome}" for target in self.targets}
        return not self.targets.isdisjoint(name.casefold() for name in (scenario, scenario.partition(":")[0], catalog))

    def items(self, option: str) -> list[str]:
        """Split the value of an option that takes a list."""
        return [item for item in re.split(r"[,;\s]+", self.options.get(option, "")) if item]

    def numbers(self, option: str) -> list[int]:
        """Read the value of an option that takes numbers and ranges."""
        ranges = [re.findall(r"\d+", item) for item in self.items(option)]
        return [number for ends in ranges if ends for number in range(int(ends[0]), int(ends[-1]) + 1)]


def migrate(db: DuckDBPyConnection) -> None:
    """Remove what could point to a patient, and fill the columns that 2.sql added to `definitions`."""
    scrub(db)
    grids = literal(json.dumps(list(_grids(db))))
    db.execute(f"""
        CREATE TEMP TABLE grids AS SELECT unnest(grid) FROM (
            SELECT unnest(from_json({grids}, '[{_GRID_TYPE}]')) AS grid
        );
        {_ASSIGN_FITS}
    """)


def _grids(db: DuckDBPyConnection) -> Iterator[dict[str, Any]]:
    """For each version of each scenario, yield the grid of fits that each command for it asked for."""
    commands = [_parse(run, text) for run, text in db.execute("SELECT run, command FROM runs").fetchall()]
    definitions = db.execute(
        "SELECT scenario, run, catalog, data_key, methods, sizes, seeds, replications FROM definitions"
    ).fetchall()
    for scenario, run, catalog, data_key, methods, sizes, seeds, replications in definitions:
        for command in commands:
            if command.run != run and not command.names(scenario, catalog):
                continue
            chosen = {_plain(name) for name in command.items("--methods")}
            added_seeds = _seeds_made(db, command.run, data_key) if "--precision" in command.options else []
            for method in methods:
                if _plain(method["method"]) in chosen or (method["in_design"] and not chosen):
                    yield {
                        "scenario": scenario,
                        "run": run,
                        "method": method["method"],
                        "sizes": command.numbers("--sizes") or sizes,
                        "seeds": sorted({*(command.numbers("--seeds") or seeds), *added_seeds}),
                        "replications": max(command.numbers("--replications"), default=replications),
                        "is_certain": command.run == run,
                    }


def _parse(run: str, text: str) -> Command:
    words = text.split()
    with suppress(ValueError):  # a store that someone edited may hold any text here
        words = shlex.split(text)
    options = {}
    targets = set()
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.startswith("--"):
            option, equals, word = word.partition("=")
            options[option] = word if equals else following
        targets |= {word.casefold(), PurePath(word.removesuffix(".gz")).stem.casefold()}
    return Command(run, targets, options)


def _plain(method: str) -> str:
    return method.casefold().replace("-", "_")


def _seeds_made(db: DuckDBPyConnection, run: str, data_key: int) -> list[int]:
    query = f"SELECT DISTINCT seed FROM fits WHERE run = {literal(run)} AND data_key = {data_key}"
    return [seed for (seed,) in db.execute(query).fetchall()]


_GRID_TYPE = json.dumps(
    {
        "scenario": "VARCHAR",
        "run": "VARCHAR",
        "method": "VARCHAR",
        "sizes": ["INTEGER"],
        "seeds": ["INTEGER"],
        "replications": "INTEGER",
        "is_certain": "BOOLEAN",
    }
)

# The command that wrote a definition was certainly for it, so its whole grid counts, made or not. Other commands are
# matched by name, and count only as far as their fits are stored.
_ASSIGN_FITS = """
    CREATE TEMP TABLE arms AS
    SELECT scenario, run, data_key, m.method, m.method_key, is_current FROM (
        SELECT
            scenario, run, data_key, unnest(methods) AS m,
            row_number() OVER (PARTITION BY scenario ORDER BY revision DESC, run DESC) = 1 AS is_current
        FROM definitions
    );
    CREATE TEMP TABLE stored AS
    SELECT data_key, method_key, n, seed, max(replication) AS made FROM fits GROUP BY ALL;

    CREATE TEMP TABLE claims AS
    SELECT
        scenario, run, method, data_key, method_key, n, seed, is_current,
        max(CASE WHEN is_certain THEN replications ELSE least(replications, made) END) AS replications
    FROM (SELECT *, unnest(seeds) AS seed FROM (SELECT *, unnest(sizes) AS n FROM grids))
    JOIN arms USING (scenario, run, method)
    LEFT JOIN stored USING (data_key, method_key, n, seed)
    WHERE is_certain OR made IS NOT NULL
    GROUP BY ALL;

    INSERT INTO claims BY NAME
    SELECT scenario, run, method, data_key, method_key, n, seed, is_current, made AS replications
    FROM stored
    JOIN arms USING (data_key, method_key)
    LEFT JOIN (
        SELECT data_key, method_key, n, seed, max(replications) AS claimed FROM claims WHERE is_current GROUP BY ALL
    ) USING (data_key, method_key, n, seed)
    WHERE made > coalesce(claimed, 0);

    CREATE TEMP TABLE grids_asked AS
    WITH by_size AS (
        SELECT scenario, run, method, method_key, n, replications, list_sort(list(DISTINCT seed)) AS seeds
        FROM claims GROUP BY ALL
    ), by_method AS (
        SELECT scenario, run, method, method_key, seeds, replications, list_sort(list(n)) AS sizes
        FROM by_size GROUP BY ALL
    )
    SELECT scenario, run, list(struct_pack(method, method_key, sizes, seeds, replications) ORDER BY method) AS asked
    FROM by_method GROUP BY ALL;

    UPDATE definitions SET request = run, built_in = coalesce(spec ->> 'folder', '') = '', asked = coalesce(
        (SELECT asked FROM grids_asked g WHERE g.scenario = definitions.scenario AND g.run = definitions.run), [NULL]
    );
    DROP TABLE temp.grids; DROP TABLE temp.arms; DROP TABLE temp.stored; DROP TABLE temp.claims;
    DROP TABLE temp.grids_asked;
"""
