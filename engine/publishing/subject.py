"""What a report or an export is about: some scenarios of a store, and one measure."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from duckdb import DuckDBPyConnection

from breakeven.engine.display import answers
from breakeven.engine.render.text import printable
from breakeven.engine.study import library
from breakeven.engine.study.request import check_measure
from breakeven.engine.study.stored import as_stored
from breakeven.engine.words import some_of
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.spec import Scenario
from breakeven.store import exporting, inference
from breakeven.store.answers import BreakEven, Difference, Driver
from breakeven.store.exporting import Block, Method, Tally
from breakeven.store.old_queries import Label, Point


@dataclass(frozen=True)
class Subject:
    """Each view is read once, when it is first needed."""

    db: DuckDBPyConnection
    scenarios: tuple[Scenario, ...]  # as stored; each has fits
    measure: str
    inferences: tuple[str, ...] = ()
    not_run: tuple[str, ...] = ()  # asked for, but without fits as they stand

    @property
    def names(self) -> list[str]:
        return [scenario.name for scenario in self.scenarios]

    def only(self, scenarios: Sequence[Scenario]) -> "Subject":
        return self if tuple(scenarios) == self.scenarios else Subject(self.db, tuple(scenarios), self.measure)

    def each(self) -> list["Subject"]:
        return [self.only([scenario]) for scenario in self.scenarios]

    @cached_property
    def catalogs(self) -> dict[str, "Subject"]:
        names = dict.fromkeys(scenario.catalog for scenario in self.scenarios)
        return {name: self.only([each for each in self.scenarios if each.catalog == name]) for name in names}

    @cached_property
    def is_whole_catalog(self) -> bool:
        """Whether views that summarise a catalog cover these scenarios and no others."""
        return set(self.names) in exporting.catalogs(self.db).values()

    @cached_property
    def answer(self) -> answers.Answer:
        """Of the first scenario."""
        return answers.answer_of(self.db, self.names[0], self.measure)

    @cached_property
    def curves(self) -> dict[str, list[Point]]:
        return exporting.curves(self.db, self.names, self.measure)

    @cached_property
    def differences(self) -> dict[str, list[Difference]]:
        if len(self.scenarios) == 1:
            return {self.names[0]: self.answer.differences}
        return exporting.differences(self.db, self.names, self.measure)

    @cached_property
    def break_evens(self) -> dict[str, BreakEven]:
        if len(self.scenarios) == 1:
            return {self.names[0]: self.answer.break_even} if self.answer.break_even else {}
        return exporting.break_evens(self.db, self.names, self.measure)

    @cached_property
    def drivers(self) -> dict[str, Driver]:
        return exporting.drivers(self.db, self.names, self.measure)

    @cached_property
    def labels(self) -> dict[str, list[Label]]:
        return exporting.labels(self.db, self.names)

    @cached_property
    def blocks(self) -> dict[str, tuple[Block, ...]]:
        return exporting.blocks(self.db, self.names)

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        return exporting.tallies(self.db, self.names)

    @cached_property
    def methods(self) -> dict[str, list[Method]]:
        return exporting.methods_run(self.db, self.names)

    def sizes(self, name: str) -> list[int]:
        return sorted({n for block in self.blocks[name] for n in block.sizes})

    def short_name(self, name: str) -> str:
        """Among several scenarios of one sweep, the factors alone."""
        bases = {each.name.partition(":")[0] if each.factors else None for each in self.scenarios}
        is_one_sweep = len(self.scenarios) > 1 and len(bases) == 1 and None not in bases
        return name.partition(":")[2].replace(",", ", ") if is_one_sweep else name

    def which(self, names: Sequence[str]) -> str:
        """Some of the scenarios, in few words where that loses nothing."""
        if set(names) == set(self.names):
            return "all"
        whole = [name for name, part in self.catalogs.items() if len(part.names) > 1 and set(part.names) <= set(names)]
        covered = {name for catalog in whole for name in self.catalogs[catalog].names}
        return printable("; ".join([*(f"all from {name}" for name in whole), *(n for n in names if n not in covered)]))


def _natural_order(scenario: Scenario) -> list[str | float]:
    parts = re.split(r"((?:(?<==)-)?\d+(?:\.\d+)?)", scenario.name)
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]


def subject_of(db: DuckDBPyConnection, targets: Sequence[str], measure: str | None = None) -> Subject:
    """The measure is by default the commonest headline measure. Raises if nothing is stored for the targets."""
    measure = measure and check_measure(measure.casefold())
    known, inferred = library.known_scenarios(db), inference.inference_names(db)
    only_inferred = [target for target in targets if target in inferred and target not in known]
    asked = {each.name: each for each in library.pick([t for t in targets if t not in only_inferred], known)}
    with_fits = exporting.having_rows(db, "replications", asked)
    stored = [each for name, each in as_stored(db, asked.values()).items() if name in with_fits]
    if len(targets) == 1 and all(each.factors for each in stored):
        stored.sort(key=_natural_order)  # the store lists noise=10 before noise=3
    inferences = only_inferred + [
        name
        for name, each in asked.items()
        if name in inferred and inference.inference(db, name)[0].data_key == each.data.key
    ]
    if not stored and not inferences:
        if changed := [name for name in asked if name in with_fits]:
            raise ScenarioError(
                f"{some_of(changed)} is stored with other settings than its file has now. Run the file again, or "
                f"name {asked[changed[0]].catalog} instead of the file to get what is stored."
            )
        raise ScenarioError(f"Nothing is stored for {some_of(targets)}. Make its fits with `engine run` first.")
    headlines = Counter(each.headline for each in stored or asked.values()).most_common(1)
    covered = {each.name for each in stored} | set(inferences)
    return Subject(
        db,
        tuple(stored),
        measure or (headlines[0][0] if headlines else "auc"),
        tuple(dict.fromkeys(inferences)),
        tuple(name for name in asked if name not in covered),
    )
