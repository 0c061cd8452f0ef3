import json
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
from rich.cells import cell_len
from scipy import optimize, signal, special, stats

from breakeven.engine.analysis.inference import diagnostics, sampler
from breakeven.engine.analysis.inference.analysis import infer
from breakeven.engine.analysis.inference.design import dependencies, design_of
from breakeven.engine.analysis.inference.separation import find_separation
from breakeven.engine.exhibits.odds_ratios import inference_json, inference_lines
from breakeven.engine.running.inferences import save
from breakeven.scenarios.errors import ScenarioError
from breakeven.store import reading
from breakeven.store.errors import StoreError
from breakeven.store.queries import inference, inference_names
from breakeven.store.writing import spool

approx = pytest.approx


def made_up(n, columns, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, columns))
    return x, random.random(n) < special.expit(x[:, 0] - 0.5)


def two_by_two(exposed_cases, exposed_controls, other_cases, other_controls):
    counts = [exposed_cases, exposed_controls, other_cases, other_controls]
    return np.repeat([1.0, 1, 0, 0], counts)[:, None], np.repeat([True, False, True, False], counts)


def fit(x, y):
    return infer(x, y, list("abcdefghijkl"[: x.shape[1]]))


def read(store, name):
    with reading.connect(store) as db:
        return inference(db, name)


@pytest.fixture(scope="module")
def plain():
    return fit(*two_by_two(20, 10, 15, 30))


@pytest.mark.filterwarnings("ignore::UserWarning:rdata")
@pytest.mark.parametrize("name", ["birthwt", "urine", "skulls"])
def test_the_papers_examples(shared, name):
    rdata = pytest.importorskip("rdata")
    known = json.loads((shared / "reference/inference.json").read_text())["datasets"][name]
    table = rdata.read_rda(shared / f"data/{name}/{name}.rda")[name].dropna()
    if name == "birthwt":
        table["ptlnew"] = table["ptl"].clip(upper=2)
    if name == "skulls":
        table["earliest"] = table["epoch"] == "c4000BC"
    names = known["predictors"]
    result = infer(table[names].to_numpy(float), table[known["outcome"]].to_numpy(bool), names)

    assert (result.n, result.events, result.notes, result.converged) == (known["n"], known["cases"], (), True)
    assert result.log_likelihood == approx(known["log_likelihood"], abs=1e-6)
    for term in result.terms:
        wald, bayes = known["frequentist"][term.term], known["bayes"][term.term]
        assert [term.coefficient, term.se, term.p_value, term.odds_ratio, term.odds_ratio_se] == approx(
            [wald[key] for key in ("coef", "se", "p_value", "odds_ratio", "odds_ratio_se")], rel=1e-6
        )
        assert [term.wald_lower, term.wald_upper] == approx(wald["odds_ratio_ci95"], rel=1e-6)
        error = np.hypot(term.coefficient_mean_mcse, bayes["coef_mean_mcse"])
        assert term.coefficient_mean == approx(bayes["coef_mean"], abs=4 * error)
        assert term.coefficient_sd == approx(bayes["coef_sd"], rel=0.025)
        ends = [term.coefficient_hpd_lower, term.coefficient_hpd_upper]
        assert ends == approx(bayes["coef_hpd95"], abs=0.15 * bayes["coef_sd"])
    for term in result.terms[1:]:
        bayes = known["bayes"][term.term]
        error = np.hypot(term.posterior_mean_mcse, bayes["odds_ratio_mean_mcse"])
        assert term.posterior_mean == approx(bayes["odds_ratio_mean"], abs=4 * error)
        assert term.posterior_sd == approx(bayes["odds_ratio_sd"], abs=4 * term.posterior_sd_mcse)
        errors = np.hypot([term.hpd_lower_mcse, term.hpd_upper_mcse], bayes["odds_ratio_hpd95_mcse"])
        assert (np.abs(np.subtract([term.hpd_lower, term.hpd_upper], bayes["odds_ratio_hpd95"])) < 4 * errors).all()


