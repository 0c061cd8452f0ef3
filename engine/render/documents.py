"""Tables as Markdown and LaTeX. Whatever is in a cell comes out as that text."""

import re
from collections.abc import Sequence

from breakeven.engine.printable import printable
from breakeven.engine.render.parts import Table

ROWS_PER_PAGE = 40
LONG_CELL = 48  # characters from which a column wraps
_NUMERIC = re.compile(r"[<>≤≥]? ?[+\-−]?\d|[–—]?$|open |undefined$")
_MARKDOWN = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {mark: f"\\{mark}" for mark in "\\`*_[]|$~^#@{}"}
_LATEX = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "[": "{[}",  # after \\ these two would be read as its options
    "*": "{*}",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≈": r"$\approx$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "−": "$-$",
    "–": "--",
    "…": r"\dots{}",
    "†": r"\dag{}",
}
_MINUS = re.compile(r"(?<![^\s(])-(?=\d)")


def numeric_columns(table: Table) -> list[bool]:
    """Say which columns to align on the right."""
    columns = zip(*table.cells(), strict=True)
    return [all(_NUMERIC.match(cell) and len(cell) < LONG_CELL for cell in column) for column in columns]


def long_columns(table: Table) -> list[bool]:
    """Say which columns to wrap."""
    return [max(map(len, column)) >= LONG_CELL for column in zip(*table.cells(), strict=True)]


def with_minus_signs(cell: str) -> str:
    """Give numbers a true minus sign. In a name, a hyphen stays a hyphen."""
    return _MINUS.sub("−", cell) if re.fullmatch(r"([-+\d.,()±† ]|to)+", cell) else cell


def markdown_text(text: str) -> str:
    """Escape text so that Markdown shows it as it is."""
    return printable(text).translate(str.maketrans(_MARKDOWN))


def latex_text(text: str) -> str:
    """Escape text so that LaTeX shows it as it is."""
    unjoined = re.split(r"(?<=-)(?=-)|(?<=')(?=')", printable(text))  # TeX would make -- a dash
    return "{}".join(part.translate(str.maketrans(_LATEX)) for part in unjoined)


def markdown(tables: Sequence[Table]) -> str:
    """Write tables as Markdown, each with its title and note."""
    return "\n".join(map(_markdown_table, tables))


def _markdown_table(table: Table) -> str:
    rule = ["---:" if right else ":---" for right in numeric_columns(table)]
    head, *body = ([markdown_text(cell) for cell in row] for row in (table.columns, *table.cells()))
    lines = [f"**{markdown_text(table.title)}**", "", *(f"| {' | '.join(row)} |" for row in (head, rule, *body))]
    if table.note:
        lines += ["", markdown_text(table.note)]
    return "\n".join(lines) + "\n"


def latex(tables: Sequence[Table]) -> str:
    """Write tables as LaTeX floats. A long one continues on further pages."""
    pages = (_latex_page(table, start) for table in tables for start in range(0, len(table.rows), ROWS_PER_PAGE))
    return "% Needs \\usepackage{booktabs, graphicx}.\n" + "\n".join(pages)


def _latex_page(table: Table, start: int) -> str:
    """A float cannot break across pages, and a table that can break cannot shrink to the line's width."""
    as_text = [r"p{0.5\linewidth}" if is_long else "l" for is_long in long_columns(table)]
    columns = "".join("r" if is_numeric else as_text[j] for j, is_numeric in enumerate(numeric_columns(table)))
    head, *body = (
        " & ".join(latex_text(with_minus_signs(cell)) for cell in row) + r" \\"
        for row in (table.columns, *table.cells()[start : start + ROWS_PER_PAGE])
    )
    caption = rf"\caption{{{latex_text(table.title)}}}"
    if start:
        caption = rf"\addtocounter{{table}}{{-1}}\caption{{{latex_text(table.title)} (continued)}}"
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small",
        caption,
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}",
    ]
    if table.note:
        lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {latex_text(table.note)}}}")
    return "\n".join([*lines, r"\end{table}"]) + "\n"
