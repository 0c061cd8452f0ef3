"""A study's results, as one lazy bundle: a view is read when it is first needed, and never again.

`StudyResults` is one study, `Studies` holds several, and `CatalogResults` has the views that summarise a catalog.
What has been read stays available after the connection is closed.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from duckdb import DuckDBPyConnection

from breakeven.engine.methods import METHODS
from breakeven.engine.methods.contract import Method
from breakeven.engine.study import library
from breakeven.engine.study.request import check_measure, check_number
from breakeven.engine.study.stored import as_stored
from breakeven.engine.words import measure_text, some_of
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.spec import Scenario
from breakeven.store import queries, rows
from breakeven.store.margins import use_margins
from breakeven.store.measures import MEASURES

Row = TypeVar("Row")
Query = Callable[..., queries.ByScenario[Row]]


class StudyResults:
    """The results of one scenario in one measure. Without a connection, a study has no results.

    `targets` are those for which sizes are needed, in place of the default ones. `margin` stands in for the scenario's.
    """

    def __init__(
        self,
        db: DuckDBPyConnection | None,
        scenario: Scenario,
        measure: str | None = None,
        targets: Sequence[rows.Target] = (),
        margin: float | None = None,
    ) -> None:
        self.db = db
        self.scenario = scenario
        self.name = scenario.name
        self.measure = measure or scenario.headline
        self.targets = targets
        own_margin = scenario.margin if self.measure == scenario.headline else None
        self.margin = margin or own_margin or MEASURES[self.measure].margin
        self._read_with = [self.name]
        self._readings: dict[object, queries.ByScenario[Any]] = {}

    def read(self, query: Query[Row], *arguments: object) -> list[Row]:
        """Give this study's rows of a query in `store.queries`. Studies that are held together share one reading."""
        key = query, arguments
        if key not in self._readings:
            self._readings[key] = query(self.db, self._read_with, *arguments) if self.db else {}
        return self._readings[key].get(self.name, [])

    def load(self, *wanted: Query[Any]) -> None:
        """Read these queries now, for the study's measure, so that their rows outlast the connection."""
        for query in wanted:
            self.read(query, self.measure)

    def _first(self, query: Query[Row], *arguments: object) -> Row | None:
        return next(iter(self.read(query, *arguments)), None)

    def through(self, db: DuckDBPyConnection | None) -> "StudyResults":
        """Give the same study, to read further views through this connection. The two share what either has read."""
        study = copy(self)
        study.db = db
        return study

    @property
    def threshold(self) -> float:
        """The risk above which a prediction counts as positive."""
        return self.scenario.scoring.threshold

    @property
    def measure_text(self) -> str:
        """The measure in words, with the threshold if it depends on one."""
        return measure_text(self.measure, [self.threshold])

    @property
    def curves(self) -> list[rows.Point]:
        """A point for each method and size, in the chosen measure."""
        return self.read(queries.curves, self.measure)

    @property
    def ceiling(self) -> rows.Ceiling | None:
        """What the true risks achieve in the chosen measure, if they are known."""
        return self._first(queries.ceilings, self.measure)

    @property
    def leads(self) -> list[rows.Lead]:
        """The best method of each family at each size, by the estimates alone."""
        return self.read(queries.leads, self.measure)

    @property
    def differences(self) -> list[rows.Difference]:
        """The gain of machine learning at each size, with its interval and band."""
        return self.read(queries.differences, self.measure)

    @property
    def break_even(self) -> rows.BreakEven | None:
        """Where the lead changes hands for the last time, with the band's verdict."""
        return self._first(queries.break_evens, self.measure)

    @property
    def answer(self) -> rows.Answer | None:
        """Which of the four answers holds, against this study's margin."""
        return self._first(queries.answers, self.measure, self.margin)

    @property
    def truth_break_evens(self) -> list[rows.TruthBreakEven]:
        """The break-even size under each seed's own truth. Only drawn truths have any."""
        return self.read(queries.truth_break_evens, self.measure) if self.scenario.data.estimand == "drawn" else []

    @property
    def sizes_needed(self) -> list[rows.SizeNeeded]:
        """The size from which each method meets each chosen target, or else each default one."""
        targets: Sequence[rows.Target | None] = self.targets or (None,)
        return [row for target in targets for row in self.read(queries.sizes_needed, target)]

    @property
    def label(self) -> rows.Label | None:
        """The pattern that the curves have in the chosen measure."""
        return self._first(queries.labels, self.measure)

    @property
    def firmness(self) -> rows.Firmness | None:
        """How often the pattern recurs when the seeds are resampled."""
        return self._first(queries.firmness, self.measure)

    @property
    def driver(self) -> rows.Driver | None:
        """The study's answer beside its scenario's settings."""
        return self._first(queries.drivers, self.measure)

    @property
    def events(self) -> dict[int, rows.Events]:
        """The expected events are under each training size."""
        return {row.n: row for row in self.read(queries.events)}

    @property
    def recovery(self) -> list[rows.Rate]:
        """How often each method finds each true term, by size and scoring rule."""
        return self.read(queries.recovery)

    @property
    def failures(self) -> list[rows.Failure]:
        """The failed fits, counted by method, size and cause."""
        return self.read(queries.failures)

    @property
    def progress(self) -> rows.Progress:
        """How many of the planned fits are stored."""
        return self.read(queries.progress)[0]

    @property
    def methods(self) -> list[rows.MethodRun]:
        """The methods that have at least one fit in this study, with regression first."""
        return self.read(queries.methods_run)

    @property
    def counts(self) -> list[rows.Count]:
        """The numbers of fits, failures and test rows for each method and size."""
        return self.read(queries.counts)

    @property
    def seed_counts(self) -> list[int]:
        """These are the numbers of seeds that were asked for, one for each size."""
        return [row.seeds for row in self.read(queries.seed_counts)]

    @property
    def blocks(self) -> list[rows.Block]:
        """The stored fits, as blocks of methods, sizes and seeds."""
        return self.read(queries.blocks)

    @property
    def sizes(self) -> list[int]:
        """These are the training sizes that have fits."""
        return sorted({point.n for point in self.curves})

    def nearest_size(self, n: int) -> int:
        """Give the training size with fits that is nearest to `n`."""
        return min(self.sizes, key=lambda size: abs(size - n))

    # The next five count the methods and sizes that are yet to have fits, so they hold still while a run fills in.

    @property
    def families(self) -> dict[str, str]:
        """The family of each method that has results, and of each built-in one in the design."""
        designed = {name: METHODS[name].family for name in self.scenario.design.methods if name in METHODS}
        return {**designed, **{point.method: point.family for point in self.curves}}

    @property
    def _learners(self) -> list[Method]:
        names = {*self.scenario.design.methods, *self.families}
        learners = {self.scenario.settings.get(name, {}).get("method") or name for name in names}
        return [METHODS[name] for name in learners if name in METHODS]

    @property
    def is_race(self) -> bool:
        """Whether the study sets regression against machine learning."""
        return {"regression", "ml"} <= {*self.families.values(), *(method.family for method in self._learners)}

    @property
    def seeks_interactions(self) -> bool:
        """Whether any of the study's methods reports the terms that it finds."""
        return any(method.finds_interactions for method in self._learners)

    @property
    def has_one_size(self) -> bool:
        """Whether the design and the results together have only one training size."""
        return len({*self.scenario.design.sizes, *self.sizes}) == 1

    @property
    def is_real(self) -> bool:
        """Whether the seeds are splits of one data set, and not draws from a truth."""
        return self.scenario.data.estimand == "real"

    @property
    def basis(self) -> rows.Basis | None:
        """What the seeds stand for, and how far the splits overlap."""
        return self._first(queries.bases)