def test_badly_scaled_columns_against_r():
    i = np.arange(1, 121)
    x = np.column_stack([5000 + 300 * np.sin(i), np.cos(3 * i) / 50, i % 3 == 0])
    y = i * 37 % 101 / 101 < special.expit(np.sin(i) - np.cos(3 * i) + x[:, 2] - 1)
    result = fit(x, y)
    # R: f <- glm(y ~ x, binomial); summary(glm(y ~ x, binomial, start = coef(f), epsilon = 1e-14))
    from_r = [
        [-26.15152092068469, 6.13733147498408, 2.03462079116e-05],
        [0.00506196391317, 0.00121278294141, 2.99506008397e-05],
        [-84.22625704437890, 18.52867783601773, 5.47467168047e-06],
        [0.79701620232543, 0.48874374093286, 1.02944227538e-01],
    ]
    assert np.array([[t.coefficient, t.se, t.p_value] for t in result.terms]) == approx(np.array(from_r), rel=1e-8)
    assert [result.frequentist_mse, result.log_likelihood] == approx([0.158564421113, -57.810057148635], rel=1e-9)
    assert any("not vague" in note for note in result.notes)


def test_a_two_by_two_table_has_closed_forms(plain):
    term, se = plain.terms[1], np.sqrt(1 / 20 + 1 / 10 + 1 / 15 + 1 / 30)
    assert [term.odds_ratio, term.se, term.odds_ratio_se] == approx([4, se, 4 * se], rel=1e-10)
    assert term.wald_length == approx(8 * np.sinh(stats.norm.ppf(0.975) * se))
    assert plain.frequentist_mse == approx(2 / 9)
    # Under flat priors the two odds are independent and beta prime, and each risk's mean is its share of cases.
    mean = 20 / 9 * 30 / 14
    square = 20 * 21 / (9 * 8) * 30 * 31 / (14 * 13)
    assert term.posterior_mean == approx(mean, abs=4 * term.posterior_mean_mcse)
    assert term.posterior_sd == approx(np.sqrt(square - mean**2), abs=4 * term.posterior_sd_mcse)
    assert term.hpd_length == approx(term.hpd_upper - term.hpd_lower)
    assert plain.bayesian_mse == approx(2 / 9, abs=1e-4)


@pytest.mark.parametrize(("unit", "slopes"), [(1, (-2, 16)), (0.002, (-400, 700))], ids=["skewed", "held by the prior"])
def test_the_posterior_against_quadrature(unit, slopes):
    x = np.linspace(-2, 2, 16) * unit
    y = np.array([0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 1, 1, 1], bool)
    a, b = np.meshgrid(np.linspace(-9, 7, 161), np.linspace(*slopes, 1201))
    logits = a[..., None] + b[..., None] * x
    density = np.exp(special.log_expit(np.where(y, logits, -logits)).sum(axis=2) - (a**2 + b**2) / 20_000)
    density /= density.sum()
    mean = np.sum(density * b)
    sd = np.sqrt(np.sum(density * (b - mean) ** 2))
    margin, grid = density.sum(axis=1), b[:, 0]
    order = np.argsort(-margin)
    inside = grid[order[np.cumsum(margin[order]) < 0.95]]
    risks = np.einsum("ij,ijk->k", density, special.expit(logits))

    result = fit(x[:, None], y)
    term = result.terms[1]
    assert result.converged
    assert term.coefficient_mean == approx(mean, abs=4 * term.coefficient_mean_mcse)
    assert term.coefficient_sd == approx(sd, rel=0.03)
    assert [term.coefficient_hpd_lower, term.coefficient_hpd_upper] == approx([min(inside), max(inside)], abs=0.15 * sd)
    assert result.bayesian_mse == approx(np.mean((y - risks) ** 2), abs=0.002)


@pytest.mark.parametrize(("controls", "has_mean", "has_sd"), [(1, False, False), (2, True, False), (8, True, True)])
def test_moments_that_only_the_prior_keeps_finite_are_withheld(controls, has_mean, has_sd):
    # Under a flat prior the odds ratio has only the moments below the number of exposed controls.
    result = fit(*two_by_two(12, controls, 40, 40))
    term = result.terms[1]
    assert (term.posterior_mean is not None, term.posterior_sd is not None) == (has_mean, has_sd)
    assert any("Monte Carlo noise" in note for note in result.notes) != has_sd
    assert term.hpd_lower < term.posterior_median < term.hpd_upper


def test_results_repeat_in_any_order_of_rows(plain):
    x, y = two_by_two(20, 10, 15, 30)
    assert fit(x[::-1], y[::-1]).terms == plain.terms


