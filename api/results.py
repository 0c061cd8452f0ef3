"""`breakeven.open`, and a study's results as sentences, data frames, figures and files."""

import html
import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from duckdb import DuckDBPyConnection

from breakeven.engine.analysis.results import Studies, open_studies
from breakeven.engine.exhibits.answer import sentences
from breakeven.engine.publishing import export as exporting
from breakeven.engine.publishing.listing import exportable
from breakeven.engine.study import library
from breakeven.engine.study.request import check_measure, check_number
from breakeven.engine.words import some_of
from breakeven.errors import Error, translated
from breakeven.inputs import plain_number
from breakeven.scenarios import session
from breakeven.scenarios.errors import ScenarioError, did_you_mean
from breakeven.store import console, narrowing, reading, schema
from breakeven.store.layout import Store
from breakeven.store.studies import requests
from breakeven.terms import in_python_terms

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_STORE = "results.duckdb"
MOST_DESCRIBED = 4  # scenarios whose answers a study's repr gives


def store_at(path: str | os.PathLike[str] | None) -> Store:
    """Give the store at a path or, without one, the store that the commands use by default."""
    return Store.at(os.fspath(path or os.environ.get("BREAKEVEN_STORE") or DEFAULT_STORE))


def open(path: str | os.PathLike[str] | None = None) -> "Results":
    """Open a store for reading. Nothing that its studies name is imported or run."""
    store = store_at(path)
    with translated(), reading.connect(store):
        return Results(store)


@dataclass(frozen=True, repr=False)
class Results:
    """All studies of a store, by name. It holds no connection, so it never blocks a run and needs no closing."""

    store: Store

    @property
    def names(self) -> list[str]:
        """The names of the stored scenarios."""
        return list(self.sql("SELECT scenario FROM scenarios ORDER BY scenario")["scenario"])

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __getitem__(self, name: str) -> "Study":
        """Give the study of a scenario, a sweep, a catalog or a scenario file."""
        with translated(), reading.connect(self.store) as db:
            return Study(self.store, open_studies(db, [name]).names or [name])

    def sql(self, query: str) -> pd.DataFrame:
        """Run a read-only query on the store's tables and views."""
        with translated(), reading.connect(self.store) as db:
            console.ask(db, query)
            return db.df()

    def __repr__(self) -> str:
        return f"<breakeven.Results {self.store.path}: {some_of(self.names) or 'empty'}>"


