import html
import json
import os
import random
import re
import shlex
import shutil
import subprocess

import pytest

from breakeven.engine.analysis.results import open_studies
from breakeven.engine.exhibits import answer
from breakeven.engine.publishing import reproduction
from breakeven.engine.publishing.export import export
from breakeven.engine.publishing.report import write_report
from breakeven.engine.study.request import ChosenDesign, RunRequest, with_threshold
from breakeven.scenarios.catalog import parse_catalog, resolve
from breakeven.scenarios.errors import ScenarioError
from breakeven.store import reading

NAME = "<script>alert(1)</script> $x$"
MINE = f"""
effects = [3]
methods = ["logistic", "<b>", "xgboost"]
settings."<b>" = {{ method = "knn", search.k = [3, 7] }}
[scenarios."{NAME}"]
"""


def grid(scenario, methods, sizes, seeds, replications=1, **columns):
    noise = random.Random(1)
    return [
        (scenario.name, method, n, seed, replication, {"auc": noise.gauss(0.7 + 0.05 * place, 0.01), **columns})
        for place, method in enumerate(methods)
        for n in sizes
        for seed in seeds
        for replication in range(1, replications + 1)
    ]


def text_of(path):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", path.read_text(encoding="utf-8"))).split())


@pytest.fixture
def mine(put, tmp_path):
    """Part of the design, with one failed fit and one sample that was drawn three times."""
    (tmp_path / "mine.toml").write_text(MINE)
    [scenario] = resolve([str(tmp_path / "mine.toml")])
    fits = grid(scenario, ["logistic", "<b>"], [30, 60], range(3, 14))
    for _, method, n, seed, _, columns in fits:
        columns |= {"redraws": 2} if (n, seed) == (30, 4) else {}
        columns |= {"status": "error", "cause": "ValueError: <i>"} if (method, n, seed) == ("<b>", 30, 3) else {}
    put([scenario], fits)
    return scenario


def test_the_report_says_what_was_run_and_not_what_was_planned(mine, store, tmp_path):
    text = text_of(write_report(store, ["mine"], tmp_path / "r.html"))
    with reading.connect(store) as db:
        headline = answer.headline(open_studies(db, [NAME], "auc")[0])
    assert "<b> leads at every size" in headline
    order = [headline, "Figure 1.", "Aims", "Data-generating", "Estimands"]
    places = [text.index(part) for part in [*order, "Methods and their settings", "Performance measures"]]
    assert places == sorted(places)
    assert "Partial results" not in text  # all that was asked for is there
    assert "n logistic <b> 30 0 of 11 1 of 11 60 0 of 11 0 of 11" in text
    assert "<b> error ValueError: <i> 30 1" in text
    assert "<b>, logistic 30; 60 3–13 1 all" in text
    assert "k: 3, 7. Tuned for log loss by 5-fold stratified cross-validation." in text
    assert "22 training samples" in text and "2 at n = 30" in text
    assert "XGBoost" not in text and "xgboost (" not in text


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_in_a_browser_names_are_text_and_a_phone_needs_no_sideways_scroll(mine, store, tmp_path):
    write_report(store, [NAME], tmp_path / "r.html")
    (tmp_path / "probe.html").write_text("""
        <iframe src="r.html" width="360" height="700" onload="
            const page = this.contentDocument, root = page.documentElement;
            document.body.textContent = JSON.stringify({
                title: page.querySelector('h1').textContent,
                heads: [...page.querySelectorAll('th')].map(cell => cell.textContent),
                injected: page.querySelectorAll('script, i, th b, td b').length,
                drawn: [...page.images].map(image => image.naturalWidth > 0),
                outside: page.querySelectorAll('link, [src]:not([src^=data]), [href]:not([href^=\\'#\\'])').length,
                overflow: root.scrollWidth - root.clientWidth,
            })"></iframe>
    """)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags.split(), *as_root, f"--user-data-dir={tmp_path / 'profile'}"]
    dom = subprocess.run([*command, (tmp_path / "probe.html").as_uri()], capture_output=True, text=True, timeout=120)
    seen = json.loads(html.unescape(re.search(r"<body>(.*?)\s*</body>", dom.stdout, re.DOTALL)[1]))
    assert "<b>" in seen.pop("heads")
    assert seen == {"title": NAME, "injected": 0, "drawn": [True, True], "outside": 0, "overflow": 0}