def test_a_wild_value_does_not_stop_the_fit_short():
    x, y = made_up(150, 2)
    result = fit(np.vstack([x, [1e10, 0]]), np.append(y, True))
    assert result.terms[1].coefficient == approx(fit(x, y).terms[1].coefficient, rel=1e-8)
    assert result.separated_rows == 0
    assert "stops short" in result.notes[0]


def test_complete_separation_names_its_columns_and_gives_no_numbers(store):
    x, _ = made_up(200, 6)
    result = fit(x, x[:, 1] > x[:, 4])
    assert result.notes[0].startswith("Complete separation, by a combination of b and e:")
    assert {(term.status, term.odds_ratio, term.posterior_median) for term in result.terms} == {
        ("separated", None, None)
    }
    save(store, "apart", 1, result, "engine infer apart")
    assert "Complete separation" in inference_lines(read(store, "apart"))[2]


def test_quasi_complete_separation_leaves_the_other_terms(plain):
    x, y = two_by_two(20, 10, 15, 30)
    result = fit(np.block([[x, np.zeros((75, 1))], [x[27:33], np.ones((6, 1))]]), np.append(y, [True] * 6))
    assert result.notes[0].startswith("Quasi-complete separation, by b: the outcome of 6 rows")
    assert result.terms[:2] == plain.terms
    assert set(asdict(result.terms[2]).values()) == {"b", "separated", None}
    assert result.frequentist_mse == approx(plain.frequentist_mse * 75 / 81)


def test_a_reference_level_without_events_separates_every_level():
    level = np.arange(90) % 3
    x, y = made_up(90, 1)
    result = fit(np.column_stack([x, level == 1, level == 2]), y & (level > 0))
    assert [term.status for term in result.terms] == ["separated", "estimated", "separated", "separated"]


def test_separated_rows_agree_with_one_big_linear_programme():
    random, kinds = np.random.default_rng(1), set()
    for _ in range(120):
        n, p = random.integers(8, 50), random.integers(1, 6)
        x = np.where(random.random(p) < 0.6, random.random((n, p)) < 0.2, random.normal(size=(n, p)).round(1))
        y = random.random(n) < special.expit(x @ random.normal(0, 3, p))
        columns = np.column_stack([np.ones(n), x])
        if y.all() or not y.any() or dependencies(columns):
            continue
        best = optimize.linprog(
            np.append(np.zeros(p + 1), -np.ones(n)),
            np.hstack([-columns * np.where(y, 1, -1)[:, None], np.eye(n)]),
            np.zeros(n),
            bounds=[(None, None)] * (p + 1) + [(0, 1)] * n,
        )
        design = design_of(columns * np.append(1, 10.0 ** random.integers(-6, 7, p)), y)
        found = find_separation(design)
        assert found.rows[design.source].tolist() == (best.x[p + 1 :] > 0.5).tolist()
        assert bool(found.causes) == found.rows.any()
        kinds.add((found.rows.any(), found.rows.all()))
    assert len(kinds) == 3


def test_constant_and_aliased_columns_are_named():
    x, y = made_up(100, 3)
    result = fit(np.column_stack([x, np.full(100, 0.1), 3 + x[:, 0] - 2 * x[:, 2], np.zeros(100)]), y)
    assert [term.status for term in result.terms[4:]] == ["constant", "aliased", "constant"]
    assert result.notes[1].startswith("e is aliased: it is a linear function of a and c,")
    assert result.terms[:4] == fit(x, y).terms


def test_diagnostics_of_an_autoregression():
    draws = signal.lfilter([1], [1, -0.6], np.random.default_rng(0).normal(size=(8, 5000)))
    size = draws.size * 0.4 / 1.6
    assert diagnostics.ess_bulk(np.exp(draws)) == approx(size, rel=0.1)
    assert size < diagnostics.ess_tail(draws) < draws.size
    assert diagnostics.mcse_mean(draws) == approx(1.25 / np.sqrt(size), rel=0.06)
    assert diagnostics.mcse_sd(draws) == approx(1.25 * np.sqrt(1.36 / 0.64 / 2 / draws.size), rel=0.06)
    assert diagnostics.rhat(draws) < 1.002
    first = (np.arange(8) == 0)[:, None]
    for faulty in (draws + first, draws * (1 + 2 * first), draws + np.linspace(0, 2, 5000)):
        assert diagnostics.rhat(faulty) > 1.02


