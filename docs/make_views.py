"""Rewrites the reference in views.md from the headers of the views' own files: python docs/make_views.py"""

from pathlib import Path

from breakeven.store.schema import views

PAGE = Path(__file__).with_name("views.md")
MARK = "<!-- docs/make_views.py writes the rest of this page. -->\n"


def reference() -> str:
    parts = []
    for name, view in sorted(views().items()):
        parts.append(f"\n### `{name}`\n\n{view.summary}\n")
        if view.columns:
            parts.append("\n| Column | Meaning |\n|---|---|\n")
            parts += [f"| `{column}` | {_cell(meaning)} |\n" for column, meaning in view.columns.items()]
    return "".join(parts)


def _cell(text: str) -> str:
    return text.replace("|", "\\|")


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + reference(), encoding="utf-8")