def test_the_recipe_makes_exactly_the_stored_fits(mine, put, store, rows, tmp_path, monkeypatch):
    [built_in] = with_threshold(resolve(["E-21"]), 0.3)
    swept = parse_catalog(tmp_path / "swept.toml", "effects = [4]\nsweep.noise = [1, 2]").scenarios
    fits = grid(built_in, ["lasso", "knn"], [16, 36], [1, 2, 5], 2) + grid(built_in, ["lasso"], [64], [1])
    put([built_in, *swept], fits + [fit for each in swept for fit in grid(each, ["firth"], [40], [1])])
    with reading.connect(store) as db:
        recipe = reproduction.recipe(open_studies(db, ["mine", "E-21", "swept"]))
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    for name, text in recipe.files.items():
        (tmp_path / "elsewhere" / name).write_text(text)
    made = []
    for command in recipe.commands[:-1]:
        _, _, target, *flags = shlex.split(command)
        options = {flag.removeprefix("--"): value for flag, value in zip(flags[::2], flags[1::2], strict=True)}
        scenarios = with_threshold(resolve([target]), float(options.pop("threshold", 0.5)))
        made += [
            (study.scenario.data.key, study.arms[method].key, seed, n, replication + 1)
            for study in RunRequest(scenarios, ChosenDesign.parse(**options)).studies
            for method in study.design.methods
            for seed in study.design.seeds
            for n in study.design.sizes
            for replication in range(study.design.replications)
        ]
    assert recipe.exact
    assert sorted(made) == rows("SELECT data_key, method_key, seed, n, replication FROM fits ORDER BY ALL")


def test_a_recipe_admits_that_it_fills_holes(put, store):
    [scenario] = resolve(["E-21"])
    put([scenario], grid(scenario, ["lasso"], [16], [1], 3)[1:])
    with reading.connect(store) as db:
        assert not reproduction.recipe(open_studies(db, ["E-21"])).exact


def test_a_report_on_a_data_file_quotes_none_of_it(put, store, tmp_path):
    file = tmp_path / "ward.csv"
    file.write_text("dead,weight\n" + "".join(f"{k % 2},{70.123 + k % 13}\n" for k in range(80)))
    [scenario] = resolve([str(file)], {"outcome": "dead"})
    curve = {"roc": list(range(0, 10_001, 250)), "test_rows": 20, "sensitivity": 0.25}
    fits = grid(scenario, ["logistic", "knn"], [40], range(1, 12), **curve)
    fits[0][-1].update(status="error", cause="ValueError: cannot take 70.123")
    put([scenario], fits)
    text = text_of(write_report(store, [str(file)], tmp_path / "r.html"))
    assert "70.123" not in text and str(tmp_path) not in text
    for part in ("ValueError", 'file = "ward.csv"', "speaks of the population", "Mean ROC curves", "0.25 (0.25–0.25)"):
        assert part in text
    with pytest.raises(ScenarioError, match="holds the data"):
        export(store, "curves", [], file, force=True)


def test_recovery_and_a_tree_are_shown(put, store, tmp_path):
    [scenario] = resolve(["OR-4"])
    term = [{"covariate": name, "high": True, "cut": None} for name in ("X1", "X2")]
    found = grid(scenario, ["ctree"], [200], [1, 2, 3], terms=[term], model="root\n  X1 <= 0")
    put([scenario], found + grid(scenario, ["ctree"], [200], [4], terms=[]))
    text = text_of(write_report(store, ["OR-4"], tmp_path / "r.html"))
    assert "each true term is recovered in 0.0% to 75.0% of fits" in text
    assert "Recovery of each true term by training size" in text and "75.0 ±25.0 (75.0)" in text
    assert "One fit of ctree (n = 200, seed 1) root X1 <= 0" in text


def test_a_large_catalog_gets_an_overview(put, store, rows, tmp_path, monkeypatch):
    monkeypatch.setattr("breakeven.engine.publishing.report.MOST_IN_FULL", 1)
    scenarios = resolve(["in-depth"])[:2]
    labelled = {"accuracy": 0.7, "sensitivity": 0.7, "specificity": 0.7}
    put(scenarios, [fit for each in scenarios for fit in grid(each, ["lasso", "knn"], [16, 64], range(5), **labelled)])
    text = text_of(write_report(store, ["in-depth"], tmp_path / "r.html", measure="auc"))
    [(leads,)] = rows("SELECT count(*) FROM break_even WHERE measure = 'auc' AND leader = 'ml'")
    assert f"Of 2 scenarios, machine learning pays off in {leads}" in text
    assert "Left out for having no results as they now stand: D-3, D-4, D-5, D-6 and 14 others" in text
    assert "pattern A B C D E F G A 0 0 0 0 0 0 0 B 0 2 0" in text
    assert "The break-even size in AUC" in text


def test_only_an_earlier_report_is_replaced_unasked(mine, store, engine, tmp_path):
    file = tmp_path / "mine.html"
    file.write_text("<!DOCTYPE html> my own page")
    assert "--force" in engine("report", "mine.toml", code=2).stderr
    write_report(store, ["mine"], file, measure="brier", force=True)
    assert "No answer yet" in text_of(file)
    write_report(store, ["mine"], file)
    assert "No answer yet" not in text_of(file)
    (tmp_path / "mine.toml").write_text(MINE.replace("[3]", "[4]"))
    with pytest.raises(ScenarioError, match="other settings than its file has now"):
        write_report(store, [str(tmp_path / "mine.toml")], file)
