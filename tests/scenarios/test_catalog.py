import csv
from pathlib import Path

import pytest

from breakeven.engine.study.arms import arms_of
from breakeven.engine.study.request import RunRequest
from breakeven.scenarios.catalog import built_in_catalogs, parse_catalog, resolve
from breakeven.scenarios.errors import ScenarioError
from breakeven.scenarios.spec import Scenario
from breakeven.scenarios.writing import text_like

THESIS = resolve(["exploratory", "in-depth"])


def test_the_thesis_catalogs_are_whole():
    assert [each.name for each in THESIS] == [f"E-{i}" for i in range(1, 139)] + [f"D-{i}" for i in range(1, 21)]
    assert sum(len(each.published) for each in THESIS) == 470
    assert sum(each.design.fits for each in resolve(["exploratory"])) == 5 * 144_900


@pytest.mark.parametrize("catalog", built_in_catalogs().values(), ids=lambda catalog: catalog.name)
def test_every_entry_can_be_drawn_and_stored(catalog):
    for scenario in catalog.scenarios:
        assert Scenario.model_validate_json(scenario.model_dump_json()) == scenario
        assert RunRequest([scenario]).studies
        [again] = parse_catalog(Path("again.toml"), text_like(scenario)).scenarios
        assert (again.data.key, again.design) == (scenario.data.key, scenario.design)
        assert [arm.key for arm in arms_of(again).values()] == [arm.key for arm in arms_of(scenario).values()]
    for scenario in {
        each.data.key: each for each in catalog.scenarios if not getattr(each.data, "dataset", 0)
    }.values():
        sample = scenario.data.population(scenario.design.seeds[0]).sample(16, 1)
        assert sample.x.shape == (16, scenario.data.width)
        assert 0 < sample.y.sum() < 16


def test_settings_and_labels_are_the_reference_ones(shared):
    by_name = {each.name: each for each in THESIS}
    with (shared / "reference/catalog.csv").open() as file:
        for row in csv.DictReader(file):
            scenario = by_name[row["scenario"]]
            data = scenario.data
            lists = [" ".join(map(str, values)) for values in (data.effects, data.distinct_coefficients)]
            numbers = map(str, (data.outcome_variance, data.continuous, scenario.formula_order))
            assert [scenario.name, scenario.catalog, *lists, *numbers, scenario.same_settings_as or ""] == [
                *row.values()
            ]
    with (shared / "reference/patterns.csv").open() as file:
        assert all(by_name[name].published[measure] == label for name, measure, label in list(csv.reader(file))[1:])


def test_a_scenario_takes_the_files_keys_unless_it_sets_them(tmp_path):
    text = """
        effects = [4, 2]
        settings.knn = { folds = 3, largest_k = 2 }
        [scenarios.a]
        [scenarios.b]
        effects = [5]
        settings.knn.folds = 4
    """
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    a, b = resolve([str(tmp_path / "mine.toml")])
    assert (a.catalog, a.data.effects, b.data.distinct_coefficients) == ("mine", (4, 2), (5,))
    assert b.settings["knn"] == {"folds": 4, "largest_k": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("efects = [3]", "unknown key efects. Did you mean effects?"),
        ("", "does not say what the data are"),
        ("effects = [3, 4]", "3 covariates have only 3"),
        ("effects = [3]\ncontinuous = 4", "continuous must be at most"),
        ("effects = [3]\ncontinuous = true", "continuous should be a valid integer"),
        ("effects = [3]\noutcome_variance = 0.3", "outcome_variance should be less than or equal to 0.25"),
        ("effects = [3]\ndistinct_coefficients = [4]", "must be 1 to 3 at depth 1"),
        ("effects = [3]\nsizes = [1]", "sizes should be greater than or equal to 2"),
        ("effects = [3", "not valid TOML"),
        ("[[scenarios]]\neffects = [3]", r"\[scenarios.NAME\]"),
        ("[scenarios.e-21]\neffects = [3]", "belongs to a built-in catalog"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(ScenarioError, match=f"bad.toml.*{message}"):
        resolve([str(tmp_path / "bad.toml")])