def test_poor_sampling_is_said(monkeypatch, store):
    monkeypatch.setattr(sampler, "MOST_DRAWS", 256)
    save(store, "short", 1, fit(*made_up(60, 2)), "engine infer short")
    rows = read(store, "short")
    assert rows[0].converged is False
    assert "The chains have not converged: do not report these." in inference_lines(rows)


@pytest.mark.parametrize(
    ("x", "y", "says"),
    [
        (np.zeros((200, 101)), np.arange(200) < 9, "at most 100 columns"),
        (np.zeros((250_001, 1)), np.arange(250_001) < 9, "at most 250,000 rows"),
        (np.eye(4), np.arange(4) < 2, "too few"),
        (np.ones((4, 1)), np.ones(4, bool), "both outcomes"),
        (np.ones((4, 1)), np.arange(4), "0 and 1"),
        (np.ones((4, 0)), np.arange(4) < 2, "no column"),
        (np.ones((4, 1)), np.arange(5) < 2, "for each row"),
        (np.full((4, 1), np.nan), np.arange(4) < 2, "'x0' has missing"),
        (np.full((4, 1), 1e200), np.arange(4) < 2, "Change its units"),
    ],
)
def test_refusals(x, y, says):
    with pytest.raises(ScenarioError, match=says):
        infer(x, y, [f"x{j}" for j in range(x.shape[1])])


def test_the_store_keeps_every_result_and_shows_the_latest(store, rows, plain):
    later = fit(*two_by_two(9, 9, 9, 9))
    for name, key, result in (("it's", 1, later), ("other", 2, later), ("it's", 2**62, plain)):
        assert save(store, name, key, result, f"engine infer {name}") is None
    found = json.loads(json.dumps(inference_json(read(store, "it's")), allow_nan=False))
    assert rows(f"SELECT command FROM runs WHERE run = '{found.pop('run')}'") == [("engine infer it's",)]
    assert found == json.loads(json.dumps(asdict(plain))) | {"name": "it's", "data_key": 2**62}
    assert rows("SELECT count(*) FROM inferences") == [(6,)]
    with reading.connect(store) as db:
        assert inference_names(db) == ["it's", "other"]


def test_rows_wait_while_the_store_is_held(store, hold, plain):
    save(store, "first", 1, plain, "engine infer first")
    hold(read_only=False)
    assert "held by" in save(store, "second", 1, plain, "engine infer second")
    assert spool.waiting(store)
    assert read(store, "second")[1].odds_ratio == approx(4)


def test_another_kind_of_file_is_left_alone(store, plain):
    store.path.write_text("notes")
    with pytest.raises(StoreError):
        save(store, "first", 1, plain, "engine infer first")
    assert not store.folder.exists()


def test_the_text_shows_the_stored_numbers(store, plain):
    save(store, "table", 1, plain, "engine infer table")
    lines = [line.split() for line in inference_lines(read(store, "table"))]
    wald, bayes, _ = (line[1:] for line in lines if line[:1] == ["a"])
    assert wald == ["4.00", "2.00", "1.50", "10.7", "9.16", "0.0056"]
    fields = ("posterior_mean", "posterior_sd", "posterior_median", "hpd_lower", "hpd_upper", "hpd_length")
    assert list(map(float, bayes)) == approx([getattr(plain.terms[1], field) for field in fields], rel=0.005)


def test_awkward_names_and_units_fit_80_columns(store):
    x, y = made_up(150, 4)
    names = ["[red]dose[/] {0}", "年齢" * 30, "a\x1b[2J\n\udcff", "very long " * 7, "年齢" * 31]
    save(store, "odd", 1, infer(np.column_stack([x * [1e-6, 1e7, 1, 1], x[:, 1]]), y, names), "engine infer odd")
    lines = inference_lines(read(store, "odd"))
    assert max(map(cell_len, lines)) <= 80
    assert any(line.startswith(names[0]) for line in lines)
    assert all(line.isprintable() and "inf" not in line and "nan " not in line for line in lines)


def test_showing_a_result_loads_nothing_heavy():
    script = "import sys, breakeven.engine.exhibits.odds_ratios; print({'numba', 'pandas', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
