"""The answer in a few sentences, under the curves. It takes longer than they do, so it follows them."""

import threading
from collections.abc import Sequence
from contextlib import suppress

import duckdb
from duckdb import DuckDBPyConnection
from rich.text import Text

from breakeven.engine import words
from breakeven.engine.display.answers import Answer, explain_firmness, headline
from breakeven.store import answers
from breakeven.store import old_queries as queries
from breakeven.tui.background import Lane
from breakeven.tui.findings import Findings
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Caption

Asked = tuple[tuple[str, str], ...]  # scenarios, each with its measure


def pattern_sentences(answer: Answer, findings: Findings) -> Text:
    if answer.label is None or findings.has_one_size:
        return Text()
    head, colon, rest = words.explain_pattern(answer.label).partition(":")
    return Text.assemble((head + colon, "bold"), rest, " ", explain_firmness(answer.firmness))


class Verdict(Caption):
    def __init__(self, session: Session) -> None:
        super().__init__(id="verdict")
        self._session, self._lane = session, Lane(self)
        self._shown: Sequence[Findings] = ()
        self._answers: dict[tuple[str, str], Answer] = {}
        self._turn = 0  # a reading from an earlier turn is no longer wanted
        self._db: DuckDBPyConnection | None = None
        self._db_lock = threading.Lock()

    def follow(self, shown: Sequence[Findings]) -> None:
        self._shown, self.display = shown, bool(shown)
        self._write()
        self.call_after_refresh(self._ask, self._turn)

    def give_way(self) -> None:
        """Stop reading, so that the next chart has the processor."""
        self._turn += 1
        with self._db_lock:
            if self._db:
                self._db.interrupt()

    def _ask(self, turn: int) -> None:
        asked = tuple((each.scenario.name, each.measure) for each in self._shown)
        if asked and turn == self._turn:
            self._lane.read(self._session, (asked, turn), lambda db: self._read(db, asked, turn), self._arrived)

    def _read(self, db: DuckDBPyConnection | None, asked: Asked, turn: int) -> list[Answer]:
        self._db = db
        try:
            with suppress(duckdb.InterruptException):
                return [answer for key in asked if db and (answer := self._answer(db, *key, turn))]
            return []
        finally:
            with self._db_lock:
                self._db = None

    def _answer(self, db: DuckDBPyConnection, scenario: str, measure: str, turn: int) -> Answer | None:
        """Without the sizes needed, which the sentences do not use."""
        even = answers.break_even(db, scenario, measure) if turn == self._turn else None
        differences = answers.differences(db, scenario, measure) if turn == self._turn else []
        labels = queries.labels(db, scenario, measure) if turn == self._turn else []
        firmness = answers.firmness(db, scenario, measure) if turn == self._turn else None
        if turn != self._turn:
            return None
        basis, directions = answers.basis(db, scenario), answers.directions(db)
        return Answer(scenario, measure, basis, even, differences, next(iter(labels), None), firmness, [], directions)

    def _arrived(self, found: list[Answer]) -> None:
        if found:
            self._answers = {(answer.scenario, answer.measure): answer for answer in found}
            self._write()

    def _write(self) -> None:
        self.say(*map(self._sentences, self._shown))

    def _sentences(self, findings: Findings) -> Text:
        name = Text(f"{findings.scenario.name}  " * (len(self._shown) > 1))
        name.stylize("bold")
        if answer := self._answers.get((findings.scenario.name, findings.measure)):
            return Text.assemble(name, headline(answer), " ", pattern_sentences(answer, findings))
        return Text.assemble(name, ("Working out the answer…", "dim"))
