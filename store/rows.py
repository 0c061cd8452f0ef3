"""One typed row for each view. The header of a view's SQL file describes its columns."""

from collections.abc import Collection
from typing import Any, NamedTuple, TypedDict


class Point(NamedTuple):
    """A row of `curves`."""

    method: str
    family: str
    n: int
    mean: float | None
    se: float | None
    seeds: int
    fits: int
    failed: int
    # The rest are for calibration measures alone.
    median: float | None = None
    lower_quartile: float | None = None
    upper_quartile: float | None = None
    distance: float | None = None
    in_range: int | None = None

    @property
    def is_calibration(self) -> bool:
        """Whether the point is of a measure that is judged fit by fit, and not by its mean."""
        return self.in_range is not None

    @property
    def height(self) -> float | None:
        """The curve is drawn at the mean, or for calibration at the median, which a few wild slopes cannot move."""
        return self.median if self.is_calibration else self.mean


class Ceiling(NamedTuple):
    """A row of `ceilings`."""

    mean: float
    se: float | None


class SeedMean(NamedTuple):
    """A row of `seed_means`."""

    method: str
    seed: int
    n: int
    value: float | None


class Lead(NamedTuple):
    """A row of `leads`."""

    n: int
    best_regression: str
    regression: float
    best_ml: str
    ml: float
    leader: str

    @property
    def best(self) -> str:
        """The best method of all."""
        return self.best_ml if self.leader == "ml" else self.best_regression


class Difference(NamedTuple):
    """A row of `differences`. A positive difference favours machine learning."""

    n: int
    best_regression: str
    best_ml: str
    regression: float
    ml: float
    difference: float
    lower: float | None
    upper: float | None
    band_lower: float | None
    band_upper: float | None
    leader: str | None
    seeds: int
    se_seeds: float | None
    se_rows: float | None
    new_truths_lower: float | None
    new_truths_upper: float | None

    @property
    def half_width(self) -> float | None:
        """Half the width of the 95% interval, if there is one."""
        return None if self.lower is None or self.upper is None else (self.upper - self.lower) / 2


class BreakEven(NamedTuple):
    """A row of `break_even`."""

    verdict: str
    n: float | None
    lower: float | None
    upper: float | None
    leader: str | None
    smallest_n: int
    largest_n: int
    best_regression: str
    best_ml: str
    gap: float
    gap_lower: float | None
    gap_upper: float | None
    seeds: int


class Answer(NamedTuple):
    """A row of `answers`."""

    answer: str
    margin: float
    pays_from: float | None
    pays_from_lower: float | None
    pays_from_upper: float | None
    leads_from: int | None
    smallest_n: int
    largest_n: int
    best_regression: str
    best_ml: str
    gain: float
    gain_lower: float | None
    gain_upper: float | None
    seeds: int
    se_seeds: float | None
    se_rows: float | None


class TruthBreakEven(NamedTuple):
    """A row of `truth_break_evens`."""

    seed: int
    n: float | None
    leader: str
    gap: float


class SeedCount(NamedTuple):
    """How many seeds a study has asked for at one size."""

    n: int
    seeds: int


class Target(NamedTuple):
    """A level of a measure for which the size needed is asked."""

    measure: str
    value: float
    of_ceiling: bool = False  # the value is a distance from the ceiling


class SizeNeeded(NamedTuple):
    """A row of `sizes_needed`."""

    measure: str
    target: float
    of_ceiling: bool
    assurance: str
    method: str
    family: str
    verdict: str
    n: float | None
    lower: float | None
    upper: float | None
    smallest_n: int
    largest_n: int


class Basis(NamedTuple):
    """What a scenario's seeds stand for, and the threshold at which its fits were scored."""

    source: str
    data_rows: int | None
    overlap: float | None
    threshold: float


class RocPoint(NamedTuple):
    """A row of `roc_curves`."""

    method: str
    family: str
    false_positive_rate: float
    sensitivity: float


class CalibrationPoint(NamedTuple):
    """A row of `calibration_curves`."""

    method: str
    family: str
    predicted: float
    observed: float


class DecisionPoint(NamedTuple):
    """A row of `decision_curves`."""

    method: str
    threshold: float
    net_benefit: float
    treat_all: float
    fits: int


class CurveCount(NamedTuple):
    """How many of a method's fits at one size have a decision curve."""

    method: str
    n: int
    fits: int


class Events(NamedTuple):
    """A row of `expected_events`."""

    n: int
    events: float
    parameters: int | None
    events_per_parameter: float | None


class Spread(NamedTuple):
    """A row of `split_summary`."""

    method: str
    measure: str
    median: float | None
    lowest: float | None
    highest: float | None


class Label(NamedTuple):
    """A row of `patterns`."""

    scenario: str
    catalog: str
    measure: str
    pattern: str | None
    published_pattern: str | None
    complete: bool


class Firmness(NamedTuple):
    """A row of `pattern_firmness`."""

    pattern: str
    firmness: float | None
    runner_up: str | None
    runner_up_share: float | None
    seeds: int


class Confusion(NamedTuple):
    """A row of `pattern_confusion`."""

    catalog: str
    measure_a: str
    measure_b: str
    pattern_a: str
    pattern_b: str
    scenarios: int
    provisional: int


class Pair(NamedTuple):
    """A row of `pattern_pairs`."""

    scenario: str
    measure: str
    pattern: str | None
    exploratory: str
    exploratory_pattern: str | None
    complete: bool


