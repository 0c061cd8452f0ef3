"""What can be exported, and as which files. This does not import matplotlib."""

from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from breakeven.engine.publishing.subject import Subject, subject_of
from breakeven.store import exporting, schema

SUFFIXES = {
    "figure": (".pdf", ".svg", ".png"),
    "table": (".md", ".tex"),
    "view": (".csv", ".parquet"),
    "text": (".txt",),
}
MOST_PANELS = 40
FILTER_COLUMNS = ("scenario", "catalog")


class Item(NamedTuple):
    kind: str  # a key of SUFFIXES
    name: str
    about: str
    needs: str = "fits"  # what must be stored, in the words of `_stored`

    @property
    def suffixes(self) -> tuple[str, ...]:
        return SUFFIXES[self.kind]


BOTH_FAMILIES = "fits of both regression and machine learning"
CURVES = "fits of both regression and machine learning at two sizes or more"
SEVERAL = "several scenarios with both regression and machine learning"
WHOLE = "all stored scenarios of a catalog of several, with both regression and machine learning"
WHOLE_CURVES = f"{WHOLE} at two sizes or more"
TRUE_TERMS = "a true rule, and fits of cart, ctree or c_logic"
TREES = "fits of cart, ctree or c_logic"
INFERENCE = "the results of `engine infer`"

ITEMS = (
    Item("figure", "curves", "Learning curves with standard errors and the ceiling"),
    Item("figure", "differences", "The advantage of machine learning, its band and the break-even size", BOTH_FAMILIES),
    Item("figure", "roc", "Mean ROC curves at the largest size"),
    Item("figure", "calibration", "Mean calibration curves at the largest size"),
    Item("figure", "break_even", "Break-even sizes against each setting", SEVERAL),
    Item("figure", "gaps", "Final gaps against each setting", SEVERAL),
    Item("figure", "recovery", "Recovery of each true term under the fair rule, and stray terms", TRUE_TERMS),
    Item("figure", "recovery_strict", "Recovery of each true term under the strict rule", TRUE_TERMS),
    Item("table", "curves", "Means and standard errors by size and method"),
    Item("table", "differences", "The advantage of machine learning at each size", BOTH_FAMILIES),
    Item("table", "sizes_needed", "The size at which each method reaches each target"),
    Item("table", "split_summary", "Medians and ranges over splits at the largest size"),
    Item("table", "patterns", "Pattern labels, beside any published ones", CURVES),
    Item("table", "confusion", "Patterns of one measure against those of another", WHOLE_CURVES),
    Item("table", "answers", "Each scenario's verdict, break-even size and final gap", SEVERAL),
    Item("table", "levels", "The answers at each level of each setting", WHOLE),
    Item("table", "recovery", "Recovery rates of the true terms", TRUE_TERMS),
    Item("table", "found_interactions", "The most frequent terms found at the largest size", TREES),
    Item("table", "inference", "Odds ratios by maximum likelihood and by Bayes", INFERENCE),
    Item("table", "failures", "Failed fits by method and size, and their causes"),
    Item("table", "design", "The methods, sizes, seeds and replications that are stored"),
    Item("table", "methods", "Each method's settings"),
    Item("text", "models", "One fit's tree or rule for each method", TREES),
)


def exportable(db: DuckDBPyConnection, targets: Sequence[str] = ()) -> list[Item]:
    """What the store can give for these scenarios or catalogs. Without targets, its views."""
    items = offered(subject_of(db, targets)) if targets else []
    for name, columns in exporting.relations(db).items():
        can_be_cut = any(column in columns for column in FILTER_COLUMNS) or name == "inference"
        if name in schema.views() and (can_be_cut or not targets):
            items.append(Item("view", name, schema.views()[name].summary.partition(". ")[0].removesuffix(".")))
    return items


def offered(subject: Subject) -> list[Item]:
    stored = _stored(subject)
    too_many = len(subject.scenarios) > MOST_PANELS
    return [
        item
        for item in ITEMS
        if stored[item.needs] and not (item.kind == "figure" and item.needs != SEVERAL and too_many)
    ]


def is_stored(item: Item, subject: Subject) -> bool:
    return _stored(subject)[item.needs]


def _stored(subject: Subject) -> dict[str, bool]:
    races = {name for name, rows in subject.methods.items() if {"regression", "ml"} <= {row.family for row in rows}}
    trees = exporting.having_rows(subject.db, "found_fits", subject.names)
    curves = {name for name in races if len(subject.sizes(name)) > 1}
    catalogs = [set(part.names) for part in subject.catalogs.values() if len(part.names) > 1 and part.is_whole_catalog]
    return {
        "fits": bool(subject.scenarios),
        BOTH_FAMILIES: bool(races),
        CURVES: bool(curves),
        SEVERAL: len(races) > 1,
        WHOLE: any(len(races & names) > 1 for names in catalogs),
        WHOLE_CURVES: any(curves & names for names in catalogs),
        TRUE_TERMS: bool(trees and exporting.having_rows(subject.db, "recovery_truth", trees)),
        TREES: bool(trees),
        INFERENCE: bool(subject.inferences),
    }
