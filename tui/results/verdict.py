"""The answer in a few sentences, under the curves. It takes longer than they do, so it follows them."""

import threading
from collections.abc import Sequence

import duckdb
from duckdb import DuckDBPyConnection
from rich.text import Text

from breakeven.engine.analysis.results import StudyResults
from breakeven.engine.exhibits import answer
from breakeven.tui.background import LatestOnlyWorker
from breakeven.tui.session import Session
from breakeven.tui.widgets.canvas import Caption

Answers = dict[tuple[str, str, float], Text]  # by scenario, measure and margin


def pattern_sentences(study: StudyResults) -> Text:
    """Say what the study's pattern is and how firm it is, if it is one whose pattern is given."""
    if not answer.shows_pattern(study) or study.label is None:
        return Text()
    head, colon, rest = answer.explain_pattern(study.label).partition(":")
    return Text.assemble((head + colon, "bold"), rest, " ", answer.explain_firmness(study.firmness))


def _in_brief(study: StudyResults) -> Text:
    text = Text(answer.verdict(study))
    if answer.shows_pattern(study) and study.label:
        text.append(f" {answer.explain_pattern(study.label)}", "dim")
    return text


class Verdict(Caption):
    """The lines under a tab that give the answer for the studies in sight."""

    def __init__(self, session: Session) -> None:
        super().__init__(id="verdict")
        self._session = session
        self._worker = LatestOnlyWorker(self)
        self._shown: Sequence[StudyResults] = ()
        self._answers: Answers = {}
        self._turn = 0  # a reading from an earlier turn is no longer wanted
        self._db: DuckDBPyConnection | None = None
        self._db_lock = threading.Lock()

    def follow(self, shown: Sequence[StudyResults]) -> None:
        """Turn to these studies, and read their answers once the screen has been drawn."""
        self._shown = shown
        self.display = bool(shown)
        self._write()
        self.call_after_refresh(self._ask, self._turn)

    def give_way(self) -> None:
        """Stop reading, so that the next chart has the processor."""
        self._turn += 1
        with self._db_lock:
            if self._db:
                self._db.interrupt()

    def _ask(self, turn: int) -> None:
        shown = self._shown
        if shown and turn == self._turn:
            self._worker.read(self._session, (turn, *shown), lambda db: self._read(db, shown, turn), self._arrived)

    def _read(self, db: DuckDBPyConnection | None, shown: Sequence[StudyResults], turn: int) -> Answers:
        self._db = db
        found = {}
        try:
            for study in (each.through(db) for each in shown):
                if turn != self._turn:
                    return {}
                found[study.name, study.measure, study.margin] = _in_brief(study)
            return found
        except duckdb.InterruptException:
            return {}
        finally:
            with self._db_lock:
                self._db = None

    def _arrived(self, found: Answers) -> None:
        if found:
            self._answers = found
            self._write()

    def _write(self) -> None:
        self.say(*map(self._sentences, self._shown))

    def _sentences(self, study: StudyResults) -> Text:
        key = study.name, study.measure, study.margin
        text = self._answers.get(key, Text("Working out the answer…", "dim"))
        return Text.assemble((f"{study.name}  ", "bold"), text) if len(self._shown) > 1 else text
