"""What a foreground run says between its rounds: that more seeds may follow, and the answer so far."""

from collections.abc import Callable
from dataclasses import replace

from breakeven.engine.analysis.results import open_studies
from breakeven.engine.exhibits import answer
from breakeven.engine.study.request import RunRequest
from breakeven.store import narrowing, reading
from breakeven.store.layout import Store
from breakeven.store.queue import Job

Watch = Callable[[Job], None]


def in_rounds(store: Store, request: RunRequest, own: Job, watch: Watch, say: Callable[[str], None]) -> Watch:
    """Wrap a progress display, so that it gives a rough answer when the job's second round begins."""
    if not any(study.may_grow for study in request.studies):
        return watch
    first_total = 0
    has_answered = False

    def watch_rounds(job: Job) -> None:
        nonlocal first_total, has_answered
        if job.id == own.id:
            first_total = first_total or job.total
            if job.total > first_total and not has_answered:
                has_answered = True
                say(f"So far: {_answer_so_far(store, own)}\nAdding seeds to narrow that. Ctrl-C keeps what is done.")
            job = replace(job, message=job.message or "More seeds may follow.")
        watch(job)

    return watch_rounds


def _answer_so_far(store: Store, job: Job) -> str:
    with reading.connect(store) as db:
        narrowing.keep_up_to(db, job.scenarios, job.id)
        studies = open_studies(db, job.scenarios)
        return answer.verdict(studies[0]) if len(studies) == 1 else " ".join(answer.catalog_sentences(studies))
