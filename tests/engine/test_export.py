import csv
import math
import random
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import pytest
from PIL import Image

from breakeven.engine.analysis.results import open_studies
from breakeven.engine.exhibits.registry import every_exhibit
from breakeven.engine.publishing.export import export, figure
from breakeven.engine.publishing.listing import exportable
from breakeven.engine.render import documents, figures
from breakeven.engine.render.parts import Table
from breakeven.scenarios.catalog import parse_catalog
from breakeven.scenarios.errors import ScenarioError
from breakeven.store import reading

METHODS = {"<script>": "logistic", "=1+1": "lasso", "$x$": "random_forest", "a_b%": "knn", "_[1]|--": "gbm"}
ONE = "mine:noise=3"


def close(rows):
    """DuckDB's threads add in any order, so two queries may differ in the last bit."""
    return [pytest.approx(row, abs=1e-9) for row in rows]


@pytest.fixture
def sweep(put, tmp_path):
    """Machine learning overtakes at n = 200 in one scenario, and never in the other."""
    # Each name needs settings of its own, or it would share its fits with the method that it renames.
    text = "effects = [3]\nsweep.noise = [3, 10]\n" + "".join(
        f'[settings."{name}"]\nmethod = "{method}"\ntie_positive = 0.25\n' for name, method in METHODS.items()
    )
    scenarios, noise = parse_catalog(tmp_path / "mine.toml", text).scenarios, random.Random(1)
    fits = []
    for scenario, even in zip(scenarios, (200, 20_000), strict=True):
        for place, name in enumerate(METHODS):
            for n in (25, 100, 400, 1600):
                mean = 0.7 - 0.05 * (place not in (0, 2)) + 0.02 * math.log(n / even) * (place > 1)
                fits += [(scenario.name, name, n, seed, 1, {"auc": noise.gauss(mean, 0.002)}) for seed in range(1, 7)]
    put(scenarios, fits)


def test_views_keep_every_digit_and_no_formula(sweep, store, rows, tmp_path):
    expected = rows(f"FROM curves WHERE scenario = '{ONE}' AND measure = 'auc' ORDER BY ALL")
    for suffix in ("csv", "parquet"):
        export(store, "curves", [ONE], tmp_path / f"it's.{suffix}", measure="auc")
    assert duckdb.read_parquet(str(tmp_path / "it's.parquet")).fetchall() == close(expected)
    found = list(csv.DictReader((tmp_path / "it's.csv").read_text().splitlines()))
    assert [float(row["mean"]) for row in found] == close(row[5] for row in expected)
    assert {row["method"] for row in found} == {"<script>", "'=1+1", "$x$", "a_b%", "_[1]|--"}


