"""What a user asks to run: scenarios, each with the part of its design that was chosen. Checked here, once."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import count, islice
from typing import Any

from pydantic import ValidationError

from breakeven.engine.study.arms import Arm, arms_of, unknown_method
from breakeven.engine.study.formulas import check_formulas_early
from breakeven.scenarios import session
from breakeven.scenarios.base import LARGEST_N
from breakeven.scenarios.errors import ScenarioError, did_you_mean
from breakeven.scenarios.sources.files import DataFile
from breakeven.scenarios.spec import LARGEST_SEED, MOST_REPLICATIONS, Design, Scenario, Scoring
from breakeven.store.measures import MEASURES
from breakeven.store.queue import Job

MOST_FITS = 100_000_000
MOST_POINTS = 2_000_000  # of method × size × seed
MOST_FORMULA_COLUMNS = 100_000
MOST_FORMULA_VALUES = 200_000_000  # rows × columns, 1.6 GB
MOST_SEEDS = 200  # that --precision goes up to, by default
MOST_SEEDS_UNASKED = 100  # that a run goes up to by itself
LONGEST_RANGE = 100_000

_DESIGN_RULES = {
    "sizes": f"A training size is a whole number from 2 (a row of each class) to {LARGEST_N:,}.",
    "seeds": f"A seed is a whole number from 0 to {LARGEST_SEED:,}.",
    "replications": f"Replications are a whole number from 1 to {MOST_REPLICATIONS:,}.",
    "methods": "Name at least one method.",
}
_NUMBER_RULES = {  # the type, the least and the greatest value, and how to say so
    "margin": (float, 1e-6, 1000, "the smallest gain that would justify machine learning, above 0, such as 0.01"),
    "precision": (float, 1e-6, math.inf, "a width of 0.000001 or more, such as 0.01"),
    "most_seeds": (int, 5, 100_000, "a whole number from 5 to 100,000"),
    "workers": (int, 1, 1024, "a whole number from 1 to 1,024"),
    "memory": (float, 0.3, math.inf, "a number of GB, from 0.3"),
}


@dataclass(frozen=True)
class Study:
    """One scenario of a request, checked and ready to be planned."""

    scenario: Scenario
    arms: dict[str, Arm]
    design: Design  # the scenario's own, with the chosen design laid over it
    retry_failed: bool = False
    precision: float | None = None
    most_seeds: int = MOST_SEEDS
    adds_seeds: bool = False
    seed_counts: Mapping[int, int] = field(default_factory=dict)  # by size, where seeds have been added

    @property
    def margin(self) -> float:
        """The smallest gain in the headline measure that would justify machine learning."""
        return self.scenario.margin or MEASURES[self.scenario.headline].margin

    @property
    def may_grow(self) -> bool:
        """Whether a run can add seeds. It goes by the difference between the families, so it needs both."""
        families = {self.arms[name].family for name in self.design.methods}
        return self.adds_seeds and len(self.design.seeds) < self.most_seeds and {"regression", "ml"} <= families

    def seeds_at(self, n: int) -> tuple[int, ...]:
        """Give the seeds of a size: those of the design, and then the lowest others until it has its count."""
        taken = set(self.design.seeds)
        others = (seed for seed in count(1) if seed not in taken)
        return (*self.design.seeds, *islice(others, max(self.seed_counts.get(n, 0) - len(taken), 0)))

    def grids(self) -> list[Design]:
        """Give all that the study asks for, as one design for each set of seeds."""
        sizes_by_seeds: dict[tuple[int, ...], list[int]] = {}
        for n in self.design.sizes:
            sizes_by_seeds.setdefault(self.seeds_at(n), []).append(n)
        return [
            self.design.model_copy(update={"sizes": tuple(sizes), "seeds": seeds})
            for seeds, sizes in sizes_by_seeds.items()
        ]


@dataclass(frozen=True)
class ChosenDesign:
    """The parts of a design that a user has chosen. A part that is None stays each scenario's own."""

    methods: Sequence[str] | None = None
    sizes: Sequence[int] | None = None
    seeds: Sequence[int] | None = None
    replications: int | None = None

    def __post_init__(self) -> None:
        try:
            Design.model_validate(self.parts())
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            found = "an empty list" if problem["input"] in ([], ()) else repr(problem["input"])
            raise ScenarioError(f"--{name} cannot take {found}. {_DESIGN_RULES[name]}") from None

    def parts(self) -> dict[str, Any]:
        """Give the parts that were chosen, by name."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    @classmethod
    def parse(
        cls,
        methods: str | None = None,
        sizes: str | None = None,
        seeds: str | None = None,
        replications: str | None = None,
    ) -> "ChosenDesign":
        """Read lists as they are typed, such as `16, 36` or `1-5`."""
        parts: dict[str, Any] = {}
        if methods is not None:
            parts["methods"] = _items(methods)
        for name, text in (("sizes", sizes), ("seeds", seeds)):
            if text is not None:
                parts[name] = [number for item in _items(text) for number in _numbers(item)]
        if replications is not None:
            parts["replications"] = int(replications) if replications.strip().isdecimal() else replications
        return cls(**parts)


@dataclass(frozen=True)
class RunRequest:
    """All that the command line, the app or the Python API asks of one run."""

    scenarios: Sequence[Scenario]
    design: ChosenDesign = field(default_factory=ChosenDesign)
    threshold: float | None = None  # in place of each scenario's own
    precision: float | None = None  # add seeds until the differences' intervals are no wider than ± this
    most_seeds: int | None = None  # where adding seeds stops; None: MOST_SEEDS, or MOST_SEEDS_UNASKED
    margin: float | None = None  # in place of each scenario's own, for its headline measure
    retry_failed: bool = False
    workers: int | None = None  # None: one per usable CPU
    memory: float | None = None  # GB for all workers; None: most of what the host allows
    scheduler: str | None = None  # the address of a Dask cluster to run on

    def __post_init__(self) -> None:
        for name in _NUMBER_RULES:
            check_number(name, getattr(self, name))

    @property
    def names(self) -> list[str]:
        """The names of its scenarios."""
        return [scenario.name for scenario in self.scenarios]

    @property
    def files(self) -> list[DataFile]:
        """The data files of its scenarios. One that several of them read in the same way is listed once."""
        files = (scenario.data.data_file for scenario in self.scenarios)
        return list({file.summary: file for file in files if file}.values())

    @cached_property
    def studies(self) -> list[Study]:
        """The scenarios as they are to be run. A ScenarioError says why one cannot be."""
        scenarios = with_margin(with_threshold(self.scenarios, self.threshold), self.margin)
        studies = [_study(scenario, self) for scenario in scenarios]
        fits = sum(study.design.fits for study in studies)
        points = sum(study.design.fits // study.design.replications for study in studies)
        if fits > MOST_FITS or points > MOST_POINTS:
            raise ScenarioError(
                f"That is {fits:,} fits, at {points:,} combinations of method, size and seed. One run takes up to "
                f"{MOST_FITS:,} and {MOST_POINTS:,}. Run it in parts."
            )
        return studies

    def from_session(self) -> set[str]:
        """Give the fingerprints of the frames and objects of a Python session that its fits need."""
        needed = set()
        for study in self.studies:
            needed.update(session.fingerprints_in(study.scenario.data.model_dump_json()))
            for name in study.design.methods:
                needed.update(code.digest for code in study.arms[name].settings.users_code() if code.is_object)
        return needed

    def to_queued(self) -> dict[str, Any]:
        """Give the content of its file in the queue. The workers, memory and scheduler go into the job instead.

        The file holds whole scenarios, so editing a scenario file does not change a queued run.
        """
        options = {"retry_failed": self.retry_failed, "precision": self.precision, "most_seeds": self.most_seeds}
        return {
            "scenarios": [study.scenario.model_dump(mode="json") for study in self.studies],
            "choices": self.design.parts() | {name: value for name, value in options.items() if value},
        }

    @classmethod
    def from_queued(cls, content: dict[str, Any], job: Job) -> "RunRequest":
        """Read the request of a job from the content of its file."""
        options = dict(content["choices"])
        design = {name: options.pop(name) for name in Design.model_fields if name in options}
        return cls(
            scenarios=[Scenario.model_validate(each) for each in content["scenarios"]],
            design=ChosenDesign(**design),
            workers=job.workers,
            memory=job.memory,
            scheduler=job.scheduler,
            **options,
        )


def _items(text: str) -> list[str]:
    return [item for item in re.split(r"[,;\s]+", text) if item]


def _numbers(item: str) -> Sequence[int | str]:
    """Read a number or a range of them. Anything else is passed on, to be refused by name."""
    if match := re.fullmatch(r"([1-9]\d{0,11}|0)(?:[-:](\d{1,12}))?", item):
        numbers = range(int(match[1]), int(match[2] or match[1]) + 1)
        if 0 < len(numbers) <= LONGEST_RANGE:
            return numbers
    return [item]


def with_threshold(scenarios: Sequence[Scenario], threshold: float | None) -> list[Scenario]:
    """Give the scenarios with this threshold in place of their own, or as they are if it is None."""
    if threshold is None:
        return list(scenarios)
    if not isinstance(threshold, float) or not 0 < threshold < 1:
        raise ScenarioError(f"--threshold cannot take {threshold!r}. It is a risk between 0 and 1.")
    return [
        each.model_copy(update={"scoring": Scoring(threshold=threshold, risk_clip=each.scoring.risk_clip)})
        for each in scenarios
    ]


def with_margin(scenarios: Sequence[Scenario], margin: float | None) -> list[Scenario]:
    """Give the scenarios with this margin in place of their own, or as they are if it is None."""
    return [each if margin is None else each.model_copy(update={"margin": float(margin)}) for each in scenarios]


def check_number(name: str, value: Any) -> None:
    """Raise a ScenarioError if the option with this name cannot take the value. None stands for its default."""
    kind, least, greatest, allowed = _NUMBER_RULES[name]
    is_allowed = type(value) in (int, kind) and math.isfinite(value) and least <= value <= greatest
    if value is not None and not is_allowed:
        raise ScenarioError(f"--{name.replace('_', '-')} cannot take {value!r}. Give {allowed}.")


def parse_methods(text: str | None) -> list[str]:
    """Read the value of `--methods`. The list is empty if the option was not given."""
    return list(ChosenDesign.parse(methods=text).methods or ())


def _study(scenario: Scenario, request: RunRequest) -> Study:
    arms = arms_of(scenario)
    methods = _methods(scenario, arms, request.design.methods)
    design = Design.model_validate(scenario.design.model_dump() | request.design.parts() | {"methods": methods})
    check_measure(scenario.headline)
    _check_sizes(scenario, [arms[name] for name in design.methods], max(design.sizes))
    return Study(
        scenario=scenario,
        arms=arms,
        design=design,
        retry_failed=request.retry_failed,
        precision=request.precision,
        most_seeds=request.most_seeds or (MOST_SEEDS if request.precision else MOST_SEEDS_UNASKED),
        adds_seeds=bool(request.precision) or (scenario.adds_seeds and request.design.seeds is None),
    )


def _methods(scenario: Scenario, arms: dict[str, Arm], chosen: Sequence[str] | None) -> list[str]:
    """Name the methods to run. Chosen ones may be typed in any letter case, and with hyphens."""
    by_plain_name = {_plain(name): name for name in arms}
    methods = []
    for name in chosen or scenario.design.methods:
        if name in arms:
            methods.append(name)
        elif chosen and _plain(name) in by_plain_name:
            methods.append(by_plain_name[_plain(name)])
        else:
            raise unknown_method(name, list(arms))
    return methods


def _check_sizes(scenario: Scenario, arms: Sequence[Arm], n: int) -> None:
    """Refuse a largest training size `n` that the data, the memory or one of the methods cannot take."""
    data = scenario.data
    if n > data.largest_n:
        raise ScenarioError(
            f"Scenario {scenario.name} has training sizes from 2 to {data.largest_n:,}, not {n:,}. Lower it."
        )
    if (values := (n + data.test_rows) * data.width) > MOST_FORMULA_VALUES:
        raise ScenarioError(
            f"Scenario {scenario.name}: {n:,} training and {data.test_rows:,} test rows of {data.width:,} columns are "
            f"{values:,} values; the limit is {MOST_FORMULA_VALUES:,}. Lower the sizes, test_rows or the columns."
        )
    for arm in arms:
        if arm.method.largest_n and n > arm.method.largest_n:
            raise ScenarioError(
                f"{arm.name} takes up to {arm.method.largest_n:,} rows. Lower the sizes or leave it out."
            )
    if any(arm.formula_order > 1 for arm in arms):
        _check_formula_size(scenario, n)
    check_formulas_early(data, arms, n)


def check_measure(measure: str) -> str:
    """Give the measure back, or raise a ScenarioError that lists those that there are."""
    if measure not in MEASURES:
        hint = did_you_mean(measure, MEASURES)
        raise ScenarioError(f"No measure is named {measure}.{hint} Measures: {', '.join(MEASURES)}.")
    return measure


def _plain(name: str) -> str:
    return name.casefold().replace("-", "_")


def _check_formula_size(scenario: Scenario, n: int) -> None:
    columns = scenario.formula_columns
    if columns > MOST_FORMULA_COLUMNS or n * columns > MOST_FORMULA_VALUES:
        raise ScenarioError(
            f"Scenario {scenario.name}: the formula has {columns:,} columns, at n = {n:,}. The limits are "
            f"{MOST_FORMULA_COLUMNS:,} columns and {MOST_FORMULA_VALUES:,} values. Lower formula_order or the size."
        )