class Typical(NamedTuple):
    """A row of `typical_scenarios`."""

    catalog: str
    measure: str
    pattern: str
    scenario: str


class Driver(NamedTuple):
    """A row of `drivers`."""

    scenario: str
    verdict: str
    break_even: float | None
    lower: float | None
    upper: float | None
    leader: str | None
    largest_n: int
    gap: float
    gap_lower: float | None
    gap_upper: float | None
    answer: str
    margin: float
    pays_from: float | None
    pays_from_lower: float | None
    pays_from_upper: float | None
    covariates: int | None
    continuous: int | None
    interactions: int | None
    interaction_depth: int | None
    outcome_variance: float | None
    formula_order: int | None
    true_auc: float | None
    correlation: float | None
    noise: int | None
    prevalence: float | None
    unexpressed: float | None


SETTINGS = Driver._fields[Driver._fields.index("covariates") :]


class Level(NamedTuple):
    """A row of `driver_levels`."""

    setting: str
    level: str
    number: float | None
    scenarios: int
    ml_leads: int
    regression_leads: int
    median_gap: float
    overtakes: int
    median_break_even: float | None
    ml_pays_off: int
    regression_is_enough: int


class Factor(NamedTuple):
    """A row of `factors`."""

    factor: str
    value: str


class Rate(NamedTuple):
    """A row of `recovery`."""

    method: str
    family: str
    n: int
    term_number: int
    term: str
    rule: str
    rate: float
    se: float | None
    stray: float
    fits: int
    failed: int


class Cut(TypedDict):
    """Where the fits that found a term cut one of its covariates."""

    covariate: str
    high: bool
    median: float
    lower: float
    upper: float


class Found(NamedTuple):
    """A row of `found_interactions`."""

    method: str
    n: int
    term: str
    covariates: int
    found_in: int
    fits: int
    share: float
    cuts: list[Cut]


class Model(NamedTuple):
    """A row of `found_fits`. It has one fit's tree or rule."""

    method: str
    n: int
    seed: int
    model: str


class InferenceRow(NamedTuple):
    """A row of the view `inference`, which describes the fields."""

    name: str
    place: int
    term: str
    status: str
    coefficient: float | None
    se: float | None
    p_value: float | None
    odds_ratio: float | None
    odds_ratio_se: float | None
    wald_lower: float | None
    wald_upper: float | None
    wald_length: float | None
    coefficient_mean: float | None
    coefficient_sd: float | None
    coefficient_mean_mcse: float | None
    coefficient_hpd_lower: float | None
    coefficient_hpd_upper: float | None
    posterior_mean: float | None
    posterior_sd: float | None
    posterior_median: float | None
    hpd_lower: float | None
    hpd_upper: float | None
    hpd_length: float | None
    posterior_mean_mcse: float | None
    posterior_sd_mcse: float | None
    hpd_lower_mcse: float | None
    hpd_upper_mcse: float | None
    rhat: float | None
    ess_bulk: float | None
    ess_tail: float | None
    n: int
    events: int
    separated_rows: int
    log_likelihood: float | None
    frequentist_mse: float | None
    bayesian_mse: float | None
    chains: int
    draws: int
    acceptance: float | None
    converged: bool | None
    notes: str | None
    data_key: int
    run: str


class Progress(NamedTuple):
    """A row of `progress`."""

    scenario: str
    planned: int
    stored: int
    failed: int
    asked: int = 0
    made: int = 0


class Failure(NamedTuple):
    """A row of `failures`."""

    method: str
    n: int
    status: str
    cause: str
    fits: int


class MethodRun(NamedTuple):
    """A row of `scenario_methods`."""

    method: str
    learner: str
    family: str
    settings: str


class Truth(NamedTuple):
    """A row of `scenarios`."""

    prevalence: float | None
    unexpressed: float | None


class Definition(NamedTuple):
    """A row of `current_definitions`."""

    scenario: str
    revision: int
    fingerprint: int
    data_key: int
    methods: list[dict[str, Any]]
    spec: str
    catalog: str
    headline: str
    threshold: float


class Run(NamedTuple):
    """A row of `runs`. It counts only the fits of the studies that were asked about."""

    started_at: str
    command: str
    versions: str
    machine: str
    fits: int


class Fit(NamedTuple):
    """A row of `replications`."""

    seed: int
    replication: int
    status: str
    remark: str | None
    seconds: float
    params: str
    measures: dict[str, Any]


class Stored(NamedTuple):
    """The fits of one method at one seed and size."""

    replications: Collection[int]
    seconds: float


class Block(NamedTuple):
    """Fits that are stored for every combination of these."""

    methods: tuple[str, ...]
    sizes: tuple[int, ...]
    seeds: tuple[int, ...]
    replications: int
    whole: bool  # false if some replication below the last is missing


class Count(NamedTuple):
    """The fits of one method at one size."""

    method: str
    family: str
    n: int
    fits: int
    failed: int
    fewest_test_rows: int | None
    most_test_rows: int | None


class Note(NamedTuple):
    """How many of a method's successful fits have the same notes."""

    method: str
    notes: str
    fits: int


class Redraws(NamedTuple):
    """The training samples of one size, and how many were thrown away for lacking a class."""

    n: int
    samples: int
    redraws: int
