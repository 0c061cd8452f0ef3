"""What `engine` prints and writes. Only its command line is used."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from breakeven.engine.cli.main import main

STUDIES = ["cohort", "swept", "E-21", "OR-8"]


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `engine` in this process, and return what it printed."""

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["engine", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        assert not ended.value.code, printed.err
        return printed.out

    return run


class Outline(HTMLParser):
    """A page's text with a line for each block or table row, after its tag. Of a figure only the place is kept."""

    BLOCKS = {"title", "section", "h1", "h2", "h3", "h4", "p", "li", "dt", "dd", "pre", "table", "caption", "tr"}
    BLOCKS |= {"figure", "figcaption", "summary", "img", "svg", "footer"}
    UNREAD = {"style", "svg"}

    def __init__(self):
        super().__init__()
        self.text = ""
        self.skipping = None

    def handle_starttag(self, tag, attributes):
        if self.skipping:
            return
        if tag in self.BLOCKS:
            self.text += f"\n<{tag}> "
        elif tag in ("td", "th"):
            self.text += " | "
        if tag in self.UNREAD:
            self.skipping = tag

    def handle_endtag(self, tag):
        if tag == self.skipping:
            self.skipping = None

    def handle_data(self, data):
        if not self.skipping and (data.strip() or "\n" not in data):
            self.text += data


@pytest.mark.parametrize("study", STUDIES)
def test_show(command, snapshot, study):
    snapshot(f"show-{study}.txt", command("show", study))
    snapshot(f"show-{study}-table.txt", command("show", study, "--table"))
    # The last digits of a sum depend on the order in which threads add it up.
    shown = json.loads(command("show", study, "--json"), parse_float=lambda text: round(float(text), 7) + 0.0)
    snapshot(f"show-{study}.json", json.dumps(shown, indent=1, ensure_ascii=False) + "\n")


@pytest.mark.parametrize("study", STUDIES)
def test_report(command, snapshot, study):
    command("report", study, "--output", "report.html")
    outline = Outline()
    outline.feed(Path("report.html").read_text(encoding="utf-8"))
    snapshot(f"report-{study}.txt", outline.text.strip() + "\n")


@pytest.mark.parametrize("study", STUDIES)
def test_exported_tables(command, snapshot, study):
    listing = command("export", "--list", study)
    snapshot(f"export-{study}-list.txt", listing)
    names = re.findall(r"(?m)^\W*(\w+) .*\.md\b", listing)
    assert names
    for suffix in ("md", "tex"):
        for name in names:
            command("export", name, study, "--output", f"{name}.{suffix}")
        tables = [Path(f"{name}.{suffix}").read_text(encoding="utf-8") for name in names]
        snapshot(f"export-{study}.{suffix}", "\n".join(tables))