@dataclass(frozen=True)
class CatalogResults:
    """The answers of all stored scenarios of a catalog or a sweep, in one measure."""

    db: DuckDBPyConnection
    name: str
    measure: str

    @cached_property
    def thresholds(self) -> dict[str, float]:
        """The threshold of each of the catalog's stored scenarios, by name."""
        return {name: row.threshold for name, row in queries.definitions(self.db).items() if row.catalog == self.name}

    @cached_property
    def drivers(self) -> list[rows.Driver]:
        """Every stored scenario's answer beside its settings, with numbered names in their natural order."""
        names = sorted(self.thresholds, key=len)  # E-2 comes before E-10
        return [row for own in queries.drivers(self.db, names, self.measure).values() for row in own]

    @cached_property
    def factors(self) -> dict[str, dict[str, str]]:
        """The value that each factor of a sweep has in each scenario, by factor and then by scenario."""
        values: dict[str, dict[str, str]] = {}
        for scenario, own in queries.factors(self.db, self.thresholds).items():
            for row in own:
                values.setdefault(row.factor, {})[scenario] = row.value
        return values

    @cached_property
    def levels(self) -> list[rows.Level]:
        """The catalog's results, counted by the levels of each setting."""
        return queries.levels(self.db, self.name, self.measure)


@dataclass(frozen=True)
class Studies:
    """Several studies in one measure. Each view is read once for all of them."""

    db: DuckDBPyConnection
    scenarios: Sequence[Scenario]  # as stored; each has fits
    measure: str
    inferences: Sequence[str] = ()  # names that have odds ratios
    not_run: Sequence[str] = ()  # asked for, but without fits as they stand
    margin: float | None = None  # in place of each scenario's own

    @cached_property
    def _members(self) -> list[StudyResults]:
        members = [StudyResults(self.db, scenario, self.measure, margin=self.margin) for scenario in self.scenarios]
        for study in members:
            study._read_with = self.names
            study._readings = members[0]._readings
        return members

    def __iter__(self) -> Iterator[StudyResults]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self.scenarios)

    def __getitem__(self, place: int) -> StudyResults:
        return self._members[place]

    @cached_property
    def names(self) -> list[str]:
        """The scenarios' names, in the order in which they were given."""
        return [scenario.name for scenario in self.scenarios]

    @property
    def thresholds(self) -> list[float]:
        """One threshold for each study, in the order of `names`."""
        return [study.threshold for study in self]

    @property
    def measure_text(self) -> str:
        """The measure in words, with the thresholds if it depends on them."""
        return measure_text(self.measure, self.thresholds)

    def only(self, scenarios: Sequence[Scenario]) -> "Studies":
        """Give some of these studies, to be read without the others."""
        if len(scenarios) == len(self):
            return self
        return Studies(self.db, scenarios, self.measure, margin=self.margin)

    def apply_margins(self) -> None:
        """Make the connection's views go by these studies' margins, which an option or an edit may have changed."""
        use_margins(self.db, self.measure, {study.name: study.margin for study in self})

    def having_rows(self, view: str) -> set[str]:
        """Name the studies that have a row in the view."""
        return queries.having_rows(self.db, view, self.names)

    @cached_property
    def catalogs(self) -> dict[str, "Studies"]:
        """These studies, divided by the catalog that each belongs to."""
        names = dict.fromkeys(scenario.catalog for scenario in self.scenarios)
        return {name: self.only([each for each in self.scenarios if each.catalog == name]) for name in names}

    @cached_property
    def catalog(self) -> CatalogResults:
        """This is the whole catalog of the first study."""
        return CatalogResults(self.db, self.scenarios[0].catalog, self.measure)

    @cached_property
    def is_whole_catalog(self) -> bool:
        """Say whether the views that summarise a catalog cover these studies and no others."""
        return set(self.names) == queries.having_rows(self.db, "replications", self.catalog.thresholds)