@dataclass(frozen=True, repr=False)
class Study:
    """The results of one scenario, or of the several of a sweep or a catalog.

    Every view of the store is an attribute, such as `study.curves`, which gives this study's rows as a data frame.
    """

    store: Store
    names: Sequence[str]
    after_run: int | None = None  # later runs under the same names do not show
    methods: Sequence[str] = ()  # if any are named, the others do not show
    measure: str | None = None
    margin: float | None = None  # in place of each scenario's own
    loans: Sequence[session.Loan] = field(default=(), compare=False)  # its frames and objects, for `replay`

    def only(
        self, *, methods: Sequence[str] | None = None, measure: str | None = None, margin: float | None = None
    ) -> "Study":
        """Give the study as if only these methods had been run, or for another measure or margin than its own."""
        with translated():
            margin = plain_number(margin)
            check_number("margin", margin)
            named = check_measure(measure.casefold()) if measure else self.measure
            if margin is None and named == self.measure:  # a margin is in the units of its measure
                margin = self.margin
            chosen = [methods] if isinstance(methods, str) else methods
            narrowed = replace(
                self,
                methods=self.methods if chosen is None else tuple(chosen),
                measure=named,
                margin=margin,
            )
        with narrowed._connect():  # this refuses a method that was not run
            return narrowed

    def __getitem__(self, name: str) -> "Study":
        """Give one of its scenarios."""
        with translated():
            if name not in self.names:
                hint = did_you_mean(str(name), self.names)
                raise ScenarioError(f"This study has no scenario {name}.{hint} study.names lists them.")
        return replace(self, names=[name])

    def __iter__(self) -> Iterator["Study"]:
        return (self[name] for name in self.names)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def answer(self) -> str:
        """Whether machine learning pays off, and from which size. With several scenarios, each has a line."""
        with self._open() as studies:
            answers = {study.name: in_python_terms(" ".join(sentences(study))) for study in studies}
        if len(self) == 1:
            return "".join(answers.values())
        return "\n".join(f"{name}: {answer}" for name, answer in answers.items())

    @property
    def curves(self) -> pd.DataFrame:
        """The learning curves: each method's mean at each size, for every measure."""
        return self.view("curves")

    @property
    def differences(self) -> pd.DataFrame:
        """The difference between machine learning and regression at each size, with its interval."""
        return self.view("differences")

    @property
    def break_even(self) -> pd.DataFrame:
        """The verdict and the break-even size, with its interval."""
        return self.view("break_even")

    def view(self, name: str) -> pd.DataFrame:
        """Give this study's rows of a view. A view that summarises catalogs gives the rows of the study's catalogs."""
        with self._connect() as db:
            if name not in schema.views():
                raise ScenarioError(f"No view is named {name}.{did_you_mean(name, schema.views())}")
            if self.margin:
                open_studies(db, self.names, self.measure, self.margin)  # the views now go by that margin
            columns = db.table(name).columns
            names = ", ".join(map(schema.literal, self.names))
            conditions = ["true"]
            if "scenario" in columns:
                conditions.append(f"scenario IN ({names})")
            elif "catalog" in columns:
                conditions.append(f"catalog IN (SELECT catalog FROM scenarios WHERE scenario IN ({names}))")
            elif name == "inference":
                conditions.append(f"name IN ({names})")
            if self.measure and "measure" in columns:
                conditions.append(f"measure = {schema.literal(self.measure)}")
            return db.execute(f"FROM {name} WHERE {' AND '.join(conditions)} ORDER BY ALL").df()

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in schema.views():
            raise AttributeError(f"A study has no attribute or view {name}.{did_you_mean(name, schema.views())}")
        return self.view(name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *schema.views()})

    @property
    def exports(self) -> pd.DataFrame:
        """The figures, tables and views that `plot` and `export` can give for this study."""
        with self._connect() as db:
            rows = [(item.name, item.kind, " ".join(item.suffixes), item.about) for item in exportable(db, self.names)]
        return pd.DataFrame(rows, columns=["name", "kind", "suffixes", "about"])

    def plot(self, name: str = "curves", *, width: float | None = None) -> "Figure":
        """Draw one of the figures that `exports` lists. `width` is in mm."""
        with self._open() as studies:
            figure = exporting.figure(studies, name, width)
        # A notebook shows a figure by itself only once pyplot has been used.
        figure._repr_png_ = partial(_as_png, figure)  # type: ignore[attr-defined]
        return figure

    def report(self, path: str | os.PathLike[str] | None = None, *, force: bool = False) -> Path:
        """Write the study as one HTML file, and give its path. `force` lets it replace a file."""
        from breakeven.engine.publishing.report import write_report

        self._check_is_latest()
        with translated():
            file = Path(path) if path else None
            return write_report(
                self.store,
                self.names,
                file,
                measure=self.measure,
                margin=self.margin,
                methods=self.methods,
                force=force,
            )

    def export(
        self, name: str, path: str | os.PathLike[str], *, width: float | None = None, force: bool = False
    ) -> str | None:
        """Write a figure, a table or a view in the format that the path's suffix names. A figure gives its caption."""
        self._check_is_latest()
        with translated():
            return exporting.export(
                self.store,
                name,
                self.names,
                Path(path),
                measure=self.measure,
                margin=self.margin,
                methods=self.methods,
                width=width,
                force=force,
            )

    def replay(
        self,
        method: str,
        *,
        n: int | None = None,
        seed: int | None = None,
        replication: int | None = None,
        failed: bool = False,
    ) -> None:
        """Make the first stored fit that matches again, and print its tuning, warnings and error."""
        from breakeven.replaying import Replay, output_of

        self._check_is_latest()
        with translated():
            if len(self) > 1:
                raise ScenarioError(f"Choose one scenario first, as in study[{self.names[0]!r}].replay(…).")
            cell = {"seed": seed, "n": n, "replication": replication}
            print(output_of(Replay(self.store, self.names[0], method, cell, failed, self.loans)), end="")

    def _check_is_latest(self) -> None:
        """Files and replays come from what the name stands for now, which must be what this object shows."""
        if self.after_run is None:
            return
        with translated(), reading.connect(self.store) as db:
            if later := sorted({each.scenario for each in requests(db, self.names) if each.revision > self.after_run}):
                raise ScenarioError(
                    f"{some_of(later)} has been run again since. Use the study that the later run returned, or repeat "
                    "this one's call, which makes no fit twice."
                )

    def __repr__(self) -> str:
        return "\n".join([f"<breakeven.Study {some_of(self.names)}>", *self._summary()])

    def _repr_html_(self) -> str:
        paragraphs = "".join(f"<p>{html.escape(line)}</p>" for line in self._summary())
        hint = "See .curves, .differences, .plot() and .report()."
        return f"<div><b>{html.escape(some_of(self.names))}</b>{paragraphs}<small>{hint}</small></div>"

    def _summary(self) -> list[str]:
        if len(self) > MOST_DESCRIBED:
            return [f"{len(self):,} scenarios. .answers has the answer of each, and study[name] gives one."]
        try:
            return self.answer.splitlines()
        except Error as error:
            return [str(error)]

    @contextmanager
    def _connect(self) -> Iterator[DuckDBPyConnection]:
        with translated(), reading.connect(self.store) as db:
            if self.after_run is not None:
                narrowing.keep_up_to(db, self.names, self.after_run)
            library.narrow(db, self.names, self.methods)
            yield db

    @contextmanager
    def _open(self) -> Iterator[Studies]:
        with self._connect() as db:
            yield open_studies(db, self.names, self.measure, self.margin)


def _as_png(figure: "Figure") -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=120)
    return image.getvalue()