def test_tables_have_the_views_numbers_and_names_as_text(sweep, store, rows, tmp_path):
    [(mean, se)] = rows(
        f"SELECT mean, se FROM curves WHERE (scenario, measure, method, n) = ('{ONE}', 'auc', '$x$', 25)"
    )
    export(store, "curves", [ONE], tmp_path / "t.md")
    head, _, first, *_ = [re.split(r" \| ", line[2:-2]) for line in (tmp_path / "t.md").read_text().split("\n")[2:8]]
    assert head == ["n", "&lt;script&gt;", "=1+1", r"\$x\$", r"\_\[1\]\|--", r"a\_b%"]
    assert (first[0], first[3]) == ("25", f"{mean:.3f} ±{se:.3f}")
    export(store, "curves", [ONE], tmp_path / "t.tex")
    names = r"n & \textless{}script\textgreater{} & =1+1 & \$x\$ & \_{[}1]\textbar{}-{}- & a\_b\% \\"
    assert names in (tmp_path / "t.tex").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles(tmp_path):
    cells = [*METHODS, "*", r"\input{x} & ~^#`\"", "≤ 1 ≥ ≈ ± × − – … “a”", "long " * 20]
    tables = documents.latex([Table("a_b% $", ["#", "n"], [[cell, "-1.5 to +2"] for cell in cells] * 5, "50% & more")])
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "t.tex").write_text(f"{preamble}\n{tables}\\end{{document}}", encoding="utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "t.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout
    assert tables.count(r"\begin{table}") == 2


def test_figures_meet_journals_rules(sweep, store, tmp_path):
    for suffix in ("pdf", "svg", "png"):
        assert "standard error" in export(store, "curves", [ONE], tmp_path / f"f.{suffix}")
    pdf = (tmp_path / "f.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(85 / 25.4 * 72)
    with Image.open(tmp_path / "f.png") as image:
        assert (image.width, *image.info["dpi"]) == pytest.approx((85 / 25.4 * 600, 600, 600), abs=1)
    texts = {node.text for node in ElementTree.parse(tmp_path / "f.svg").iter("{http://www.w3.org/2000/svg}text")}
    assert texts >= METHODS.keys()


def test_figures_draw_the_views_numbers(sweep, store, rows):
    where = f"WHERE scenario = '{ONE}' AND measure = 'auc'"
    [(n, lower, upper, gap)] = rows(f"SELECT n, lower, upper, gap FROM break_even {where}")
    assert lower < 200 < upper

    def lines(name, target):
        with reading.connect(store) as db:
            axes = figure(open_studies(db, [target]), name).axes[0]
        return axes, [[tuple(point) for point in line.get_xydata()] for line in axes.lines]

    _, drawn = lines("curves", ONE)
    assert close(rows(f"SELECT n, mean FROM curves {where} AND method = 'a_b%' ORDER BY n")) in drawn
    axes, drawn = lines("differences", ONE)
    assert close(rows(f"SELECT n, difference FROM differences {where} ORDER BY n")) in drawn
    assert close([(n, 0)]) in drawn and close([(lower, 0), (upper, 0)]) in drawn
    band = {tuple(point) for point in axes.collections[0].get_paths()[0].vertices}
    assert sorted(band) == close(sorted(rows(f"SELECT n, unnest([band_lower, band_upper]) FROM differences {where}")))
    assert close([(0, gap)]) in lines("gaps", "mine")[1]
    axes, drawn = lines("break_even", "mine")
    assert [label.get_text() for label in axes.get_xticklabels()] == ["3", "10"]
    assert axes.get_yticklabels()[-1].get_text() == "none"
    assert sorted(drawn) == [close([(0, n)]), [(1, axes.get_yticks()[-1])]]


def test_lines_differ_without_colour():
    families = {f"{family}{k}": family for family, count in (("regression", 7), ("ml", 10)) for k in range(count)}
    styles = figures.line_styles(families).values()
    assert len({(style["linestyle"], style["marker"]) for style in styles}) == len(families)


def test_the_listing_fits_the_targets(sweep, store, tmp_path):
    with reading.connect(store) as db:
        one, both = ({item[:2] for item in exportable(db, [target])} for target in (ONE, "mine"))
    assert {("figure", "curves"), ("table", "differences"), ("view", "break_even")} <= one
    assert both - one == {
        ("figure", "break_even"),
        ("figure", "gaps"),
        *(("table", t) for t in ("answers", "levels", "confusion")),
    }
    assert not {("figure", "recovery"), ("table", "inference")} & both
    assert len({exhibit.name for exhibit in every_exhibit()}) == len(every_exhibit())
    guide = (Path(__file__).parents[2] / "docs" / "publishing.md").read_text(encoding="utf-8")
    assert all(f"`{item.name}`" in guide for item in every_exhibit())


def test_mistakes_are_explained_and_leave_nothing(sweep, store, tmp_path):
    before = set(tmp_path.iterdir())
    for name, targets, file, options, message in [
        ("curves", [ONE], "a.docx", {}, "names no format"),
        ("curvs", [ONE], "a.pdf", {}, "Did you mean curves"),
        ("roc", [ONE], "a.tex", {}, "roc is a figure, not a table"),
        ("curves", [], "a.pdf", {}, "Say which scenario"),
        ("curves", ["E-1"], "a.pdf", {}, "Nothing is stored for E-1"),
        ("recovery", [ONE], "a.md", {}, "takes a true rule"),
        ("differences", [ONE], "a.md", {"measure": "brier"}, "would be empty"),
        ("curves", [ONE], "a.pdf", {"width": 5}, "--width"),
        ("curves", [], "no/a.csv", {}, "does not exist"),
        ("pattern_confusion", [ONE], "a.csv", {}, "summarises whole catalogs"),
        ("measures", [ONE], "a.csv", {}, "no rows by scenario"),
    ]:
        with pytest.raises(ScenarioError, match=message):
            export(store, name, targets, tmp_path / file, **options)
    assert set(tmp_path.iterdir()) == before


def test_a_file_is_replaced_only_by_force_and_the_store_never(sweep, store, tmp_path, engine):
    file, stored = tmp_path / "a.csv", store.path.read_bytes()
    file.write_text("mine")
    file.chmod(0o640)
    assert engine("export", "measures", "-o", file, code=2).stderr.count("\n") == 1
    with pytest.raises(ScenarioError):
        export(store, "nothing", [], file, force=True)
    assert file.read_text() == "mine"
    export(store, "measures", [], file, force=True)
    assert file.read_text().startswith("measure,") and file.stat().st_mode & 0o777 == 0o640
    (tmp_path / "link.csv").symlink_to(store.path)
    for path in (tmp_path / "link.csv", store.spool / "a.csv"):
        with pytest.raises(ScenarioError, match="never overwritten"):
            export(store, "measures", [], path, force=True)
    assert store.path.read_bytes() == stored
