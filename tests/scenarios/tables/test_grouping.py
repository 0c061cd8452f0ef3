import numpy as np
import pandas as pd
import pytest

from benchmarks.flaws.__main__ import shares
from benchmarks.flaws.people import FLAWS
from breakeven.scenarios.tables.traits import linked


def cohort(rows, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.normal(65, 10, rows).round(),
            "sex": random.choice(["F", "M"], rows),
            "sbp": random.normal(135, 18, rows).round(),
            "bmi": random.normal(27, 4, rows).round(1),
            "creat": random.lognormal(4.4, 0.35, rows).round(),
        }
    )
    return frame.assign(died=(random.logistic(size=rows) < (frame.age - 75) / 10).astype(int))


def visits(patients=150, each=4, drift=0.2, changing=("sbp", "creat")):
    """The index is the patient."""
    frame = cohort(patients).loc[np.arange(patients).repeat(each)]
    noise = np.random.default_rng(1).normal(0, drift, (len(changing), len(frame)))
    return frame.assign(
        **{name: (frame[name] + frame[name].std() * own).round() for name, own in zip(changing, noise, strict=True)}
    )


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


def share_whole(table, frame):
    return (pd.Series(table.groups).groupby(frame.index.to_numpy()).nunique() == 1).mean()


def names(table):
    return [column.name for column in table.summary.columns]


def test_copies_are_kept_together_until_grouping_is_off(load):
    frame = shuffled(pd.concat([cohort(300), cohort(300)[:20]])).assign(row=range(320))
    table = load(frame)
    assert table.groups.tolist() == pd.factorize(frame.index)[0].tolist()
    assert (table.summary.group, table.summary.copies, table.summary.grouped_by) == (None, 20, "copies")
    assert "40 rows are copies of one another" in table.summary.remarks[0]
    assert "--grouping off" in table.summary.remarks[0]
    assert load(frame, grouping="off").groups is None


def test_a_single_copy_is_found_among_many_measurements(load):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 8))).add_prefix("x").assign(died=np.arange(200) % 2)
    assert load(pd.concat([frame, frame[:1]])).groups.tolist() == [*range(200), 0]


def test_stacked_imputations(load):
    random, patients = np.random.default_rng(2), cohort(150)
    was_missing = random.random(150) < 0.3
    frame = pd.concat(
        patients.assign(version=version, bmi=patients.bmi.mask(was_missing, random.normal(27, 4, 150).round(1)))
        for version in range(5)
    )
    table = load(frame)
    assert share_whole(table, frame) == 1
    assert table.summary.groups > 140


@pytest.mark.parametrize(
    "frame", [shuffled(visits()), visits(drift=0.7, changing=("sbp", "bmi", "creat"))], ids=["shuffled", "in runs"]
)
def test_visits_without_an_identifier(frame, load):
    table = load(frame)
    assert share_whole(table, frame) > 0.97
    assert table.summary.groups > 135
    assert len(names(table)) == 5


def with_derived_columns(frame):
    random = np.random.default_rng(3)
    height, weight = random.normal(170, 9, len(frame)).round(), random.normal(75, 12, len(frame)).round()
    return frame[["age", "sex", "died"]].assign(
        height=height, weight=weight, bmi=weight / height**2, born=2020 - frame.age, months=12 * frame.age
    )


def with_sites(frame):
    site = np.arange(len(frame)) // 25
    return frame.assign(site_id=site, beds=site * 7919 % 900, teaching=site % 2)


@pytest.mark.parametrize("rows", [200, 1500])
@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame[["age", "sex", "died"]],
        lambda frame: frame.assign(sbp=frame.sbp > 140, bmi=frame.bmi // 5, creat=frame.creat > 100),
        lambda frame: frame.sort_values(["died", "sex", "age"]),
        lambda frame: frame.sort_values(["age", "sbp"]),
        with_derived_columns,
        with_sites,
    ],
)
def test_unrelated_rows_are_left_alone(change, rows, load):
    frame = change(cohort(rows))
    table = load(frame)
    assert table.groups is None
    assert table.summary.key == load(frame, grouping="off").summary.key


@pytest.mark.parametrize("options", [{}, {"exclude": ("zq",)}, {"predictors": ("age", "sbp")}])
@pytest.mark.parametrize("label", [lambda number: 1000 + number, lambda number: f"K-{number * 37 % 1000}"])
def test_the_patients_column_is_found_between_admissions_and_sites(label, options, load):
    frame = visits()
    frame = shuffled(frame.assign(hadm_id=np.arange(600) // 2, zq=frame.index.map(label), clinic=frame.index // 6))
    table = load(frame, **options)
    assert table.summary.group == "zq"
    assert table.groups.tolist() == pd.factorize(frame.index)[0].tolist()
    assert "zq" not in names(table)


def test_a_fixed_measurement_is_not_taken_for_the_identifier(load):
    frame = visits()
    frame["income"] = np.random.default_rng(0).integers(15_000, 120_000, 150)[frame.index]
    table = load(frame)
    assert "income" in names(table)
    assert share_whole(table, frame) == 1


def test_copies_join_the_given_groups(load):
    frame = visits().reset_index(names="who")
    table = load(pd.concat([frame, frame[:40].assign(who=frame.who + 500)]), group="who")
    assert table.groups.tolist() == [*frame.who, *frame.who[:40]]
    assert table.summary.grouped_by == "who and copies"


def test_copies_that_would_join_all_groups_leave_them_as_given(load):
    frame = pd.concat([cohort(200)] * 2).assign(site=np.random.default_rng(0).integers(0, 12, 400))
    table = load(frame, group="site")
    assert table.summary.groups == 12
    assert "too few groups" in table.summary.remarks[0]


def test_no_groups_are_found_that_cannot_be_split(load):
    frame = visits().reset_index(names="patient_id")
    assert load(frame.assign(died=(frame.patient_id == 0).astype(int))).groups is None


def test_a_file_sorted_by_a_measurement_keeps_it(load):
    income = np.sort(np.random.default_rng(0).choice(100_000, 300, replace=False)) + 15_000
    serial = np.sort(np.random.default_rng(0).choice(1500, 300, replace=False))
    assert names(load(cohort(300).assign(income=income, serial=serial)))[5:] == ["income"]


def test_linking_agrees_with_scipy():
    from scipy.sparse import coo_array, csgraph

    one, other = np.random.default_rng(0).integers(0, 500, (2, 300))
    expected = csgraph.connected_components(coo_array((np.ones(300), (one, other)), shape=(500, 500)))[1]
    assert pd.factorize(linked(np.arange(500), one, other))[0].tolist() == pd.factorize(expected)[0].tolist()


@pytest.mark.parametrize("flaw", FLAWS, ids=lambda flaw: flaw.plant.__name__)
def test_planted_flaws_are_caught(flaw):
    caught, alarms = shares(flaw, 3)
    assert caught >= 2 / 3
    assert alarms == 0


def test_the_only_predictor_is_not_made_the_group(load):
    frame = visits()
    assert names(load(frame[["died"]].assign(code=frame.index))) == ["code"]
