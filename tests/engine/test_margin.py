"""The margin and added seeds, as a user of the commands meets them."""

import csv
import html
import json
import re
import shlex

SCENARIO = """
effects = [3, 2]
methods = ["logistic", "knn"]
sizes = [30, 400]
test_rows = 300
"""


def test_a_default_run_answers_early_and_its_report_reproduces_it(engine, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(SCENARIO)
    ran = engine("run", "mine.toml", "--margin", "0.03", "--most-seeds", "100", "--workers", "1")
    assert "More seeds may follow" in ran.stderr and ran.stderr.count("So far: ") == 1
    assert re.search(r"Design: .* \d0 to \d+0 seeds", ran.stdout)
    assert "†" not in ran.stdout and "Pattern" not in ran.stdout
    shown = json.loads(engine("show", "mine", "--json").stdout)
    assert shown["margin"] == shown["decision"]["margin"] == 0.03

    file.write_text(SCENARIO + "margin = 0.5\n")
    assert "Regression is enough." in engine("show", "mine.toml").stdout
    engine("export", "drivers", "mine", "--measure", "auc", "--margin", "0.4", "--output", "drivers.csv")
    [row] = csv.DictReader((tmp_path / "drivers.csv").read_text().splitlines())
    assert (row["margin"], row["answer"]) == ("0.4", "regression is enough")
    assert "--margin cannot take 0.0" in engine("show", "mine", "--margin", "0", code=2).stderr

    engine("report", "mine", "--margin", "0.25")
    page = (tmp_path / "mine.html").read_text(encoding="utf-8")
    text, commands = (html.unescape(re.sub("<[^>]*>", "", each)) for each in re.findall(r"(?s)<pre.*?</pre>", page))
    *runs, report = commands.strip().splitlines()
    assert report.endswith("--margin 0.25")
    file.write_text(text)
    for command in runs:
        engine(*shlex.split(command)[1:], "--workers", "1", "--store", "again.duckdb")
    again = json.loads(engine("show", "mine", "--json", "--store", "again.duckdb").stdout)
    assert again["answer"] == shown["answer"]
    assert [row["seeds"] for row in again["differences"]] == [row["seeds"] for row in shown["differences"]]