def open_studies(
    db: DuckDBPyConnection, targets: Sequence[str], measure: str | None = None, margin: float | None = None
) -> Studies:
    """Find the stored studies that names of scenarios, names of catalogs and paths of files stand for.

    The measure is by default their commonest headline measure. It is an error if nothing is stored for the targets.
    From then on the connection's views go by the studies' margins, or by `margin` if it is given.
    """
    check_number("margin", margin)
    measure = measure and check_measure(measure.casefold())
    known = library.known_scenarios(db)
    inferred = queries.inference_names(db)
    inferences = [target for target in targets if target in inferred and target not in known]
    asked = {each.name: each for each in library.pick([each for each in targets if each not in inferences], known)}
    with_fits = queries.having_rows(db, "replications", asked)
    stored = [each for name, each in as_stored(db, asked.values()).items() if name in with_fits]
    if len(targets) == 1 and all(each.factors for each in stored):
        stored.sort(key=_natural_order)  # the store lists noise=10 before noise=3
    inferences += [name for name, each in asked.items() if name in inferred and odds_ratios_of(db, each)]
    if not stored and not inferences:
        if changed := [name for name in asked if name in with_fits]:
            raise ScenarioError(
                f"{some_of(changed)} is stored with other settings than its file has now. Run the file again, or "
                f"name {asked[changed[0]].catalog} instead of the file to get what is stored."
            )
        raise ScenarioError(f"Nothing is stored for {some_of(targets)}. Make its fits with `engine run` first.")
    headlines = Counter(each.headline for each in stored or asked.values()).most_common(1)
    covered = {*inferences, *(each.name for each in stored)}
    studies = Studies(
        db,
        stored,
        measure or (headlines[0][0] if headlines else "auc"),
        inferences=list(dict.fromkeys(inferences)),
        not_run=[name for name in asked if name not in covered],
        margin=margin,
    )
    studies.apply_margins()
    return studies


def odds_ratios_of(db: DuckDBPyConnection, scenario: Scenario) -> list[rows.InferenceRow]:
    """Give a scenario's odds ratios, unless its name stood for other data when they were computed."""
    found = queries.inference(db, scenario.name)
    return found if found and found[0].data_key == scenario.data.key else []


def _natural_order(scenario: Scenario) -> list[str | float]:
    parts = re.split(r"((?:(?<==)-)?\d+(?:\.\d+)?)", scenario.name)
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]
