import html
import re
import shlex
from pathlib import Path

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"


def test_the_tutorial_runs_as_written(engine, tmp_path):
    text, printed = TUTORIAL.read_text(encoding="utf-8"), {}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "toml":
            [file] = tmp_path.glob("*.toml")
            file.write_text(block, encoding="utf-8")
            continue
        for line in block.splitlines():
            program, *arguments = shlex.split(line)
            assert program == "engine"
            printed[arguments[0]] = " ".join(engine(*arguments).stdout.split())

    assert list(printed) == ["new", "run", "show", "sql", "report", "export"]
    # Other processors may round a forest's splits differently, so the quoted answer is held to its words alone.
    quoted = " ".join(re.findall(r"^> (.*)", text, re.MULTILINE))
    answer = re.search(r"[\d.,]*\d".join(map(re.escape, re.split(r"[\d.,]*\d", quoted))), printed["show"])
    assert answer
    report = re.sub(r"<[^>]*>", " ", (tmp_path / "smoking.html").read_text(encoding="utf-8"))
    assert answer[0] in " ".join(html.unescape(report).split())
    assert "random_forest" in printed["sql"]
    assert (tmp_path / "figure1.pdf").read_bytes().startswith(b"%PDF")
    assert r"random\_forest" in (tmp_path / "table1.tex").read_text()
    assert len((tmp_path / "fits.csv").read_text().splitlines()) == 1 + 3 * 4 * 10
