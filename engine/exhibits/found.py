"""What the methods that look for interactions found: the most frequent terms, and one fit's tree or rule."""

from collections.abc import Iterator
from itertools import groupby, islice

from breakeven.engine.analysis.results import Studies, StudyResults
from breakeven.engine.exhibits.exhibit import TREES, Exhibit
from breakeven.engine.printable import printable
from breakeven.engine.render.parts import Code, Table
from breakeven.engine.render.text import cell_text
from breakeven.engine.words import counted
from breakeven.store import queries
from breakeven.store.rows import Cut, Model

MOST_FOUND = 8
FOUND_NOTE = (
    "High is above the cut, or the greater of two values. Cuts are medians, with quartiles in brackets. Resamples of "
    "one data set overlap, so a term that recurs is stable in those data, which does not make it true."
)


def table(study: StudyResults, n: int | None = None) -> Table:
    """Give each method's most frequent terms at one size, which by default is the method's largest."""
    found = study.read(queries.found_terms, n)
    largest = {term.method: term.n for term in found}
    rows: list[list[str | int]] = [
        [term.method, term.n, f"{term.found_in} of {term.fits}", term.term, ", ".join(map(_cut_text, term.cuts))]
        for _, own in groupby((term for term in found if term.n == largest[term.method]), lambda term: term.method)
        for term in islice(own, MOST_FOUND)
    ]
    columns = ["method", "n", "found in", "term", "cuts"]
    return Table("The most frequent terms that raise risk", columns, rows, FOUND_NOTE, right=[2])


def _cut_text(cut: Cut) -> str:
    text = f"{cut['covariate']} {'>' if cut['high'] else '≤'} {cell_text(cut['median'])}"
    return f"{text} ({cell_text(cut['lower'])} to {cell_text(cut['upper'])})" if cut["lower"] < cut["upper"] else text


def example_models(study: StudyResults) -> list[Model]:
    """Choose one fit of each method: at its largest size, from its first seed."""
    by_method = groupby(study.read(queries.models), key=lambda model: model.method)
    return [min(own, key=lambda model: (-model.n, model.seed)) for _, own in by_method]


def model_code(model: Model, most_lines: int | None = None) -> Code:
    """Give a fit's tree or rule, cut short if it has more lines than asked for."""
    lines = model.model.split("\n")
    shown = [printable(line) for line in lines[:most_lines]]
    if len(shown) < len(lines):
        shown.append(f"… and {counted(len(lines) - len(shown), 'more line')} in the view `found_fits`")
    return Code(printable(f"One fit of {model.method} (n = {model.n:,}, seed {model.seed})"), "\n".join(shown))


def _models(studies: Studies) -> Iterator[Code]:
    for study in studies:
        for code in map(model_code, example_models(study)):
            yield code._replace(title=f"{printable(study.name)}: {code.title}")


FOUND_INTERACTIONS = Exhibit(
    name="found_interactions",
    needs=TREES,
    tables=lambda studies: (table(study).about(study.name) for study in studies),
    about_tables="The most frequent terms found at the largest size",
)
MODELS = Exhibit(name="models", needs=TREES, text=_models, about_text="One fit's tree or rule for each method")
