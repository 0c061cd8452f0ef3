"""A file that asks for too much is refused with its real cause, before the memory is spent."""

import tracemalloc
from pathlib import Path

import pytest

from breakeven.scenarios.catalog import parse_catalog
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.keys import KEYS
from breakeven.scenarios.spec import Scenario

DRAWN = "effects = [3, 1]\n"
STATED = 'covariates = { x = "normal" }\n'
SWEEP = f"sweep.prevalence = {[round(0.1 + step / 5000, 4) for step in range(2000)]}\n"
HUNDRED_LEVELS = [f"level{number}" for number in range(100)]


def lines(pattern, count):
    return "".join(pattern.format(number) + "\n" for number in range(1, count + 1))


def ranged(entry):
    return f'covariates = {{ "{entry}" = "normal" }}\nodds_ratios.g1 = 2\n'


def read(text):
    return parse_catalog(Path("mine.toml"), text).scenarios


TOO_MUCH = {
    "seeds in a sweep": (DRAWN + "seeds = 100000\n" + SWEEP, "5,000,000 values.* seeds has the most"),
    "seeds in tables": (DRAWN + "seeds = 100000\n" + lines("[scenarios.s{}]", 2000), "seeds has the most"),
    "noise in a sweep": (STATED + "noise = 20000\n" + SWEEP, "noise has the most"),
    "a range in a sweep": (ranged("g1..g9000") + SWEEP, "covariates has the most"),
    "text in a sweep": (DRAWN + f'about = "{"a" * 100_000}"\n' + SWEEP, "about has the most"),
    "a product": (DRAWN + lines("sweep.key{} = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]", 4400), "the limit is 2,000"),
    "a sweep in tables": (DRAWN + SWEEP + lines("[scenarios.s{}]", 2), "the limit is 2,000"),
    "a count of seeds": (DRAWN + "seeds = 1000000000", "seeds takes a count from 1 to 100,000"),
    "no seeds": (DRAWN + "seeds = 0", "seeds takes a count"),
    "true seeds": (DRAWN + "seeds = true", "seeds takes a count"),
    "thousands of digits": (DRAWN + "noise = " + "9" * 5000, "more digits"),
    "hexadecimal digits": (DRAWN + f"sweep.noise = [0x{'f' * 5000}]", "sweep.noise is a whole number with more digits"),
    "a long range": (ranged("g1..g1000000000"), "g1..g1000000000 must count upwards, over at most 20,000"),
    "a high range": (ranged("g1000000000..g1000000002"), "up to nine digits"),
    "half a range": (ranged("g1..5"), "the same name at both ends"),
    "long names": (ranged(f"{'g' * 5000}1..{'g' * 5000}20000"), "over 200 characters"),
    "many ranges": (lines('covariates."g{0}_1..g{0}_20000" = "normal"', 200), "4,000,000 covariates"),
    "a wide range with an effect": (ranged("g1..g20000"), "20,000 columns; the limit is 10,000"),
    "many levels with an effect": (
        f'covariates."g1..g200".levels = {HUNDRED_LEVELS}\n' + lines('odds_ratios."g{} == level1" = 2', 200),
        "19,800 columns; the limit is 10,000",
    ),
    "one large data set": (ranged("g1..g5000") + "rows = 1000000", "rows = 1,000,000 with 5,000 columns"),
    "a spread that overflows": ("covariates.x.sd = 1e308", "covariates.x.sd must be within"),
    "settings": (DRAWN + lines('settings.m{}.method = "gbm"', 201), "201 methods"),
    "terms": (STATED + lines('coefficients."x > {}" = 1', 20_001), "20,001 terms"),
    "deep effects": (f"effects = {[3] + [0] * 30}", "depth 31; the limit is 20"),
    "deep tables": (DRAWN + "sweep." + "a." * 500 + "b = [1]", "nested over 30 deep"),
    "a long wrong value": (DRAWN + f"noise = {list(range(5000))}", "noise should be a valid integer"),
}


@pytest.mark.parametrize(("text", "cause"), TOO_MUCH.values(), ids=TOO_MUCH)
def test_too_much_is_refused_in_little_memory(text, cause):
    read(DRAWN)  # what the first file loads is not counted
    tracemalloc.start()
    try:
        with pytest.raises(ScenarioError, match=cause) as refusal:
            read(text)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 30_000_000
    assert len(str(refusal.value)) < 250


@pytest.mark.parametrize("data", [DRAWN, STATED])
def test_every_key_is_named_when_its_number_is_huge(data):
    for key in set(KEYS) - {data.split()[0]}:
        with pytest.raises(ScenarioError, match=f"{key} is a whole number with more digits"):
            read(f"{data}{key} = {'9' * 400}")


def test_what_is_at_a_limit_is_taken():
    assert len(read(DRAWN + SWEEP)) == 2000
    assert len(read(DRAWN + "seeds = 100000")[0].design.seeds) == 100_000
    assert read(ranged("g1..g10000") + "noise = 11000")[0].data.width == 21_000


def test_a_stored_scenario_past_a_limit_still_opens():
    stored = read(ranged("g1..g5"))[0].model_dump_json().replace("g1..g5", "g1..g20000")
    assert Scenario.model_validate_json(stored).data.width == 20_000
